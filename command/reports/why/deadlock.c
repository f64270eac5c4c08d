// SPDX-License-Identifier: GPL-2.0
/*
 * A thread is stuck if no chain of those who could end its wait leads to one that can move. Any
 * doubt counts as being able to move, since a false deadlock is worse than a missed one.
 */
#include "why.h"

static void depend(struct node *node, struct node *needed)
{
	append(needed->dependents, needed->nr_dependents) = node;
}

static void reach_thread(struct survey *survey, struct waiter *thread)
{
	if (!thread->is_reached)
		append(survey->reached, survey->nr_reached) = thread;
	thread->is_reached = true;
}

static void reach_process(struct survey *survey, struct process *process)
{
	for (size_t i = 0; !process->is_reached && i < process->nr_threads; i++) {
		depend(&process->node, &process->threads[i]->node);
		reach_thread(survey, process->threads[i]);
	}
	process->is_reached = true;
}

static void reach_wait(struct survey *survey, struct wait *wait)
{
	wait->is_reached = true;
	wait->node.can_move |= !wait->is_closed || !wait->nr_others;
	for (size_t i = 0; i < wait->nr_others; i++) {
		const struct other *other = &wait->others[i];

		depend(&wait->node, other->thread ? &other->thread->node : &other->process->node);
		reach_process(survey, other->process);
	}
	for (size_t i = 0; i < wait->nr_sharers; i++) {
		wait->node.can_move |= !wait->sharers[i];
		if (!wait->sharers[i])
			continue;
		depend(&wait->node, &wait->sharers[i]->node);
		reach_process(survey, wait->sharers[i]);
	}
}

/* Finds the wait of each of its threads, and of all that those lead to. */
void reach_from(struct survey *survey, struct process *process)
{
	size_t next = survey->nr_reached;

	reach_process(survey, process);
	for (; next < survey->nr_reached; next++) {
		struct waiter *thread = survey->reached[next];
		struct wait *wait = wait_of(survey, thread);

		/* A main thread that has ended does nothing for its process. */
		if (thread->status.state == 'Z' && thread->process->nr_threads > 1)
			continue;
		depend(&thread->node, &wait->node);
		if (!wait->is_reached)
			reach_wait(survey, wait);
	}
}

/* It has been asleep from before the earlier survey until after this one. */
static bool has_slept_through(const struct waiter *thread, struct survey *earlier)
{
	const struct waiter *before = map_find(&earlier->threads, KEY(thread->tid));
	struct task_status now;

	return before && before->is_reached && !before->node.can_move &&
	       read_task_status(thread->tid, &now) && now.state != 'R' &&
	       now.switches == before->status.switches;
}

static void spread_from(struct node *start)
{
	struct node **pending = NULL;
	size_t count = 0;

	start->can_move = true;
	append(pending, count) = start;
	while (count) {
		const struct node *node = pending[--count];

		for (size_t i = 0; i < node->nr_dependents; i++) {
			if (!node->dependents[i]->can_move)
				append(pending, count) = node->dependents[i];
			node->dependents[i]->can_move = true;
		}
	}
	free(pending);
}

/*
 * Threads are seen one after another, so one survey can show a cycle that never was. With an
 * @earlier one that agrees, all who are stuck slept while this one was made.
 */
bool find_stuck(struct survey *survey, struct survey *earlier)
{
	bool has_stuck = false;

	for (size_t i = 0; i < survey->nr_reached; i++) {
		struct waiter *thread = survey->reached[i];

		if (thread->wait->node.can_move && !thread->node.can_move)
			spread_from(&thread->wait->node);
		if (thread->expects_timer && !thread->node.can_move)
			spread_from(&thread->node);
	}
	for (size_t i = 0; earlier && i < survey->nr_reached; i++)
		if (!survey->reached[i]->node.can_move &&
		    !has_slept_through(survey->reached[i], earlier))
			spread_from(&survey->reached[i]->node);
	for (size_t i = 0; i < survey->nr_reached; i++)
		has_stuck |= !survey->reached[i]->node.can_move &&
			     survey->reached[i]->wait->nr_others;
	return has_stuck;
}

/* All who could end a stuck thread's wait are stuck, so any of them leads on to a cycle. */
static struct waiter *next_of(const struct waiter *thread)
{
	const struct other *other = thread->wait->others;
	struct waiter **threads;

	if (!thread->wait->nr_others)
		return NULL;
	/* One's own process explains less than another. */
	if (other->process == thread->process && thread->wait->nr_others > 1)
		other++;
	if (other->thread)
		return other->thread;
	threads = other->process->threads;
	return threads[0]->status.state == 'Z' ? threads[other->process->nr_threads - 1] : *threads;
}

/* Returns the thread with the lowest id of each. */
struct waiter **find_cycles(struct survey *survey, size_t *count)
{
	struct waiter **cycles = NULL;

	*count = 0;
	for (size_t walk = 1; walk <= survey->nr_reached; walk++) {
		struct waiter *thread = survey->reached[walk - 1], *lowest;

		for (; thread && !thread->node.can_move && !thread->walk; thread = thread->next) {
			thread->walk = walk;
			thread->next = next_of(thread);
		}
		if (!thread || thread->walk != walk)
			continue;
		lowest = thread;
		for (struct waiter *each = thread->next; each != thread; each = each->next)
			lowest = each->id.tid < lowest->id.tid ? each : lowest;
		append(cycles, *count) = lowest;
	}
	return cycles;
}
