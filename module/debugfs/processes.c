// SPDX-License-Identifier: GPL-2.0
/* What the command asks about processes, and /proc does not tell. */
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "base/compat.h"
#include "control.h"
#include "files.h"

/*
 * A new process joins the end of the list. So if a process forks and exits during the walk, the
 * walk finds either it or its child.
 */
int sb_traced_process(const struct sb_instance *instance, unsigned int index)
{
	const struct task_struct *process;
	int found = -ESRCH;

	rcu_read_lock();
	for_each_process(process) {
		bool is_traced;

		preempt_disable();
		is_traced = sb_filter_lists(&instance->filter, process);
		preempt_enable();
		if (is_traced && atomic_read(&process->signal->live) && !index--) {
			found = process->tgid;
			break;
		}
	}
	rcu_read_unlock();
	return found;
}

int sb_has_alarm(pid_t local_id)
{
	struct task_struct *task;
	int answer = -ESRCH;

	rcu_read_lock();
	task = pid_task(find_vpid(local_id), PIDTYPE_PID);
	if (task)
		answer = sb_is_alarm_set(task->signal);
	rcu_read_unlock();
	return answer;
}

int sb_find_holder(const struct sysbeauty_holder __user *user)
{
	struct task_struct *waiter, *holder = NULL;
	struct sysbeauty_holder asked;
	struct mm_struct *mm;
	pid_t id = 0;

	if (copy_from_user(&asked, user, sizeof(asked)))
		return -EFAULT;
	rcu_read_lock();
	waiter = get_pid_task(find_vpid(asked.waiter), PIDTYPE_PID);
	rcu_read_unlock();
	if (!waiter)
		return -ESRCH;
	mm = get_task_mm(waiter);
	if (mm) {
		holder = sb_get_holder(mm, asked.address, asked.recorded);
		mmput_async(mm);
	}
	if (holder) {
		id = task_pid_vnr(holder);
		put_task_struct(holder);
	}
	put_task_struct(waiter);
	return id ?: -ESRCH;
}
