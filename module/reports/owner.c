// SPDX-License-Identifier: GPL-2.0
/* Who holds the lock that a thread waits for. Only a PI futex is sure to tell. */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "compat.h"
#include "futexes.h"
#include "owner.h"
#include "types/exited.h"

/* The start of glibc's pthread_mutex_t. 32-bit programs have @users and @kind the other way. */
struct glibc_mutex {
	u32 word;
	u32 depth;
	u32 owner;
	u32 users;
	u32 kind;
};

#define MUTEX_CONTENDED		2
#define MUTEX_TYPE		0x3
#define MUTEX_RECURSIVE		0x1
#define MUTEX_OPTIONS		0x380	/* process-shared, and lock elision */

static bool is_timed(const struct sb_call *call)
{
	return call->args[3];
}

/* Condition variables, semaphores and joins fail the first test or the layout. */
static u32 mutex_owner(struct sb_capture *cap, u64 address)
{
	const struct sb_call *call = cap->view.call;
	struct glibc_mutex mutex;

	if ((sb_futex_op_of(call) != FUTEX_WAIT && !is_timed(call)) ||
	    !sb_read_user(cap, &mutex, address, sizeof(mutex)))
		return 0;
	if (call->is_32bit)
		swap(mutex.users, mutex.kind);
	if (mutex.word != MUTEX_CONTENDED || !mutex.users || mutex.users >= PID_MAX_LIMIT ||
	    mutex.kind & ~(MUTEX_TYPE | MUTEX_OPTIONS) ||
	    !!mutex.depth != ((mutex.kind & MUTEX_TYPE) == MUTEX_RECURSIVE))
		return 0;
	return mutex.owner;
}

/* As the waiter's pid namespace numbers it, or 0. */
static u32 owner_number(struct sb_capture *cap, struct sb_owner *owner, bool *may_be_dead)
{
	const struct sb_call *call = cap->view.call;
	u64 address = untagged_addr(call->args[0]);
	unsigned int op = sb_futex_op_of(call);
	u32 word, expected = call->args[2];

	if (!sb_read_user(cap, &word, address, sizeof(word)))
		return 0;
	if (op == FUTEX_LOCK_PI || op == FUTEX_LOCK_PI2)
		return word & FUTEX_TID_MASK;
	if (op != FUTEX_WAIT && op != FUTEX_WAIT_BITSET)
		return 0;
	owner->is_guess = true;
	/* A robust futex. The kernel would have woken the waiter at its owner's death. */
	if (expected & word & FUTEX_WAITERS)
		return word & FUTEX_TID_MASK;
	*may_be_dead = true;
	return expected == MUTEX_CONTENDED ? mutex_owner(cap, address) : 0;
}

/* Call under RCU. */
static bool name_living(const struct sb_capture *cap, const struct task_struct *task,
			struct sb_owner *owner)
{
	bool is_shared = !(cap->view.call->args[1] & FUTEX_PRIVATE_FLAG);
	bool is_near = task->tgid == cap->remote->tgid || READ_ONCE(task->mm) == cap->remote_mm;

	/* A child inherits the locks that its parent's threads held. Else the number was reused. */
	if (!is_near && !is_shared && task->tgid != task_ppid_nr_ns(cap->remote, &init_pid_ns))
		return false;
	sb_name_thread(&owner->thread, task);
	owner->has_exited = task->flags & PF_EXITING;
	owner->can_unlock = !owner->has_exited && (is_near || is_shared);
	return !(task->flags & SB_PF_WORKER);
}

static void name_dead(const struct pid_namespace *ns, u32 nr, struct sb_owner *owner)
{
	struct sb_task_name name;

	*owner = (struct sb_owner){ .is_guess = true, .has_exited = true };
	if (sb_exited_name(ns, nr, &name)) {
		memcpy(owner->thread.comm, name.comm, TASK_COMM_LEN);
		owner->thread.tid = name.host_pid;
	} else if (ns == &init_pid_ns) {
		owner->thread.tid = nr;
	}
}

void sb_capture_owner(struct sb_capture *cap)
{
	bool may_be_dead = false, found;
	const struct task_struct *task;
	struct sb_owner owner = {};
	struct pid_namespace *ns;
	u32 nr;

	if (!(sb_syscalls[cap->view.call->id].flags & SB_FUTEX_OPS))
		return;
	nr = owner_number(cap, &owner, &may_be_dead);
	if (!nr || nr >= PID_MAX_LIMIT)
		return;

	rcu_read_lock();
	ns = task_active_pid_ns(cap->remote);
	task = ns ? pid_task(find_pid_ns(nr, ns), PIDTYPE_PID) : NULL;
	found = task && name_living(cap, task, &owner);
	if (!found && ns && may_be_dead) {
		name_dead(ns, nr, &owner);
		found = true;
	}
	rcu_read_unlock();

	owner.is_for_ever = !is_timed(cap->view.call);
	if (found)
		sb_capture_note(cap, SB_FACT_OWNER, 0, &owner, sizeof(owner));
}
