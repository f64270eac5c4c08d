// SPDX-License-Identifier: GPL-2.0
/* Waits on futexes. The module knows the owners of mutexes; this file knows joins and rwlocks. */
#include "events/futex.h"
#include "model/kinds.h"
#include "survey.h"

/* The start of glibc's pthread_rwlock_t, in a 64-bit program. */
struct glibc_rwlock {
	__u32 readers, writers;
	__u32 phase_futex, writers_futex;
	__u32 unused[2];
	__s32 writer;
};

/* The lock of a FILE, in a 64-bit program. Its owner is the address of a thread's descriptor. */
struct glibc_stream_lock {
	__u32 futex, depth;
	__u64 owner;
};

#define STREAM_LOCK_CONTENDED	2
#define DESCRIPTOR_TO_ROBUST_LIST_MAX 1024
#define RWLOCK_WRITE_HELD	3
/*
 * Limits on distances within glibc's thread descriptor, in bytes. The robust list comes just after
 * the thread's id. From 2.43, the word that a joiner waits on comes further on.
 */
#define ID_TO_ROBUST_LIST_MAX	32
#define ROBUST_LIST_TO_STATE_MAX 1024
/* musl keeps a thread's id this many bytes before the word that its joiner waits on. */
#define MUSL_ID_BEFORE		8

/* The arguments of futex(). */
enum { ADDRESS, OPERATION, EXPECTED, TIMEOUT };

/* Returns true if the wait may time out. Only such a wait is resumed by restart_syscall(). */
bool may_time_out(const struct call *call)
{
	return call->registers[TIMEOUT] || call->name->id == CALL_restart_syscall;
}

static bool is_private(const struct call *call)
{
	return call->registers[OPERATION] & FUTEX_PRIVATE_FLAG;
}

/* Returns the futex's symbol if it has one, and otherwise its address, as blocked does. */
static char *name_of_lock(const struct call *call)
{
	const struct futex *futex = call->futexes;

	if (!call->nr_futexes)
		return g_strdup("?");
	if (!futex->symbol)
		return g_strdup_printf("0x%llx", futex->address);
	if (!futex->offset)
		return g_strdup(futex->symbol);
	return g_strdup_printf("%s+0x%llx", futex->symbol, futex->offset);
}

const char *lead_of_holder(enum state kind)
{
	if (kind == ON_THREAD)
		return "waits for its thread";
	return kind == ON_RWLOCK ? "held for writing by" : "held by";
}

/* Returns a wait in @call that only @holder can end. @kind is a mutex, an rwlock or a thread. */
static struct why_wait *held_by(struct survey *survey, enum state kind, const struct call *call,
				struct why_thread *holder, bool is_likely)
{
	struct why_wait *wait = new_wait(survey, kind, lead_of_holder(kind));

	add_thread(wait, holder);
	wait->lock = kind == ON_THREAD ? g_strdup("join") : name_of_lock(call);
	wait->is_likely = is_likely;
	wait->is_closed = !may_time_out(call);
	return wait;
}

static char *remark_on_absent_owner(const struct party *owner)
{
	const char *likely = owner->flags & SYSBEAUTY_LIKELY ? "likely " : "";
	const char *comm = *owner->thread.comm ? owner->thread.comm : "?";

	if (owner->flags & SYSBEAUTY_PARTY_INHERITED)
		return g_strdup_printf("%sinherited locked from %s/%d, at a fork", likely, comm,
				       owner->thread.tid);
	return g_strdup_printf("%sheld by %s/%d, %s", likely, comm, owner->thread.tid,
			       owner->flags & SYSBEAUTY_PARTY_EXITED ?
				       "which has exited" :
				       "outside this pid namespace");
}

static struct why_wait *wait_for_owner(struct survey *survey, const struct call *call)
{
	const struct party *owner = call->owner;
	bool is_likely = owner->flags & SYSBEAUTY_LIKELY;
	struct why_thread *holder = NULL;
	struct why_wait *wait;

	if (!(owner->flags & (SYSBEAUTY_PARTY_EXITED | SYSBEAUTY_PARTY_INHERITED)))
		holder = thread_with_host_id(survey, owner->thread.tid);
	if (holder)
		return held_by(survey, ON_MUTEX, call, holder, is_likely);
	wait = new_wait(survey, ON_MUTEX, NULL);
	wait->is_likely = is_likely;
	wait->absent = owner->thread;
	wait->remark = remark_on_absent_owner(owner);
	return wait;
}

static __u64 robust_list(struct survey *survey, const struct why_thread *thread)
{
	return fact_value(__u64, survey->snapshot, FACT_ROBUST_LIST, .pid = thread->process->pid,
			  .tid = thread->tid);
}

/*
 * Returns the thread that @thread is joining in the way of glibc, or NULL. The futex is in the
 * other thread's own struct, near its robust list, and the kernel wakes it as a shared futex.
 */
static struct why_thread *joined_by_glibc(struct survey *survey, const struct why_thread *thread)
{
	const struct call *call = call_of(thread);
	__u64 address = call->registers[ADDRESS];
	pid_t expected = (pid_t)call->registers[EXPECTED];
	struct why_thread *other = sibling_in(thread->process, expected);

	if (is_private(call))
		return NULL;
	if (other && other != thread &&
	    robust_list(survey, other) - address - 1 < ID_TO_ROBUST_LIST_MAX)
		return other;
	if (expected != JOINABLE)
		return NULL;
	for_each_pointer(other, thread->process->threads) {
		__u64 list = other == thread ? 0 : robust_list(survey, other);

		if (list && address - list < ROBUST_LIST_TO_STATE_MAX)
			return other;
	}
	return NULL;
}

/* Returns the thread that @thread seems to be joining in the way of musl, or NULL. */
static struct why_thread *joined_by_musl(struct survey *survey, const struct why_thread *thread)
{
	const struct call *call = call_of(thread);
	struct why_thread *other;
	const pid_t *id;

	if (call->registers[EXPECTED] != JOINABLE)
		return NULL;
	id = memory_at(survey, thread, call->registers[ADDRESS] - MUSL_ID_BEFORE, sizeof(*id));
	other = id ? sibling_in(thread->process, *id) : NULL;
	return other == thread ? NULL : other;
}

/* Returns the thread that has stored @id in the lock that @waiter waits for, or NULL. */
static struct why_thread *thread_known_as(struct survey *survey, const struct why_thread *waiter,
					  pid_t id)
{
	const struct call *call = call_of(waiter);

	if (is_private(call))
		return sibling_in(waiter->process, id);
	/*
	 * A process-shared lock can hold the id of a thread in any process that shares it, and that
	 * id may be from another pid namespace.
	 */
	return thread_at(survey, fact_value(pid_t, survey->snapshot, FACT_LOCK_HOLDER,
					    .tid = waiter->tid, .other = id,
					    .address = call->registers[ADDRESS]));
}

/* Returns the writer if the futex seems to be part of a glibc rwlock that has one, or else NULL. */
static struct why_thread *rwlock_writer(struct survey *survey, const struct why_thread *thread)
{
	const struct call *call = call_of(thread);
	__u64 futexes = call->registers[ADDRESS] & ~7ULL;
	const struct glibc_rwlock *lock;

	if (futex_command(call) != FUTEX_WAIT_BITSET || call->flags & SYSBEAUTY_CALL_32BIT ||
	    (call->registers[EXPECTED] | 1) != RWLOCK_WRITE_HELD)
		return NULL;
	lock = memory_at(survey, thread, futexes - offsetof(struct glibc_rwlock, phase_futex),
			 sizeof(*lock));
	if (!lock || (lock->readers & RWLOCK_WRITE_HELD) != RWLOCK_WRITE_HELD || lock->unused[0] ||
	    lock->unused[1] || lock->phase_futex > RWLOCK_WRITE_HELD ||
	    lock->writers_futex > RWLOCK_WRITE_HELD || lock->writer <= 0)
		return NULL;
	return thread_known_as(survey, thread, lock->writer);
}

/* Returns the holder if the futex seems to be the lock of one of glibc's streams, or else NULL. */
static struct why_thread *stream_holder(struct survey *survey, const struct why_thread *thread)
{
	const struct call *call = call_of(thread);
	const struct glibc_stream_lock *lock;
	struct why_thread *other;

	if (!is_private(call) || futex_command(call) != FUTEX_WAIT ||
	    call->registers[EXPECTED] != STREAM_LOCK_CONTENDED ||
	    call->flags & SYSBEAUTY_CALL_32BIT)
		return NULL;
	lock = memory_at(survey, thread, call->registers[ADDRESS], sizeof(*lock));
	if (!lock || !lock->owner || lock->depth > USHRT_MAX)
		return NULL;
	for_each_pointer(other, thread->process->threads)
		if (other != thread && robust_list(survey, other) &&
		    robust_list(survey, other) - lock->owner - 1 < DESCRIPTOR_TO_ROBUST_LIST_MAX)
			return other;
	return NULL;
}

/*
 * Returns true if a process's only thread waits for a private lock in a signal handler, and the
 * signal came while it was in the file whose lock that is.
 */
static bool has_interrupted_the_holder(const struct why_thread *thread, const struct stack *callers)
{
	const struct frame *frames;
	size_t count;

	if (!callers || thread->process->threads->len > 1 || !is_private(call_of(thread)))
		return false;
	count = stack_frames(callers, true, UINT_MAX, &frames);
	for (size_t i = 0; i + 1 < count; i++)
		if (frames[i].is_signal && frames->path && is(frames[i + 1].path, frames->path))
			return true;
	return false;
}

static struct why_wait *wait_for_itself(struct survey *survey, struct why_thread *thread)
{
	struct why_wait *wait = held_by(survey, ON_MUTEX, call_of(thread), thread, true);

	wait->remark = g_strdup("waits for itself: the interrupted code has the lock");
	return wait;
}

static bool waits_for_ever_on_zero(const struct call *call)
{
	return (futex_command(call) == FUTEX_WAIT || futex_command(call) == FUTEX_WAIT_BITSET) &&
	       !call->registers[EXPECTED] && !may_time_out(call);
}

/* Returns true if a pthread_mutex_ function made the call, and not a signal handler above it. */
static bool sleeps_in_mutex_lock(const struct stack *stack)
{
	const struct frame *frame;

	if (!stack || !stack->named)
		return false;
	for_each_element(frame, stack->named) {
		const char *name = frame->function;

		if (name && !strstr(name, "futex") && !strstr(name, "pause") &&
		    !strstr(name, "lll_"))
			return after(name + strspn(name, "_"), "pthread_mutex_");
	}
	return false;
}

/*
 * If taking a PI mutex would deadlock, the kernel refuses, and glibc then sleeps for ever: on a
 * word of its own or, in older versions, in pause(). The mutex belongs to one of the threads in the
 * chain that waits for this one, and we take it to be the last.
 */
static struct why_wait *wait_when_parked(struct survey *survey, struct why_thread *thread)
{
	struct why_wait *wait = new_wait(survey, ON_MUTEX, "held by");
	struct why_thread *last = thread;

	for (size_t i = 0; last->pi_waiter && i < thread->process->threads->len; i++)
		last = last->pi_waiter;
	add_thread(wait, last);
	wait->lock = g_strdup("a PI mutex");
	wait->is_likely = true;
	wait->is_closed = true;
	wait->remark = g_strdup("parked by glibc after the kernel found a deadlock of PI mutexes");
	return wait;
}

struct why_wait *wait_in_pause(struct survey *survey, struct why_thread *thread)
{
	if (!sleeps_in_mutex_lock(snapshot_callers(survey->snapshot, thread->event)))
		return NULL;
	return wait_when_parked(survey, thread);
}

/* How each kind of lock is described when its holder is not known. The last is the default. */
static const struct ownerless {
	const char *lock_kind;
	const char *remark;
} ownerless[] = {
	{ "mutex", "waits for a mutex that records no owner" },
	{ "rwlock", "waits for an rwlock that names no writer; readers may hold it" },
	{ "unknown", "waits on a futex of an unknown kind" },
	{ "join", "waits for a thread to end" },
	{ "park", "is parked" },
	{ "semaphore", "waits on a semaphore" },
	{ NULL, "waits on a condition variable" },
};

static struct why_wait *wait_without_owner(struct survey *survey, const struct why_thread *thread,
					   const struct lock_kind *lock)
{
	const struct call *call = call_of(thread);
	const char *what = lock->told ? call->lock->what : lock->what;
	const struct ownerless *row = ownerless;
	enum state kind = state_of_lock(lock->name);
	GString *remark = g_string_new(what ? lock->told && lock->is_idle ? "waits in " :
									     "waits for " : NULL);
	struct why_wait *wait = new_wait(survey, kind, NULL);

	while (row->lock_kind && !is(row->lock_kind, lock->name))
		row++;
	g_string_append(remark, what ?: row->remark);
	wait->is_idle = lock->is_idle && kind != ON_THREAD;
	wait->shows_siblings = !wait->is_idle;
	wait->is_untimed = !may_time_out(call);
	/* In C a semaphore is as often a signal as a lock, but Python's locks are built on one. */
	wait->is_ownerless = wait->is_untimed && is_private(call) && !lock->is_idle &&
			     !lock->told && lock->extent != ALL_IN_PROCESS &&
			     (kind == ON_MUTEX || kind == ON_RWLOCK ||
			      (lock->own && lock->extent == BY_RUNTIME));
	if (call->lock && lock->extent == BY_RUNTIME && !lock->is_idle) {
		wait->what = runtime_lock_text(call->lock);
		g_string_append_printf(remark, ", %s", wait->what);
	}
	if (wait->is_ownerless)
		wait->lock = wait->what ? g_strdup(wait->what) : name_of_lock(call);
	if (lock->caveat && kind != ON_MUTEX && !thread->process->language)
		g_string_append_printf(remark, " (%s)", lock->caveat);
	wait->remark = g_string_free(remark, false);
	return wait;
}

struct why_wait *wait_on_futex(struct survey *survey, struct why_thread *thread)
{
	const struct call *call = call_of(thread);
	const struct lock_kind *lock;
	const struct stack *callers;
	struct why_thread *other;

	if (call->owner)
		return wait_for_owner(survey, call);
	other = joined_by_glibc(survey, thread);
	if (other)
		return held_by(survey, ON_THREAD, call, other, false);

	/* The kind of the lock is told by the names of the callers. */
	callers = snapshot_callers(survey->snapshot, thread->event);
	lock = kind_of(thread->event, call->nr_futexes ? call->futexes : NULL);
	if (is_shared_semaphore(lock, call) ||
	    (is(lock->name, "unknown") && !is_private(call) && survey->pass != PASS_MACHINE &&
	     semaphore_name(survey, thread)))
		return wait_on_posix_semaphore(survey, thread);
	if (is(lock->name, "join"))
		other = joined_by_musl(survey, thread);
	if (other)
		return held_by(survey, ON_THREAD, call, other, true);
	if (is(lock->name, "rwlock") || is(lock->name, "unknown"))
		other = rwlock_writer(survey, thread);
	if (other)
		return held_by(survey, ON_RWLOCK, call, other, true);
	if (is(lock->name, "mutex") && !lock->what && !lock->told)
		other = stream_holder(survey, thread);
	if (other)
		return held_by(survey, ON_MUTEX, call, other, true);
	if (is(lock->name, "mutex") && has_interrupted_the_holder(thread, callers))
		return wait_for_itself(survey, thread);
	if (waits_for_ever_on_zero(call) && sleeps_in_mutex_lock(callers))
		return wait_when_parked(survey, thread);
	return wait_without_owner(survey, thread, lock);
}
