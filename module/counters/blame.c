// SPDX-License-Identifier: GPL-2.0
/*
 * Attributes the waiting on a lock to the threads that held it. The time between two unlocks is
 * charged to the thread that made the second, once for each waiter and only for as long as that
 * waiter waited. A convoy is therefore blamed on the slow holder, and not on the waiters that then
 * wake each other in turn.
 */
#include "counters.h"

static struct sb_score *score_of(struct sb_scores *scores, u32 tid)
{
	struct sb_score *score;

	for (score = scores->of; score < scores->of + SB_NR_SCORES; score++)
		if (score->thread.tid == tid)
			return score;
	return NULL;
}

/*
 * Adds @points to the score of @thread. If the table is full then, as in Misra-Gries, the smaller
 * of @points and the lowest score is subtracted from every entry and from the newcomer. No score
 * is ever too high, and a thread with more than a ninth of all points stays in the table.
 */
static void add_points(struct sb_scores *scores, const struct sb_thread *thread, u64 points)
{
	struct sb_score *score = score_of(scores, thread->tid) ?: score_of(scores, 0), *lowest;
	u64 decrement;

	if (score) {
		*score = (struct sb_score){ *thread, score->points + points };
		return;
	}
	lowest = scores->of;
	for (score = scores->of; score < scores->of + SB_NR_SCORES; score++)
		if (score->points < lowest->points)
			lowest = score;
	decrement = min(points, lowest->points);
	for (score = scores->of; score < scores->of + SB_NR_SCORES; score++)
		score->points -= decrement;
	if (!lowest->points)
		*lowest = (struct sb_score){ *thread, points - decrement };
}

/* Returns the thread with the highest score, or NULL if there is none. */
const struct sb_thread *sb_top_scorer(const struct sb_scores *scores)
{
	const struct sb_score *score, *top = scores->of;

	for (score = scores->of; score < scores->of + SB_NR_SCORES; score++)
		if (score->points > top->points)
			top = score;
	return top->thread.tid ? &top->thread : NULL;
}

static void remember_unlock(struct sb_blame *blame, u64 at, u32 tid)
{
	u32 count = blame->nr_unlocks;

	/*
	 * Waiters return in the order in which they get a CPU, so an unlock can be reported late.
	 */
	if (count && at < blame->unlocked_at[count - 1])
		return;
	if (count && blame->unlocked_by[count - 1] == tid) {
		count--;
	} else if (count == SB_NR_UNLOCKS) {
		count--;
		blame->forgotten_at = blame->unlocked_at[0];
		memmove(blame->unlocked_at, blame->unlocked_at + 1, count * sizeof(u64));
		memmove(blame->unlocked_by, blame->unlocked_by + 1, count * sizeof(u32));
	}
	blame->unlocked_at[count] = at;
	blame->unlocked_by[count] = tid;
	blame->nr_unlocks = count + 1;
}

/*
 * Accounts for a wait that began at @since, and that @waker ended at @until. If @waker is NULL,
 * the time after the last known unlock is charged to nobody.
 */
void sb_blame_wait(struct sb_blame *blame, u64 since, u64 until, const struct sb_thread *waker)
{
	unsigned int i;

	since = max(since, blame->forgotten_at);
	for (i = 0; i < blame->nr_unlocks && blame->unlocked_at[i] < until; i++) {
		struct sb_score *score;

		if (blame->unlocked_at[i] <= since)
			continue;
		score = score_of(&blame->waiting, blame->unlocked_by[i]);
		if (score)
			score->points += blame->unlocked_at[i] - since;
		since = blame->unlocked_at[i];
	}
	if (!waker)
		return;
	add_points(&blame->wakes, waker, 1);
	add_points(&blame->waiting, waker, until - min(since, until));
	remember_unlock(blame, until, waker->tid);
}
