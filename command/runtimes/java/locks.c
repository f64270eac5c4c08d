// SPDX-License-Identifier: GPL-2.0
/* What a Java thread waits for: a monitor, or the object on whose behalf it has parked. */
#include "java.h"

/* The bits of a Thread's status, which are those of JVMTI. */
#define TERMINATED		0x002
#define WITH_TIMEOUT		0x020
#define SLEEPING		0x040
#define PARKED			0x200
#define BLOCKED_ON_MONITOR	0x400

/* The owner has yet to notice that its lock has become a monitor. */
#define ANONYMOUS_OWNER		1
#define LOCK_STACK_MAX		8
#define ZGC_SHIFT_MIN		13
#define ZGC_SHIFT_MAX		16

#define OWNABLE_CLASS		"java.util.concurrent.locks.AbstractOwnableSynchronizer"

/* Objects that threads park on, by the start of their class's name. Any other is a condition. */
static const struct blocker {
	const char *prefix;
	enum sysbeauty_lock_kind kind;
	const char *what;
} blockers[] = {
	{ "locks.ReentrantLock$", SYSBEAUTY_LOCK_MUTEX, "Java's ReentrantLock" },
	{ "locks.ReentrantReadWriteLock$", SYSBEAUTY_LOCK_RWLOCK, "Java's ReentrantReadWriteLock" },
	{ "locks.StampedLock", SYSBEAUTY_LOCK_RWLOCK, "Java's StampedLock" },
	{ "Semaphore$", SYSBEAUTY_LOCK_SEMAPHORE, "Java's Semaphore" },
};

/* From 19, the status is in an object of its own. */
static int status_of(struct java *java, __u64 object)
{
	__u64 holder = java_reference(java, java_field(java, object, THREAD_CLASS, "holder"));

	return int_at(java->memory, java_field(java, holder ?: object,
					       holder ? THREAD_CLASS "$FieldHolder" : THREAD_CLASS,
					       "threadStatus"));
}

/* Returns the id of a java.lang.Thread, or 0 if it is not running or is a virtual thread. */
static pid_t tid_of_object(struct java *java, __u64 object)
{
	__u64 thread = word_at(java->memory, java_field(java, object, THREAD_CLASS, "eetop"));

	return thread ? java_tid_of(java, thread) : 0;
}

/* In a reference of generational ZGC's, the address stands above 13 to 16 bits of flags. */
static bool refers_to(const struct java *java, __u64 reference, __u64 object)
{
	for (int shift = ZGC_SHIFT_MIN; !java->can_read_heap && shift <= ZGC_SHIFT_MAX; shift++)
		if (reference >> shift == object)
			return true;
	return reference == object;
}

static bool has_on_lock_stack(struct java *java, __u64 thread, __u64 monitor)
{
	const struct vm *vm = &java->vm;
	__u64 object = word_at(java->memory, word_at(java->memory, monitor + vm->monitor_object));
	__u64 entry = thread + vm->lock_stack + vm->lock_stack_base;
	__u64 top = thread + int_at(java->memory, thread + vm->lock_stack + vm->lock_stack_top);

	for (int i = 0; i < LOCK_STACK_MAX && entry < top; i++, entry += WORD)
		if (object && refers_to(java, object, word_at(java->memory, entry)))
			return true;
	return false;
}

/* A thread that locked the object before anyone contended has a record of that on its stack. */
static pid_t owner_of_monitor(struct java *java, __u64 monitor)
{
	const struct vm *vm = &java->vm;
	__u64 owner = word_at(java->memory, monitor + vm->monitor_owner);
	const struct java_thread *thread;

	if (owner != ANONYMOUS_OWNER && (!owner || java_tid_of(java, owner)))
		return owner ? java_tid_of(java, owner) : 0;
	if (owner == ANONYMOUS_OWNER && vm->stack_locker != ABSENT)
		owner = word_at(java->memory, monitor + vm->stack_locker) ?: owner;
	for_each_element(thread, java->threads) {
		/* This may read nothing, and must be bounded even so. */
		if (--java->memory->reads_left <= 0)
			break;
		if (owner == ANONYMOUS_OWNER ?
		    vm->lock_stack != ABSENT && has_on_lock_stack(java, thread->address, monitor) :
		    thread->stack_base - owner < thread->stack_size)
			return thread->tid;
	}
	return 0;
}

static void name_object(struct java *java, __u64 object, struct lock_account *lock)
{
	lock->address = object;
	lock->class = keep_string(java->runtime.target,
				  java_class_name(java, java_class_of(java, object)));
}

static bool is_joining(const struct source_stack *stack)
{
	for (size_t i = 0; i < stack->count; i++)
		if (!after(stack->frames[i].function, "java.lang.Object.wait"))
			return is(stack->frames[i].function, THREAD_CLASS ".join");
	return false;
}

static void wait_for_monitor(struct java *java, __u64 monitor, bool is_entering,
			     struct thread_account *account)
{
	struct lock_account *lock = &account->lock;
	__u64 object = java_handle(java, monitor + java->vm.monitor_object);

	name_object(java, object, lock);
	lock->address = object ?: monitor;
	if (is_entering) {
		lock->kind = SYSBEAUTY_LOCK_MUTEX;
		lock->what = "Java's synchronized";
		lock->owner = owner_of_monitor(java, monitor);
		lock->is_timed = false;
		lock->retries = true;
		return;
	}
	/* Thread.join() waits on the monitor of the thread's object, but so can anyone. */
	lock->owner = is_joining(&account->stack) ? tid_of_object(java, object) : 0;
	lock->kind = lock->owner ? SYSBEAUTY_LOCK_JOIN : SYSBEAUTY_LOCK_CONDITION;
	lock->what = lock->owner ? "Java's Thread.join" : "Java's Object.wait";
}

static void wait_for_blocker(struct java *java, __u64 blocker, struct lock_account *lock)
{
	__u64 owner = java_reference(java, java_field(java, blocker, OWNABLE_CLASS,
						      "exclusiveOwnerThread"));

	name_object(java, blocker, lock);
	lock->kind = owner ? SYSBEAUTY_LOCK_MUTEX : SYSBEAUTY_LOCK_PARK;
	lock->what = owner ? "a Java lock" : "Java's LockSupport.park";
	for (size_t i = 0; i < ARRAY_SIZE(blockers); i++) {
		if (after(after(lock->class, "java.util.concurrent."), blockers[i].prefix)) {
			lock->kind = blockers[i].kind;
			lock->what = blockers[i].what;
		}
	}
	lock->owner = tid_of_object(java, owner);
	if (owner && !lock->owner && status_of(java, owner) == TERMINATED)
		lock->absent_owner = keep_string(java->runtime.target,
						 java_name_of_thread(java, owner));
}

/* The account must have its stack. */
void java_find_lock(struct java *java, __u64 thread, struct thread_account *account)
{
	struct lock_account *lock = &account->lock;
	__u64 object = java_thread_object(java, thread);
	__u64 pending = word_at(java->memory, thread + java->vm.pending_monitor);
	__u64 awaited = word_at(java->memory, thread + java->vm.awaited_monitor);
	int status = status_of(java, object);

	lock->is_timed = status & WITH_TIMEOUT;
	/* A thread that has been notified sleeps on, until it is its turn to retake the monitor. */
	if (pending || awaited) {
		wait_for_monitor(java, pending ?: awaited, pending || status & BLOCKED_ON_MONITOR,
				 account);
	} else if (status & PARKED) {
		wait_for_blocker(java, java_reference(java, java_field(java, object, THREAD_CLASS,
								       "parkBlocker")), lock);
	} else if (status & SLEEPING) {
		lock->kind = SYSBEAUTY_LOCK_SLEEP;
		lock->what = "Java's Thread.sleep";
	}
}
