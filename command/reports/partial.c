// SPDX-License-Identifier: GPL-2.0
/*
 * Calls whose duration is not known, since they began before the run or had not returned at its
 * end. They cannot stand among durations, but are often where the time went.
 */
#include "base/map.h"
#include "formats/format.h"

struct partial {
	char *name;
	enum call_state state;
	__u64 count, total;
};

static struct map partials;

void partial_add(const char *name, enum call_state state, __u64 count, __u64 ns)
{
	char *key = formatted("%d %s", state, name);
	struct partial *partial = map_find_or_make(&partials, TEXT_KEY(key), sizeof(*partial));

	partial->name = partial->name ?: xstrdup(name);
	partial->state = state;
	partial->count += count;
	partial->total += ns;
	free(key);
}

/* It ignores any other event. */
void partial_take(const struct event *event)
{
	if (event->type == EVENT_CALL &&
	    (event->state == CALL_RUNNING || event_began_earlier(event)))
		partial_add(event->name, event->state, 1, event_time_seen(event));
}

static int by_time(const void *left, const void *right)
{
	const struct partial *a = *(const struct partial *const *)left;
	const struct partial *b = *(const struct partial *const *)right;

	return order_of(b->total, a->total) ?: strcmp(a->name, b->name);
}

/* Calls @tell for each name and state, most time first. Its @what goes on from the number. */
void tell_partial_calls(void (*tell)(__u64 count, const char *what))
{
	const struct partial *partial;

	sort(partials.values, partials.count, by_time);
	map_for_each(partial, &partials) {
		char *what = formatted("%s %s %.3f ms", partial->name,
				       partial->state == CALL_RUNNING ?
				       "had not returned at the end, after" :
				       "began before tracing, and went on for",
				       (double)partial->total / NSEC_PER_MSEC);

		tell(partial->count, what);
		free(what);
	}
}

static void put_json(const struct partial *partial)
{
	char ms[32];

	snprintf(ms, sizeof(ms), "%.3f", (double)partial->total / NSEC_PER_MSEC);
	json_begin_line(out);
	json_put_text("type", "partial");
	json_put_text("state", partial->state == CALL_RUNNING ? "running" : "entry_unseen");
	json_put_number("count", (long long)partial->count);
	json_put_text("name", partial->name);
	json_put_literal("total_ms", ms);
	json_end_line();
}

/* Under a table. */
void put_partial_calls(void)
{
	const struct partial *partial;

	if (!display.is_json) {
		tell_partial_calls(put_lack);
		return;
	}
	sort(partials.values, partials.count, by_time);
	map_for_each(partial, &partials)
		put_json(partial);
}
