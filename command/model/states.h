/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one vocabulary for where a thread's time goes, and the classifier that every report uses.
 * docs/breakdown.md describes the states. It works only from what an event holds. Following a wait
 * to its other party is the job of why and of explain.
 */
#ifndef STATES_H
#define STATES_H

#include "events/event.h"

enum state {
	ON_UNKNOWN, ON_MUTEX, ON_RWLOCK, ON_THREAD, ON_CHILD, ON_PIPE, ON_SOCKET, ON_FILE_LOCK,
	ON_POLL, ON_KERNEL, ON_STOPPED, ON_CONDITION, ON_TIMER, ON_RUNNING, ON_RUNNABLE,
	ON_THROTTLED, ON_PAGE_FAULT, ON_MEMORY, ON_DISK, ON_KERNEL_LOCK, ON_TERMINAL, ON_IPC,
	NR_STATES
};

/* What a call can sleep for. */
enum wait_family {
	WAITS_OTHERWISE, WAITS_ON_FUTEX, WAITS_FOR_INPUT, WAITS_FOR_OUTPUT, WAITS_IN_POLL,
	WAITS_IN_EPOLL, WAITS_FOR_COMPLETIONS, WAITS_FOR_FILE_LOCK, WAITS_TO_OPEN, WAITS_FOR_CHILD,
	WAITS_IN_VFORK, WAITS_FOR_SIGNAL, WAITS_FOR_TIME, WAITS_FOR_STORAGE, WAITS_TO_SPLICE,
	WAITS_ON_SEMAPHORE_SET, WAITS_ON_MESSAGE_QUEUE,
};

/* A stretch of one thread's time in one state. It owns its references. */
struct span {
	__u64 start, end;
	enum state on;
	bool is_idle;
	bool is_likely;		/* the state or its object is a guess */
	bool is_sample;		/* the thread was sampled at the end of this time on a CPU */
	__u8 file_at;		/* the offset in @what at which to insert the file, or 0 */
	__u32 flags;		/* of enum sysbeauty_sleep_flag */
	char *what;		/* a GRefString that names the object, or NULL */
	const struct name *call;	/* the one that it was in, or NULL */
	struct stack *stack;	/* or NULL */

	/* Who ended a sleep or, for a wait for a CPU, who had it. Its pid is 0 if nobody did. */
	struct party other;
	enum sysbeauty_waker woken_by;
	char *job;		/* a GRefString: a worker's function or a device's name, or NULL */
};

const char *state_name_of(enum state state);
enum wait_family wait_family_of(enum call_id call);
const char *reason_for_no_party(enum call_id call);
enum state state_in_kernel(struct strings functions, __u32 flags);
enum state state_of_lock(const char *lock_kind);
char *limit_text(const struct cgroup_limit *cgroup);

void classify_sleep(struct span *span, const struct event *sleep);
void classify_by_call(struct span *span, const struct event *context);
void classify_by_next_use(struct span *span, const struct event *use);
void classify_as_retry(struct span *span, const struct call *request);
char *runtime_lock_text(const struct runtime_lock *lock);
char *kernel_lock_text(const struct party *holder, const struct call *call);
char *socket_text(const struct file_use *socket);
void span_clear(struct span *span);

/* Returns a shared copy of @text, for g_ref_string_release(); or NULL if it is NULL or empty. */
static inline char *shared_text(const char *text)
{
	return text && *text ? g_ref_string_new_intern(text) : NULL;
}

/* Returns another reference to such a text, which may be NULL. */
static inline char *text_ref(char *shared)
{
	return shared ? g_ref_string_acquire(shared) : NULL;
}

static inline void text_unref(char *shared)
{
	if (shared)
		g_ref_string_release(shared);
}

static inline __u64 length_of(const struct span *span)
{
	return span->end - span->start;
}

#endif
