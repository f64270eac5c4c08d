// SPDX-License-Identifier: GPL-2.0
/*
 * Sets the module up for the triggers, and turns its events into alerts. Failed calls come through
 * an instance of their own, so that a storm of them cannot crowd out the other triggers.
 */
#include <sys/wait.h>

#include "catch.h"
#include "causes/causes.h"
#include "config/options.h"
#include "config/words.h"
#include "formats/format.h"
#include "kernel/instance.h"
#include "model/states.h"
#include "names/names.h"
#include "system/system.h"

/* A deadlock is sought among the waits that have lasted this long. */
#define SUSPICIOUS_NS	NSEC_PER_SEC
/* The history is copied some time after the patience has run out. */
#define SLACK_NS	(5 * NSEC_PER_SEC)
#define STARTS_MAX	16384
#define READ_FLAGS	(DETAIL_ALL | READ_WITHOUT_WAITING | READ_SELDOM)

static struct reader *main_reader, *errors_reader;
/* This one exists only if the limit of slow is too long to serve for deadlocks too. */
static struct reader *suspects_reader;

static char *in_microseconds(__u64 ns)
{
	return g_strdup_printf("%llu", ns / NSEC_PER_USEC);
}

static void set_time(const char *name, __u64 ns)
{
	g_autofree char *text = in_microseconds(ns);

	set(name, text);
}

static void refuse_filters_on_calls(void)
{
	const struct setting *each;

	for_each_element(each, settings()) {
		bool narrows_error = is_among(each->name, "syscalls paths");

		if (narrows_error && !wants_trigger(TRIGGER_ERROR))
			die("%s narrows only the trigger error; catch keeps every call",
			    each->name);
		if (!narrows_error &&
		    !is_among(each->name, THREAD_FILTERS " follow format history_size_kb"))
			die("%s does not apply to catch; see sysbeauty(8) for its triggers",
			    each->name);
	}
}

static struct reader *open_side(const char *const *assignments)
{
	struct reader *reader = reader_open_side_instance(assignments, READ_FLAGS);

	if (!reader)
		die("cannot start another instance of the module: %m");
	return reader;
}

static struct reader *open_errors(void)
{
	return open_side((const char *const[]){
		"syscalls", setting("syscalls") ?: "all", "paths", setting("paths") ?: "",
		"errors", catch_options.errors, "causes", "Y", "comms", setting("comms") ?: "",
		"tids", setting("tids") ?: "", NULL
	});
}

static struct reader *open_suspects(void)
{
	g_autofree char *limit = in_microseconds(SUSPICIOUS_NS);

	return open_side((const char *const[]){
		"syscalls", NO_CALLS, "overdue_us", limit, "comms", setting("comms") ?: "",
		"tids", setting("tids") ?: "", NULL
	});
}

void alerts_start(void)
{
	g_autofree char *not_us = g_strdup_printf("!%d", getpid());
	bool needs_suspects = wants_trigger(TRIGGER_DEADLOCK) && catch_options.slow > SUSPICIOUS_NS;

	refuse_filters_on_calls();
	add_to_list("pids", not_us);
	set_time("keep_us", catch_options.keep + PATIENCE_NS + SLACK_NS);
	set_time("overdue_us",
		 catch_options.slow ?: wants_trigger(TRIGGER_DEADLOCK) * SUSPICIOUS_NS);
	set_time("overdue_request_us", catch_options.request);
	instance_configure();
	if (catch_options.errors)
		instance_set("errors", catch_options.errors);
	/* A filter on errors lets through only those exits that a signal has caused. */
	instance_set("errors", "any");
	instance_set("paths", "");
	instance_set("syscalls", wants_trigger(TRIGGER_CRASH) ? "exited" : NO_CALLS);
	main_reader = reader_open("trace_pipe", READ_FLAGS);
	instance_set("enabled", "Y");
	errors_reader = catch_options.errors ? open_errors() : NULL;
	suspects_reader = needs_suspects ? open_suspects() : NULL;
}

static char *call_text(const struct call *call)
{
	char *text = NULL;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	if (!file)
		die("out of memory");
	put_call_text(file, call);
	fclose(file);
	return text;
}

/* @deed follows the name of the event's thread. */
static void raise_alert(const struct event *event, struct alert alert, const char *deed)
{
	g_autofree char *text = NULL;

	text = g_strdup_printf("%s/%d %s%s%s%s", comm_of(&event->thread), event->thread.tid, deed,
			       event->cause.text ? ", " : "",
			       event->cause.text ? cause_prefix(&event->cause) : "",
			       event->cause.text ?: "");
	alert.thread = event->thread;
	alert.time = end_of(event);
	alert.wall_offset = event->wall_offset;
	alert.text = text;
	incidents_take(&alert);
}

static bool dumps_core(int signal)
{
	static const int signals[] = {
		SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,
		SIGFPE,	 SIGSEGV, SIGXCPU, SIGXFSZ, SIGSYS,
	};

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signal == signals[i])
			return true;
	return false;
}

static void take_exit(struct event *event)
{
	g_autofree char *deed = NULL;

	if (!WIFSIGNALED(event->exit.status) ||
	    !(event->context || dumps_core(WTERMSIG(event->exit.status))))
		return;
	if (event->context)
		event->cause = cause_of(event);
	deed = g_strconcat("was killed by ", full_text(event->exit.signal), NULL);
	raise_alert(event, (struct alert){ .trigger = TRIGGER_CRASH }, deed);
}

static void take_failure(struct event *event)
{
	g_autofree char *call = call_text(&event->call);
	g_autofree char *deed = g_strdup_printf("got %s from %s", event->call.error->text, call);

	if (event->context)
		event->cause = cause_of(event);
	raise_alert(event, (struct alert){ .trigger = TRIGGER_ERROR, .failure = event }, deed);
}

static bool is_idle_wait(const struct event *event)
{
	struct span span = { .flags = event->schedule->flags };
	bool is_idle;

	if (event->type != EVENT_SLEEP || !event->call.name)
		return false;
	if (event->stack && wait_family_of(event->call.name->id) == WAITS_ON_FUTEX)
		stack_name(event->stack, event->thread.pid);
	classify_sleep(&span, event);
	classify_by_call(&span, event);
	is_idle = span.is_idle;
	span_clear(&span);
	return is_idle;
}

/* The shell that has started us waits for as long as we run. */
static bool waits_for_us(const struct event *event)
{
	pid_t waiter = local_id(event->thread.pid), ancestor = getppid();
	struct task_status status;

	if (!event->call.name || wait_family_of(event->call.name->id) != WAITS_FOR_CHILD)
		return false;
	while (ancestor && ancestor != waiter)
		ancestor = read_task_status(ancestor, &status) ? status.parent : 0;
	return ancestor;
}

static char *overdue_deed(const struct event *event, bool goes_on)
{
	double seconds = (double)(end_of(event) - event->overdue.since) / NSEC_PER_SEC;
	int digits = seconds < 1 ? 2 : 1;
	g_autofree char *call = NULL;

	if (event->overdue.kind == SYSBEAUTY_OVERDUE_REQUEST)
		return g_strdup_printf(goes_on ? "has a request that has lasted %.*f s" :
						 "had a request that took %.*f s", digits, seconds);
	if (event->overdue.kind == SYSBEAUTY_OVERDUE_GAP)
		return g_strdup_printf("%smade no call for %.*f s", goes_on ? "has " : "", digits,
				       seconds);
	call = event->call.name ? call_text(&event->call) : g_strdup("a call");
	return g_strdup_printf("%swaited %.*f s for %s", goes_on ? "has " : "", digits, seconds,
			       call);
}

/* Returns true if the alert is for the end of something that has had one while it lasted. */
static bool is_second_alert(const struct alert *alert)
{
	static GHashTable *starts;
	/* A request begins at the same time as a call or a gap. */
	__u64 key = alert->since * NR_TRIGGERS + alert->trigger;

	starts = starts ?: g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	if (!alert->goes_on)
		return g_hash_table_remove(starts, &key);
	/* Some things never tell of their end, such as a request that is given up. */
	if (g_hash_table_size(starts) >= STARTS_MAX)
		g_hash_table_remove_all(starts);
	g_hash_table_add(starts, g_memdup2(&key, sizeof(key)));
	return false;
}

static void take_overdue(const struct reader *reader, const struct event *event)
{
	bool is_request = event->overdue.kind == SYSBEAUTY_OVERDUE_REQUEST;
	bool is_idle = !is_request && is_idle_wait(event);
	const struct alert alert = {
		.trigger = is_request ? TRIGGER_REQUEST : TRIGGER_SLOW,
		.since = event->overdue.since,
		.goes_on = event->schedule->flags & SYSBEAUTY_SLEEP_UNFINISHED,
	};
	g_autofree char *deed = NULL;

	if (wants_trigger(TRIGGER_DEADLOCK) && event->overdue.kind == SYSBEAUTY_OVERDUE_CALL &&
	    reader == (suspects_reader ?: main_reader))
		suspects_take(event, is_idle);
	if (reader != main_reader || !wants_trigger(alert.trigger))
		return;
	if (!alert.goes_on)
		incidents_note_end(alert.trigger, alert.since);
	if (is_second_alert(&alert) || is_idle || waits_for_us(event))
		return;
	deed = overdue_deed(event, alert.goes_on);
	raise_alert(event, alert, deed);
}

static bool is_error_quiet(void)
{
	return now_ns() < incidents_quiet_until(TRIGGER_ERROR);
}

static void take_event(const struct reader *reader, struct event *event)
{
	if (event->type == EVENT_LOSS && reader != errors_reader)
		warn("%llu events were lost, and may have fired a trigger", event->loss.count);
	else if (event->type == EVENT_EXIT && reader == main_reader)
		take_exit(event);
	else if (event->type == EVENT_CALL && event->call.error && !is_error_quiet())
		take_failure(event);
	else if (has_schedule(event) && event->overdue.kind)
		take_overdue(reader, event);
}

static void take_batch(struct reader *reader, struct agenda *agenda)
{
	struct event event;

	if (!reader)
		return;
	if (reader_refill(reader)) {
		while (reader_next(reader, &event))
			take_event(reader, &event);
		await_time(agenda, 0);
	}
	await_fd(agenda, reader_fd(reader));
}

/*
 * While failures cannot fire again, the machine is spared the cost of tracing them. Their instance
 * stays, since only it knows which processes are still to be followed.
 */
static void pause_errors_while_quiet(struct agenda *agenda)
{
	static bool is_paused;

	if (is_paused != is_error_quiet()) {
		is_paused = !is_paused;
		reader_set_side(errors_reader, "syscalls",
				is_paused ? NO_CALLS : setting("syscalls") ?: "all");
	}
	if (is_paused)
		await_time(agenda, incidents_quiet_until(TRIGGER_ERROR));
}

/* Takes in a batch from each instance. If any had one, the deadline of @agenda is 0. */
void alerts_step(struct agenda *agenda)
{
	if (errors_reader)
		pause_errors_while_quiet(agenda);
	take_batch(main_reader, agenda);
	take_batch(errors_reader, agenda);
	take_batch(suspects_reader, agenda);
}

/* The history goes on until the run's own instance ends. */
void alerts_stop(void)
{
	g_clear_pointer(&errors_reader, reader_close);
	g_clear_pointer(&suspects_reader, reader_close);
	g_clear_pointer(&main_reader, reader_close);
}
