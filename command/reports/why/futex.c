// SPDX-License-Identifier: GPL-2.0
/* Waits on futexes: the module knows the owners of mutexes, and this the other layouts. */
#include <linux/futex.h>
#include <sys/syscall.h>

#include "names/names.h"
#include "source/source.h"
#include "why.h"

/* glibc's pthread_rwlock_t, in a 64-bit program. */
struct glibc_rwlock {
	__u32 readers, writers;
	__u32 phase_futex, writers_futex;
	__u32 unused[2];
	__s32 writer;
};

#define RWLOCK_WRITE_HELD	3
/* glibc keeps a thread's robust list just after its id, and from 2.43 a join state further on. */
#define ID_TO_ROBUST_LIST_MAX	32
#define ROBUST_LIST_TO_STATE_MAX 1024
/* musl keeps the id just before the word that its joiner waits on. */
#define MUSL_ID_BEFORE		8

static bool is_timed(const struct event *event)
{
	return event_register(event, 3) || !after(event->name, "futex");
}

static struct waiter *sibling(const struct waiter *thread, pid_t own_id)
{
	return map_find(&thread->process->by_own_id, KEY(own_id));
}

/* The symbol if there is one, as in blocked. */
static char *name_of_lock(const struct event *event)
{
	const char *address = event_arg(event, "uaddr") ?: "?", *symbol = strchr(address, '<');

	return symbol ? g_strndup(symbol + 1, strcspn(symbol + 1, ">")) : g_strdup(address);
}

static struct wait *held_by(const char *on, const char *lead, struct waiter *holder,
			    const struct event *event, bool is_likely)
{
	struct wait *wait = new_wait(on, lead);

	add_other(wait, NULL, holder);
	wait->lock = is(on, "thread") ? g_strdup("join") : name_of_lock(event);
	wait->is_likely = is_likely;
	wait->is_closed = !is_timed(event);
	return wait;
}

static struct wait *wait_for_owner(struct survey *survey, const struct event *event, yajl_val json)
{
	struct thread id = thread_in(json);
	bool is_lost = json_is_true(json, "exited") || json_is_true(json, "inherited");
	struct waiter *owner = is_lost ? NULL : thread_at(survey, local_id(id.tid));
	struct wait *wait;

	if (owner)
		return held_by("mutex", "held by", owner, event, json_is_true(json, "likely"));
	wait = new_wait("mutex", NULL);
	wait->is_likely = json_is_true(json, "likely");
	wait->absent = id;
	wait->remark = g_strdup_printf(json_is_true(json, "inherited") ?
				 "%sinherited locked from %s/%d, at a fork" :
				 is_lost ? "%sheld by %s/%d, which has exited" :
				 "%sheld by %s/%d, outside this pid namespace",
				 wait->is_likely ? "likely " : "", id.comm, id.tid);
	return wait;
}

static __u64 robust_list(struct waiter *thread)
{
	if (!thread->robust_list)
		thread->robust_list = robust_list_of(thread->process->pid, thread->tid);
	return thread->robust_list;
}

/* The word is in the other thread's own struct, and the kernel wakes it as a shared futex. */
static struct waiter *joined_by_glibc(const struct waiter *thread)
{
	const struct process *process = thread->process;
	__u64 address = event_register(thread->event, 0);
	pid_t expected = (pid_t)event_register(thread->event, 2);
	struct waiter *other = sibling(thread, expected);

	if (event_register(thread->event, 1) & FUTEX_PRIVATE_FLAG)
		return NULL;
	if (other && other != thread && robust_list(other) - address - 1 < ID_TO_ROBUST_LIST_MAX)
		return other;
	for (size_t i = 0; expected == JOINABLE && i < process->nr_threads; i++) {
		other = process->threads[i];
		if (other != thread && robust_list(other) &&
		    address - robust_list(other) < ROBUST_LIST_TO_STATE_MAX)
			return other;
	}
	return NULL;
}

static struct waiter *joined_by_musl(const struct waiter *thread)
{
	pid_t id;

	return event_register(thread->event, 2) == JOINABLE &&
	       read_memory(thread->process->pid, thread->tid,
			   event_register(thread->event, 0) - MUSL_ID_BEFORE, &id, sizeof(id)) &&
	       sibling(thread, id) != thread ? sibling(thread, id) : NULL;
}

/* A lock that processes share can hold the id of any of them, from any pid namespace. */
static struct waiter *thread_known_as(struct survey *survey, const struct waiter *waiter, pid_t id)
{
	if (event_register(waiter->event, 1) & FUTEX_PRIVATE_FLAG)
		return sibling(waiter, id);
	return thread_at(survey,
			 holder_of_shared_lock(waiter->tid, event_register(waiter->event, 0), id));
}

static struct waiter *rwlock_writer(struct survey *survey, const struct waiter *thread)
{
	const struct event *event = thread->event;
	__u64 address =
		(event_register(event, 0) & ~7ULL) - offsetof(struct glibc_rwlock, phase_futex);
	struct glibc_rwlock lock;

	if ((event_register(event, 1) & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET ||
	    (event_register(event, 2) | 1) != RWLOCK_WRITE_HELD || event_note(event, "32-bit") ||
	    !read_memory(thread->process->pid, thread->tid, address, &lock, sizeof(lock)) ||
	    (lock.readers & RWLOCK_WRITE_HELD) != RWLOCK_WRITE_HELD || lock.unused[0] ||
	    lock.unused[1] || lock.phase_futex > RWLOCK_WRITE_HELD ||
	    lock.writers_futex > RWLOCK_WRITE_HELD || lock.writer <= 0)
		return NULL;
	return thread_known_as(survey, thread, lock.writer);
}

static bool waits_for_ever_on_zero(const struct event *event)
{
	unsigned int op = event_register(event, 1) & FUTEX_CMD_MASK;

	return (op == FUTEX_WAIT || op == FUTEX_WAIT_BITSET) && !event_register(event, 2) &&
	       !is_timed(event);
}

/* And not in something else, that a signal handler has called from there. */
static bool sleeps_right_in_mutex_lock(const struct stack *stack)
{
	for (size_t i = 0; stack && i < stack->nr_named; i++) {
		const char *name = stack->named[i].function;

		if (name && !strstr(name, "futex") && !strstr(name, "pause") &&
		    !strstr(name, "lll_"))
			return after(name + strspn(name, "_"), "pthread_mutex_");
	}
	return false;
}

/*
 * If taking a PI mutex would deadlock, the kernel says so, and glibc sleeps for ever: on a word of
 * its own, or in older versions in pause(). The mutex belongs to one of the chain of threads that
 * waits for this one.
 */
static struct wait *wait_when_parked(struct waiter *thread)
{
	struct waiter *last = thread;
	struct wait *wait;

	for (size_t i = 0; last->pi_waiter && i < thread->process->nr_threads; i++)
		last = last->pi_waiter;
	wait = held_by("mutex", "held by", last, thread->event, true);
	free(wait->lock);
	wait->lock = g_strdup("a PI mutex");
	wait->is_closed = true;
	wait->remark = g_strdup("parked by glibc after the kernel found a deadlock of PI mutexes");
	return wait;
}

struct wait *wait_in_pause(struct survey *survey, struct waiter *thread)
{
	const struct event *event = thread->event;

	if (event->stack)
		stack_name(event->stack, event->thread.pid);
	return sleeps_right_in_mutex_lock(event->stack) ? wait_when_parked(thread) : NULL;
}

static struct wait *wait_for_nobody_known(const struct lock_kind *kind)
{
	bool is_lock = is(kind->name, "mutex") || is(kind->name, "rwlock");
	bool is_unknown = is(kind->name, "unknown");
	struct wait *wait = new_wait(is_lock || is_unknown ? kind->name :
				     is(kind->name, "join") ? "thread" : "condition", NULL);

	wait->shows_siblings = !kind->is_idle || is(kind->name, "join");
	if (kind->what)
		wait->remark = g_strconcat("waits for ", kind->what, NULL);
	else if (is(kind->name, "rwlock"))
		wait->remark =
			g_strdup("waits for an rwlock that names no writer; readers may hold it");
	else if (is_lock)
		wait->remark = g_strdup("waits for a mutex that records no owner");
	else if (is_unknown)
		wait->remark = g_strdup("waits on a futex of an unknown kind");
	else
		wait->remark = g_strdup(is(kind->name, "join") ? "waits for a thread to end" :
				       is(kind->name, "park") ? "is parked" :
				       is(kind->name, "semaphore") ? "waits on a semaphore" :
				       "waits on a condition variable");
	if (kind->caveat && !is(kind->name, "mutex"))
		wait->remark = reconcat(wait->remark, wait->remark, " (", kind->caveat, ")", NULL);
	return wait;
}

struct wait *wait_on_futex(struct survey *survey, struct waiter *thread)
{
	const struct event *event = thread->event;
	yajl_val owner = json_at(event->json, "owner");
	const char *symbol = strchr(event_arg(event, "uaddr") ?: "", '<');
	const struct lock_kind *kind;
	struct waiter *other;

	if (event->stack)
		stack_name(event->stack, event->thread.pid);
	if (owner)
		return wait_for_owner(survey, event, owner);
	kind = kind_of(event, symbol ? symbol + 1 : NULL);
	other = joined_by_glibc(thread);
	if (other || is(kind->name, "join")) {
		struct waiter *guess = other ? NULL : joined_by_musl(thread);

		if (other || guess)
			return held_by("thread", "waits for its thread", other ?: guess, event,
				       !other);
	}
	other = is(kind->name, "rwlock") || is(kind->name, "unknown") ?
		rwlock_writer(survey, thread) : NULL;
	if (other)
		return held_by("rwlock", "held for writing by", other, event, true);
	if (waits_for_ever_on_zero(event) && sleeps_right_in_mutex_lock(event->stack))
		return wait_when_parked(thread);
	return wait_for_nobody_known(kind);
}
