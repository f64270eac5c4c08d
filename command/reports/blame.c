// SPDX-License-Identifier: GPL-2.0
/*
 * Each stretch of time between two unlocks is charged to the unlock that ends it: for each
 * waiter, the part of it that this one waited. A waiter's line can come before that of the call
 * which woke it, so both are gathered first.
 */
#include "futexes.h"

/* These bound the memory of a long run. A wait is then charged to the unlocks that are kept. */
#define GATHERED_MAX	500000
#define UNLOCKS_KEPT	125000
/* How many other unlocks may have begun while the call that woke a waiter ran. */
#define OVERLAP_MAX	64

static int by_start(const void *left, const void *right)
{
	const struct unlock *a = left, *b = right;

	return order_of(a->start, b->start);
}

/* The index of the first of @count unlocks that began after @time. */
static size_t first_after(const struct unlock *unlocks, size_t count, __u64 time)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (unlocks[middle].start <= time)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static struct unlock *unlock_that_ended(const struct wait *wait, struct unlock *unlocks,
					size_t count)
{
	size_t next = first_after(unlocks, count, wait->until);

	for (size_t i = next; i && next - i < OVERLAP_MAX; i--)
		if (unlocks[i - 1].tid == wait->waker && unlocks[i - 1].end >= wait->until)
			return &unlocks[i - 1];
	return NULL;
}

/* Another process, a thread's end, or a holder that has yet to let go. */
static void add_unseen_unlocks(struct futex *futex)
{
	size_t nr_seen = futex->nr_unlocks;

	sort(futex->unlocks, nr_seen, by_start);
	for (size_t i = 0; i < futex->nr_uncharged; i++) {
		const struct wait *wait = &futex->uncharged[i];

		if (wait->fallback && !unlock_that_ended(wait, futex->unlocks, nr_seen))
			append(futex->unlocks, futex->nr_unlocks) = (struct unlock){
				wait->until, wait->until, wait->waker, wait->fallback,
			};
	}
	sort(futex->unlocks, futex->nr_unlocks, by_start);
}

/* Whole stretches are only counted here, in @more_waiters, so that a long wait costs no more. */
static void charge(const struct futex *futex, const struct wait *wait, long *more_waiters)
{
	struct unlock *unlocks = futex->unlocks;
	struct unlock *ending = unlock_that_ended(wait, unlocks, futex->nr_unlocks);
	__u64 since = MAX(wait->since, futex->forgotten_until);
	size_t first = first_after(unlocks, futex->nr_unlocks, since);
	size_t next = first_after(unlocks, futex->nr_unlocks, wait->until);

	if (since >= wait->until)
		return;
	if (ending)
		next = ending + 1 - unlocks;
	else if (next < futex->nr_unlocks)
		ending = &unlocks[next];
	if (first < next) {
		unlocks[first].party->total += unlocks[first].start - since;
		more_waiters[first + 1]++;
		more_waiters[next]--;
		since = unlocks[next - 1].start;
	}
	if (ending) {
		ending->party->total += wait->until - since;
		ending->party->count += !!wait->waker;
	}
}

void blame_settle(struct futex *futex)
{
	long *more_waiters, waiters = 0;
	size_t forgotten;

	add_unseen_unlocks(futex);
	more_waiters = xcalloc(futex->nr_unlocks + 1, sizeof(*more_waiters));
	for (size_t i = 0; i < futex->nr_uncharged; i++)
		charge(futex, &futex->uncharged[i], more_waiters);
	for (size_t i = 1; i < futex->nr_unlocks; i++) {
		const struct unlock *unlock = &futex->unlocks[i];

		waiters += more_waiters[i];
		unlock->party->total += waiters * (unlock->start - unlock[-1].start);
	}
	free(more_waiters);
	futex->nr_uncharged = 0;

	if (futex->nr_unlocks <= UNLOCKS_KEPT)
		return;
	forgotten = futex->nr_unlocks - UNLOCKS_KEPT;
	futex->forgotten_until = futex->unlocks[forgotten - 1].start;
	memmove(futex->unlocks, futex->unlocks + forgotten, UNLOCKS_KEPT * sizeof(*futex->unlocks));
	futex->nr_unlocks = UNLOCKS_KEPT;
}

void blame_add_wait(struct futex *futex, const struct wait *wait)
{
	if (futex->nr_uncharged >= GATHERED_MAX)
		blame_settle(futex);
	append(futex->uncharged, futex->nr_uncharged) = *wait;
}

void blame_add_unlock(struct futex *futex, const struct unlock *unlock)
{
	if (futex->nr_unlocks >= GATHERED_MAX)
		blame_settle(futex);
	append(futex->unlocks, futex->nr_unlocks) = *unlock;
}
