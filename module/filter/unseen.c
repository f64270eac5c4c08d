// SPDX-License-Identifier: GPL-2.0
/*
 * What can be told of a call whose entry was not seen. Either it began before its
 * thread was traced, or seccomp or a ptracer answered it and the entry probe never ran.
 */
#include <linux/ktime.h>
#include <linux/seccomp.h>

#include "base/arch.h"
#include "base/errors.h"
#include "counters/losses.h"
#include "filter.h"
#include "unseen.h"

static u64 last_lost_entry;

/* A selected call could not be opened. */
void sb_entry_was_lost(void)
{
	atomic64_inc(&sb_losses.untracked);
	WRITE_ONCE(last_lost_entry, ktime_get_ns());
}

/* The latest moment at which the thread is known not to have been in its present call. */
static u64 last_outside(const struct task_struct *thread, const struct sb_task *task)
{
	return max(thread->start_time, task ? READ_ONCE(task->last_end) : 0);
}

/* Since when the thread has been both traced and in its call. @task may be NULL. */
u64 sb_unseen_since(const struct task_struct *thread, const struct sb_task *task)
{
	return max3(READ_ONCE(sb_filter.changed_at), READ_ONCE(last_lost_entry),
		    last_outside(thread, task));
}

/* The least that current's call took: if it began before tracing, all the time since. */
u64 sb_unseen_duration(const struct sb_call *call, const struct sb_task *task)
{
	u64 since = sb_unseen_since(current, task);

	if (last_outside(current, task) == since || since > call->start ||
	    (seccomp_mode(&current->seccomp) && !sb_succeeded(call)))
		return 0;
	return call->start - since;
}

/* At exit, sigreturn has the number -1. So has a call that a ptracer skipped, and call -1. */
bool sb_can_be_sigreturn(long ret)
{
	return ret != -ENOSYS && !current->ptrace && !seccomp_mode(&current->seccomp);
}

/* A thread can gain a name, a user or a cgroup in mid-call, and so pass only at its exit. */
static bool entry_would_have_shown(const struct sb_task *task)
{
	u64 outside = last_outside(current, task);

	if (rcu_access_pointer(sb_filter.comms) || rcu_access_pointer(sb_filter.uids) ||
	    rcu_access_pointer(sb_filter.cgroup))
		outside = task ? task->last_end : 0;
	return outside == sb_unseen_since(current, task);
}

/* Where the call may just have begun unseen, only the errors that filters commonly give count. */
void sb_suspect_seccomp(struct sb_call *call, const struct sb_task *task,
			const struct pt_regs *regs)
{
	if (!seccomp_mode(&current->seccomp))
		return;
	if (sigismember(&current->pending.signal, SIGSYS) && sb_was_rolled_back(regs)) {
		/* It trapped, and has no result. */
		call->state = SB_NORETURN;
		call->flags |= SB_CALL_SECCOMP;
	} else if (call->ret == -EPERM || call->ret == -ENOSYS || call->ret == -EACCES ||
		   (sb_failed(call) && !sb_is_restart(-call->ret) &&
		    entry_would_have_shown(task))) {
		call->flags |= SB_CALL_SECCOMP;
	}
}
