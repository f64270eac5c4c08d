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
	bool is_for_any = !wait->others->len && !wait->is_idle &&
			  (wait->kind == ON_THREAD ||
			   (process->language == SYSBEAUTY_GO && wait->kind == ON_CONDITION));

	if (wait->is_ownerless || (wait->is_closed && is_for_sibling) || is_for_any)
		return;
	tally->has_sleeper |= wait->is_idle && !wait->is_untimed;
	tally->can_move |= !wait->is_idle;
}

/* A poll of a connection that the process has made itself is a wait for a reply. */
static bool awaits_reply(struct survey *survey, const struct why_thread *thread)
{
	const struct polled *polled;

	if (!thread->wait->polled)
		return false;
	for_each_element(polled, thread->wait->polled)
		if (polled->file->kind == SYSBEAUTY_FD_TCP &&
		    !is_for_requests(survey, thread->process->pid, polled->file))
			return true;
	return false;
}

/* The two futexes of an rwlock are next to each other. */
static void add_lock(struct tally *tally, __u64 address, enum state kind)
{
	if (kind != ON_RWLOCK ||
	    (!g_hash_table_contains(tally->locks, GSIZE_TO_POINTER(address - sizeof(__u32))) &&
	     !g_hash_table_contains(tally->locks, GSIZE_TO_POINTER(address + sizeof(__u32)))))
		g_hash_table_add(tally->locks, GSIZE_TO_POINTER(address));
}

/*
 * Returns true if every thread and task that is not idle waits for such a lock, or for another of
 * them. One lock is too little if its holder may be among those who sleep.
 */
static bool seems_deadlocked(struct survey *survey, const struct why_process *process)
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
			add_lock(&tally, lock_address_of(thread), thread->wait->kind);
	}
	for_each_pointer(tasks, process->tasks) {
		if (process->language == SYSBEAUTY_GO)
			count_wait(&tally, process, tasks->wait);
		if (tasks->wait->is_ownerless)
			for_each_element(object, tasks->objects)
				add_lock(&tally, *object, ON_MUTEX);
	}
	nr_locks = g_hash_table_size(tally.locks);
	g_hash_table_unref(tally.locks);
	if (tally.can_move || process->lack || nr_locks <= tally.has_sleeper)
		return false;
	for_each_pointer(thread, process->threads)
		if (process->language != SYSBEAUTY_GO && awaits_reply(survey, thread))
			return false;
	return true;
}

static bool are_same_tasks(const struct why_tasks *a, const struct why_tasks *b)
{
	return a->callers == b->callers && a->sum == b->sum;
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
		void *pid = GINT_TO_POINTER(process->pid);
		const struct why_process *before = NULL;

		if (earlier)
			before = g_hash_table_lookup(earlier->by_pid, pid);
		process->seems_deadlocked = process->tasks && seems_deadlocked(survey, process) &&
			(!earlier || (before && before->seems_deadlocked &&
				      has_stood_still(survey, process, before)));
		has_one |= process->seems_deadlocked;
	}
	return has_one;
}
