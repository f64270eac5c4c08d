// SPDX-License-Identifier: GPL-2.0
/* timeline: the trace-event format, which Perfetto reads. */
#include "base/map.h"
#include "formats/format.h"

/* A waker's line comes close to that of the thread it woke, before or after. */
#define CALLS_REMEMBERED	8
#define WAKES_PENDING_MAX	1024

struct track {
	pid_t pid, tid;
	char *comm;
	struct { __u64 start, end; } recent[CALLS_REMEMBERED];
	size_t nr_calls;
	__u64 *wakes;		/* times at which it woke someone, in no call seen so far */
	size_t nr_wakes;
};

static struct map tracks;
static __u64 nr_ids, latest, lost_so_far, lost_at_the_start;
static bool has_events;

static void put_us(const char *key, __u64 ns)
{
	char text[32];

	snprintf(text, sizeof(text), "%llu.%03llu", ns / NSEC_PER_USEC, ns % NSEC_PER_USEC);
	json_put_literal(key, text);
}

static void begin_event(const char *phase, const char *category, const char *name,
			const struct track *track, __u64 time)
{
	fputs(has_events ? "," : " ", out);
	has_events = true;
	json_begin_line(out);
	json_put_text("ph", phase);
	json_put_text("cat", category);
	json_put_text("name", name);
	json_put_number("pid", track->pid);
	json_put_number("tid", track->tid);
	put_us("ts", time);
}

static void put_name(const char *what, const struct track *track)
{
	begin_event("M", "__metadata", what, track, 0);
	json_begin_object("args");
	json_put_text("name", track->comm);
	json_end_object();
	json_end_line();
}

static struct track *track_of(struct thread thread)
{
	const pid_t key[] = { thread.pid, thread.tid };
	struct track *track = map_find_or_make(&tracks, KEY(key), sizeof(*track));

	if (is(track->comm, thread.comm))
		return track;
	free(track->comm);
	track->pid = thread.pid;
	track->tid = thread.tid;
	track->comm = xstrdup(thread.comm);
	put_name("thread_name", track);
	if (thread.pid == thread.tid)
		put_name("process_name", track);
	return track;
}

/* An arrow must start in a slice, so a waker whose call is not traced gets a mark. */
static void mark_wakes(struct track *track, __u64 before)
{
	size_t kept = 0;

	for (size_t i = 0; i < track->nr_wakes; i++) {
		if (track->wakes[i] >= before) {
			track->wakes[kept++] = track->wakes[i];
			continue;
		}
		begin_event("X", "wakeup", "(wakes)", track, track->wakes[i] - !!track->wakes[i]);
		put_us("dur", 2);
		json_end_line();
	}
	track->nr_wakes = kept;
}

static void remember_call(struct track *track, __u64 start, __u64 end)
{
	size_t at = track->nr_calls++ % CALLS_REMEMBERED, kept = 0;

	track->recent[at].start = start;
	track->recent[at].end = end;
	mark_wakes(track, start);
	for (size_t i = 0; i < track->nr_wakes; i++)
		if (track->wakes[i] > end)
			track->wakes[kept++] = track->wakes[i];
	track->nr_wakes = kept;
}

static void put_arrow(const struct event *event, const struct track *woken)
{
	bool is_likely = json_is_true(json_at(event->json, "waker"), "likely"), is_in_call = false;
	const char *name = is_likely ? "likely wakes" : "wakes";
	struct thread thread;
	struct track *waker;
	__u64 time;

	if (!event_waker(event, &thread, &time))
		return;
	/* Strictly within the slice, or it would end on none. */
	time = MIN(time, event->start + event->duration - !!event->duration);
	waker = track_of(thread);
	for (size_t i = 0; i < CALLS_REMEMBERED; i++)
		is_in_call |= waker->recent[i].start <= time && time <= waker->recent[i].end;
	if (waker->nr_wakes == WAKES_PENDING_MAX)
		mark_wakes(waker, ULLONG_MAX);
	if (!is_in_call)
		append(waker->wakes, waker->nr_wakes) = time;
	nr_ids++;
	begin_event("s", "wakeup", name, waker, time);
	json_put_number("id", (long long)nr_ids);
	json_end_line();
	begin_event("f", "wakeup", name, woken, MAX(time, event->start));
	json_put_number("id", (long long)nr_ids);
	json_put_text("bp", "e");
	json_end_line();
}

static void put_details(const struct event *event)
{
	static const char *const keys[] = { "result", "sleep_ns", "runqueue_ns",
					    "signal", "info",	  "status" };
	yajl_val args = json_at(event->json, "args");

	json_begin_object("args");
	for (size_t i = 0; YAJL_IS_OBJECT(args) && i < args->u.object.len; i++)
		json_put_value(args->u.object.keys[i], args->u.object.values[i]);
	if (event->type == EVENT_CALL && event->state != CALL_DONE)
		json_put_value("(state)", json_at(event->json, "state"));
	if (event_began_earlier(event))
		json_put_text("(began)", "before tracing");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		yajl_val value = json_at(event->json, keys[i]);

		if (value && !YAJL_IS_NULL(value) && !json_at(args, keys[i]))
			json_put_value(keys[i], value);
	}
	put_notes_json(event);
	json_end_object();
	json_end_line();
}

static void put_call(const struct event *event, struct track *track)
{
	/* A thread has many of these under way at once, and slices of one track must nest. */
	if (after(event->name, "io_uring:")) {
		nr_ids++;
		begin_event("b", "io_uring", event->name, track, event->start);
		json_put_number("id", (long long)nr_ids);
		put_details(event);
		begin_event("e", "io_uring", event->name, track, event->start + event->duration);
		json_put_number("id", (long long)nr_ids);
		json_end_line();
		return;
	}
	remember_call(track, event_seen_from(event), event->start + event->duration);
	begin_event("X", event->error ? "call,failed" : "call", event->name, track,
		    event_seen_from(event));
	put_us("dur", event_time_seen(event));
	put_details(event);
	put_arrow(event, track);
}

static void put_global_mark(__u64 count, const char *what)
{
	static const struct track nobody;
	char *name = formatted("%llu %s", count, what);

	begin_event("i", "lost", name, &nobody, latest);
	json_put_text("s", "g");
	json_end_line();
	free(name);
}

static void take(struct event *event)
{
	if (event->type == EVENT_LOST) {
		lost_so_far += json_time(event->json, "count");
		if (latest)
			put_global_mark(json_time(event->json, "count"), "calls were LOST here");
		else
			lost_at_the_start = lost_so_far;
	}
	if (event->type > EVENT_PAUSED)
		return;
	if (!latest && lost_at_the_start) {
		latest = event->start;
		put_global_mark(lost_at_the_start, "calls were LOST before this");
	}
	latest = MAX(latest, event->start + event->duration);
	if (event->type == EVENT_CALL) {
		put_call(event, track_of(event->thread));
		return;
	}
	begin_event("i", json_text(event->json, "type"),
		    event->type == EVENT_EXIT ? "exited" :
		    json_text(event->json, "signal") ?: json_text(event->json, "reason") ?: "?",
		    track_of(event->thread), event->start);
	json_put_text("s", "t");
	put_details(event);
}

static void begin(void)
{
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
}

static void end(const struct losses *losses)
{
	struct losses unmarked = *losses;
	struct track *track;

	map_for_each(track, &tracks)
		mark_wakes(track, ULLONG_MAX);
	if (latest)
		unmarked.lost -= MIN(lost_so_far, unmarked.lost);
	tell_losses(&unmarked, put_global_mark);
	fputs("]}\n", out);
}

const struct report timeline_report = {
	.name = "timeline",
	.help = "a track for each thread, for Perfetto",
	.wants_names = true,
	.wants_lines = true,
	.wants_old_waits = true,
	.has_own_colours = true,
	.prepare = select_all_calls,
	.begin = begin,
	.take = take,
	.end = end,
};
