// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a watched thread off the CPU and back. The scheduler calls this code with its own locks
 * held, so it must not wake a task or read user memory. The only locks that it may take are those
 * of the history's store and of the timers.
 */
#include <linux/sched/task_stack.h>

#include "base/arch.h"
#include "recorder.h"
#include "reports/reports.h"
#include "symbols/kernel.h"

/* An idle CPU takes less than this to run a thread that nothing holds back. */
#define IDLE_EXIT_MAX_NS	(500 * NSEC_PER_USEC)
#define THROTTLE_MEMORY_NS	NSEC_PER_SEC

/* Returns the flags that follow from the @state in which @task sleeps. */
u32 sb_flags_of_sleep(const struct sb_watch *watch, struct task_struct *task, unsigned int state)
{
	if (likely(state & TASK_INTERRUPTIBLE && watch->is_in_call))
		return 0;
	if (state & (__TASK_STOPPED | __TASK_TRACED) || sb_is_frozen_by_cgroup(task))
		return SYSBEAUTY_SLEEP_STOPPED;
	return state & TASK_INTERRUPTIBLE ? 0 : SYSBEAUTY_SLEEP_UNINTERRUPTIBLE;
}

/* Returns true if sb_name_waking_thread() is sure to name current, with no flag. */
static __always_inline bool is_plain_waker(void)
{
	return !in_interrupt() && !(current->flags & (SB_PF_WORKER | PF_EXITING)) &&
	       !sb_may_be_firing_cpu_timers() && !sb_has_delivered_backlog();
}

static __always_inline void begin_wakeup(struct sb_watch *watch, struct task_struct *woken, u64 now)
{
	lockdep_assert_held(&woken->pi_lock);
	WRITE_ONCE(watch->wakeup.at, now);
	watch->wakeup.flags = signal_pending(woken) ? SYSBEAUTY_SLEEP_INTERRUPTED : 0;
}

/* The waker's own call matters only if it is to list whom it has woken through a futex. */
static __always_inline bool concerns_open_call(const struct sb_task *of_woken)
{
	return sb_has_open_call(of_woken) ||
	       (READ_ONCE(sb_needs.futexes) && sb_has_open_call(sb_task_find(current)));
}

static noinline void note_any_wakeup(struct task_struct *woken, const struct sb_task *task,
				     struct sb_watch *watch)
{
	u64 now = sb_cheap_time();

	begin_wakeup(watch, woken, now);
	if (watch->phase == SB_PHASE_UNSEEN)
		watch->wakeup.flags |= sb_flags_of_sleep(watch, woken, sb_state_of(woken));
	if (!sb_name_waking_thread(&watch->wakeup.by))
		sb_name_interrupt_or_worker(&watch->wakeup.by);
	if (now >= READ_ONCE(watch->queueing.listed_until))
		sb_list_waiter(watch, woken, now);
	if (concerns_open_call(task))
		sb_task_wakes(woken);
}

/* The commonest wake-up is done here, with no call to another function. */
void sb_watch_wakes(struct task_struct *woken)
{
	const struct sb_task *task = sb_task_find(woken);
	struct sb_watch *watch = sb_watch_of(task);
	u64 now;

	if (!task) {
		if (sb_may_be_traced(current, current))
			sb_task_wakes(woken);
		return;
	}
	/* If it is current, it has not gone to sleep yet, and the scheduler takes no pi_lock. */
	if (watch && woken != current) {
		if (unlikely(!sb_try_cheap_time(&now) || watch->phase == SB_PHASE_UNSEEN ||
			     !is_plain_waker() || now >= READ_ONCE(watch->queueing.listed_until))) {
			note_any_wakeup(woken, task, watch);
			return;
		}
		begin_wakeup(watch, woken, now);
		sb_name_thread(&watch->wakeup.by.thread, current);
		watch->wakeup.by.kind = SYSBEAUTY_BY_THREAD;
		watch->wakeup.by.is_guess = false;
		watch->wakeup.by.is_exiting = false;
	}
	if (unlikely(concerns_open_call(task)))
		sb_task_wakes(woken);
}

/* For a sleep that is not an ordinary wait in a call, whose place only the kernel's stack tells. */
static noinline void note_place(struct sb_watch *watch, struct task_struct *prev,
				unsigned int state)
{
	watch->off_cpu.flags = sb_flags_of_sleep(watch, prev, state);
	watch->slept_at = instruction_pointer(task_pt_regs(prev));
	if (watch->off_cpu.flags & SYSBEAUTY_SLEEP_STOPPED)
		return;
	sb_save_kernel_stack(&watch->stack);
	sb_name_awaited_holder(sb_task_find(prev), &watch->holder);
	if (watch->is_in_call || !watch->fault.ip || watch->fault.ip != watch->slept_at)
		return;
	watch->off_cpu.flags |= SYSBEAUTY_SLEEP_FAULT |
				(watch->fault.has_slept ? SYSBEAUTY_SLEEP_SAME_FAULT : 0);
	watch->fault.has_slept = true;
}

static noinline void note_preemption(struct sb_watch *watch, struct task_struct *prev, u64 now)
{
	struct sb_queueing *queueing = &watch->queueing;
	int level = sb_throttling_level(prev);

	if (unlikely(level)) {
		queueing->at = now;
		queueing->last_throttled = now;
		queueing->throttled = 0;
		queueing->votes = 0;
		queueing->level = level;
		queueing->is_throttled = true;
	}
	/* Only a tick on the thread's own CPU can see who runs in its place. */
	sb_list_waiter(watch, prev, now);
}

/* @state is TASK_RUNNING if @prev was preempted. */
static __always_inline void leave_cpu(struct sb_watch *watch, struct task_struct *prev,
				      unsigned int state, u64 now)
{
	if (unlikely(watch->phase == SB_PHASE_UNSEEN))
		watch->is_in_call = syscall_get_nr(prev, task_pt_regs(prev)) >= 0;
	sb_flush_pending(watch, prev);
	watch->left_at = max(now, watch->off_cpu.ran_since);
	watch->stack.count = 0;
	if (state == TASK_RUNNING) {
		watch->phase = SB_PHASE_RUNNABLE;
		watch->off_cpu.flags = 0;
		note_preemption(watch, prev, watch->left_at);
		return;
	}
	watch->phase = SB_PHASE_ASLEEP;
	watch->has_polled = false;
	watch->off_cpu.flags = 0;
	if (unlikely(!(state & TASK_INTERRUPTIBLE) || !watch->is_in_call || watch->is_on_path))
		note_place(watch, prev, state);
}

/* Takes over what the ticks have seen of the wait for a CPU. The last look holds until the end. */
static noinline void apply_looks(struct sb_watch *watch)
{
	const struct sb_queueing *queueing = &watch->queueing;
	struct sb_off_cpu *off_cpu = &watch->off_cpu;
	u64 throttled = READ_ONCE(queueing->throttled);

	if (READ_ONCE(queueing->is_throttled))
		throttled += off_cpu->back_at - min(READ_ONCE(queueing->at), off_cpu->back_at);
	off_cpu->throttled = min(throttled, off_cpu->back_at - off_cpu->woken_at);
	if (READ_ONCE(queueing->votes))
		/* At worst, a tick on another CPU is just writing a name. */
		off_cpu->rival = data_race(queueing->rival);
}

static __always_inline void end_off_cpu(struct sb_watch *watch, const struct task_struct *task,
					u64 now)
{
	struct sb_off_cpu *off_cpu = &watch->off_cpu;
	u64 woken_at = READ_ONCE(watch->wakeup.at);

	if (unlikely(watch->phase == SB_PHASE_UNSEEN)) {
		off_cpu->flags = SYSBEAUTY_SLEEP_BEGAN_EARLIER;
		watch->phase = woken_at ? SB_PHASE_ASLEEP : SB_PHASE_RUNNABLE;
	}
	off_cpu->back_at = max(now, watch->left_at);
	off_cpu->woken_at = watch->left_at;
	off_cpu->throttled = 0;
	off_cpu->rival.pid = 0;
	off_cpu->waker.kind = SYSBEAUTY_BY_NOBODY;
	if (watch->phase == SB_PHASE_ASLEEP) {
		/* A wake-up can begin before the thread is off its CPU. */
		off_cpu->woken_at = clamp(woken_at, watch->left_at, off_cpu->back_at);
		off_cpu->waker = watch->wakeup.by;
		off_cpu->flags |= watch->wakeup.flags;
		if (unlikely(task->in_iowait))
			off_cpu->flags |= SYSBEAUTY_SLEEP_IO;
		if (unlikely(READ_ONCE(task->reclaim_state)))
			off_cpu->flags |= SYSBEAUTY_SLEEP_RECLAIM;
	}
	if (unlikely(READ_ONCE(watch->queueing.at) >= off_cpu->woken_at))
		apply_looks(watch);
}

/* Completes watch->off_cpu as of @now, in a reader's own copy of the watch. */
void sb_end_off_cpu(struct sb_watch *watch, const struct task_struct *task, u64 now)
{
	end_off_cpu(watch, task, now);
}

/* For a wait that was too short for a tick to see, goes by the thread that is leaving the CPU. */
static __always_inline void judge_by_predecessor(struct sb_watch *watch, struct task_struct *prev)
{
	struct sb_off_cpu *off_cpu = &watch->off_cpu;
	u64 waited = off_cpu->back_at - off_cpu->woken_at;

	if (!is_idle_task(prev)) {
		if (prev->se.sum_exec_runtime - prev->se.prev_sum_exec_runtime > waited / 2)
			sb_name_process(&off_cpu->rival, prev);
	} else if (waited > IDLE_EXIT_MAX_NS && READ_ONCE(watch->queueing.at) < off_cpu->woken_at &&
		   off_cpu->back_at < READ_ONCE(watch->queueing.last_throttled) +
				      THROTTLE_MEMORY_NS) {
		off_cpu->throttled = waited;
	}
}

/* The exit of a call records a sleep in that call. Any other time off the CPU is recorded here. */
static noinline void record_without_call(struct sb_watch *watch, struct task_struct *next,
					 bool has_slept)
{
	if (watch->gap.start)
		sb_add_to_gap(watch);
	if (has_slept && !SB_RT && !(watch->off_cpu.flags & SYSBEAUTY_SLEEP_BIRTH))
		sb_record_from_interrupt();
	else if (has_slept || !sb_history_takes_preemption(watch))
		sb_record_sleep(watch, next, false);
}

static __always_inline void regain_cpu(struct sb_watch *watch, struct task_struct *next,
				       struct task_struct *prev, u64 now)
{
	bool has_slept;

	end_off_cpu(watch, next, now);
	has_slept = watch->phase == SB_PHASE_ASLEEP;
	watch->phase = SB_PHASE_RUNNING;
	watch->is_pending = true;
	if (!watch->off_cpu.rival.pid)
		judge_by_predecessor(watch, prev);
	sb_keep_ticking(now);
	if (unlikely(!has_slept || !watch->is_in_call))
		record_without_call(watch, next, has_slept);
}

/* @prev_state is as for sb_tasks_switch(). */
void sb_watches_switch(struct task_struct *prev, struct task_struct *next, unsigned int prev_state)
{
	const struct sb_task *leaving = sb_task_find(prev), *coming = sb_task_find(next);
	struct sb_watch *of_prev = sb_watch_of(leaving), *of_next = sb_watch_of(coming);
	u64 now;

	lockdep_assert_irqs_disabled();
	sb_unsettle();
	if (unlikely(sb_has_open_call(leaving) || sb_has_open_call(coming)))
		sb_tasks_switch(prev, next, prev_state);
	if (!of_prev && !of_next)
		return;
	now = sb_cheap_time();
	/* A pending signal may have kept it awake, which older kernels do not report. */
	if (of_prev)
		leave_cpu(of_prev, prev, sb_state_of(prev) ? prev_state : TASK_RUNNING, now);
	if (of_next)
		regain_cpu(of_next, next, prev, now);
}
