// SPDX-License-Identifier: GPL-2.0
/*
 * Who ended a call's sleep. The scheduler tells of every wake-up in whichever thread is
 * running, and that is often a bystander. Such a wake-up is kept too, as nobody's, so that an
 * earlier one does not take its place.
 */
#include "base/compat.h"
#include "base/errors.h"
#include "call.h"

/* With softirqs off, a thread can be polling a device for everybody's packets. */
static bool acts_for_itself(void)
{
	return !in_interrupt() && !sb_is_firing_cpu_timers() && !sb_may_be_delivering_backlog();
}

static struct sb_waker name_waker(void)
{
	struct sb_waker waker = {
		.is_guess = sb_is_delivering_own_packet(),
		.is_exiting = current->flags & PF_EXITING,
	};

	if (!(current->flags & SB_PF_WORKER) && (waker.is_guess || acts_for_itself()))
		sb_name_thread(&waker.thread, current);
	return waker;
}

static void tell_woken(struct sb_task *task, struct task_struct *woken, bool by_futex)
{
	unsigned int state = sb_state_of(woken), seq = READ_ONCE(task->seq);
	struct sb_wakeup *wakeup = &task->wakeup;
	u64 now;

	if (!(seq & 1))
		return;
	/* It has not gone to sleep yet. Only here does the scheduler not hold its pi_lock. */
	if (woken == current) {
		if (state & TASK_INTERRUPTIBLE)
			WRITE_ONCE(wakeup->seq, 0);
		return;
	}
	lockdep_assert_held(&woken->pi_lock);
	now = sb_scheduler_time();
	WRITE_ONCE(task->sleeps.woken_at, now);

	/* A stop, a freeze or an RT spinlock is not what the call waits for. */
	if (!(state & TASK_NORMAL))
		return;
	/* Nor is a kernel lock that it meets on the way out. */
	if (!(state & TASK_INTERRUPTIBLE) && READ_ONCE(wakeup->seq) == seq &&
	    wakeup->was_interruptible)
		return;

	WRITE_ONCE(wakeup->seq, 0);
	/* The thread may be running on another CPU, and reading; see read_wakeup(). */
	smp_wmb();
	wakeup->by = name_waker();
	wakeup->at = now;
	wakeup->was_interruptible = state & TASK_INTERRUPTIBLE;
	wakeup->by_futex = by_futex;
	/* Likewise. */
	smp_store_release(&wakeup->seq, seq);
}

void sb_task_wakes(struct task_struct *woken)
{
	struct sb_task *task = sb_task_find(woken);
	bool by_futex = sb_is_futex_wake(woken);

	lockdep_assert_preemption_disabled();
	if (task)
		tell_woken(task, woken, by_futex);
	if (by_futex)
		sb_remember_woken(woken);
}

/* False unless a thread was the last to wake the open call. */
static bool read_wakeup(const struct sb_task *task, struct sb_wakeup *wakeup)
{
	/* Pairs with tell_woken(). */
	if (smp_load_acquire(&task->wakeup.seq) != task->seq)
		return false;
	*wakeup = task->wakeup;
	/* So does this. */
	smp_rmb();
	return READ_ONCE(task->wakeup.seq) == task->seq && wakeup->by.thread.tid;
}

static void capture_waker(struct sb_capture *cap, const struct sb_wakeup *wakeup)
{
	sb_capture_note(cap, SB_FACT_WAKER, wakeup->at, &wakeup->by, sizeof(wakeup->by));
}

/* For a futex wait that succeeded. */
void sb_add_futex_waker(struct sb_capture *cap, const struct sb_task *task)
{
	struct sb_wakeup wakeup;

	if (read_wakeup(task, &wakeup) && wakeup.by_futex)
		capture_waker(cap, &wakeup);
}

/* Then whoever woke it last did not bring what it was waiting for. */
static bool gave_up(const struct sb_call *call)
{
	long ret = call->ret;

	if (!ret)
		return sb_syscalls[call->id].flags & (SB_ZERO_IS_TIMEOUT | SB_RESUMES);
	return ret == -ETIMEDOUT || ret == -ETIME || ret == -EAGAIN || ret == -EINPROGRESS ||
	       ret == -EINTR || sb_is_restart(-ret);
}

/* At the exit of an open call that slept. A futex wait has had its turn. */
void sb_add_waker(struct sb_call_ctx *ctx)
{
	struct sb_wakeup wakeup;

	if (sb_futex_role_of(&ctx->cap->view) < SB_FUTEX_WAITS && !gave_up(ctx->call) &&
	    read_wakeup(ctx->task, &wakeup))
		capture_waker(ctx->cap, &wakeup);
}
