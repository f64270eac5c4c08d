/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Per-CPU caches of the latest walks up the stack. A walk by unwind rules depends only on the
 * registers, the mappings and the words of the stack that it reads. So if all of those are as they
 * were, a probe can copy the earlier walk's facts, which is cheaper than walking again.
 *
 * Walks by frame pointers or through JIT code, and those that a filter judges, are not cached.
 */
#ifndef SB_TRAIL_H
#define SB_TRAIL_H

#include "symbols.h"

#define SB_TRAIL_WORDS	64

/**
 * struct sb_trail - all that one walk depended on, and what it found
 * @epoch: the state of the process's mappings during the walk
 * @registers: the registers from which the walk started
 * @variant: the number of frames wanted, whether the thread was in a call, and which instance
 *   the facts are for
 * @words: the words of the stack that the walk read, in that order
 * @saved_fps: a bit for each of @words that is only a saved frame pointer
 * @nr_words: more than SB_TRAIL_WORDS if the walk cannot be cached
 * @uses_fp: a rule needed the frame pointer. Otherwise that register holds any data.
 * @size: the number of bytes in @facts, or 0 until the walk has been completed
 * @facts: the frames that the walk found, and their files
 */
struct sb_trail {
	struct sb_epoch epoch;
	struct sb_registers registers;
	u32 variant;
	struct { u64 address, value; } words[SB_TRAIL_WORDS];
	u64 saved_fps;
	u32 nr_words;
	bool uses_fp;
	u32 size;
	u8 facts[SZ_2K] __aligned(8);
};

int sb_trails_init(void);
void sb_trails_exit(void);
size_t sb_trails_bytes(void);
bool sb_follow_trail(struct sb_capture *cap, struct sb_space *space,
		     const struct sb_request *request);
void sb_complete_trail(struct sb_trail *trail, const struct sb_view *view, u32 start);

/* In the functions below, @trail is NULL if the walk is not being recorded. */
static inline void sb_abandon_trail(struct sb_trail *trail)
{
	if (trail)
		trail->nr_words = SB_TRAIL_WORDS + 1;
}

static inline void sb_extend_trail(struct sb_trail *trail, u64 address, u64 value, bool is_saved_fp)
{
	if (!trail || trail->nr_words >= SB_TRAIL_WORDS) {
		sb_abandon_trail(trail);
		return;
	}
	trail->saved_fps |= (u64)is_saved_fp << trail->nr_words;
	trail->words[trail->nr_words].address = address;
	trail->words[trail->nr_words++].value = value;
}

static inline void sb_trail_uses_fp(struct sb_trail *trail)
{
	if (trail)
		trail->uses_fp = true;
}

#endif
