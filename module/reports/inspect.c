// SPDX-License-Identifier: GPL-2.0
/*
 * A call that is still running, as a reader finds it. Its thread is neither
 * stopped nor signalled: we copy, and then check that it has not moved on.
 */
#include <linux/ktime.h>
#include <linux/sched/mm.h>
#include <linux/sched/task_stack.h>

#include "compat.h"
#include "filter/filter.h"
#include "futexes.h"
#include "gather.h"
#include "inspect.h"
#include "owner.h"
#include "symbols/place.h"
#include "task.h"
#include "types/remote.h"

#define TRIES	3

static bool is_asleep(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	if (READ_ONCE(task->on_cpu))
		return false;
#endif
	return READ_ONCE(task->__state) & (TASK_NORMAL | TASK_FROZEN) &&
	       !(task->flags & (PF_EXITING | SB_PF_WORKER));
}

static unsigned long switches_of(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* Had it run, it would be on a CPU still, or have counted a switch before it left. */
bool sb_slept_since(const struct task_struct *task, unsigned long switches)
{
	bool asleep;

	/* What the caller read comes first. */
	smp_rmb();
	asleep = is_asleep(task);
	/* Pairs with the scheduler's release of on_cpu. */
	smp_rmb();
	return asleep && switches_of(task) == switches;
}

/* We cannot pin its stack, which goes when it exits. */
static bool copy_registers(struct task_struct *task, struct pt_regs *regs)
{
	return !copy_from_kernel_nofault(regs, task_pt_regs(task), sizeof(*regs));
}

/* Arguments too, if the record has no facts from the call's entry. */
static bool capture(struct task_struct *task, struct pt_regs *regs, struct sb_record *record,
		    bool arguments, bool filter)
{
	const struct sb_syscall *syscall = &sb_syscalls[record->call.id];
	struct sb_capture cap = sb_reopen(record);
	bool kept = true;

	cap.remote = task;
	cap.remote_mm = get_task_mm(task);
	if (!cap.remote_mm)
		return false;
	cap.capacity = SB_ENTRY_FACTS_MAX;
	if (arguments)
		sb_gather_input(&cap, syscall);
	cap.capacity = SB_FACTS_MAX;
	sb_capture_owner(&cap);
	if (arguments || !(syscall->flags & SB_PLACES_AT_ENTRY))
		kept = sb_capture_places(&cap, &record->call, regs,
					 sb_futex_role_of(&cap.view) >= SB_FUTEX_WAITS, filter);
	/* Tearing it down, should it have exited, can wait on a dead file system. */
	mmput_async(cap.remote_mm);
	record->size = sizeof(*record) + cap.view.size;
	return kept;
}

static bool copy_sleeping_call(struct task_struct *task, struct sb_record *record)
{
	bool declined, from_registers = true;
	struct pt_regs regs;
	u64 start = 0;
	int nr;

	if (!copy_registers(task, &regs))
		return false;
	/* It is -1 in a page fault. */
	nr = syscall_get_nr(task, &regs);
	if (nr < 0)
		return false;
	if (sb_copy_open_call(task, record, &declined)) {
		start = record->call.start;
		from_registers = declined ||
				 record->call.flags & (SB_CALL_NO_LINE | SB_CALL_UNDECIDED);
	}
	record->end = ktime_get_ns();
	if (from_registers) {
		sb_read_call(&record->call, task, &regs,
			     sb_syscall_id(nr, sb_in_32bit_call(task)), nr);
		record->call.start = start ?: record->end;
		record->call.flags = start ? 0 : SB_CALL_UNSEEN;
		record->size = sizeof(*record);
	}
	return capture(task, &regs, record, from_registers, false);
}

/* False if @task is not asleep in a call. */
bool sb_inspect_sleeper(struct task_struct *task, struct sb_record *record,
			unsigned long *switches)
{
	int tries;

	for (tries = 0; tries < TRIES; tries++) {
		*switches = switches_of(task);
		if (!sb_slept_since(task, *switches))
			return false;
		if (copy_sleeping_call(task, record) && sb_slept_since(task, *switches))
			return true;
	}
	return false;
}

/* Add to the copy of an open call. False if the symbols parameter has to leave it out. */
bool sb_inspect_open_call(struct sb_record *record)
{
	struct task_struct *task = sb_get_task(record->call.tid);
	const struct sb_record before = *record;
	struct pt_regs regs;
	bool whole;

	whole = task && copy_registers(task, &regs) && capture(task, &regs, record, false, true) &&
		sb_call_is_open(task, &record->call);
	if (task)
		put_task_struct(task);
	if (!whole)
		*record = before;
	return whole || !rcu_access_pointer(sb_filter.symbols);
}
