// SPDX-License-Identifier: GPL-2.0
#include "delays.h"
#include "states.h"

/* Shorter waits for a CPU are what any wake-up takes. */
#define DELAY_MIN_NS	(50 * NSEC_PER_USEC)
/* At these limits a thread forgets the older half of its delays, or all threads forget theirs. */
#define DELAYS_MAX	1024
#define THREADS_MAX	8192

struct delays {
	GHashTable *by_tid;	/* each is a GArray of struct delay, in order */
};

struct delays *delays_create(void)
{
	struct delays *delays = g_new(struct delays, 1);

	delays->by_tid = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	return delays;
}

void delays_destroy(struct delays *delays)
{
	g_hash_table_unref(delays->by_tid);
	g_free(delays);
}

static void clear_delay(void *delay)
{
	text_unref(((struct delay *)delay)->limit);
}

static GArray *create_list(void)
{
	GArray *list = g_array_new(false, false, sizeof(struct delay));

	g_array_set_clear_func(list, clear_delay);
	return list;
}

static void add(struct delays *delays, pid_t tid, struct delay delay)
{
	GArray *list = g_hash_table_lookup(delays->by_tid, GINT_TO_POINTER(tid));

	if (!list) {
		if (g_hash_table_size(delays->by_tid) >= THREADS_MAX)
			g_hash_table_remove_all(delays->by_tid);
		list = create_list();
		g_hash_table_insert(delays->by_tid, GINT_TO_POINTER(tid), list);
	}
	if (list->len >= DELAYS_MAX)
		g_array_remove_range(list, 0, DELAYS_MAX / 2);
	/* The state at the end of a run can overlap with a sleep that has a record of its own. */
	if (list->len)
		delay.start = CLAMP(g_array_index(list, struct delay, list->len - 1).end,
				    delay.start, delay.end);
	g_array_append_val(list, delay);
}

/* It ignores any event that is neither a sleep nor a sample. */
void delays_take(struct delays *delays, const struct event *event)
{
	__u64 start, throttled;

	if (!has_schedule(event))
		return;
	if (event->schedule->flags & SYSBEAUTY_SLEEP_LAST)
		g_hash_table_remove(delays->by_tid, GINT_TO_POINTER(event->thread.tid));
	if (event->call.runnable < DELAY_MIN_NS)
		return;
	start = end_of(event) - event->call.runnable;
	throttled = MIN(event->schedule->throttled, event->call.runnable);
	if (throttled)
		add(delays, event->thread.tid, (struct delay){
			start, start + throttled,
			limit_text(&event->schedule->cpu) ?: shared_text("its cgroup"),
		});
	if (throttled < event->call.runnable)
		add(delays, event->thread.tid,
		    (struct delay){ start + throttled, end_of(event), NULL });
}

/* Returns a copy of the thread's delays that overlap with the given time, or NULL if none does. */
GArray *delays_within(const struct delays *delays, pid_t tid, __u64 from, __u64 to)
{
	const GArray *list = g_hash_table_lookup(delays->by_tid, GINT_TO_POINTER(tid));
	GArray *found = NULL;

	for (size_t i = list ? list->len : 0; i--;) {
		struct delay delay = g_array_index(list, struct delay, i);

		if (delay.end <= from)
			break;
		if (delay.start >= to)
			continue;
		found = found ?: create_list();
		text_ref(delay.limit);
		g_array_append_val(found, delay);
	}
	return found;
}

/* Adds the part of @delays that lies in the given time to @sum, @times over. It may be NULL. */
void add_delays(struct delayed *sum, const GArray *delays, __u64 from, __u64 to, __u64 times)
{
	const struct delay *delay;

	if (!delays || !times)
		return;
	for_each_element(delay, delays) {
		__u64 start = MAX(delay->start, from), end = MIN(delay->end, to);

		if (start >= end)
			continue;
		if (delay->limit)
			sum->throttled += (end - start) * times;
		else
			sum->runnable += (end - start) * times;
		sum->limit = sum->limit ?: text_ref(delay->limit);
	}
}
