// SPDX-License-Identifier: GPL-2.0
/*
 * What can be told of a call whose entry was not seen. Either it began before its
 * thread was traced, or seccomp or a ptracer answered it and the entry probe never ran.
 */
#include <linux/ktime.h>
#include <linux/seccomp.h>

#include "base/arch.h"
#include "base/errors.h"
#include "filter.h"

static u64 last_lost_entry;

/* A selected call could not be opened. */
void sb_entry_was_lost(void)
{
	WRITE_ONCE(last_lost_entry, ktime_get_ns());
}

/* @task may be NULL. @changed_at is that of the filter, or the latest of several. */
struct sb_unseen sb_unseen_of(const struct task_struct *thread, const struct sb_task *task,
			      u64 changed_at)
{
	return (struct sb_unseen){
		.traced_since = max(changed_at, READ_ONCE(last_lost_entry)),
		.last_outside = max(thread->start_time, task ? READ_ONCE(task->last_end) : 0),
	};
}

/*
 * Returns true if @call may itself have given its thread the name, the user or the cgroup that
 * @filter asks for. Its entry then went unseen, however late it came.
 */
bool sb_may_have_begun_to_pass(const struct sb_filter *filter, const struct sb_call *call)
{
	const struct sb_syscall *syscall = &sb_syscalls[call->id];
	const char *name = syscall->name.chars ?: "";

	if (rcu_access_pointer(filter->cgroup) && !strcmp(name, "write"))
		return true;
	return sb_filter_has_traits(filter) &&
	       (syscall->flags & (SB_EXECS | SB_CREDS) || !strcmp(name, "prctl"));
}

/* The least that current's call took: if it began before tracing, all the time since. */
u64 sb_unseen_duration(const struct sb_call *call, struct sb_unseen unseen)
{
	if (unseen.last_outside >= unseen.traced_since || unseen.traced_since > call->start ||
	    (seccomp_mode(&current->seccomp) && !sb_succeeded(call)))
		return 0;
	return call->start - unseen.traced_since;
}

/* At exit, sigreturn has the number -1. So has a call that a ptracer skipped, and call -1. */
bool sb_can_be_sigreturn(long ret)
{
	return ret != -ENOSYS && !current->ptrace && !seccomp_mode(&current->seccomp);
}

/* Unless its entry @would_have_shown, only the errors that filters commonly give count. */
void sb_suspect_seccomp(struct sb_call *call, const struct pt_regs *regs, bool would_have_shown)
{
	if (!seccomp_mode(&current->seccomp))
		return;
	if (sigismember(&current->pending.signal, SIGSYS) && sb_was_rolled_back(regs)) {
		/* It trapped, and has no result. */
		call->state = SB_NORETURN;
		call->flags |= SB_CALL_SECCOMP;
	} else if (call->ret == -EPERM || call->ret == -ENOSYS || call->ret == -EACCES ||
		   (sb_failed(call) && !sb_is_restart(-call->ret) && would_have_shown)) {
		call->flags |= SB_CALL_SECCOMP;
	}
}
