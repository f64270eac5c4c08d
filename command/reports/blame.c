// SPDX-License-Identifier: GPL-2.0
#include "blame.h"
#include "model/states.h"

/*
 * The search for the unlock that woke a waiter looks back over at most this many unlocks. Others
 * may have begun while that call was running.
 */
#define OVERLAP_MAX	64

struct unlock {
	__u64 start, end;
	struct charge *charge;
	GArray *delays;		/* of its thread since the previous unlock, or NULL */
	pid_t tid;
	/*
	 * Each unlock ends an interval that began at the previous unlock. This is the number of
	 * threads that waited through all of this interval, minus that number for the previous one.
	 * With differences, adding a wait changes two entries however many intervals it spans.
	 */
	int more_waiters;
};

static struct unlock *unlock_at(const struct blame *blame, size_t index)
{
	return &g_array_index(blame->unlocks, struct unlock, index);
}

size_t blame_nr_unlocks(const struct blame *blame)
{
	return blame->unlocks ? blame->unlocks->len : 0;
}

/* Returns the index of the first unlock that began after @time. */
static size_t first_after(const struct blame *blame, __u64 time)
{
	size_t low = 0, high = blame_nr_unlocks(blame);

	if (high && unlock_at(blame, high - 1)->start <= time)
		return high;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (unlock_at(blame, middle)->start <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Charges @unlock for the given time, during which @count threads waited. */
static void charge(struct blame *blame, const struct unlock *unlock, __u64 from, __u64 to,
		   __u64 count)
{
	unlock->charge->total += count * (to - from);
	add_delays(&blame->delayed, unlock->delays, from, to, count);
}

/* Charges the first @count unlocks for the whole intervals that they ended, and drops them. */
static void settle(struct blame *blame, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct unlock *unlock = unlock_at(blame, i);

		blame->nr_waiting += unlock->more_waiters;
		charge(blame, unlock, blame->forgotten_until, unlock->start, blame->nr_waiting);
		g_clear_pointer(&unlock->delays, g_array_unref);
		blame->forgotten_until = unlock->start;
	}
	if (count)
		g_array_remove_range(blame->unlocks, 0, count);
}

/* Keeps only the last @count unlocks. The part of a later wait before those goes uncharged. */
void blame_trim(struct blame *blame, size_t count)
{
	GArray *spacious = blame->unlocks;

	if (blame_nr_unlocks(blame) <= count)
		return;
	settle(blame, spacious->len - count);
	blame->unlocks = g_array_new(false, false, sizeof(struct unlock));
	g_array_append_vals(blame->unlocks, spacious->data, spacious->len);
	g_array_unref(spacious);
}

static void insert(struct blame *blame, struct unlock unlock, const struct delays *delays)
{
	size_t index = first_after(blame, unlock.start);
	__u64 previous = index ? unlock_at(blame, index - 1)->start : blame->forgotten_until;

	unlock.delays = delays_within(delays, unlock.tid, previous, unlock.start);
	blame->unlocks = blame->unlocks ?: g_array_new(false, false, sizeof(unlock));
	if (index < blame_nr_unlocks(blame)) {
		/* It has come late, and splits an interval. Both parts have the same waiters. */
		unlock.more_waiters = unlock_at(blame, index)->more_waiters;
		unlock_at(blame, index)->more_waiters = 0;
	} else {
		for (size_t i = 0; i < NR_UNCHARGED; i++)
			unlock.charge->total += blame->pending[i];
		memset(blame->pending, 0, sizeof(blame->pending));
		/* The waits that ended at the unlock before do not cover this interval. */
		unlock.more_waiters = -blame->nr_ended;
		blame->nr_ended = 0;
	}
	g_array_insert_val(blame->unlocks, index, unlock);
}

/* @start and @end are those of the call. */
void blame_add_unlock(struct blame *blame, __u64 start, __u64 end, pid_t tid,
		      struct charge *releaser, const struct delays *delays)
{
	if (start >= blame->forgotten_until)
		insert(blame, (struct unlock){ start, end, releaser, .tid = tid }, delays);
}

/* Returns one more than the index of the unlock that woke the waiter, or 0 if it was not seen. */
static size_t find_waking_unlock(const struct blame *blame, const struct wait *wait)
{
	size_t next = first_after(blame, wait->until);

	for (size_t i = next; i && next - i < OVERLAP_MAX; i--)
		if (unlock_at(blame, i - 1)->tid == wait->waker &&
		    unlock_at(blame, i - 1)->end >= wait->until)
			return i;
	return 0;
}

bool blame_has_waking_unlock(const struct blame *blame, const struct wait *wait)
{
	return find_waking_unlock(blame, wait);
}

/* Counts one more waiter in each interval that ends with an unlock from @first to before @next. */
static void count_waiter(struct blame *blame, size_t first, size_t next)
{
	if (first >= next)
		return;
	unlock_at(blame, first)->more_waiters++;
	if (next < blame_nr_unlocks(blame))
		unlock_at(blame, next)->more_waiters--;
	else
		blame->nr_ended++;
}

void blame_add_wait(struct blame *blame, const struct wait *wait)
{
	size_t waking = find_waking_unlock(blame, wait), first, next;
	__u64 since;

	if (wait->since >= wait->until)
		return;
	since = CLAMP(blame->forgotten_until, wait->since, wait->until);
	blame->uncharged[UNCHARGED_OTHER] += since - wait->since;
	first = first_after(blame, since);
	next = waking ?: first_after(blame, wait->until);
	if (first < next) {
		charge(blame, unlock_at(blame, first), since, unlock_at(blame, first)->start, 1);
		count_waiter(blame, first + 1, next);
		since = unlock_at(blame, next - 1)->start;
	}
	if (waking || next < blame_nr_unlocks(blame)) {
		const struct unlock *last = unlock_at(blame, waking ? waking - 1 : next);

		charge(blame, last, since, wait->until, 1);
		last->charge->nr_wakes += !!wait->waker;
	} else {
		blame->pending[wait->ending] += wait->until - since;
	}
}

/* After this, the charges and @uncharged are complete. */
void blame_finish(struct blame *blame)
{
	settle(blame, blame_nr_unlocks(blame));
	for (size_t i = 0; i < NR_UNCHARGED; i++)
		blame->uncharged[i] += blame->pending[i];
	memset(blame->pending, 0, sizeof(blame->pending));
}

void blame_release(struct blame *blame)
{
	for (size_t i = 0; i < blame_nr_unlocks(blame); i++)
		g_clear_pointer(&unlock_at(blame, i)->delays, g_array_unref);
	g_clear_pointer(&blame->unlocks, g_array_unref);
	text_unref(blame->delayed.limit);
}
