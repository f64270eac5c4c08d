// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the threads that are stuck, and their cycles. A thread is stuck if no chain of those who
 * could end its wait leads to one that can move. Any doubt counts as being able to move, since a
 * false deadlock is worse than a missed one.
 */
#include "findings.h"

static void depend(struct node *node, struct node *needed)
{
	needed->dependents = g_slist_prepend(needed->dependents, node);
}

static void reach_process(struct survey *survey, struct why_process *process)
{
	struct why_thread *thread;

	if (process->node.is_reached)
		return;
	process->node.is_reached = true;
	for_each_pointer(thread, process->threads) {
		depend(&process->node, &thread->node);
		thread->node.is_reached = true;
		g_ptr_array_add(survey->reached, thread);
	}
}

static void reach_wait(struct survey *survey, struct why_wait *wait)
{
	const struct other *other;
	const GSList *each;

	if (wait->node.is_reached)
		return;
	wait->node.is_reached = true;
	for_each_element(other, wait->others) {
		depend(&wait->node, other->thread ? &other->thread->node : &other->process->node);
		reach_process(survey, other->process);
	}
	for (each = wait->sharers; each; each = each->next) {
		struct why_process *sharer = each->data;

		depend(&wait->node, &sharer->node);
		reach_process(survey, sharer);
	}
}

/* Adds the threads of @process to the graph with their waits, and all that those lead to. */
void reach_from(struct survey *survey, struct why_process *process)
{
	size_t next = survey->reached->len;

	reach_process(survey, process);
	for (; next < survey->reached->len; next++) {
		struct why_thread *thread = survey->reached->pdata[next];
		struct why_wait *wait = wait_of(survey, thread);

		/* A main thread that has exited cannot act for its process, so leave it out. */
		if (thread->status->state == 'Z' && thread->process->threads->len > 1)
			continue;
		depend(&thread->node, &wait->node);
		reach_wait(survey, wait);
	}
}

/* Marks @start as able to move, and with it every node that depends on it. */
static void set_moving(struct node *start)
{
	GSList *pending = start->can_move ? NULL : g_slist_prepend(NULL, start);

	start->can_move = true;
	while (pending) {
		const struct node *node = pending->data;

		pending = g_slist_delete_link(pending, pending);
		for (const GSList *each = node->dependents; each; each = each->next) {
			struct node *dependent = each->data;

			if (!dependent->can_move)
				pending = g_slist_prepend(pending, dependent);
			dependent->can_move = true;
		}
	}
}

/* Returns true if the wait can end although none of the threads that we know does anything. */
static bool can_end_by_itself(const struct why_wait *wait)
{
	return !wait->is_closed || !wait->others->len || wait->has_lost_someone;
}

/* A thread that retries does run, so all that can be asked is that it waits as it did. */
static bool waits_as_before(const struct why_thread *thread, const struct why_thread *before)
{
	return before->wait->retries && is(before->wait->lock, thread->wait->lock) &&
	       before->account->stack == thread->account->stack &&
	       other_at(before->wait, 0)->thread->tid == other_at(thread->wait, 0)->thread->tid;
}

/* Returns true if the thread was stuck in the survey @earlier, and has not run since. */
static bool has_slept_through(struct survey *survey, const struct why_thread *thread,
			      const struct survey *earlier)
{
	const struct why_thread *before = known_thread(earlier, thread->tid);
	const struct task_status *now;

	if (!before || !before->node.is_reached || before->node.can_move)
		return false;
	if (thread->wait->retries)
		return waits_as_before(thread, before);
	now = fact_pointer(survey->snapshot, FACT_FINAL_STATUS, .tid = thread->tid);
	return now && now->state != 'R' && now->switches == before->status->switches;
}

/*
 * Decides which of the reached threads can move, and returns true if any is stuck. Threads are seen
 * one after another, so a single survey can show a cycle that never existed. If @earlier is not
 * NULL, a thread counts as stuck only if it slept from that survey until the end of this one.
 */
bool find_stuck(struct survey *survey, const struct survey *earlier)
{
	struct why_thread *thread;
	bool has_stuck = false;

	for_each_pointer(thread, survey->reached) {
		if (can_end_by_itself(thread->wait))
			set_moving(&thread->wait->node);
		if (thread->expects_timer)
			set_moving(&thread->node);
	}
	for_each_pointer(thread, survey->reached)
		if (earlier && !thread->node.can_move &&
		    !has_slept_through(survey, thread, earlier))
			set_moving(&thread->node);
	for_each_pointer(thread, survey->reached)
		has_stuck |= is_stuck(thread);
	return has_stuck;
}

/*
 * Returns a thread that the stuck @thread waits for. All who could end its wait are stuck too, so
 * any of them leads on to a cycle.
 */
static struct why_thread *next_of(const struct why_thread *thread)
{
	const struct other *other = other_at(thread->wait, 0);
	const GPtrArray *threads;

	/* Prefer another process to the thread's own, since that makes a more useful cycle. */
	if (other->process == thread->process && thread->wait->others->len > 1)
		other++;
	if (other->thread)
		return other->thread;
	threads = other->process->threads;
	if (main_thread(other->process)->status->state == 'Z')
		return threads->pdata[threads->len - 1];
	return main_thread(other->process);
}

/* Returns true if the thread's wait may be other than it seems, or may end after all. */
static bool is_in_doubt(struct survey *survey, const struct why_thread *thread)
{
	const struct why_wait *wait = thread->wait;

	return wait->is_likely || wait->may_end_unseen ||
	       uses_io_uring(survey, thread->process->pid) ||
	       (wait->relies_on_fds && may_have_missed_fds(survey));
}

/* Returns the cycle that @member is part of. */
static struct cycle cycle_through(struct survey *survey, struct why_thread *member)
{
	struct cycle cycle = { .threads = g_ptr_array_new() };
	struct why_thread *first = member, *thread;

	for (thread = next_of(member); thread != member; thread = next_of(thread))
		if (thread->id.tid < first->id.tid)
			first = thread;
	thread = first;
	do {
		g_ptr_array_add(cycle.threads, thread);
		cycle.is_likely = cycle.is_likely || is_in_doubt(survey, thread);
		thread = next_of(thread);
	} while (thread != first);
	return cycle;
}

/* Appends a struct cycle to @cycles for each deadlock that find_stuck() has found. */
void find_cycles(struct survey *survey, GArray *cycles)
{
	/* For each thread that has been visited, the thread at which that walk started. */
	GHashTable *walks = g_hash_table_new(NULL, NULL);
	struct why_thread *start;

	for_each_pointer(start, survey->reached) {
		struct why_thread *thread = start;
		struct cycle cycle;

		for (; is_stuck(thread) && !g_hash_table_contains(walks, thread);
		     thread = next_of(thread))
			g_hash_table_insert(walks, thread, start);
		if (g_hash_table_lookup(walks, thread) != start)
			continue;
		cycle = cycle_through(survey, thread);
		g_array_append_val(cycles, cycle);
	}
	g_hash_table_unref(walks);
}
