// SPDX-License-Identifier: GPL-2.0
/*
 * Measures the time that an open call spends off the CPU, first asleep and then waiting on a
 * runqueue. The scheduler calls this code with the runqueue locked, so it must not take a lock or
 * wake a task.
 */
#include "base/compat.h"
#include "call.h"
#include "reports/reports.h"
#include "symbols/kernel.h"

#define SLEPT_IN_MIN_NS	NSEC_PER_MSEC

static void leave_cpu(struct sb_task *task, unsigned int state)
{
	struct sb_sleeps *sleeps = &task->sleeps;

	if (!task->has_left_cpu) {
		task->has_left_cpu = true;
		sleeps->total = (struct sb_slept){};
		sleeps->longest = 0;
	}
	sleeps->since = sb_cheap_time();
	sleeps->is_asleep = state != TASK_RUNNING;
	task->has_slept |= sleeps->is_asleep;

	/* Save the stack now, although the sleep may be short, because later it is out of reach. */
	sleeps->stack.count = 0;
	if (state & TASK_UNINTERRUPTIBLE &&
	    READ_ONCE(task->masks.wanting) & ~task->masks.lineless) {
		sb_save_kernel_stack(&sleeps->stack);
		sb_name_awaited_holder(task, &sleeps->holder);
	}
}

static void regain_cpu(struct sb_sleeps *sleeps)
{
	u64 now = max(sb_cheap_time(), sleeps->since), asleep = 0;

	/* A wake-up can begin before the thread is off its CPU. */
	if (sleeps->is_asleep)
		asleep = clamp(READ_ONCE(sleeps->woken_at), sleeps->since, now) - sleeps->since;
	sleeps->total.asleep += asleep;
	sleeps->total.runnable += now - sleeps->since - asleep;
	if (sleeps->stack.count && asleep > sleeps->longest) {
		sleeps->longest = asleep;
		sleeps->longest_stack = sleeps->stack;
		sleeps->longest_holder = sleeps->holder;
	}
}

/*
 * Accounts for a context switch. @prev_state is TASK_RUNNING if @prev was preempted, even if it
 * was about to sleep.
 */
void sb_tasks_switch(struct task_struct *prev, struct task_struct *next, unsigned int prev_state)
{
	struct sb_task *task = sb_task_find(prev);

	lockdep_assert_preemption_disabled();
	/* A pending signal may have kept it awake, which older kernels do not report. */
	if (sb_state_of(prev) == TASK_RUNNING)
		prev_state = TASK_RUNNING;
	if (task && sb_task_is_open(task))
		leave_cpu(task, prev_state);
	task = sb_task_find(next);
	if (task && sb_task_is_open(task) && task->has_left_cpu)
		regain_cpu(&task->sleeps);
}

/*
 * At the exit of an open call that slept or was long, notes its time off the CPU. It also notes the
 * kernel stack of the longest uninterruptible sleep, if that was long enough to matter, and who
 * held the lock for which it slept.
 */
void sb_add_sleeps(struct sb_call_ctx *ctx)
{
	static const struct sb_sleeps none;
	const struct sb_sleeps *sleeps = ctx->task->has_left_cpu ? &ctx->task->sleeps : &none;

	if (sleeps->longest >= SLEPT_IN_MIN_NS)
		sb_capture_note(ctx->cap, SB_FACT_SLEPT_IN, 0, &sleeps->longest_stack,
				sizeof(sleeps->longest_stack));
	if (sleeps->longest >= SLEPT_IN_MIN_NS && sleeps->longest_holder.kernel_lock &&
	    sb_may_note_holder(ctx->call))
		sb_capture_note(ctx->cap, SB_FACT_OWNER, 0, &sleeps->longest_holder,
				sizeof(sleeps->longest_holder));
	sb_capture_note(ctx->cap, SB_FACT_SLEPT, ctx->end - ctx->call->start, &sleeps->total,
			sizeof(sleeps->total));
}
