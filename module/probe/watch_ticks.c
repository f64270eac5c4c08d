// SPDX-License-Identifier: GPL-2.0
/*
 * The work that is done in interrupts. Each CPU has a timer, which runs only while a watched thread
 * runs there or waits for a CPU. It samples the running thread, and it looks at the waiting ones,
 * because no tracepoint reports that a cgroup is being throttled.
 */
#include <linux/hrtimer.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/sched/task_stack.h>

#include "base/arch.h"
#include "recorder.h"

#define TICK_NS		SYSBEAUTY_SAMPLE_NS
#define WAITERS_MAX	128

/* Only its own CPU uses it, with interrupts off. */
struct ticker {
	struct hrtimer timer;
	struct irq_work after_sleep;
	int cpu;
	u64 next;		/* the time of the next tick */
	unsigned int nr_waiters;
	pid_t waiters[WAITERS_MAX];
};

static DEFINE_PER_CPU(struct ticker, tickers);
DEFINE_PER_CPU(bool, sb_is_ticking);
static bool may_tick __read_mostly;

/* Ticks fall on a fixed grid, so that a thread which runs in short bursts gets its fair share. */
static u64 tick_after(u64 time)
{
	return (div_u64(time, TICK_NS) + 1) * TICK_NS;
}

void sb_start_ticking(u64 now)
{
	struct ticker *ticker = this_cpu_ptr(&tickers);

	/* A CPU that is going offline has given its timers away. Pairs with sb_ticks_start(). */
	if (!smp_load_acquire(&may_tick) || !cpu_active(smp_processor_id()))
		return;
	__this_cpu_write(sb_is_ticking, true);
	ticker->next = tick_after(now);
	hrtimer_start(&ticker->timer, ticker->next, SB_HARD_TIMER);
}

/* Has this CPU's next tick look at @task, which is beginning to wait for a CPU. */
void sb_list_waiter(struct sb_watch *watch, const struct task_struct *task, u64 now)
{
	struct ticker *ticker = this_cpu_ptr(&tickers);
	unsigned int i;

	sb_keep_ticking(now);
	for (i = 0; i < ticker->nr_waiters && ticker->waiters[i] != task->pid; i++)
		;
	if (i == WAITERS_MAX)
		return;
	if (i == ticker->nr_waiters)
		ticker->waiters[ticker->nr_waiters++] = task->pid;
	WRITE_ONCE(watch->queueing.listed_until, ticker->next);
}

/* As in Boyer and Moore's vote, a process that has had the CPU at most ticks is the winner. */
static void vote_for_current(struct sb_queueing *queueing)
{
	if (!queueing->votes)
		sb_name_process(&queueing->rival, current);
	WRITE_ONCE(queueing->votes,
		   queueing->votes + (queueing->rival.pid == current->tgid ? 1 : -1));
}

/* If this look finds something else than the last one did, the change is put halfway between. */
static void look_at_waiter(struct sb_watch *watch, struct task_struct *task, u64 now)
{
	u64 since = max(READ_ONCE(watch->left_at), READ_ONCE(watch->wakeup.at));
	struct sb_queueing *queueing = &watch->queueing;
	int level = sb_throttling_level(task);
	bool was_throttled = READ_ONCE(queueing->is_throttled);
	u64 interval;

	if (READ_ONCE(queueing->at) < since) {
		was_throttled = level;
		WRITE_ONCE(queueing->throttled, 0);
		WRITE_ONCE(queueing->votes, 0);
	}
	since = max(since, READ_ONCE(queueing->at));
	interval = now - min(since, now);
	WRITE_ONCE(queueing->throttled,
		   queueing->throttled + interval * (was_throttled + !!level) / 2);
	if (level) {
		WRITE_ONCE(queueing->level, level);
		WRITE_ONCE(queueing->last_throttled, now);
	} else if (task_cpu(task) == smp_processor_id() && !is_idle_task(current)) {
		vote_for_current(queueing);
	}
	WRITE_ONCE(queueing->is_throttled, level);
	WRITE_ONCE(queueing->at, max(since, now));
}

/* Looks at the listed threads that are still waiting, and keeps only those in the list. */
static void look_at_waiters(struct ticker *ticker, u64 now)
{
	unsigned int i, kept = 0;

	rcu_read_lock();
	for (i = 0; i < ticker->nr_waiters; i++) {
		struct task_struct *task = sb_find_task(ticker->waiters[i]);
		struct sb_watch *watch = task ? sb_watch_of(sb_task_find(task)) : NULL;

		if (!watch || sb_is_on_cpu(task) || sb_state_of(task) != TASK_RUNNING)
			continue;
		look_at_waiter(watch, task, now);
		WRITE_ONCE(watch->queueing.listed_until, ticker->next);
		ticker->waiters[kept++] = task->pid;
	}
	rcu_read_unlock();
	ticker->nr_waiters = kept;
}

static void sample(struct sb_watch *watch, u64 now)
{
	struct pt_regs *interrupted = get_irq_regs();

	/* The watch has begun while the thread was on this CPU. */
	if (watch->phase == SB_PHASE_UNSEEN) {
		watch->phase = SB_PHASE_RUNNING;
		watch->is_in_call = interrupted && !user_mode(interrupted) &&
				    syscall_get_nr(current, task_pt_regs(current)) >= 0;
	}
	sb_flush_pending(watch, current);
	/* The watch has begun between a call's exit and the return to user space. */
	if (unlikely(watch->is_in_call) && interrupted && user_mode(interrupted)) {
		watch->is_in_call = false;
		if (sb_wanting_gaps(watch))
			sb_time_gap_from(&watch->gap, now);
	}
	sb_record_moment(watch, SB_SAMPLE, current->reclaim_state ? SYSBEAUTY_SLEEP_RECLAIM : 0,
			 sb_wanting_sleeps(watch));
	sb_sample_gap(watch, now);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct ticker *ticker = container_of(timer, struct ticker, timer);
	struct sb_watch *watch = sb_watch_of(sb_task_find(current));
	u64 now = sb_cheap_time();

	/* The timer has moved here from a CPU that went offline. */
	if (ticker != this_cpu_ptr(&tickers)) {
		WRITE_ONCE(per_cpu(sb_is_ticking, ticker->cpu), false);
		return HRTIMER_NORESTART;
	}
	/* The next probe then takes the path that notices a long gap. */
	sb_unsettle();
	ticker->next = tick_after(max(now, ticker->next));
	look_at_waiters(ticker, now);
	if (watch && !sb_has_interrupted_probe() && !(current->flags & PF_EXITING))
		sample(watch, now);
	if (!watch && !ticker->nr_waiters) {
		__this_cpu_write(sb_is_ticking, false);
		return HRTIMER_NORESTART;
	}
	hrtimer_set_expires(timer, ticker->next);
	return HRTIMER_RESTART;
}

static void after_sleep(struct irq_work *work)
{
	struct sb_watch *watch = sb_watch_of(sb_task_find(current));

	if (!watch || !watch->is_pending || watch->is_in_call || sb_has_interrupted_probe())
		return;
	/* If the interrupt was slow to come, the thread is no longer where it slept. */
	sb_record_sleep(watch, current,
			instruction_pointer(task_pt_regs(current)) == watch->slept_at);
	sb_sample_gap(watch, sb_cheap_time());
}

/*
 * Has the pending sleep of the thread that is getting this CPU recorded as soon as the scheduler
 * has dropped its locks. A sleep outside calls has no tracepoint at which that could be done.
 */
void sb_record_from_interrupt(void)
{
	lockdep_assert_irqs_disabled();
	/* Pairs with sb_ticks_start(). */
	if (smp_load_acquire(&may_tick))
		irq_work_queue(this_cpu_ptr(&tickers.after_sleep));
}

static void tick_once(void *unused)
{
	sb_keep_ticking(sb_cheap_time());
}

/* Gives each CPU a tick, since a thread may have been running there when its watch began. */
void sb_tick_everywhere(void)
{
	on_each_cpu(tick_once, NULL, true);
}

/* Lets probes start the timers. */
void sb_ticks_start(void)
{
	int cpu;

	sb_assert_settings_locked();
	if (may_tick)
		return;
	for_each_possible_cpu(cpu) {
		struct ticker *ticker = per_cpu_ptr(&tickers, cpu);

		ticker->cpu = cpu;
		sb_setup_hard_timer(&ticker->timer, tick);
		init_irq_work(&ticker->after_sleep, after_sleep);
	}
	/* Pairs with sb_start_ticking() and sb_record_from_interrupt(). */
	smp_store_release(&may_tick, true);
}

void sb_ticks_stop(void)
{
	int cpu;

	sb_assert_settings_locked();
	if (!may_tick)
		return;
	WRITE_ONCE(may_tick, false);
	synchronize_rcu_expedited();
	for_each_possible_cpu(cpu) {
		struct ticker *ticker = per_cpu_ptr(&tickers, cpu);

		hrtimer_cancel(&ticker->timer);
		irq_work_sync(&ticker->after_sleep);
		per_cpu(sb_is_ticking, cpu) = false;
		ticker->nr_waiters = 0;
	}
}
