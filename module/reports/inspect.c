// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that is held up, as a reader finds it. It is neither stopped nor
 * signalled: we copy, and then check that it has not moved on.
 */
#include <linux/ktime.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>

#include "base/compat.h"
#include "reports.h"
#include "syscalls/futexes.h"
#include "syscalls/gather.h"

#define TRIES	3

/* What to add to a record. */
#define ARGUMENTS	BIT(0)
#define OWNER		BIT(1)
#define CALLERS		BIT(2)
#define VERDICT		BIT(3)	/* of the symbols filter */

static bool is_asleep(const struct task_struct *task)
{
	return !sb_is_on_cpu(task) && !(task->flags & SB_PF_WORKER) &&
	       (sb_state_of(task) & (TASK_NORMAL | __TASK_STOPPED | __TASK_TRACED) ||
		sb_is_frozen(task));
}

unsigned long sb_switches_of(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/*
 * Returns true if @task has been asleep ever since it had this count of switches. Had it run, it
 * would be on a CPU still, or have counted a switch before it left.
 */
bool sb_slept_since(const struct task_struct *task, unsigned long switches)
{
	bool asleep;

	/* What the caller read comes first. */
	smp_rmb();
	asleep = is_asleep(task);
	/* Pairs with the scheduler's release of on_cpu. */
	smp_rmb();
	return asleep && sb_switches_of(task) == switches;
}

/* We cannot pin its stack, which goes when it exits. */
bool sb_copy_registers(struct task_struct *task, struct pt_regs *regs)
{
	return !copy_from_kernel_nofault(regs, task_pt_regs(task), sizeof(*regs));
}

static void capture_arguments(struct sb_capture *cap, unsigned int wants)
{
	const struct sb_syscall *syscall = &sb_syscalls[cap->view.call->id];
	const struct sb_fact *missed = sb_first_fact(&cap->view, SB_FACT_MISSED);

	if (wants & ARGUMENTS) {
		cap->capacity = SB_ENTRY_FACTS_MAX;
		sb_gather_input(cap, syscall->row, syscall->capturing);
	} else if (missed) {
		cap->missed = missed->key;
		sb_gather_missed(cap, syscall->row);
	}
	cap->capacity = SB_FACTS_MAX;
}

/* False if the symbols filter leaves the call out. */
static bool capture_user_addrs(const struct sb_instance *instance, struct sb_capture *cap,
			       struct sb_call *call, struct pt_regs *regs, unsigned int wants)
{
	const struct sb_wish wish = {
		/* It lies in the filter itself, and only its serial is read. */
		.symbols = wants & VERDICT ? rcu_dereference_raw(instance->filter.symbols) : NULL,
		.interpreters = sb_interpreters_of(&instance->filter),
		.frames = wants & CALLERS ? READ_ONCE(instance->filter.frames) : 0,
		.name_futexes = sb_futex_role_of(&cap->view) >= SB_FUTEX_WAITS,
	};
	struct sb_finding finding = sb_capture_user_addrs(cap, regs, &wish);
	struct sb_instance_masks masks = {};

	if (finding.deferred)
		sb_defer(&masks, instance, &wish);
	call->flags |= sb_flags_for(instance, &masks);
	return finding.kept;
}

/* False if the task has no memory any more, or if the symbols filter leaves the call out. */
static bool capture(const struct sb_instance *instance, struct task_struct *task,
		    struct pt_regs *regs, struct sb_record *record, unsigned int wants)
{
	struct sb_capture cap = sb_reopen(record);
	struct sb_call *call = &record->call;
	bool kept = true;

	cap.data_size = READ_ONCE(instance->string_size);
	cap.remote = task;
	cap.remote_mm = get_task_mm(task);
	if (!cap.remote_mm)
		return false;
	cap.capacity = SB_FACTS_MAX;
	capture_arguments(&cap, wants);
	call->flags |= cap.call_flags;
	if (wants & OWNER) {
		sb_capture_owner(&cap);
		sb_capture_lock_holder(&cap);
	}
	if (wants & ARGUMENTS || !(sb_syscalls[call->id].flags & SB_ADDRS_AT_ENTRY))
		kept = capture_user_addrs(instance, &cap, call, regs, wants);
	/* Tearing it down, should it have exited, can wait on a dead file system. */
	mmput_async(cap.remote_mm);
	record->size = sizeof(*record) + cap.view.size;
	return kept;
}

/* False if it is in a call that can go on. @nr is negative outside any call. */
static bool find_pause(struct task_struct *task, int nr, enum sb_pause *pause)
{
	unsigned int state = sb_state_of(task);

	if (task->flags & PF_EXITING)
		*pause = SB_PAUSE_EXITING;
	else if (state & __TASK_TRACED)
		*pause = SB_PAUSE_TRACED;
	else if (state & __TASK_STOPPED)
		*pause = SB_PAUSE_STOPPED;
	else if (sb_is_frozen(task) || sb_is_frozen_by_cgroup(task))
		*pause = SB_PAUSE_FROZEN;
	else if (nr < 0)
		*pause = SB_PAUSE_FAULT;
	else
		return false;
	return true;
}

static void copy_pause(const struct sb_instance *instance, struct task_struct *task,
		       struct pt_regs *regs, enum sb_pause pause, struct sb_record *record)
{
	struct sb_thread tracer;
	struct sb_capture cap;

	*record = (struct sb_record){
		.size = sizeof(*record),
		.end = ktime_get_ns(),
		.call = {
			.args = { pause, READ_ONCE(task->jobctl) & JOBCTL_STOP_SIGMASK },
			.nr = syscall_get_nr(task, regs), .state = SB_RUNNING,
			.is_32bit = sb_is_32bit_code(regs),
		},
	};
	sb_identify_caller(&record->call, task, SB_ID_PAUSED);
	record->call.start = record->end;
	record->call.flags = SB_CALL_UNSEEN;
	cap = sb_reopen(record);
	rcu_read_lock();
	if (pause == SB_PAUSE_TRACED && pid_alive(task)) {
		sb_name_thread(&tracer, rcu_dereference(task->parent));
		sb_capture_note(&cap, SB_FACT_TRACER, 0, &tracer, sizeof(tracer));
	}
	rcu_read_unlock();
	record->size += cap.view.size;
	capture(instance, task, regs, record, CALLERS);
}

/* For a call with no facts from its entry. A @start of 0 is not known. */
static void read_call(struct task_struct *task, struct pt_regs *regs, u64 start,
		      struct sb_record *record)
{
	int nr = syscall_get_nr(task, regs);

	sb_read_call(&record->call, task, regs, sb_syscall_id(nr, sb_in_32bit_call(task)), nr);
	record->call.start = start ?: record->end;
	record->call.flags = start ? 0 : SB_CALL_UNSEEN;
	record->size = sizeof(*record);
}

static bool copy_sleeper(const struct sb_instance *instance, struct task_struct *task,
			 struct sb_record *record)
{
	unsigned int wants = ARGUMENTS | OWNER | CALLERS;
	struct sb_instance_masks masks;
	enum sb_pause pause;
	struct pt_regs regs;
	u64 start = 0;

	if (!sb_copy_registers(task, &regs))
		return false;
	if (find_pause(task, syscall_get_nr(task, &regs), &pause)) {
		copy_pause(instance, task, &regs, pause, record);
		return true;
	}
	if (sb_copy_open_call(task, record, &masks)) {
		start = record->call.start;
		if (sb_restrict_record(instance, &masks, record) &&
		    !(record->call.flags & SB_CALL_NO_LINE) && !sb_is_undecided(&record->call))
			wants &= ~ARGUMENTS;
	}
	record->end = sb_time_for(&record->call);
	if (wants & ARGUMENTS)
		read_call(task, &regs, start, record);
	return capture(instance, task, &regs, record, wants);
}

/* False if @task is not held up. */
bool sb_inspect_sleeper(const struct sb_instance *instance, struct task_struct *task,
			struct sb_record *record, unsigned long *switches)
{
	int tries;

	for (tries = 0; tries < TRIES; tries++) {
		*switches = sb_switches_of(task);
		if (!sb_slept_since(task, *switches))
			return false;
		if (copy_sleeper(instance, task, record) && sb_slept_since(task, *switches))
			return true;
	}
	return false;
}

/* Applies the filters on arguments and outcome, and notes since when the call has waited. */
static bool accept_wait(const struct sb_filter *filter, struct task_struct *task,
			struct sb_record *record)
{
	struct sb_capture cap = sb_reopen(record);
	u64 since = record->call.start;
	bool passes;

	/* Preemption is off, so the budget is that of a probe. */
	cap.view.work = 0;
	rcu_read_lock();
	preempt_disable();
	if (record->call.flags & SB_CALL_UNSEEN)
		since = min(since, sb_unseen_since(sb_unseen_of(task, sb_task_find(task),
								READ_ONCE(filter->changed_at))));
	passes = sb_filter_arguments(filter, &cap.view) &&
		 sb_filter_outcome(filter, &cap.view, record->end - since, false) != SB_FAILS;
	cap.remote = task;
	if (passes && pid_alive(task))
		sb_capture_waited(&cap, since);
	preempt_enable();
	rcu_read_unlock();
	record->size = sizeof(*record) + cap.view.size;
	return passes;
}

/*
 * Returns whether @task is asleep in a call that passes the filters, as far as they can tell yet.
 * Unless @row_flags is 0, the call's row must have one of them. The call is timed as @instance saw
 * it, even if another instance has traced it for longer.
 */
static bool inspect_wait(const struct sb_instance *instance, struct task_struct *task,
			 struct sb_record *record, u32 row_flags, unsigned int wants)
{
	unsigned long switches = sb_switches_of(task);
	struct sb_instance_masks masks;
	enum sb_pause pause;
	struct pt_regs regs;
	unsigned int id;
	int nr;

	if (!sb_slept_since(task, switches) || !sb_copy_registers(task, &regs))
		return false;
	nr = syscall_get_nr(task, &regs);
	id = sb_syscall_id(nr, sb_in_32bit_call(task));
	if (find_pause(task, nr, &pause) || (row_flags && !(sb_syscalls[id].flags & row_flags)))
		return false;
	if (!sb_copy_open_call(task, record, &masks) || !(masks.seen & sb_bit_of(instance)))
		wants |= ARGUMENTS;
	record->end = sb_time_for(&record->call);
	if (wants & ARGUMENTS ? !test_bit(id, instance->filter.selected) :
				!sb_restrict_record(instance, &masks, record))
		return false;
	if (wants & ARGUMENTS)
		read_call(task, &regs, 0, record);
	record->call.flags &= ~SB_CALL_NO_LINE;
	return capture(instance, task, &regs, record, wants) &&
	       accept_wait(&instance->filter, task, record) && sb_slept_since(task, switches);
}

/* For locks: returns whether @task is asleep in a futex wait that passes the filters. */
bool sb_inspect_futex_wait(const struct sb_instance *instance, struct task_struct *task,
			   struct sb_record *record)
{
	struct sb_view view;

	if (!inspect_wait(instance, task, record, SB_MAY_WAIT, VERDICT))
		return false;
	view = sb_view_of_record(record);
	return sb_futex_role_of(&view) >= SB_FUTEX_WAITS;
}

/* For a line: returns whether @task is asleep in any call that passes the filters. */
bool sb_inspect_wait(const struct sb_instance *instance, struct task_struct *task,
		     struct sb_record *record)
{
	return inspect_wait(instance, task, record, 0, OWNER | CALLERS | VERDICT);
}

/* Add to the copy of an open call. False if the symbols parameter has to leave it out. */
bool sb_inspect_open_call(const struct sb_instance *instance, struct sb_record *record)
{
	struct task_struct *task = sb_get_task(record->call.tid);
	const struct sb_record before = *record;
	struct pt_regs regs;
	bool whole;

	whole = task && sb_copy_registers(task, &regs) &&
		capture(instance, task, &regs, record, OWNER | CALLERS | VERDICT) &&
		sb_call_is_open(task, &record->call);
	if (task)
		put_task_struct(task);
	if (!whole)
		*record = before;
	return whole || !rcu_access_pointer(instance->filter.symbols);
}

/* A reference to the next thread after @tid that the filters pass, which @tid then names. */
struct task_struct *sb_next_traced_thread(const struct sb_instance *instance, int *tid)
{
	struct task_struct *task;
	struct pid *pid;

	do {
		cond_resched();
		rcu_read_lock();
		pid = sb_next_pid(*tid + 1);
		*tid = pid_nr(pid);
		task = pid_task(pid, PIDTYPE_PID);
		preempt_disable();
		if (task && sb_filter_thread(&instance->filter, task))
			get_task_struct(task);
		else
			task = NULL;
		preempt_enable();
		rcu_read_unlock();
	} while (pid && !task);
	return task;
}
