/* SPDX-License-Identifier: GPL-2.0 */
/* Looking at another task from a reader, without stopping it or faulting a page in. */
#ifndef SB_REMOTE_H
#define SB_REMOTE_H

#include <linux/mm_types.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

/* The task that lines call @tid, or NULL. Call under RCU. */
static inline struct task_struct *sb_find_task(pid_t tid)
{
	return pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
}

struct task_struct *sb_get_task(pid_t tid);
bool sb_remote_lock(struct mm_struct *mm);
bool sb_remote_is_shared(struct mm_struct *mm, u64 address, bool otherwise);
size_t sb_remote_read(struct mm_struct *mm, void *to, u64 address, size_t len);

#endif
