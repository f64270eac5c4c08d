/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's table of a summary. It is in a header so that the history can count inline. */
#ifndef SB_TALLIES_H
#define SB_TALLIES_H

#include "counters.h"
#include "syscalls/table.h"

#define SB_OP_BITS	8
#define SB_OP_PROBES	16
#define SB_NR_BLOCKS	2048

/* Few octaves occur in practice, so each is given a block of steps when it is first used. */
struct sb_tally {
	struct sb_totals totals;
	u16 blocks[SB_NR_OCTAVES];	/* for each octave, its index in sb_tallies.blocks */
	u32 key;			/* for an operation, its id and its number, plus one */
};

struct sb_tallies {
	struct sb_tally calls[SB_NR_IDS];	/* excludes the calls that are counted in @ops */
	struct sb_tally ops[(1 << SB_OP_BITS) + SB_OP_PROBES];
	u64 blocks[SB_NR_BLOCKS][SB_NR_STEPS];	/* block 0 is never used */
	unsigned int nr_blocks;
	u64 unlisted;
};

/* @is_short promises that @ns lies within the histogram. */
static __always_inline void sb_count_time(struct sb_tallies *all, struct sb_tally *tally, u64 ns,
					  bool is_short)
{
	unsigned int bit, octave;

	tally->totals.total += ns;
	if (unlikely(ns > tally->totals.max))
		tally->totals.max = ns;

	bit = __fls(ns | BIT(SB_FIRST_OCTAVE));
	octave = is_short ? bit - SB_FIRST_OCTAVE : min(bit - SB_FIRST_OCTAVE, SB_NR_OCTAVES - 1U);
	if (unlikely(!tally->blocks[octave])) {
		if (all->nr_blocks == SB_NR_BLOCKS - 1) {
			all->unlisted++;
			return;
		}
		WRITE_ONCE(tally->blocks[octave], ++all->nr_blocks);
	}
	all->blocks[tally->blocks[octave]][(ns >> (bit - SB_STEP_BITS)) % SB_NR_STEPS]++;
}

/* Counts a call that has no record, and so no operation. @all must never be cleared. */
static __always_inline void sb_count_brief_call(struct sb_tallies *all, unsigned int id, u64 ns,
						bool has_failed)
{
	struct sb_tally *tally = &all->calls[id];

	lockdep_assert_preemption_disabled();
	tally->totals.calls++;
	tally->totals.errors += has_failed;
	sb_count_time(all, tally, ns, ns < SB_LONG_CALL_NS);
}

#endif
