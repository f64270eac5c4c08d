// SPDX-License-Identifier: GPL-2.0
/*
 * The holder of a lock in shared memory. The lock records the id that the holder has in its own
 * pid namespace, which need not be the waiter's, and each namespace can have a thread with that
 * id. So the holder is sought among the threads that map the lock.
 */
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>

#include "base/arch.h"
#include "base/compat.h"
#include "reports.h"

/* Waiters for one lock can sleep on different words of it. */
#define LOCK_SPAN	8

/* A byte of a file. The waiter's mapping keeps @file alive, and it is only compared. */
struct location {
	const struct address_space *file;
	u64 offset;
};

static bool locate(struct mm_struct *mm, u64 address, struct location *lock)
{
	const struct vm_area_struct *vma;

	if (!sb_remote_lock(mm))
		return false;
	address = sb_untagged_remote(mm, address);
	vma = vma_lookup(mm, address);
	lock->file = vma && vma->vm_file ? vma->vm_file->f_mapping : NULL;
	if (lock->file)
		lock->offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + address - vma->vm_start;
	mmap_read_unlock(mm);
	return lock->file;
}

/* Returns the address at which @mm shares @lock, or 0. */
static u64 address_in(struct mm_struct *mm, const struct location *lock)
{
	const struct vm_area_struct *vma;

	sb_assert_mmap_locked(mm);
	for (vma = find_vma(mm, 0); vma; vma = find_vma(mm, vma->vm_end)) {
		u64 into = lock->offset - ((u64)vma->vm_pgoff << PAGE_SHIFT);

		if (vma->vm_file && vma->vm_file->f_mapping == lock->file &&
		    vma->vm_flags & VM_MAYSHARE && into < vma->vm_end - vma->vm_start)
			return vma->vm_start + into;
	}
	return 0;
}

static bool waits_at(struct task_struct *task, u64 address)
{
	unsigned long args[SB_NR_ARGS];
	struct pt_regs regs;
	unsigned int id;

	if (sb_state_of(task) == TASK_RUNNING || !sb_copy_registers(task, &regs))
		return false;
	id = sb_syscall_id(syscall_get_nr(task, &regs), sb_in_32bit_call(task));
	syscall_get_arguments(task, &regs, args);
	return sb_syscalls[id].flags & SB_MAY_WAIT &&
	       abs((s64)(untagged_addr(args[0]) - address)) < LOCK_SPAN;
}

enum relation { UNRELATED, WAITS_FOR_IT, MAY_HOLD_IT };

static enum relation relation_of(struct task_struct *task, const struct location *lock)
{
	struct mm_struct *mm = task->flags & SB_PF_WORKER ? NULL : get_task_mm(task);
	/* A process whose mappings cannot be read now is not ruled out. */
	enum relation relation = MAY_HOLD_IT;

	if (!mm)
		return UNRELATED;
	if (sb_remote_lock(mm)) {
		u64 address = address_in(mm, lock);

		mmap_read_unlock(mm);
		if (!address)
			relation = UNRELATED;
		else if (waits_at(task, address))
			relation = WAITS_FOR_IT;
	}
	mmput_async(mm);
	return relation;
}

/* Returns a reference to the next thread after *@tid that knows itself as @nr, or NULL. */
static struct task_struct *get_next_known_as(u32 nr, int *tid)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	do {
		cond_resched();
		rcu_read_lock();
		pid = sb_next_pid(*tid + 1);
		*tid = pid_nr(pid);
		if (pid && pid->numbers[pid->level].nr == nr)
			task = get_pid_task(pid, PIDTYPE_PID);
		rcu_read_unlock();
	} while (pid && !task);
	return task;
}

/**
 * sb_get_holder() - find the thread that a lock in shared memory names
 * @mm: the memory of a thread that waits for the lock
 * @address: the futex, in that memory
 * @nr: the id that the lock records
 *
 * A thread that waits for the lock is taken for its holder only if there is no other candidate.
 *
 * Return: a reference to the thread, or NULL unless exactly one fits.
 */
struct task_struct *sb_get_holder(struct mm_struct *mm, u64 address, u32 nr)
{
	enum relation best = UNRELATED;
	struct task_struct *holder = NULL, *task;
	struct location lock;
	int tid = 0;

	if (!locate(mm, address, &lock))
		return NULL;
	while ((task = get_next_known_as(nr, &tid))) {
		enum relation relation = relation_of(task, &lock);

		if (relation >= best && holder) {
			put_task_struct(holder);
			holder = NULL;
		}
		if (relation > best) {
			best = relation;
			holder = task;
		} else {
			put_task_struct(task);
		}
	}
	return holder;
}
