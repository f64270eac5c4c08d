// SPDX-License-Identifier: GPL-2.0
/* Who holds the lock that a thread waits for. Only a PI futex is sure to tell. */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "base/compat.h"
#include "reports.h"
#include "syscalls/futexes.h"

/* glibc's pthread_mutex_t. 32-bit programs have @users and @kind the other way, and no more. */
struct glibc_mutex {
	u32 word;
	u32 depth;
	u32 owner;
	u32 users;
	u32 kind;
	u32 spins;
	u64 robust_links[2];
};

#define MUTEX_CONTENDED		2
#define MUTEX_TYPE		0x3
#define MUTEX_RECURSIVE		0x1
#define MUTEX_OPTIONS		0x380	/* process-shared, and lock elision */

/* Beside FUTEX_WAITERS, other locks keep a state or a count of readers. Those are small. */
#define BARE_TID_MIN		256

static bool is_timed(const struct sb_call *call)
{
	return call->args[3];
}

/* Condition variables, semaphores and joins fail the first test or the layout. */
static u32 mutex_owner(struct sb_capture *cap, u64 address)
{
	const struct sb_call *call = cap->view.call;
	struct glibc_mutex mutex = {};

	if ((sb_futex_op_of(call) != FUTEX_WAIT && !is_timed(call)) ||
	    !sb_read_user(cap, &mutex, address,
			  call->is_32bit ? offsetof(struct glibc_mutex, spins) : sizeof(mutex)))
		return 0;
	if (call->is_32bit)
		swap(mutex.users, mutex.kind);
	if (mutex.word != MUTEX_CONTENDED || !mutex.users || mutex.users >= PID_MAX_LIMIT ||
	    mutex.robust_links[0] || mutex.robust_links[1] ||
	    mutex.kind & ~(MUTEX_TYPE | MUTEX_OPTIONS) ||
	    !!mutex.depth != ((mutex.kind & MUTEX_TYPE) == MUTEX_RECURSIVE))
		return 0;
	return mutex.owner;
}

static bool read_word(struct sb_capture *cap, u64 address, u64 *word)
{
	*word = 0;
	return sb_read_user(cap, word, address, cap->view.is_32bit ? sizeof(u32) : sizeof(u64));
}

/* A thread that waits for a robust lock has named it in the list that it gave the kernel. */
static bool is_pending_robust(struct sb_capture *cap, u64 address)
{
	size_t word = cap->view.is_32bit ? sizeof(u32) : sizeof(u64);
	u64 head = sb_robust_list_of(cap->remote, cap->view.is_32bit);
	u64 offset, pending;

	return head && read_word(cap, head + word, &offset) &&
	       read_word(cap, head + 2 * word, &pending) && pending &&
	       !((pending + offset - address) << (64 - word * BITS_PER_BYTE));
}

/* musl links each mutex that has an owner into that owner's list. The word is its second int. */
static bool is_linked_by_musl(struct sb_capture *cap, u64 address)
{
	size_t word = cap->view.is_32bit ? sizeof(u32) : sizeof(u64);
	u64 mutex = address - sizeof(int), previous, link;

	return read_word(cap, mutex + 3 * word, &previous) && read_word(cap, previous, &link) &&
	       link == mutex + 4 * word;
}

static bool is_sibling(struct task_struct *waiter, u32 nr)
{
	const struct task_struct *task;
	struct pid_namespace *ns;
	bool found;

	rcu_read_lock();
	ns = task_active_pid_ns(waiter);
	task = ns ? pid_task(find_pid_ns(nr, ns), PIDTYPE_PID) : NULL;
	found = task && task->tgid == waiter->tgid;
	rcu_read_unlock();
	return found;
}

/* Rust's locks and most of musl's record no owner, and their words only look like a robust one. */
static bool holds_tid(struct sb_capture *cap, u64 address, u32 word)
{
	u32 nr = word & FUTEX_TID_MASK;

	return is_pending_robust(cap, address) || is_linked_by_musl(cap, address) ||
	       (!(word & FUTEX_OWNER_DIED) && nr >= BARE_TID_MIN &&
		nr > get_nr_threads(cap->remote) && is_sibling(cap->remote, nr));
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
		return holds_tid(cap, address, word) ? word & FUTEX_TID_MASK : 0;
	*may_be_dead = true;
	return expected == MUTEX_CONTENDED ? mutex_owner(cap, address) : 0;
}

/* It runs on a copy of its parent's memory, with the locks that were held at that moment. */
static bool is_forked(const struct task_struct *waiter)
{
	return READ_ONCE(waiter->group_leader)->flags & PF_FORKNOEXEC;
}

/* False if @task cannot be the one that the lock means. */
static bool name_living(const struct sb_capture *cap, const struct task_struct *task,
			bool is_shared, struct sb_owner *owner)
{
	const struct task_struct *waiter = cap->remote;
	bool is_near = task->tgid == waiter->tgid || READ_ONCE(task->mm) == cap->remote_mm;

	sb_assert_rcu_read_locked();
	if (task->flags & SB_PF_WORKER)
		return false;
	if (!is_near && !is_shared) {
		/* A younger task has only reused the number. */
		if (!is_forked(waiter) ||
		    task->start_time > READ_ONCE(waiter->group_leader)->start_time)
			return false;
		owner->is_inherited = true;
		owner->is_guess = true;
	}
	sb_name_thread(&owner->thread, task);
	owner->has_exited = task->flags & PF_EXITING;
	owner->can_unlock = !owner->has_exited && !owner->is_inherited;
	return true;
}

static void name_dead(const struct sb_capture *cap, const struct pid_namespace *ns, u32 nr,
		      bool is_shared, struct sb_owner *owner)
{
	struct sb_task_name name;

	*owner = (struct sb_owner){ .is_guess = true, .has_exited = true };
	if (sb_exited_name(ns, nr, &name)) {
		memcpy(owner->thread.comm, name.comm, TASK_COMM_LEN);
		owner->thread.tid = name.host_pid;
		owner->thread.pid = name.host_tgid;
		owner->is_inherited = !is_shared && is_forked(cap->remote) &&
				      name.host_tgid != cap->remote->tgid;
	} else if (ns == &init_pid_ns) {
		owner->thread.tid = nr;
	}
}

/* The first process of a namespace has inherited numbers from outside it. */
static const struct task_struct *find_owner(const struct task_struct *waiter,
					    struct pid_namespace *ns, u32 nr)
{
	struct task_struct *task = pid_task(find_pid_ns(nr, ns), PIDTYPE_PID);

	sb_assert_rcu_read_locked();
	if (task || !ns->parent || !is_forked(waiter))
		return task;
	task = pid_task(find_pid_ns(nr, ns->parent), PIDTYPE_PID);
	return task && task->tgid == task_ppid_nr_ns(waiter, &init_pid_ns) &&
	       task_active_pid_ns(task) != ns ? task : NULL;
}

/* Returns whether it has named the holder of a shared lock, which knows itself as @nr. */
static bool name_sharer(const struct sb_capture *cap, u32 nr, struct sb_owner *owner)
{
	struct task_struct *holder = sb_get_holder(cap->remote_mm, cap->view.call->args[0], nr);
	bool found;

	if (!holder)
		return false;
	rcu_read_lock();
	found = name_living(cap, holder, true, owner);
	/* The kernel takes the id in a PI futex for one of the waiter's namespace. */
	owner->is_guess |= task_active_pid_ns(holder) != task_active_pid_ns(cap->remote);
	rcu_read_unlock();
	put_task_struct(holder);
	return found;
}

/* Returns whether it has named the thread that has or had the id @nr in the waiter's namespace. */
static bool name_neighbour(const struct sb_capture *cap, u32 nr, bool is_shared, bool may_be_dead,
			   struct sb_owner *owner)
{
	const struct task_struct *task;
	struct pid_namespace *ns;
	bool found = false;

	rcu_read_lock();
	ns = task_active_pid_ns(cap->remote);
	task = ns ? find_owner(cap->remote, ns, nr) : NULL;
	/* A living holder of a shared lock would have been found among those who map it. */
	if (ns && !(is_shared && task && !(task->flags & PF_EXITING))) {
		found = task && name_living(cap, task, is_shared, owner);
		if (!found && may_be_dead) {
			name_dead(cap, ns, nr, is_shared, owner);
			found = true;
		}
	}
	rcu_read_unlock();
	return found;
}

void sb_capture_owner(struct sb_capture *cap)
{
	const struct sb_call *call = cap->view.call;
	bool may_be_dead = false, is_shared;
	struct sb_owner owner = {};
	u32 nr;

	if (!(sb_syscalls[call->id].flags & SB_FUTEX_OPS))
		return;
	nr = owner_number(cap, &owner, &may_be_dead);
	if (!nr || nr >= PID_MAX_LIMIT)
		return;
	/* A robust lock is waited for as a shared one even in private memory. */
	is_shared = !(call->args[1] & FUTEX_PRIVATE_FLAG) &&
		    sb_remote_is_shared(cap->remote_mm, call->args[0], true);
	if (!(is_shared && name_sharer(cap, nr, &owner)) &&
	    !name_neighbour(cap, nr, is_shared, may_be_dead, &owner))
		return;
	owner.is_for_ever = !is_timed(call);
	sb_capture_note(cap, SB_FACT_OWNER, 0, &owner, sizeof(owner));
}
