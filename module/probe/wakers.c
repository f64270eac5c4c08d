// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the thread that ended a call's sleep. The scheduler reports every wake-up in whichever
 * thread is running, and that is often a bystander that an interrupt happened to hit. Such a
 * wake-up is stored too, with no waker, so that an earlier waker is not mistaken for the last.
 */
#include "base/compat.h"
#include "base/errors.h"
#include "call.h"

/*
 * Returns true if a wake-up that happens now is the doing of current. That is not certain even
 * outside an interrupt, because a thread with softirqs off may be polling a device for everyone's
 * packets.
 */
static bool acts_for_itself(void)
{
	return !in_interrupt() && !sb_is_firing_cpu_timers() && !sb_may_be_delivering_backlog();
}

/* Sets @waker to current if a wake-up that happens now is its doing, and otherwise zeroes it. */
bool sb_name_waking_thread(struct sb_waker *waker)
{
	bool is_guess = sb_is_delivering_own_packet();

	if (current->flags & SB_PF_WORKER || !(is_guess || acts_for_itself())) {
		*waker = (struct sb_waker){};
		return false;
	}
	sb_name_thread(&waker->thread, current);
	waker->kind = SYSBEAUTY_BY_THREAD;
	waker->is_guess = is_guess;
	waker->is_exiting = current->flags & PF_EXITING;
	return true;
}

static void store_wakeup(struct sb_task *task, struct task_struct *woken, bool by_futex)
{
	unsigned int state = sb_state_of(woken), seq = READ_ONCE(task->seq);
	struct sb_wakeup *wakeup = &task->wakeup;
	u64 now;

	if (!(seq & 1))
		return;
	/* The thread has not gone to sleep yet. The scheduler takes no pi_lock in this case. */
	if (woken == current) {
		if (state & TASK_INTERRUPTIBLE)
			WRITE_ONCE(wakeup->seq, 0);
		return;
	}
	lockdep_assert_held(&woken->pi_lock);
	now = sb_cheap_time();
	WRITE_ONCE(task->sleeps.woken_at, now);

	/* A stop, a freeze or an RT spinlock is not what the call waits for. */
	if (!(state & TASK_NORMAL))
		return;
	/* Neither is a kernel lock that the call meets after its real wait has ended. */
	if (!(state & TASK_INTERRUPTIBLE) && READ_ONCE(wakeup->seq) == seq &&
	    wakeup->was_interruptible)
		return;

	WRITE_ONCE(wakeup->seq, 0);
	/* The thread may be reading this on another CPU; pairs with read_wakeup(). */
	smp_wmb();
	sb_name_waking_thread(&wakeup->by);
	wakeup->at = now;
	wakeup->was_interruptible = state & TASK_INTERRUPTIBLE;
	wakeup->by_futex = by_futex;
	/* Publish the complete wake-up; pairs with read_wakeup(). */
	smp_store_release(&wakeup->seq, seq);
}

void sb_task_wakes(struct task_struct *woken)
{
	struct sb_task *task = sb_task_find(woken);
	bool by_futex;

	lockdep_assert_preemption_disabled();
	if (!sb_has_open_call(task) && !sb_has_open_call(sb_task_find(current)))
		return;
	by_futex = sb_is_futex_wake(woken);
	if (task)
		store_wakeup(task, woken, by_futex);
	if (by_futex)
		sb_remember_woken(woken);
}

/* Copies the open call's last wake-up. Returns false if there was none, or if it had no waker. */
static bool read_wakeup(const struct sb_task *task, struct sb_wakeup *wakeup)
{
	/* Pairs with store_wakeup(). */
	if (smp_load_acquire(&task->wakeup.seq) != task->seq)
		return false;
	*wakeup = task->wakeup;
	/* Finish the copy before checking the count again; pairs with store_wakeup(). */
	smp_rmb();
	return READ_ONCE(task->wakeup.seq) == task->seq && wakeup->by.thread.tid;
}

static void capture_waker(struct sb_capture *cap, const struct sb_wakeup *wakeup)
{
	sb_capture_note(cap, SB_FACT_WAKER, wakeup->at, &wakeup->by, sizeof(wakeup->by));
}

/* Notes the waker of a futex wait that succeeded, if it woke the thread through a futex. */
void sb_add_futex_waker(struct sb_capture *cap, const struct sb_task *task)
{
	struct sb_wakeup wakeup;

	if (read_wakeup(task, &wakeup) && wakeup.by_futex)
		capture_waker(cap, &wakeup);
}

/*
 * Returns true if the call timed out or was interrupted, in which case its last waker is
 * irrelevant.
 */
static bool ended_without_event(const struct sb_call *call)
{
	long ret = call->ret;

	if (!ret)
		return sb_syscalls[call->id].flags & (SB_ZERO_IS_TIMEOUT | SB_RESUMES);
	return ret == -ETIMEDOUT || ret == -ETIME || ret == -EAGAIN || ret == -EINPROGRESS ||
	       ret == -EINTR || sb_is_restart(-ret);
}

/*
 * At the exit of an open call that slept, notes its waker. sb_add_wakeups() has already done that
 * for a futex wait.
 */
void sb_add_waker(struct sb_call_ctx *ctx)
{
	struct sb_wakeup wakeup;

	if (sb_futex_role_of(&ctx->cap->view) < SB_FUTEX_WAITS && !ended_without_event(ctx->call) &&
	    read_wakeup(ctx->task, &wakeup))
		capture_waker(ctx->cap, &wakeup);
}
