// SPDX-License-Identifier: GPL-2.0
/*
 * Notes the mutex or rwsem for which a traced thread waits, so that its sleep can name the holder.
 * These probes also run for every contended spinlock, our own included, and so take no lock.
 */
#include <linux/sched/task_stack.h>

#include "base/arch.h"
#include "base/compat.h"
#include "probe.h"

/* Compares addresses only. The file may be on its way out, but RCU keeps its memory. */
static enum sysbeauty_kernel_lock kind_of(const void *lock)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long args[SB_NR_ARGS];
	const struct file *file = NULL;

	if (current->mm && lock == &current->mm->mmap_lock)
		return SYSBEAUTY_MMAP_LOCK;
	syscall_get_arguments(current, regs, args);
	if (current->files)
		file = files_lookup_fd_raw(current->files, args[0]);
	if (file && lock == &file->f_pos_lock)
		return SYSBEAUTY_POSITION_LOCK;
	/* The inode cannot go away while we wait for its lock. */
	if (file && lock == &data_race(file->f_inode)->i_rwsem)
		return S_ISDIR(container_of(lock, const struct inode, i_rwsem)->i_mode) ?
		       SYSBEAUTY_DIRECTORY_LOCK : SYSBEAUTY_INODE_LOCK;
	return SYSBEAUTY_OTHER_LOCK;
}

void sb_contention_begins(void *lock, unsigned int flags)
{
	const atomic_long_t *owner = sb_is_contended_rwsem(flags) ? sb_queue_of_rwsem(lock).owner :
				     sb_is_contended_mutex(flags) ? sb_queue_of_mutex(lock).owner :
								    NULL;
	struct sb_task *task;

	if (!owner || !in_task())
		return;
	rcu_read_lock();
	task = sb_task_find(current);
	if (task) {
		task->sleeps.contended = (struct sb_kernel_lock){
			lock, owner, kind_of(lock), sb_is_contended_rwsem(flags),
		};
	}
	rcu_read_unlock();
}

void sb_contention_ends(void *lock)
{
	struct sb_task *task;

	if (!in_task() || !sb_may_be_traced(current, current))
		return;
	rcu_read_lock();
	task = sb_task_find(current);
	if (task && task->sleeps.contended.address == lock)
		task->sleeps.contended.address = NULL;
	rcu_read_unlock();
}
