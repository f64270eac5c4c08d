// SPDX-License-Identifier: GPL-2.0
/*
 * Recognises futex waits and wake-ups. A wake-up counts as a futex's if the waker is in a call
 * that wakes futexes, and the woken thread is waiting on one and has no signal pending. The saved
 * registers show both, so neither thread needs to be traced.
 */
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "base/arch.h"
#include "base/compat.h"
#include "base/errors.h"
#include "call.h"

static __always_inline enum sb_futex_role role_of(struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);
	u32 flags = sb_syscalls[sb_syscall_id(syscall_get_nr(task, regs),
					      sb_in_32bit_call(task))].flags;
	unsigned long args[SB_NR_ARGS];

	if (task->flags & SB_PF_WORKER || !(flags & SB_MAY_WAIT))
		return SB_FUTEX_NONE;
	if (flags & SB_RESUMES)
		return SB_FUTEX_WAITS;
	syscall_get_arguments(task, regs, args);
	return sb_futex_role(flags, args[1]);
}

static struct sb_thread *woken_names(const struct sb_task *task, unsigned int *room)
{
	u32 used = task->facts == task->own_facts ? task->facts_size : 0;

	*room = (SB_OWN_FACTS_MAX - used) / sizeof(struct sb_thread);
	return (struct sb_thread *)(task->own_facts + used);
}

/*
 * Returns true if current is exiting or in an exec. Either wakes the thread that is joining it,
 * and the waiters on its robust locks.
 */
static bool is_exiting_or_execing(void)
{
	return current->flags & PF_EXITING || current->in_execve;
}

bool sb_is_futex_wake(struct task_struct *woken)
{
	return in_task() && (is_exiting_or_execing() || role_of(current) == SB_FUTEX_WAKES) &&
	       sb_state_of(woken) & TASK_INTERRUPTIBLE && !signal_pending(woken) &&
	       role_of(woken) >= SB_FUTEX_WAITS;
}

/* Adds @woken to the threads that the open call of current has woken, for that call's line. */
void sb_remember_woken(const struct task_struct *woken)
{
	struct sb_task *task = is_exiting_or_execing() ? NULL : sb_task_find(current);
	struct sb_thread *names;
	unsigned int room;

	if (!task || !sb_task_is_open(task))
		return;
	names = woken_names(task, &room);
	if (task->nr_woken < room)
		sb_name_thread(&names[task->nr_woken], woken);
	task->nr_woken++;
}

static bool capture_woken(struct sb_capture *cap, const struct sb_task *task)
{
	const struct sb_thread *names;
	unsigned int room;

	if (!task->nr_woken)
		return cap->view.call->ret > 0;
	names = woken_names(task, &room);
	sb_capture_note(cap, SB_FACT_WOKEN, task->nr_woken, names,
			min(task->nr_woken, room) * sizeof(*names));
	return true;
}

static bool has_futex_waker(const struct sb_task *task)
{
	return READ_ONCE(task->wakeup.seq) == task->seq && READ_ONCE(task->wakeup.by_futex);
}

static bool may_have_slept(enum sb_futex_role role, long ret)
{
	return role >= SB_FUTEX_WAITS &&
	       (ret >= 0 || ret == -ETIMEDOUT || ret == -EINTR || sb_is_restart(-ret));
}

/*
 * Notes whom an open futex call woke, or how long it waited and who woke it. Returns true if the
 * call slept or woke a thread.
 */
static bool capture_wakeups(struct sb_capture *cap, const struct sb_task *task)
{
	enum sb_futex_role role = sb_futex_role_of(&cap->view);
	long ret = cap->view.call->ret;
	bool slept;

	if (role == SB_FUTEX_WAKES)
		return capture_woken(cap, task);
	if (!may_have_slept(role, ret))
		return false;

	/* A waiter can be woken after it has queued itself but before it has slept. */
	slept = task->has_slept || (ret >= 0 && role == SB_FUTEX_WAITS) ||
		(ret >= 0 && has_futex_waker(task));
	if (slept || ret == -ETIMEDOUT)
		sb_capture_waited(cap, cap->view.call->start);
	if (ret >= 0)
		sb_add_futex_waker(cap, task);
	return slept;
}

/*
 * For a call whose entry was not seen, notes for each instance since when the call is known to
 * have lasted. If that is no time at all, the note is added only with @even_if_none.
 */
void sb_add_time_since_tracing(struct sb_call_ctx *ctx, bool even_if_none)
{
	const struct sb_instance *instance;

	sb_for_each_instance(instance, ctx->masks->wanting) {
		u64 duration = sb_duration_for(ctx, instance);

		sb_set_fact_owner(ctx, instance);
		if (duration || even_if_none)
			sb_capture_waited(ctx->cap, ctx->call->start - duration);
	}
	sb_set_fact_owner(ctx, NULL);
}

/* Does the job of capture_wakeups() for a call whose entry was not seen. */
static bool capture_unseen_wait(struct sb_call_ctx *ctx)
{
	enum sb_futex_role role = sb_futex_role_of(&ctx->cap->view);
	const struct sb_call *call = ctx->call;

	if (role == SB_FUTEX_WAKES)
		return call->ret > 0;
	if (!may_have_slept(role, call->ret) || call->flags & SB_CALL_SECCOMP)
		return false;
	sb_add_time_since_tracing(ctx, true);
	return true;
}

/* At the exit of a call that may have used a futex, notes its wait and who woke whom. */
void sb_add_wakeups(struct sb_call_ctx *ctx)
{
	if (!ctx->masks->wanting)
		return;
	if (ctx->call->flags & SB_CALL_UNSEEN)
		ctx->names_futexes = capture_unseen_wait(ctx);
	else
		ctx->names_futexes = capture_wakeups(ctx->cap, ctx->task);
}
