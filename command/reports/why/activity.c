// SPDX-License-Identifier: GPL-2.0
/*
 * Finds out what threads that are not asleep are doing. One look cannot tell a thread that runs
 * from one that is throttled or has no CPU, so this watches them for a moment.
 */
#include "config/settings.h"
#include "kernel/reader.h"
#include "model/history.h"
#include "model/live_facts.h"
#include "names/names.h"
#include "reports/ledger.h"
#include "snapshot.h"

/* This spans two of the periods that cpu.max has by default. */
#define WATCH_US		250000
/* A parameter's value has room for this many bytes, and one more id. */
#define WATCHED_LIST_MAX	4000
/* The percentages of a thread's time awake from which it counts as throttled, or as runnable. */
#define THROTTLED_MIN		25
#define RUNNABLE_MIN		70

struct observation {
	struct processes *processes;
	struct history *history;
	GArray *activities;
};

static enum state verdict_on(const __u64 *totals)
{
	__u64 awake = totals[ON_RUNNING] + totals[ON_RUNNABLE] + totals[ON_THROTTLED];

	if (totals[ON_MEMORY] > awake)
		return ON_MEMORY;
	if (totals[ON_PAGE_FAULT] > awake)
		return ON_PAGE_FAULT;
	if (totals[ON_THROTTLED] * 100 > awake * THROTTLED_MIN)
		return ON_THROTTLED;
	return totals[ON_RUNNABLE] * 100 > awake * RUNNABLE_MIN ? ON_RUNNABLE : ON_RUNNING;
}

static void end_life(void *self, struct life *life)
{
	struct activity activity = { .tid = local_id(life->thread.tid) };
	struct ledger *ledger = ledger_of(life);
	const GPtrArray *parts = ledger_close(ledger);
	__u64 totals[NR_STATES] = {};
	const struct part *part;

	for_each_pointer(part, parts)
		totals[part->on] += part->ns;
	activity.on = verdict_on(totals);
	for_each_pointer(part, parts) {
		if (part->on == activity.on && !activity.what)
			activity.what = what_text(part->on, part->what, &part->other.thread);
		if (!activity.callers && (part->is_of_samples || part->on == activity.on))
			activity.callers = stack_ref(part->stack);
	}
	g_array_append_val(((struct observation *)self)->activities, activity);
	ledger_destroy(ledger);
}

static void take_event(void *self, struct event *event)
{
	struct observation *observation = self;

	if (!has_schedule(event))
		return;
	add_live_facts(event);
	if (event->type == EVENT_SLEEP && event->call.name)
		event->stack = NULL;
	if (event->stack)
		stack_name(event->stack, event->thread.pid);
	event->process = processes_take(observation->processes, event);
	history_take(observation->history, event);
}

/* Returns false if none of them could be selected, because all have ended. */
static bool select_threads(const GArray *tids)
{
	GString *list = g_string_new(NULL);
	struct task_status status;
	const pid_t *tid;
	bool is_selected;

	for_each_element(tid, tids)
		if (list->len < WATCHED_LIST_MAX && read_task_status(*tid, &status))
			g_string_append_printf(list, "%s%d", list->len ? "," : "", *tid);
	is_selected = list->len && instance_try("pids", "") && instance_try("tids", list->str);
	g_string_free(list, true);
	return is_selected;
}

/* Appends a struct activity for each of @tids that could be watched. */
void watch_awake_threads(const GArray *tids, GArray *activities)
{
	static const struct history_listener listener = { add_to_ledger, end_life };
	struct observation observation = { processes_create(), NULL, activities };
	GPtrArray *last = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
	struct event *event;

	observation.history = history_create(&listener, &observation);
	if (select_threads(tids)) {
		instance_set("syscalls", NO_CALLS);
		instance_set("sleeps", "Y");
		instance_set("sleep_stack", DEEPEST_STACK);
		instance_set("enabled", "Y");
		usleep(WATCH_US);
		reader_take_all(reader_open("watched", 0), keep_event, last);
		instance_set("enabled", "N");
		reader_take_all(reader_open("trace", 0), take_event, &observation);
		instance_set("tids", "");
	}
	for_each_pointer(event, last)
		take_event(&observation, event);
	history_finish(observation.history);
	history_destroy(observation.history);
	processes_destroy(observation.processes);
	g_ptr_array_unref(last);
}
