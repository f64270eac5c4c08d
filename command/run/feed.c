// SPDX-License-Identifier: GPL-2.0
/*
 * The events of the run's instance, on their way to the pipeline. If the module's own lines will
 * do, it sends those, and they are copied to the output at the cost of cat.
 */
#include <poll.h>

#include "base/signals.h"
#include "causes/causes.h"
#include "config/settings.h"
#include "formats/format.h"
#include "kernel/instance.h"
#include "kernel/reader.h"
#include "model/ready.h"
#include "names/names.h"
#include "run.h"

/*
 * The most batches to read before tracing is stopped. A limit is needed because the ring never
 * becomes empty on a busy machine.
 */
#define STEPS_BEFORE_STOP	256
/* We assume that a call's event can be read within this time after the call ends. */
#define LINE_DELAY_NS		(100 * NSEC_PER_MSEC)
/* Fewer bytes of lines than this are not worth a write of their own. */
#define DIRECT_COPY_MIN		4096

struct feed {
	struct pipeline *pipeline;	/* NULL if the events are read only to be judged */
	unsigned int flags;		/* for reader_open() */
	struct reader *reader;
	struct ready *ready;		/* NULL if no such notes are wanted */
	/* The calls that had not returned when tracing stopped, in order and as a set. */
	GPtrArray *running;
	GHashTable *still_running;
	GPtrArray *watched;		/* the state of each watched thread at that time */
	bool seeks_causes;
};

/* The feed that is read ahead while a name lookup waits. A run has only one trace_pipe. */
static struct feed *reading_ahead;

static bool wait_and_read_ahead(int fd, int timeout_ms)
{
	struct reader *reader = reading_ahead ? reading_ahead->reader : NULL;
	struct pollfd waits[] = {
		{ .fd = fd, .events = POLLIN },
		{ .fd = reader && reader_can_read_ahead(reader) ? reader_fd(reader) : -1,
		  .events = POLLIN },
	};

	poll(waits, ARRAY_SIZE(waits), timeout_ms);
	if (waits[1].revents && !waits[0].revents)
		reader_read_ahead(reader);
	return waits[0].revents;
}

static guint hash_call(const void *event)
{
	return ((const struct event *)event)->thread.tid;
}

/* A call that began before tracing has no start of its own, and is dated by when it was seen. */
static gboolean are_same_call(const void *left, const void *right)
{
	const struct event *a = left, *b = right;

	return a->thread.tid == b->thread.tid && a->call.name == b->call.name &&
	       (a->start == b->start ||
		a->call.flags & b->call.flags & SYSBEAUTY_CALL_ENTRY_UNSEEN);
}

/*
 * Call it just before tracing starts. With @copies_lines, most events bypass the pipeline. Unless
 * @is_wanted, none gets there, and they are read only so that the module judges them by symbols.
 */
struct feed *feed_open(struct pipeline *pipeline, bool copies_lines, bool is_wanted)
{
	struct feed *feed = g_new0(struct feed, 1);

	feed->pipeline = is_wanted ? pipeline : NULL;
	feed->flags = details_for(pipeline->type) | (copies_lines ? READ_MOSTLY_LINES : 0);
	feed->seeks_causes = bool_setting("causes", false);
	if (feed->seeks_causes)
		feed->flags |= DETAIL_FILES;
	feed->running = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
	feed->watched = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
	feed->still_running = g_hash_table_new(hash_call, are_same_call);
	if (pipeline->type->needs & NEEDS_READY_NOTES)
		feed->ready = ready_create();
	feed->reader = reader_open("trace_pipe", feed->flags | READ_WITHOUT_WAITING);
	reading_ahead = feed;
	names_wait_with(wait_and_read_ahead);
	return feed;
}

/* Here and below, @feed is NULL in a run that reads no events. */
int feed_fd(const struct feed *feed)
{
	return feed ? reader_fd(feed->reader) : -1;
}

/* Returns true if feed_step() has work to do even while the fd is not readable. */
bool feed_needs_ticks(const struct feed *feed)
{
	return feed && ready_has_own_instance(feed->ready);
}

static void copy_lines(struct strings lines)
{
	if (lines.size < DIRECT_COPY_MIN)
		fwrite_unlocked(lines.start, 1, lines.size, out);
	else
		output_copy(lines.start, lines.size);
}

static bool ends_an_account(const struct event *event)
{
	return event->type == EVENT_GAP ||
	       (has_schedule(event) && event->schedule->flags & SYSBEAUTY_SLEEP_LAST);
}

/* The thread, or its gap, has ended between our last look at it and the end of tracing. */
static void forget_watched(struct feed *feed, const struct event *end)
{
	const struct event *last;

	for_each_pointer(last, feed->watched) {
		if (last->thread.tid == end->thread.tid && last->start <= end_of(end) &&
		    has_schedule(last) == has_schedule(end)) {
			g_ptr_array_remove_index(feed->watched, at_last);
			return;
		}
	}
}

static void pass_on(struct feed *feed, struct event *event)
{
	if (!feed->pipeline)
		return;
	if (event->type == EVENT_LINES) {
		copy_lines(event->lines);
		return;
	}
	if (feed->running->len && event->type == EVENT_CALL)
		g_hash_table_remove(feed->still_running, event);
	if (feed->watched->len && ends_an_account(event))
		forget_watched(feed, event);
	if (feed->ready)
		event->added_note = ready_take(feed->ready, event);
	if (event->context && feed->seeks_causes)
		event->cause = cause_of(event);
	pipeline_take(feed->pipeline, event);
}

/* Passes one batch on. Returns false if there was none. */
bool feed_step(struct feed *feed)
{
	__u64 began = feed_needs_ticks(feed) ? now_ns() : 0;
	struct event event;

	if (feed && reader_refill(feed->reader)) {
		while (reader_next(feed->reader, &event))
			pass_on(feed, &event);
		return true;
	}
	/*
	 * The ring is empty, so every wait that ended more than LINE_DELAY_NS ago has been read,
	 * and the model of the epolls can advance to that time.
	 */
	if (began)
		ready_catch_up(feed->ready, began - LINE_DELAY_NS);
	return false;
}

static void keep_if_running(void *self, struct event *event)
{
	struct feed *feed = self;
	struct event *copy;

	if (event->type != EVENT_CALL || !is_running(&event->call) ||
	    g_hash_table_contains(feed->still_running, event))
		return;
	copy = event_copy(event);
	g_ptr_array_add(feed->running, copy);
	g_hash_table_add(feed->still_running, copy);
}

static void keep_if_new_wait(void *self, struct event *event)
{
	if (event->type == EVENT_CALL && !(event->call.flags & SYSBEAUTY_CALL_ENTRY_UNSEEN))
		keep_if_running(self, event);
}

/*
 * Stops tracing. It first collects the calls that are still running, because the module forgets
 * them when tracing stops.
 */
void feed_stop(struct feed *feed, bool wants_old_waits)
{
	bool copies_lines = feed && feed->flags & READ_MOSTLY_LINES;
	struct reader *running = NULL;

	for (int i = 0; copies_lines && i < STEPS_BEFORE_STOP && !is_in_a_hurry(); i++)
		if (!feed_step(feed))
			break;
	if (feed && feed->pipeline) {
		feed->flags &= ~READ_MOSTLY_LINES;
		/* The callers of a sleeping call can be had only while it is still being traced. */
		if (wants_old_waits || setting("stack"))
			reader_take_all(reader_open("waiting", feed->flags),
					wants_old_waits ? keep_if_running : keep_if_new_wait, feed);
		if (bool_setting("sleeps", false) || setting("min_gap_us"))
			reader_take_all(reader_open("watched", feed->flags), keep_event,
					feed->watched);
		running = reader_open("running", feed->flags);
	}
	instance_set("enabled", "N");
	if (running)
		reader_take_all(running, keep_if_running, feed);
	/* One of those calls may have returned after all, which only its event can tell. */
	if (copies_lines && (feed->running->len || feed->watched->len)) {
		while (reader_has_backlog(feed->reader))
			feed_step(feed);
		reader_close(feed->reader);
		feed->reader = reader_open("trace_pipe", feed->flags | READ_WITHOUT_WAITING);
	}
}

/* Discards the backlog. Returns the number of records that were unread there and in the ring. */
static __u64 abandon_the_rest(struct feed *feed)
{
	char *stats = instance_read("stats");
	__u64 count = number_in(stats, "buffered:");
	struct event event;

	while (reader_has_backlog(feed->reader) && reader_refill(feed->reader))
		while (reader_next(feed->reader, &event))
			count += is_of_a_thread(&event);
	g_free(stats);
	return count;
}

/*
 * Passes on the rest of the ring, then the calls that were still running, and frees @feed. Returns
 * how many records were dropped because a signal left no time for them.
 */
__u64 feed_finish(struct feed *feed)
{
	__u64 abandoned = 0;
	struct event *call;

	if (!feed)
		return 0;
	while (!output_has_failed() && !is_out_of_time() && feed_step(feed))
		;
	if (is_out_of_time())
		abandoned = abandon_the_rest(feed);
	reading_ahead = NULL;
	for_each_pointer(call, feed->running)
		if (g_hash_table_contains(feed->still_running, call))
			pipeline_take(feed->pipeline, call);
	for_each_pointer(call, feed->watched)
		pipeline_take(feed->pipeline, call);
	g_ptr_array_unref(feed->watched);
	reader_close(feed->reader);
	ready_destroy(feed->ready);
	g_hash_table_unref(feed->still_running);
	g_ptr_array_unref(feed->running);
	g_free(feed);
	return abandoned;
}
