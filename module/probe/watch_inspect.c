// SPDX-License-Identifier: GPL-2.0
/*
 * The part of a watched thread's time that has no record yet, as a reader finds it at the end of a
 * run. As in reports/inspect.c, we copy, and then check that the thread has not moved on.
 */
#include <linux/delay.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "probe.h"
#include "watch.h"

#define TRIES		4
#define RETRY_US	3000

struct inspection {
	const struct sb_instance *instance;
	struct task_struct *task;
	struct sb_record *record;
	struct sb_watch watch;		/* a copy, which is brought up to the present */
	struct pt_regs regs;
};

static void copy_watch(struct sb_watch *copy, const struct sb_watch *live, unsigned int number)
{
	/* The caller tries again if the thread has moved on, but a pointer must never be torn. */
	data_race(memcpy(copy, live, sizeof(*copy)));
	RCU_INIT_POINTER(copy->gap.samples[number],
			 rcu_dereference_sched(live->gap.samples[number]));
}

/* Brings the copy up to @now. Returns true if the thread is off the CPU. */
static bool catch_up(struct sb_watch *watch, struct task_struct *task, u64 now)
{
	unsigned int state = sb_state_of(task);

	if (sb_is_on_cpu(task) || watch->phase == SB_PHASE_RUNNING) {
		now = max(now, watch->off_cpu.ran_since);
		watch->left_at = now;
		watch->stack.count = 0;
		watch->off_cpu = (struct sb_off_cpu){
			.ran_since = watch->off_cpu.ran_since, .woken_at = now, .back_at = now,
		};
		return false;
	}
	if (state != TASK_RUNNING && watch->phase != SB_PHASE_RUNNABLE) {
		watch->wakeup.at = now;
		watch->wakeup.by.kind = SYSBEAUTY_BY_NOBODY;
		watch->wakeup.flags = sb_flags_of_sleep(watch, task, state);
	}
	sb_end_off_cpu(watch, task, now);
	sb_add_to_gap(watch);
	return true;
}

static void add_remote_context(struct inspection *found, struct sb_capture *cap)
{
	cap->remote = found->task;
	cap->remote_mm = get_task_mm(found->task);
	if (!cap->remote_mm)
		return;
	sb_capture_context(cap, &found->watch);
	found->record->call.flags =
		sb_capture_callers(found->instance, cap, &found->regs,
				   found->instance->is_recorder ? SB_HISTORY_FRAMES :
				   READ_ONCE(found->instance->filter.sleep_frames));
	/* Tearing it down, should it have exited, can wait on a dead file system. */
	mmput_async(cap->remote_mm);
}

/* Returns false if the instance has nothing to learn about the thread. */
static bool describe(struct inspection *found, bool wants_context)
{
	const struct sb_instance *instance = found->instance;
	bool wants_sleeps = READ_ONCE(sb_needs.sleeps) & sb_bit_of(instance), is_off_cpu, is_due;
	struct sb_record *record = found->record;
	struct sb_watch *watch = &found->watch;
	const struct sb_watch *live;
	struct sb_capture cap;

	*record = (struct sb_record){ .size = sizeof(*record), .end = ktime_get_ns() };
	preempt_disable();
	live = sb_watch_of(sb_task_find(found->task));
	if (live)
		copy_watch(watch, live, instance->number);
	else
		memset(watch, 0, sizeof(*watch));
	is_off_cpu = catch_up(watch, found->task, record->end);
	if (watch->is_in_call)
		watch->gap.start = 0;
	/* The registers of a running thread can change while they are copied. */
	watch->is_in_call &= is_off_cpu && wants_sleeps;
	watch->off_cpu.flags |= SYSBEAUTY_SLEEP_UNFINISHED;
	sb_begin_watch_record(&record->call, watch, found->task, &found->regs,
			      !wants_sleeps ? SB_GAP : is_off_cpu ? SB_SLEEP : SB_SAMPLE);
	cap = sb_reopen(record);
	/* The record has to fit a ring even once an SB_FACT_OVERDUE has been added. */
	cap.capacity = SB_FACTS_MAX - sb_fact_size(sizeof(u32));
	is_due = watch->instances & sb_bit_of(instance) &&
		 (wants_sleeps ||
		  sb_describe_gap(&cap, &record->call, &watch->gap, instance, record->end));
	preempt_enable();

	if (is_due && wants_sleeps) {
		sb_capture_off_cpu(&cap, watch, found->task);
		((struct sb_fact *)record->facts)->key = watch->since[instance->number];
		if (wants_context && watch->phase == SB_PHASE_ASLEEP)
			add_remote_context(found, &cap);
	} else {
		record->call.is_unfinished_gap = true;
	}
	record->size += cap.view.size;
	return is_due;
}

/* Returns true if the record's call is that of the registers, which were copied after @switches. */
static bool still_holds(const struct inspection *found, unsigned long switches)
{
	if (found->watch.phase == SB_PHASE_ASLEEP)
		return sb_slept_since(found->task, switches);
	/* What was copied comes first. A thread's switch is counted before it is off its CPU. */
	smp_rmb();
	return !found->watch.is_in_call || sb_switches_of(found->task) == switches;
}

/**
 * sb_inspect_watch() - describe what a thread has done since its last record
 * @instance: the reader's. If it has no sleeps, it gets the thread's gap.
 * @task: the thread
 * @record: gets a sleep, a sample or a gap, which may need sb_finish()
 * @wants_context: whether a sleep is to have its files and callers
 *
 * Return: 1, 0 if there is nothing to record, or -ENOMEM.
 */
int sb_inspect_watch(const struct sb_instance *instance, struct task_struct *task,
		     struct sb_record *record, bool wants_context)
{
	struct inspection *found = kzalloc(sizeof(*found), GFP_KERNEL);
	bool has_record = false;
	int tries;

	if (!found)
		return -ENOMEM;
	found->instance = instance;
	found->task = task;
	found->record = record;
	for (tries = 1; tries <= TRIES; tries++) {
		unsigned long switches = sb_switches_of(task);
		bool is_last_try = tries == TRIES;

		has_record = sb_copy_registers(task, &found->regs) &&
			     describe(found, wants_context && !is_last_try);
		if (!has_record || is_last_try)
			break;
		/* The thread is about to record a sleep, which has to come first. */
		if (found->watch.is_pending)
			usleep_range(RETRY_US, 2 * RETRY_US);
		else if (still_holds(found, switches))
			break;
	}
	has_record &= !found->watch.is_pending;
	kfree(found);
	return has_record;
}
