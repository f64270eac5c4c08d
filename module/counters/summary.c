// SPDX-License-Identifier: GPL-2.0
/* The count and the durations of each call. Each CPU has its own table, and a reader sums them. */
#include <linux/hash.h>
#include <linux/xarray.h>

#include "base/memory.h"
#include "decode/futex/futex.h"
#include "tallies.h"

#define KEY(id, op)	((u32)(op) << 16 | (id))

static struct sb_tallies *tallies_of(const struct sb_summary *summary, int cpu)
{
	return *per_cpu_ptr(summary->tallies, cpu);
}

int sb_summary_init(struct sb_summary *summary)
{
	int cpu;

	mutex_init(&summary->clear_lock);
	summary->tallies = alloc_percpu(struct sb_tallies *);
	if (!summary->tallies)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		*per_cpu_ptr(summary->tallies, cpu) = sb_alloc(sizeof(struct sb_tallies));
		if (!tallies_of(summary, cpu))
			return -ENOMEM;
	}
	return 0;
}

/* Frees the tables. It is safe to call after sb_summary_init() has failed. */
void sb_summary_exit(struct sb_summary *summary)
{
	int cpu;

	if (!summary->tallies)
		return;
	for_each_possible_cpu(cpu)
		sb_free(tallies_of(summary, cpu));
	free_percpu(summary->tallies);
}

void sb_summary_clear(struct sb_summary *summary)
{
	int cpu;

	mutex_lock(&summary->clear_lock);
	WRITE_ONCE(summary->paused, true);
	synchronize_rcu_expedited();
	for_each_possible_cpu(cpu) {
		memset(tallies_of(summary, cpu), 0, sizeof(struct sb_tallies));
		cond_resched();
	}
	/* Pairs with sb_summary_count(). */
	smp_store_release(&summary->paused, false);
	mutex_unlock(&summary->clear_lock);
}

static __always_inline struct sb_tally *op_tally(struct sb_tallies *all, unsigned int id,
						 unsigned int op)
{
	u32 key = KEY(id, op) + 1;
	struct sb_tally *tally = &all->ops[hash_32(key, SB_OP_BITS)];
	const struct sb_tally *last = tally + SB_OP_PROBES - 1;

	for (; unlikely(tally->key != key); tally++) {
		if (!tally->key) {
			WRITE_ONCE(tally->key, key);
			break;
		}
		if (tally == last) {
			all->unlisted++;
			return &all->calls[id];
		}
	}
	return tally;
}

static noinline void count_untimed(struct sb_totals *totals, const struct sb_call *call,
				   const void *facts, u32 size, u64 end)
{
	struct sb_view view = SB_VIEW(call, facts, size);
	const struct sb_fact *waited = sb_first_fact(&view, SB_FACT_WAITED);

	totals->untimed++;
	if (waited && *(const u64 *)waited->data < end) {
		totals->earlier++;
		totals->earlier_total += end - *(const u64 *)waited->data;
	}
}

static __always_inline void count_in(struct sb_tallies *all, struct sb_tally *tally,
				     const struct sb_call *call, const void *facts, u32 size,
				     u64 end)
{
	tally->totals.calls++;
	if (sb_failed(call))
		tally->totals.errors++;
	if (unlikely(call->flags & SB_CALL_UNSEEN || call->state != SB_DONE))
		count_untimed(&tally->totals, call, facts, size, end);
	else
		sb_count_time(all, tally, end - call->start, false);
}

static noinline unsigned int ioctl_op(const struct sb_call *call, const void *facts, u32 size)
{
	struct sb_view view = SB_VIEW(call, facts, size);
	unsigned int op = sb_op_of(&view);

	return op < sb_nr_ops() ? op : SB_NO_OP;
}

void sb_summary_count(struct sb_summary *summary, const struct sb_call *call, const void *facts,
		      u32 size, u64 end)
{
	struct sb_tallies *all = __this_cpu_read(*summary->tallies);
	u32 flags = sb_syscalls[call->id].flags;
	unsigned int op = SB_NO_OP;

	lockdep_assert_preemption_disabled();
	/* See the zeros of a clear before adding to them; pairs with sb_summary_clear(). */
	if (unlikely(smp_load_acquire(&summary->paused)))
		return;
	if (flags & SB_FUTEX_OPS)
		op = sb_futex_op_number(call, SB_NO_OP);
	else if (flags & SB_IOCTL_OPS)
		op = ioctl_op(call, facts, size);
	count_in(all, op == SB_NO_OP ? &all->calls[call->id] : op_tally(all, call->id, op), call,
		 facts, size, end);
}

/* Returns how many calls found no room for their operation's row, or in their row's histogram. */
u64 sb_summary_unlisted(const struct sb_summary *summary)
{
	u64 unlisted = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		unlisted += READ_ONCE(tallies_of(summary, cpu)->unlisted);
	return unlisted;
}

/* Returns the id of the row for @id. A 32-bit call counts as the 64-bit call of the same name. */
static unsigned int row_id(unsigned int id)
{
	unsigned int native;

	if (id < SB_IDS_PER_ABI || !sb_syscalls[id].name.len)
		return id;
	native = sb_syscall_named(sb_syscalls[id].name.chars, false);
	return native == SB_OUT_OF_RANGE ? id : native;
}

static int add_to_row(struct xarray *rows, unsigned int id, unsigned int op,
		      const struct sb_tallies *all, const struct sb_tally *tally)
{
	struct sb_summary_row *row = xa_load(rows, KEY(id, op));
	unsigned int octave, step;

	if (!row) {
		row = sb_alloc(sizeof(*row));
		if (!row || xa_insert(rows, KEY(id, op), row, GFP_KERNEL)) {
			sb_free(row);
			return -ENOMEM;
		}
		row->id = id;
		row->op = op;
	}
	row->totals.calls += tally->totals.calls;
	row->totals.errors += tally->totals.errors;
	row->totals.untimed += tally->totals.untimed;
	row->totals.earlier += tally->totals.earlier;
	row->totals.earlier_total += tally->totals.earlier_total;
	row->totals.total += tally->totals.total;
	row->totals.max = max(row->totals.max, tally->totals.max);
	for (octave = 0; octave < SB_NR_OCTAVES; octave++)
		for (step = 0; step < SB_NR_STEPS && tally->blocks[octave]; step++)
			row->steps[octave][step] +=
				READ_ONCE(all->blocks[tally->blocks[octave]][step]);
	return 0;
}

static int collect_cpu(struct xarray *rows, const struct sb_tallies *all)
{
	unsigned int i, id;
	struct sb_tally tally;
	int err = 0;

	for (i = 0; i < ARRAY_SIZE(all->calls) && !err; i++) {
		/* The CPU keeps counting, so one column can be a call ahead of another. */
		tally = data_race(all->calls[i]);
		if (tally.totals.calls)
			err = add_to_row(rows, row_id(i), SB_NO_OP, all, &tally);
	}
	for (i = 0; i < ARRAY_SIZE(all->ops) && !err; i++) {
		/* This copy can race in the same way. */
		tally = data_race(all->ops[i]);
		if (!tally.key || !tally.totals.calls)
			continue;
		id = row_id((u16)(tally.key - 1));
		err = add_to_row(rows, id, (tally.key - 1) >> 16, all, &tally) ?:
		      add_to_row(rows, id, SB_NO_OP, all, &tally);
	}
	return err;
}

/*
 * Sums the tables of all CPUs into @rows. The caller frees each row with sb_free(), even if this
 * returns an error.
 */
int sb_summary_collect(struct sb_summary *summary, struct xarray *rows)
{
	int cpu, err = 0;

	mutex_lock(&summary->clear_lock);
	for_each_possible_cpu(cpu) {
		err = err ?: collect_cpu(rows, tallies_of(summary, cpu));
		cond_resched();
	}
	mutex_unlock(&summary->clear_lock);
	return err;
}

/*
 * Sets *@ns to the middle of the step that holds the percentile, which is within 7% of the true
 * value. Returns false if the percentile is not known.
 */
bool sb_summary_percentile(const struct sb_summary *summary, const struct sb_summary_row *row,
			   unsigned int percent, u64 *ns)
{
	u64 timed = row->totals.calls - row->totals.untimed, seen = 0;
	u64 rank = DIV_ROUND_UP(timed * percent, 100);
	unsigned int octave, step;

	*ns = row->totals.max;
	for (octave = 0; octave < SB_NR_OCTAVES; octave++) {
		for (step = 0; step < SB_NR_STEPS; step++) {
			u64 width = BIT_ULL(SB_FIRST_OCTAVE + octave - SB_STEP_BITS);

			seen += row->steps[octave][step];
			if (seen >= rank && rank < timed)
				*ns = min(*ns, (SB_NR_STEPS + step) * width + width / 2);
		}
	}
	return timed && (seen >= timed || percent == 100 || !sb_summary_unlisted(summary));
}
