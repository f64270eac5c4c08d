// SPDX-License-Identifier: GPL-2.0
/*
 * Deadlocks of locks that record no owner. No cycle can be traced through those, but if nothing in
 * a process is left that could be using them, one is likely.
 */
#include "findings.h"

struct tally {
	GHashTable *locks;	/* the set of their addresses */
	bool has_sleeper;	/* something is idle that may wake up, and may hold a lock */
	bool can_move;
};

static void count_wait(struct tally *tally, const struct why_process *process,
		       const struct why_wait *wait)
{
	bool is_for_sibling = wait->others->len == 1 && other_at(wait, 0)->thread &&
			      other_at(wait, 0)->process == process;

	if (wait->is_ownerless || (wait->is_closed && is_for_sibling) ||
	    (!wait->others->len && !wait->is_idle &&
	     (wait->kind == ON_THREAD || (process->language == SYSBEAUTY_GO &&
					  wait->kind == ON_CONDITION))))
		return;
	tally->has_sleeper |= wait->is_idle && !wait->is_untimed;
	tally->can_move |= !wait->is_idle;
}

/*
 * Returns true if every thread and task that is not idle waits for such a lock, or for another of
 * them. One lock is too little if its holder may be among those who sleep.
 */
static bool seems_deadlocked(const struct why_process *process)
{
	struct tally tally = { .locks = g_hash_table_new(NULL, NULL) };
	const struct why_thread *thread;
	const struct why_tasks *tasks;
	const __u64 *object;
	size_t nr_locks;

	for_each_pointer(thread, process->threads) {
		/* Go's own threads only serve its goroutines. */
		if (process->language == SYSBEAUTY_GO || thread->status->state == 'Z')
			continue;
		count_wait(&tally, process, thread->wait);
		if (thread->wait->is_ownerless)
			g_hash_table_add(tally.locks, GSIZE_TO_POINTER(lock_address_of(thread)));
	}
	for_each_pointer(tasks, process->tasks) {
		if (process->language == SYSBEAUTY_GO)
			count_wait(&tally, process, tasks->wait);
		if (tasks->wait->is_ownerless)
			for_each_element(object, tasks->objects)
				g_hash_table_add(tally.locks, GSIZE_TO_POINTER(*object));
	}
	nr_locks = g_hash_table_size(tally.locks);
	g_hash_table_unref(tally.locks);
	return !tally.can_move && !process->lack && nr_locks > tally.has_sleeper;
}

static bool are_same_tasks(const struct why_tasks *a, const struct why_tasks *b)
{
	return a->callers == b->callers && a->count <= b->count &&
	       a->objects->len == b->objects->len &&
	       is(a->names->len ? a->names->pdata[0] : "", b->names->len ? b->names->pdata[0] : "");
}

static bool still_wait(const struct why_tasks *earlier, const struct why_process *process)
{
	const struct why_tasks *tasks;

	for_each_pointer(tasks, process->tasks)
		if (are_same_tasks(earlier, tasks))
			return true;
	return false;
}

/* Returns true if all who waited for locks in @before have not moved since. */
static bool has_stood_still(struct survey *survey, const struct why_process *process,
			    const struct why_process *before)
{
	const struct why_thread *earlier;
	const struct why_tasks *tasks;

	for_each_pointer(earlier, before->threads) {
		const struct why_thread *now = known_thread(survey, earlier->tid);

		if (earlier->wait->is_ownerless &&
		    (!now || now->status->switches != earlier->status->switches))
			return false;
	}
	for_each_pointer(tasks, before->tasks)
		if (tasks->wait->is_ownerless && !still_wait(tasks, process))
			return false;
	return true;
}

/*
 * Marks the processes with tasks that seem deadlocked, and returns true if there is one. If
 * @earlier is not NULL, they must have seemed so in that survey too.
 */
bool find_ownerless_deadlocks(struct survey *survey, const struct survey *earlier)
{
	struct why_process *process;
	bool has_one = false;

	for_each_pointer(process, survey->processes) {
		const struct why_process *before =
			earlier ? g_hash_table_lookup(earlier->by_pid, GINT_TO_POINTER(process->pid)) :
				  NULL;

		process->seems_deadlocked = process->tasks && seems_deadlocked(process) &&
			(!earlier || (before && before->seems_deadlocked &&
				      has_stood_still(survey, process, before)));
		has_one |= process->seems_deadlocked;
	}
	return has_one;
}
