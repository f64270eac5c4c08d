/* SPDX-License-Identifier: GPL-2.0 */
/* Who ends the waits on one lock: most often, and the most waiting. */
#ifndef SB_BLAME_H
#define SB_BLAME_H

#include "capture/record.h"

#define SB_NR_SCORES	8
#define SB_NR_UNLOCKS	16

/* The threads with the most of something, as far as so few places can tell. */
struct sb_scores {
	struct sb_score {
		struct sb_thread thread;
		u64 points;
	} of[SB_NR_SCORES];
};

struct sb_blame {
	struct sb_scores wakes;
	struct sb_scores waiting;	/* in nanoseconds */

	/* The last unlocks that woke someone, oldest first. Of a run by one thread, the last. */
	u64 forgotten_at;		/* the time of the one before them */
	u64 unlocked_at[SB_NR_UNLOCKS];
	u32 unlocked_by[SB_NR_UNLOCKS];
	u32 nr_unlocks;
};

void sb_blame_wait(struct sb_blame *blame, u64 since, u64 until, const struct sb_thread *waker);
const struct sb_thread *sb_top_scorer(const struct sb_scores *scores);

#endif
