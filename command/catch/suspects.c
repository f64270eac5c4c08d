// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses when to search which processes for a deadlock. Every thread in a deadlock waits for ever,
 * so a process is searched when a wait of its own has lasted a second, and then ever more seldom.
 */
#include "catch.h"
#include "model/states.h"
#include "system/system.h"

#define FIRST_SEARCH_NS		NSEC_PER_SEC
/* Each search that finds nothing doubles the least time until the process is searched again. */
#define SPACING_MIN_NS		(2 * NSEC_PER_SEC)
#define SPACING_MAX_NS		(60 * NSEC_PER_SEC)
/* A wait that goes on is searched again, since its other party may since have joined the cycle. */
#define REPEAT_MIN_NS		(60 * NSEC_PER_SEC)
#define REPEAT_FACTOR		16
#define PROCESSES_PER_SEARCH	16
/* Over time, searches take at most this fraction of a CPU. They may save up for a burst. */
#define CPU_DIVISOR		50
#define BURST_NS		(20 * NSEC_PER_SEC)
#define FUTEX_TIMEOUT_ARGUMENT	3

struct suspect {
	pid_t pid;
	GHashTable *waiters;	/* a set of tids */
	__u64 searched_at, due, spacing, repeat;
	bool needs_no_waiter;	/* it is due even if its waits have ended */
};

static GHashTable *suspects;	/* by pid */
static GHashTable *known;	/* the first thread of each deadlock that has been found */
static struct inquest *search;
/* When the searches so far will have been paid for. */
static __u64 paid_at;

static void free_suspect(void *suspect)
{
	g_hash_table_unref(((struct suspect *)suspect)->waiters);
	g_free(suspect);
}

static gboolean has_ended(void *id, void *value, void *unused)
{
	return !local_id(GPOINTER_TO_INT(id));
}

static void create_tables(void)
{
	suspects = suspects ?: g_hash_table_new_full(NULL, NULL, NULL, free_suspect);
	known = known ?: g_hash_table_new(NULL, NULL);
}

static struct suspect *add_suspect(pid_t pid)
{
	struct suspect *suspect = g_new(struct suspect, 1);

	/*
	 * Forgetting the dead at each power of two bounds the table, at a constant cost for each.
	 */
	if (!(g_hash_table_size(suspects) & (g_hash_table_size(suspects) - 1)))
		g_hash_table_foreach_remove(suspects, has_ended, NULL);
	*suspect = (struct suspect){ pid, g_hash_table_new(NULL, NULL), .due = NEVER };
	g_hash_table_insert(suspects, GINT_TO_POINTER(pid), suspect);
	return suspect;
}

/* Only the JVM knows whether a parked thread waits for work or for a lock. */
static bool is_in_jvm(const struct stack *stack)
{
	const struct frame *frame;

	if (!stack)
		return false;
	for_each_element(frame, stack->given)
		if (ends_with(frame->path, "/libjvm.so"))
			return true;
	return false;
}

static bool has_waiting_child(pid_t host_pid)
{
	const struct suspect *suspect;
	struct task_status status;

	for_each_value(suspect, suspects)
		if (g_hash_table_size(suspect->waiters) &&
		    read_task_status(local_id(suspect->pid), &status) &&
		    host_id(status.parent) == host_pid)
			return true;
	return false;
}

/* Takes in a call that has lasted long, whether it goes on or has just ended. */
void suspects_take(const struct event *overdue, bool is_idle)
{
	const struct call *call = &overdue->call;
	enum wait_family family = call->name ? wait_family_of(call->name->id) : WAITS_OTHERWISE;
	bool is_timed = family == WAITS_ON_FUTEX && call->registers[FUTEX_TIMEOUT_ARGUMENT];
	bool goes_on = overdue->schedule->flags & SYSBEAUTY_SLEEP_UNFINISHED;
	void *tid = GINT_TO_POINTER(overdue->thread.tid);
	struct suspect *suspect;

	create_tables();
	suspect = g_hash_table_lookup(suspects, GINT_TO_POINTER(overdue->thread.pid));
	if (!goes_on && suspect)
		g_hash_table_remove(suspect->waiters, tid);
	if (!goes_on && !is_timed)
		g_hash_table_remove(known, tid);
	if (is_idle && (is_timed || family != WAITS_ON_FUTEX || !is_in_jvm(overdue->stack)))
		return;
	/* A waiter for a Java monitor wakes up now and then, so the end of its wait counts too. */
	if (!goes_on && !(is_timed && is_in_jvm(overdue->stack)))
		return;
	/*
	 * Most waits for a child are harmless, but a filter may hide from us that the child waits.
	 */
	if (family == WAITS_FOR_CHILD && !catch_options.has_filter &&
	    !has_waiting_child(overdue->thread.pid))
		return;
	suspect = suspect ?: add_suspect(overdue->thread.pid);
	if (goes_on)
		g_hash_table_add(suspect->waiters, tid);
	suspect->needs_no_waiter |= is_timed && is_in_jvm(overdue->stack);
	suspect->repeat = REPEAT_MIN_NS;
	suspect->due = MIN(suspect->due, MAX(overdue->overdue.since + FIRST_SEARCH_NS,
					     suspect->searched_at + suspect->spacing));
}

/* Returns true if @remark is of a deadlock that has not been found before. */
bool learn_of_deadlock(const struct event *remark)
{
	create_tables();
	g_hash_table_foreach_remove(known, has_ended, NULL);
	return g_hash_table_add(known, GINT_TO_POINTER(remark->remark.other.tid));
}

/* The next search that finds this deadlock takes it for a new one. */
void forget_deadlock(const struct event *remark)
{
	create_tables();
	g_hash_table_remove(known, GINT_TO_POINTER(remark->remark.other.tid));
}

/* A deadlock lasts, so one that comes too soon after another can have its recording later. */
static void take_new_deadlock(const struct event *remark)
{
	const struct alert alert = {
		TRIGGER_DEADLOCK, remark->thread, remark->start, remark->wall_offset,
		.text = remark->remark.text,
	};
	pid_t pid = remark->thread.pid;
	struct suspect *suspect;

	if (incidents_take(&alert))
		return;
	forget_deadlock(remark);
	suspect = g_hash_table_lookup(suspects, GINT_TO_POINTER(pid)) ?: add_suspect(pid);
	suspect->needs_no_waiter = true;
	suspect->repeat = REPEAT_MIN_NS;
	suspect->due = MAX(incidents_quiet_until(TRIGGER_DEADLOCK), now_ns() + SPACING_MIN_NS);
}

static void finish_search(void)
{
	const struct event *each;
	GPtrArray *remarks;
	__u64 cost;

	remarks = inquest_finish(g_steal_pointer(&search), &cost);
	paid_at = MAX(paid_at, now_ns()) + cost * CPU_DIVISOR;
	for_each_pointer(each, remarks)
		if (each->remark.kind == SYSBEAUTY_REMARK_DEADLOCK &&
		    each->thread.tid == each->remark.other.tid && learn_of_deadlock(each))
			take_new_deadlock(each);
	g_ptr_array_unref(remarks);
}

static void mark_searched(struct suspect *suspect, __u64 now)
{
	suspect->searched_at = now;
	suspect->spacing = CLAMP(2 * suspect->spacing, SPACING_MIN_NS, SPACING_MAX_NS);
	suspect->needs_no_waiter = false;
	suspect->due = now + suspect->repeat;
	suspect->repeat = MIN(suspect->repeat * REPEAT_FACTOR, NEVER / 4 / REPEAT_FACTOR);
}

/* Returns the pids that are to be searched now, and tells @agenda when the next will be. */
static GArray *take_due(struct agenda *agenda, __u64 now)
{
	GArray *pids = g_array_new(false, false, sizeof(pid_t));
	struct suspect *suspect;

	for_each_value(suspect, suspects) {
		if (suspect->due <= now &&
		    (!local_id(suspect->pid) ||
		     !(suspect->needs_no_waiter || g_hash_table_size(suspect->waiters))))
			suspect->due = NEVER;
		if (suspect->due <= now && pids->len < PROCESSES_PER_SEARCH) {
			g_array_append_val(pids, suspect->pid);
			mark_searched(suspect, now);
		}
		await_time(agenda, suspect->due);
	}
	return pids;
}

void suspects_step(struct agenda *agenda)
{
	__u64 now = now_ns(), affordable_at = paid_at - MIN(paid_at, BURST_NS * CPU_DIVISOR);
	GArray *pids;

	if (search && inquest_is_over(search, agenda)) {
		finish_search();
		await_time(agenda, 0);
		return;
	}
	/* The inquest of a slow wait may find the deadlock first. */
	if (search || !suspects || incidents_have_inquest())
		return;
	if (now < affordable_at) {
		await_time(agenda, affordable_at);
		return;
	}
	pids = take_due(agenda, now);
	if (pids->len) {
		search = inquest_start(pids);
		await_time(agenda, 0);
	}
	g_array_unref(pids);
}

void suspects_stop(void)
{
	if (search)
		g_ptr_array_unref(inquest_finish(g_steal_pointer(&search), NULL));
}
