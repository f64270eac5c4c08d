// SPDX-License-Identifier: GPL-2.0
/* timeline: the trace-event format, which Perfetto reads. It is written as the events come. */
#include <sys/wait.h>

#include "critical/slowest.h"
#include "formats/format.h"
#include "ledger.h"
#include "report.h"

/*
 * At TRACKS_MAX all tracks are forgotten, and at either limit all pending wakes are written as
 * marks. At worst, that repeats the names of tracks and adds some unnecessary marks.
 */
#define TRACKS_MAX	4096
#define WAKES_MAX	65536

struct track {
	struct thread thread;
	__u64 start, end;	/* of its latest call */
	/* When it woke others after that call. Its next call may turn out to cover those times. */
	GArray *wakes;
};

struct timeline {
	GHashTable *tracks;
	struct history *history;
	struct slowest *slowest;	/* only with --path */
	size_t nr_wakes;	/* in all tracks */
	__u64 nr_ids;		/* of arrows and of io_uring's operations */
	__u64 latest;
	__u64 lost;
	bool has_events;
};

static guint hash(const void *track)
{
	return ((const struct track *)track)->thread.tid;
}

static gboolean are_same(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return a->thread.tid == b->thread.tid && a->thread.pid == b->thread.pid;
}

static void release(void *track)
{
	g_array_unref(((struct track *)track)->wakes);
	g_free(track);
}

static void put_us(const char *key, __u64 ns)
{
	char text[32];

	snprintf(text, sizeof(text), "%llu.%03llu", ns / NSEC_PER_USEC, ns % NSEC_PER_USEC);
	json_put_literal(key, text);
}

static void begin_event(struct timeline *timeline, const char *phase, const char *category,
			const char *name, const struct thread *thread, __u64 time)
{
	fputs(timeline->has_events ? "," : " ", out);
	timeline->has_events = true;
	json_begin_line(out);
	json_put_text("ph", phase);
	json_put_text("cat", category);
	json_put_text("name", name);
	json_put_number("pid", thread->pid);
	json_put_number("tid", thread->tid);
	put_us("ts", time);
}

static void put_name(struct timeline *timeline, const char *what, const struct thread *thread)
{
	begin_event(timeline, "M", "__metadata", what, thread, 0);
	json_begin_object("args");
	json_put_text("name", thread->comm);
	json_end_object();
	json_end_line();
}

/* An arrow has to start in a slice, so a wake outside the track's latest call gets a mark. */
static void mark_wakes(struct timeline *timeline, struct track *track)
{
	const __u64 *time;

	for_each_element(time, track->wakes) {
		if (track->end && *time >= track->start && *time <= track->end)
			continue;
		begin_event(timeline, "X", "wakeup", "(wakes)", &track->thread, *time - !!*time);
		put_us("dur", 2);
		json_end_line();
	}
	timeline->nr_wakes -= track->wakes->len;
	g_array_set_size(track->wakes, 0);
}

static void mark_all_wakes(struct timeline *timeline)
{
	struct track *track;

	for_each_value(track, timeline->tracks)
		mark_wakes(timeline, track);
}

/* Names the thread's track if that is new, or has been renamed. */
static struct track *track_of(struct timeline *timeline, const struct thread *thread)
{
	const struct track key = { .thread = *thread };
	struct track *track = g_hash_table_lookup(timeline->tracks, &key);

	if (track && is(track->thread.comm, thread->comm))
		return track;
	if (!track) {
		if (g_hash_table_size(timeline->tracks) >= TRACKS_MAX) {
			mark_all_wakes(timeline);
			g_hash_table_remove_all(timeline->tracks);
		}
		track = g_memdup2(&key, sizeof(key));
		track->wakes = g_array_new(false, false, sizeof(__u64));
		g_hash_table_add(timeline->tracks, track);
	}
	track->thread = *thread;
	put_name(timeline, "thread_name", thread);
	if (thread->pid == thread->tid)
		put_name(timeline, "process_name", thread);
	return track;
}

static void put_arrow(struct timeline *timeline, const struct event *event)
{
	const struct party *waker = event->call.waker;
	const char *name = waker->flags & SYSBEAUTY_LIKELY ? "likely wakes" : "wakes";
	/* The arrow has to end strictly within the slice, or it would end on none. */
	__u64 time = MIN(waker->time, end_of(event) - !!event->duration);
	const struct track *track = track_of(timeline, &waker->thread);

	if (time < track->start || time > track->end || !track->end) {
		g_array_append_val(track->wakes, time);
		if (++timeline->nr_wakes >= WAKES_MAX)
			mark_all_wakes(timeline);
	}
	timeline->nr_ids++;
	begin_event(timeline, "s", "wakeup", name, &waker->thread, time);
	json_put_number("id", (long long)timeline->nr_ids);
	json_end_line();
	begin_event(timeline, "f", "wakeup", name, &event->thread, MAX(time, seen_from(event)));
	json_put_number("id", (long long)timeline->nr_ids);
	json_put_text("bp", "e");
	json_end_line();
}

static void put_details_of_call(const struct event *event)
{
	const struct call *call = &event->call;

	json_begin_object("args");
	put_arguments_json(call);
	if (!is_timed(call))
		json_put_text("(state)", state_name(call));
	if (began_earlier(event))
		json_put_text("(began)", "before tracing");
	if (call->result_text && !argument_text(call, "result"))
		json_put_text("result", full_text(call->result_text));
	if (call->has_slept) {
		json_put_number("sleep_ns", (long long)call->asleep);
		json_put_number("runqueue_ns", (long long)call->runnable);
	}
	put_notes_json(event);
	json_end_object();
	json_end_line();
}

/* A thread has many of these under way at once, while the slices of one track must nest. */
static void put_uring_operation(struct timeline *timeline, const struct event *event)
{
	const char *name = event->call.name->text;

	timeline->nr_ids++;
	begin_event(timeline, "b", "io_uring", name, &event->thread, event->start);
	json_put_number("id", (long long)timeline->nr_ids);
	put_details_of_call(event);
	begin_event(timeline, "e", "io_uring", name, &event->thread, end_of(event));
	json_put_number("id", (long long)timeline->nr_ids);
	json_end_line();
}

static void put_call(struct timeline *timeline, const struct event *event, struct track *track)
{
	track->start = seen_from(event);
	track->end = end_of(event);
	mark_wakes(timeline, track);
	begin_event(timeline, "X", event->call.error ? "call,failed" : "call",
		    call_name(&event->call), &event->thread, seen_from(event));
	put_us("dur", time_seen(event));
	put_details_of_call(event);
	if (event->call.waker && event->call.waker->thread.tid)
		put_arrow(timeline, event);
}

static void put_instant(struct timeline *timeline, const struct event *event)
{
	const char *category = "paused", *name = event->pause.reason;

	if (event->type != EVENT_PAUSE) {
		category = event->type == EVENT_EXIT ? "exit" : "signal";
		name = event->type == EVENT_EXIT ? "exited" : event->signal.name;
	}
	begin_event(timeline, "i", category, full_text(name) ?: "?", &event->thread, event->start);
	json_put_text("s", "t");
	json_begin_object("args");
	if (event->type == EVENT_SIGNAL) {
		json_put_text("signal", full_text(event->signal.name));
		json_put_text("info", full_text(event->signal.info));
	} else if (event->type == EVENT_EXIT && WIFEXITED(event->exit.status)) {
		json_put_number("status", WEXITSTATUS(event->exit.status));
	} else if (event->type == EVENT_EXIT) {
		json_put_text("signal", full_text(event->exit.signal));
	}
	put_notes_json(event);
	json_end_object();
	json_end_line();
}

/*
 * A state's slice nests in that of its call. Where it may not, because the span does not end with
 * the call or could cover several, it goes on a track of its own.
 */
static void put_span(void *self, struct life *life, const struct span *span)
{
	const __u32 open_ended = SYSBEAUTY_SLEEP_UNFINISHED | SYSBEAUTY_SLEEP_BEGAN_EARLIER;
	bool is_apart = span->on == ON_UNKNOWN ? !span->call : span->flags & open_ended;
	const char *name = state_name_of(span->on);
	struct timeline *timeline = self;
	char *what;

	if (span->on == ON_RUNNING || span->is_sample || !length_of(span))
		return;
	what = what_text(span->on, span->what, other_party_of(span));
	track_of(timeline, &life->thread);
	begin_event(timeline, is_apart ? "b" : "X", "state", name, &life->thread, span->start);
	timeline->nr_ids += is_apart;
	if (is_apart)
		json_put_number("id", (long long)timeline->nr_ids);
	else
		put_us("dur", length_of(span));
	json_begin_object("args");
	json_put_text("what", what);
	g_free(what);
	json_put_bool("idle", span->is_idle);
	json_put_if_true("likely", span->is_likely);
	json_end_object();
	json_end_line();
	if (!is_apart)
		return;
	begin_event(timeline, "e", "state", name, &life->thread, span->end);
	json_put_number("id", (long long)timeline->nr_ids);
	json_end_line();
}

/* Each step goes beside the thread that was holding things up. */
static void put_path(struct timeline *timeline, const struct path *path)
{
	const struct step *step;

	for_each_element(step, path->steps) {
		g_autofree char *name = NULL;

		name = g_strconcat("critical path: ", state_name_of(step->on), NULL);
		timeline->nr_ids++;
		begin_event(timeline, "b", "path", name, step->thread, step->start);
		json_put_number("id", (long long)timeline->nr_ids);
		json_begin_object("args");
		json_put_text("what", step->what ?: "");
		json_put_text("of", path->what);
		json_put_bool("likely", step->is_likely);
		json_end_object();
		json_end_line();
		begin_event(timeline, "e", "path", name, step->thread, step->end);
		json_put_number("id", (long long)timeline->nr_ids);
		json_end_line();
	}
}

static void put_gap(struct timeline *timeline, const struct event *event)
{
	begin_event(timeline, "X", "gap", "(outside calls)", &event->thread, event->start);
	put_us("dur", event->duration);
	json_begin_object("args");
	json_put_number("cpu_ns", (long long)time_on_cpu(event));
	put_notes_json(event);
	json_end_object();
	json_end_line();
}

static void put_global_mark(void *self, __u64 count, const char *what)
{
	char *name = g_strdup_printf("%llu %s", count, what);
	struct timeline *timeline = self;

	begin_event(timeline, "i", "lost", name, &(struct thread){}, timeline->latest);
	json_put_text("s", "g");
	json_end_line();
	g_free(name);
}

static void *create(const struct origin *origin)
{
	static const struct history_listener listener = { .take = put_span };
	struct timeline *timeline = g_new0(struct timeline, 1);

	timeline->tracks = g_hash_table_new_full(hash, are_same, release, NULL);
	timeline->history = history_create(&listener, timeline);
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
	return timeline;
}

static void *create_with_path(const struct origin *origin)
{
	struct timeline *timeline = create(origin);

	timeline->slowest = slowest_create(origin->filters, origin->is_live);
	return timeline;
}

static void take(void *self, const struct event *event)
{
	struct timeline *timeline = self;
	struct track *track;

	if (timeline->slowest)
		slowest_take(timeline->slowest, event);
	if (event->type == EVENT_LOSS) {
		timeline->lost += event->loss.count;
		if (timeline->latest)
			put_global_mark(timeline, event->loss.count, "calls were LOST here");
	}
	if (!is_of_a_thread(event))
		return;
	/* A loss has no timestamp, so one before the first event is shown at that event's time. */
	if (!timeline->latest && timeline->lost) {
		timeline->latest = event->start;
		put_global_mark(timeline, timeline->lost, "calls were LOST before this");
	}
	timeline->latest = MAX(timeline->latest, end_of(event));
	track = track_of(timeline, &event->thread);
	history_take(timeline->history, event);
	if (has_schedule(event))
		return;
	if (event->type == EVENT_GAP)
		put_gap(timeline, event);
	else if (event->type != EVENT_CALL)
		put_instant(timeline, event);
	else if (event->call.name->classes & SB_IO_URING)
		put_uring_operation(timeline, event);
	else
		put_call(timeline, event, track);
}

static void finish(void *self, const struct losses *losses)
{
	struct timeline *timeline = self;
	struct losses unmarked = *losses;

	history_finish(timeline->history);
	if (timeline->slowest) {
		const GPtrArray *paths = slowest_finish(timeline->slowest)->paths;

		if (paths->len)
			put_path(timeline, paths->pdata[0]);
		else
			warn("there is no request and no wait whose path could be shown");
	}
	mark_all_wakes(timeline);
	if (timeline->latest)
		unmarked.lost -= MIN(timeline->lost, unmarked.lost);
	tell_losses(&unmarked, put_global_mark, timeline);
	fputs("]}\n", out);
}

static void destroy(void *self)
{
	struct timeline *timeline = self;

	g_clear_pointer(&timeline->slowest, slowest_destroy);
	history_destroy(timeline->history);
	g_hash_table_unref(timeline->tracks);
	g_free(timeline);
}

const struct report_type timeline_report = {
	.name = "timeline",
	.help = "a track for each thread, for Perfetto",
	.calls = "all",
	.needs = NEEDS_NAMES | NEEDS_ORDER | NEEDS_OLD_WAITS | NEEDS_READY_NOTES | NEEDS_SLEEPS |
		 NEEDS_GAPS,
	.details = DETAIL_TEXT | DETAIL_FILES,
	.output = OUTPUT_OWN_COLOURS,
	.create = create,
	.take = take,
	.finish = finish,
	.destroy = destroy,
};

const struct report_type timeline_path_report = {
	.name = "timeline --path",
	.calls = "all," TRANSFERRING_CALLS,
	.needs = NEEDS_NAMES | NEEDS_ORDER | NEEDS_READY_NOTES | NEEDS_ALL_TIME |
		 NEEDS_WHOLE_MACHINE | NEEDS_ANCESTORS,
	.details = DETAIL_TEXT | DETAIL_FILES,
	.output = OUTPUT_OWN_COLOURS,
	.create = create_with_path,
	.take = take,
	.finish = finish,
	.destroy = destroy,
};
