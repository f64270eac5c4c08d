// SPDX-License-Identifier: GPL-2.0
/*
 * Tells instances of the calls, gaps and requests that last longer than they allow. Each gets one
 * record while it lasts, from a worker that looks at all threads, and another when it ends, from
 * its own thread. Such a record is the thread's state, with an SB_FACT_OVERDUE.
 */
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>
#include <linux/workqueue.h>

#include "base/memory.h"
#include "probe.h"
#include "recorder.h"
#include "syscalls/gather.h"

/* The worker comes back when the next thing is due, but at most this often within one limit. */
#define LOOKS_PER_LIMIT		16
/* After this many records of threads, or of requests, it pauses so that readers can catch up. */
#define RECORDS_PER_LOOK	64
#define PAUSE_NS		(50 * NSEC_PER_MSEC)

struct look {
	u64 now;
	u64 next;		/* when something else will be due */
	bool needs_pause;
	struct sb_record *record;
};

static void look_at_all(struct work_struct *work);
static DECLARE_DELAYED_WORK(look_work, look_at_all);
/* The least limit of any instance. It changes only while the worker is stopped. */
static u64 least_limit;

/* A wish becomes 0 a moment before its instance leaves sb_needs. Nothing is overdue meanwhile. */
static u64 limit_of(const struct sb_instance *instance, enum sysbeauty_overdue_kind kind)
{
	const struct sb_history_wishes *wishes = &instance->wishes;

	return (kind == SYSBEAUTY_OVERDUE_REQUEST ? READ_ONCE(wishes->overdue_request) :
						    READ_ONCE(wishes->overdue)) ?: S64_MAX;
}

static u32 instances_with_limit(enum sysbeauty_overdue_kind kind)
{
	return kind == SYSBEAUTY_OVERDUE_REQUEST ? READ_ONCE(sb_needs.requests) :
						   READ_ONCE(sb_needs.overdue);
}

/* Returns those of @instances for which something of this @duration is overdue. */
u32 sb_finding_overdue(u32 instances, enum sysbeauty_overdue_kind kind, u64 duration)
{
	const struct sb_instance *instance;

	lockdep_assert_preemption_disabled();
	instances &= instances_with_limit(kind);
	sb_for_each_instance(instance, instances)
		if (duration < limit_of(instance, kind))
			instances &= ~sb_bit_of(instance);
	return instances;
}

static void capture_overdue(struct sb_capture *cap, u32 kind, u64 since)
{
	sb_capture_note(cap, SB_FACT_OVERDUE, since, &kind, sizeof(kind));
}

/* Tells @instances that something of current's, which began at @since, has just ended. */
void sb_tell_of_end(const struct sb_watch *watch, u32 instances, enum sysbeauty_overdue_kind kind,
		    u64 since, u64 now)
{
	const struct sb_off_cpu moment = { .ran_since = now, .woken_at = now, .back_at = now };
	struct pt_regs *regs = task_pt_regs(current);
	bool is_of_call = kind == SYSBEAUTY_OVERDUE_CALL;
	struct sb_instance *instance;
	struct sb_capture cap;
	struct sb_call call;

	instances = instances ? sb_instances_passing(instances, current) : 0;
	if (!instances)
		return;
	sb_begin_watch_record(&call, watch, current, regs, is_of_call ? SB_SLEEP : SB_SAMPLE);
	if (kind == SYSBEAUTY_OVERDUE_GAP)
		call.id = SB_ID_PAUSED;
	call.start = now;
	cap = (struct sb_capture)SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX);
	sb_capture_note(&cap, SB_FACT_OFF_CPU, now, &moment, sizeof(moment));
	capture_overdue(&cap, kind, since);
	if (call.id != SB_ID_PAUSED)
		sb_capture_context(&cap, watch);
	if (is_of_call)
		call.flags = sb_capture_callers(sb_instances[__ffs(instances)], &cap, regs,
						SB_HISTORY_FRAMES);
	sb_for_each_instance(instance, instances)
		sb_write_in_order(instance, NULL, &call, cap.buffer, cap.view.size, now);
}

/* Returns false if the thread has moved on from what began at @since, which a request cannot. */
static bool is_still_there(const struct task_struct *thread, enum sysbeauty_overdue_kind kind,
			   u64 since)
{
	const struct sb_history *history = sb_history_of_task(sb_task_find(thread));

	return history && (kind == SYSBEAUTY_OVERDUE_REQUEST || sb_stretch_start(history) == since);
}

/* Returns false if the thread's state could not be had just now. */
static bool tell_of_state(struct look *look, struct task_struct *thread, u32 instances,
			  enum sysbeauty_overdue_kind kind, u64 since)
{
	struct sb_record *record;
	struct sb_instance *instance;
	struct sb_capture cap;

	look->record = look->record ?: sb_alloc(SB_READER_RECORD_MAX);
	record = look->record;
	if (!record || sb_inspect_watch(sb_recorder, thread, record, true) <= 0)
		return false;
	cap = sb_reopen(record);
	capture_overdue(&cap, kind, since);
	sb_begin_probe();
	instances = is_still_there(thread, kind, since) ? instances & instances_with_limit(kind) :
							  0;
	sb_for_each_instance(instance, instances)
		sb_write_in_order(instance, NULL, &record->call, record->facts, cap.view.size,
				  sb_cheap_time());
	sb_end_probe();
	return true;
}

/* A thread's call or gap, and the instances that have yet to be told of it. */
struct stretch {
	enum sysbeauty_overdue_kind kind;
	u64 since;
	u32 instances;
};

static void expect_others(struct look *look, u32 instances, u64 since)
{
	const struct sb_instance *instance;

	sb_for_each_instance(instance, instances)
		look->next = min(look->next, since + limit_of(instance, SYSBEAUTY_OVERDUE_CALL));
}

static struct stretch stretch_of(struct look *look, struct task_struct *thread)
{
	const struct sb_watch *watch = sb_watch_of(sb_task_find(thread));
	struct sb_history *history = watch ? sb_history_of(watch) : NULL;
	struct stretch stretch = {};
	u32 untold;

	if (!history)
		return stretch;
	stretch.since = sb_stretch_start(history);
	stretch.kind = READ_ONCE(watch->is_in_call) ? SYSBEAUTY_OVERDUE_CALL :
						      SYSBEAUTY_OVERDUE_GAP;
	if (history->overdue_since != stretch.since)
		history->overdue_for = 0;
	history->overdue_since = stretch.since;
	untold = READ_ONCE(sb_needs.overdue) & ~history->overdue_for;
	stretch.instances = sb_finding_overdue(untold, stretch.kind,
					       look->now - min(stretch.since, look->now));
	expect_others(look, untold & ~stretch.instances, stretch.since);
	history->overdue_for |= stretch.instances;
	stretch.instances = sb_instances_passing(stretch.instances, thread);
	return stretch;
}

/* Makes the next look tell *@instances of the thread's call or gap, even if an earlier one has. */
static void mark_untold(struct sb_task *task, void *instances)
{
	struct sb_history *history;

	preempt_disable();
	history = sb_history_of_task(task);
	if (history)
		history->overdue_for &= ~*(const u32 *)instances;
	preempt_enable();
}

static void try_again_soon(struct look *look, const struct task_struct *thread, u32 instances)
{
	preempt_disable();
	mark_untold(sb_task_find(thread), &instances);
	preempt_enable();
	look->next = look->now;
}

/* A look goes on where the last one paused, so that a crowd of threads cannot hide later ones. */
static void look_at_threads(struct look *look)
{
	unsigned int nr_records = 0;
	struct task_struct *thread;
	struct stretch stretch;
	struct pid *pid;
	static int tid;

	/* A look that resumes does not see the earlier threads, so another must follow soon. */
	if (tid)
		look->next = look->now;
	do {
		rcu_read_lock();
		pid = sb_next_pid(tid + 1);
		tid = pid_nr(pid);
		thread = pid_task(pid, PIDTYPE_PID);
		preempt_disable();
		stretch = thread ? stretch_of(look, thread) : (struct stretch){};
		preempt_enable();
		if (stretch.instances)
			get_task_struct(thread);
		rcu_read_unlock();
		if (stretch.instances) {
			if (!tell_of_state(look, thread, stretch.instances, stretch.kind,
					   stretch.since))
				try_again_soon(look, thread, stretch.instances);
			put_task_struct(thread);
			nr_records++;
		}
		cond_resched();
	} while (pid && nr_records < RECORDS_PER_LOOK);
	look->needs_pause |= nr_records == RECORDS_PER_LOOK;
}

static void look_at_requests(struct look *look)
{
	unsigned int nr_seen, nr_records = 0;
	struct sb_due_request due;
	static unsigned int index;

	for (nr_seen = 0; nr_seen < SB_NR_REQUESTS && nr_records < RECORDS_PER_LOOK; nr_seen++) {
		struct task_struct *thread;

		index = (index + 1) % SB_NR_REQUESTS;
		thread = sb_request_is_due(index, look->now, &due) ? sb_get_task(due.tid) : NULL;
		if (!thread)
			continue;
		rcu_read_lock();
		preempt_disable();
		due.instances = sb_instances_passing(due.instances & READ_ONCE(sb_needs.requests),
						     thread);
		preempt_enable();
		rcu_read_unlock();
		/* If that fails, the instances still learn of the request when it gets a reply. */
		if (due.instances)
			tell_of_state(look, thread, due.instances, SYSBEAUTY_OVERDUE_REQUEST,
				      due.since);
		nr_records += !!due.instances;
		put_task_struct(thread);
	}
	look->needs_pause |= nr_records == RECORDS_PER_LOOK;
}

static void look_at_all(struct work_struct *work)
{
	struct look look = { .now = ktime_get_ns() };
	u64 delay;

	look.next = look.now + least_limit;
	if (READ_ONCE(sb_needs.requests)) {
		look_at_requests(&look);
		look.next = look.now + least_limit / 4;
	}
	if (READ_ONCE(sb_needs.overdue))
		look_at_threads(&look);
	sb_free(look.record);
	delay = look.needs_pause ? PAUSE_NS :
		max(look.next - min(look.now, look.next), least_limit / LOOKS_PER_LIMIT);
	queue_delayed_work(system_freezable_wq, &look_work, nsecs_to_jiffies(delay) + 1);
}

/* Puts the instances' limits into force. The recorder has to be running if there is any. */
void sb_overdue_update(void)
{
	const struct sb_instance *instance;
	u32 overdue = 0, requests = 0, newcomers;
	u64 least = U64_MAX;

	sb_assert_settings_locked();
	sb_for_each_instance(instance, sb_needs.enabled) {
		const struct sb_history_wishes *wishes = &instance->wishes;

		overdue |= wishes->overdue ? sb_bit_of(instance) : 0;
		requests |= wishes->overdue_request ? sb_bit_of(instance) : 0;
		least = min3(least, wishes->overdue ?: U64_MAX, wishes->overdue_request ?: U64_MAX);
	}
	if (!(overdue | requests | sb_needs.overdue | sb_needs.requests))
		return;
	cancel_delayed_work_sync(&look_work);
	/* A new instance can get the number of one that has gone, but has been told of nothing. */
	newcomers = overdue & ~sb_needs.overdue;
	if (newcomers)
		sb_tasks_visit(mark_untold, &newcomers);
	if (requests && !sb_needs.requests)
		sb_requests_forget();
	/* The table must be ready before it is used; pairs with sb_request_take_call(). */
	smp_wmb();
	WRITE_ONCE(sb_needs.overdue, overdue);
	WRITE_ONCE(sb_needs.requests, requests);
	/* No probe may go on to write to an instance that has gone. */
	synchronize_rcu_expedited();
	least_limit = least;
	if (overdue | requests)
		queue_delayed_work(system_freezable_wq, &look_work, 0);
}
