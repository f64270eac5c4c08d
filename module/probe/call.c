// SPDX-License-Identifier: GPL-2.0
/* The way of one call, from its registers at entry to its record in the ring. */
#include <linux/ktime.h>

#include "call.h"
#include "counters/locks.h"
#include "counters/losses.h"
#include "counters/summary.h"
#include "filter/filter.h"
#include "filter/paths.h"
#include "filter/unseen.h"
#include "symbols/place.h"
#include "syscalls/futexes.h"
#include "syscalls/gather.h"
#include "wake.h"

static __always_inline void submit(struct sb_task *task, const struct sb_call *call,
				   const void *facts, u32 size, u64 end)
{
	if (unlikely(call->flags & SB_CALL_UNDECIDED)) {
		sb_write_in_order(task, call, facts, size, end);
		/* Only now, so that a reader who has counted it can also find it. */
		smp_mb__before_atomic();
		atomic64_inc(&sb_losses.deferred);
		return;
	}
	sb_summary_count(call, facts, size, end);
	if (likely(!(call->flags & SB_CALL_NO_LINE)))
		sb_write_in_order(task, call, facts, size, end);
}

static bool passes_at_exit(struct sb_capture *cap, u64 duration)
{
	enum sb_passing passing;

	passing = sb_filter_outcome(&cap->view, duration, cap->call_flags & SB_CALL_FEW_FILES);
	if (passing == SB_MAY_PASS) {
		sb_count_unresolved(false);
		sb_capture_note(cap, SB_FACT_UNSURE, 0, "", 0);
	}
	return passing != SB_FAILS;
}

/* False if the symbols filter leaves the call out. */
static bool capture_places(struct sb_capture *cap, struct sb_call *call, struct pt_regs *regs,
			   bool name_futexes)
{
	unsigned int wants = SB_APPLY_SYMBOLS;
	struct sb_finding finding;

	if (!(call->flags & SB_CALL_NO_LINE))
		wants |= SB_SHOW_CALLERS | (name_futexes ? SB_NAME_FUTEXES : 0);
	finding = sb_capture_places(cap, call, regs, wants);
	if (finding.unresolved)
		sb_count_unresolved(finding.unjudged);
	return finding.kept;
}

/* The last filters and the notes. @regs is NULL if the call's places are already dealt with. */
static void conclude(struct sb_capture *cap, struct sb_call *call, struct sb_task *task,
		     struct pt_regs *regs, u64 end)
{
	bool is_unseen = call->flags & SB_CALL_UNSEEN, name_futexes = false;
	u32 flags = sb_syscalls[call->id].flags;

	call->flags |= cap->call_flags;
	if (READ_ONCE(sb_filter.at_exit) &&
	    !passes_at_exit(cap, is_unseen ? sb_unseen_duration(call, task) : end - call->start))
		return;
	if (flags & (SB_FUTEX | SB_RESUMES) && call->state == SB_DONE)
		name_futexes = is_unseen ?
			       sb_capture_unseen_wait(cap, sb_unseen_duration(call, task)) :
			       sb_capture_wakeups(cap, task);
	if (regs && (name_futexes || sb_wants_callers()) &&
	    !capture_places(cap, call, regs, name_futexes))
		return;
	if (unlikely(call->flags & (SB_CALL_FEW_FILES | SB_CALL_CUT)))
		atomic64_inc(&sb_losses.cut);
	submit(task, call, cap->buffer, cap->view.size, end);
	if (flags & (SB_FUTEX | SB_RESUMES) && !(call->flags & SB_CALL_UNDECIDED))
		sb_locks_count(cap, end);
}

/* An interrupted restart_syscall still resumes what it did. */
static void note_interrupted(struct pt_regs *regs, struct sb_task *task, unsigned int id)
{
	if (!(sb_syscalls[id].flags & SB_RESUMES))
		task->interrupted = (struct sb_interrupted){
			current->restart_block.fn, instruction_pointer(regs),
			user_stack_pointer(regs), id,
		};
}

/* A handler may have turned the interruption into EINTR, and another call been stopped since. */
static bool resumes(struct pt_regs *regs, const struct sb_task *task)
{
	return task->interrupted.fn == current->restart_block.fn &&
	       task->interrupted.ip == instruction_pointer(regs) &&
	       task->interrupted.sp == user_stack_pointer(regs);
}

static noinline bool enter_restart(struct pt_regs *regs, struct sb_capture *cap,
				   struct sb_task *task)
{
	if (!resumes(regs, task))
		return sb_is_selected(task->call.id);
	sb_capture_note(cap, SB_FACT_RESUMES, task->interrupted.id, "", 0);
	return sb_is_selected(task->call.id) || sb_is_selected(task->interrupted.id);
}

/* For a call that is recorded in one step: it never returns, or its entry was not seen. */
static noinline void record_at_once(struct pt_regs *regs, struct sb_task *task, unsigned int id,
				    int nr, enum sb_state state, long ret)
{
	const struct sb_syscall *syscall = &sb_syscalls[id];
	bool moved_on = false;
	struct sb_capture cap;
	struct sb_call call;
	u8 returning = 0;

	sb_read_call(&call, current, regs, id, nr);
	call.start = ktime_get_ns();
	call.state = state;
	call.ret = ret;
	call.flags = READ_ONCE(sb_filter.call_flags);
	if (state == SB_DONE) {
		call.flags |= SB_CALL_UNSEEN;
		moved_on = syscall->flags & SB_SIGRETURNS || (syscall->flags & SB_EXECS && !ret);
		if (!moved_on)
			sb_suspect_seccomp(&call, task, regs);
	}
	if (moved_on && rcu_access_pointer(sb_filter.symbols)) {
		/* Its callers are gone. */
		sb_count_unresolved(true);
		return;
	}

	cap = (struct sb_capture)SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX);
	if (moved_on)
		call.flags |= SB_CALL_NO_ARGS;
	else
		returning = sb_gather_input(&cap, syscall);
	if (!sb_filter_arguments(&cap.view))
		return;
	cap.missed = 0;
	if (call.state == SB_DONE)
		sb_gather_output(&cap, syscall->row, returning);
	conclude(&cap, &call, task, moved_on ? NULL : regs, call.start);
	if (task && ret == -ERESTART_RESTARTBLOCK)
		note_interrupted(regs, task, id);
}

/* Returns NULL if the call is not to be opened. */
static noinline struct sb_task *prepare(struct pt_regs *regs, struct sb_task *task, unsigned int id,
					int nr)
{
	if (task && sb_task_is_open(task)) {
		/* A ptracer changed the number of the last call, and we missed its exit. */
		atomic64_inc(&sb_losses.untracked);
		sb_task_close(task);
	}
	if (sb_syscalls[id].flags & SB_NEVER_RETURNS) {
		record_at_once(regs, task, id, nr, SB_NORETURN, 0);
		return NULL;
	}
	if (task || !sb_is_selected(id))
		return task;
	task = sb_task_create();
	/* It will still get its line, as a call whose entry was not seen. */
	if (!task)
		sb_entry_was_lost();
	return task;
}

/* What only some calls and some filters need. False if the call is not to be opened. */
static noinline bool enter_with_care(struct pt_regs *regs, struct sb_capture *cap,
				     struct sb_task *task)
{
	u32 flags = sb_syscalls[task->call.id].flags;

	if (flags & SB_RESUMES && !enter_restart(regs, cap, task))
		return false;
	task->declined = !sb_filter_arguments(&cap->view) ||
			 (flags & SB_PLACES_AT_ENTRY &&
			  !capture_places(cap, &task->call, regs, false));
	if (task->declined)
		cap->view.size = 0;
	return true;
}

/* summary and locks need no facts but those that tell an operation or a futex. */
static __always_inline bool needs_facts(const struct sb_call *call, u32 flags)
{
	return likely(!(call->flags & SB_CALL_NO_LINE)) || flags & (SB_FUTEX | SB_IOCTL_OPS) ||
	       READ_ONCE(sb_filter.by_arguments);
}

/* Until the call's exit. With no room for them all, some go, and the call stays. */
static void keep_facts(struct sb_capture *cap, struct sb_task *task)
{
	if (unlikely(!sb_task_keep_facts(task, cap->buffer, cap->view.size))) {
		sb_paths_shrink(cap, SB_OWN_FACTS_MAX);
		sb_task_keep_facts(task, cap->buffer, cap->view.size);
	}
	task->call.flags |= cap->call_flags;
	task->work = cap->view.work;
}

/* False if the call is not to be opened. */
static __always_inline bool capture_entry(struct pt_regs *regs, struct sb_task *task,
					  const struct sb_syscall *syscall)
{
	struct sb_capture cap = SB_BEGIN_CAPTURE(&task->call, 0, SB_ENTRY_FACTS_MAX);

	task->returning = 0;
	if (needs_facts(&task->call, syscall->flags))
		task->returning = sb_gather_input(&cap, syscall);
	task->missed = cap.missed;
	if (unlikely(syscall->flags & (SB_RESUMES | SB_PLACES_AT_ENTRY) ||
		     READ_ONCE(sb_filter.by_arguments)) && !enter_with_care(regs, &cap, task))
		return false;
	if (cap.view.size)
		keep_facts(&cap, task);
	return true;
}

static __always_inline void open_call(struct pt_regs *regs, unsigned int id, int nr)
{
	const struct sb_syscall *syscall = &sb_syscalls[id];
	struct sb_task *task = sb_task_find(current);

	if (unlikely(!task || sb_task_is_open(task) || syscall->flags & SB_NEVER_RETURNS)) {
		task = prepare(regs, task, id, nr);
		if (!task)
			return;
	}

	sb_read_call(&task->call, current, regs, id, nr);
	task->call.flags = READ_ONCE(sb_filter.call_flags);
	task->declined = false;
	task->facts_size = 0;
	task->nr_woken = 0;
	task->sleeps = current->nvcsw;
	if (!capture_entry(regs, task, syscall))
		return;
	task->call.start = ktime_get_ns();
	sb_task_open(task);
}

void sb_call_enter(struct pt_regs *regs, unsigned int id, int nr)
{
	preempt_disable();
	/* Again, for sb_filter_set_syscalls() waits only for probes that have got here. */
	if (likely(READ_ONCE(sb_gate[id]) & SB_GATE_ENTRY && sb_filter_task(id)))
		open_call(regs, id, nr);
	preempt_enable();
}

/* A 32-bit program sees 32 bits of the result, and sigreturn restores no more. */
static long narrow_result(long ret, bool is_32bit)
{
	return is_32bit && IS_ERR_VALUE((long)(int)ret) ? (int)ret : ret;
}

static noinline void return_with_facts(struct pt_regs *regs, struct sb_task *task, u64 end)
{
	const struct sb_syscall *syscall = &sb_syscalls[task->call.id];
	/* A copy, since readers take the open call for one that has not returned. */
	struct sb_call call = task->call;
	struct sb_capture cap = SB_BEGIN_CAPTURE(&call, task->facts_size, SB_FACTS_MAX);

	/* A launcher's search of PATH is not the command's. */
	if (syscall->flags & SB_EXECS && sb_filter_awaits_exec())
		return;
	memcpy(cap.buffer, task->facts, task->facts_size);
	cap.missed = task->missed;
	/* So that both probes together mostly keep to the budget of one. */
	cap.view.work = task->facts_size ? min_t(int, task->work, SB_UNTIL_ARGUMENTS) / 2 : 0;
	sb_gather_output(&cap, syscall->row, task->returning);
	conclude(&cap, &call, task, syscall->flags & SB_PLACES_AT_ENTRY ? NULL : regs, end);
}

/* Is the call's record complete as it stands, and sure to pass? */
static __always_inline bool is_complete(const struct sb_task *task)
{
	u32 flags = sb_syscalls[task->call.id].flags;

	if (task->returning || task->missed || READ_ONCE(sb_filter.at_exit) ||
	    task->call.flags & (SB_CALL_FEW_FILES | SB_CALL_CUT))
		return false;
	return !(flags & (SB_FUTEX | SB_RESUMES | SB_EXECS)) ||
	       (sb_futex_role(flags, task->call.args[1]) == SB_FUTEX_WAKES &&
		task->call.ret <= 0 && !task->nr_woken);
}

static __always_inline void close_call(struct pt_regs *regs, struct sb_task *task, long ret)
{
	struct sb_call *call = &task->call;

	if (likely(!task->declined)) {
		u64 end = ktime_get_ns();

		call->ret = narrow_result(ret, call->is_32bit);
		call->state = SB_DONE;
		if (is_complete(task))
			submit(task, call, task->facts, task->facts_size, end);
		else
			return_with_facts(regs, task, end);
		if (unlikely(ret == -ERESTART_RESTARTBLOCK))
			note_interrupted(regs, task, call->id);
	}
	/* Only now, so that a reader finds the call either here or in the ring. */
	sb_task_close(task);
}

static noinline void return_unseen(struct pt_regs *regs, unsigned int id, long ret)
{
	bool is_32bit = id >= SB_IDS_PER_ABI;
	int nr = syscall_get_nr(current, regs);

	if (nr == -1 && sb_can_be_sigreturn(ret))
		id = sb_syscall_named("rt_sigreturn", is_32bit);
	if (!sb_is_selected(id) || (sb_syscalls[id].flags & SB_FORKS && !ret))
		return;
	record_at_once(regs, sb_task_find(current) ?: sb_task_create(), id, nr, SB_DONE,
		       narrow_result(ret, is_32bit));
}

void sb_call_exit(struct pt_regs *regs, unsigned int id, long ret)
{
	struct sb_task *task;

	preempt_disable();
	task = sb_task_find(current);
	if (likely(task && sb_task_is_open(task)))
		close_call(regs, task, ret);
	else if (sb_filter_task(id))
		return_unseen(regs, id, ret);
	else
		sb_ignore_if_unlisted();
	preempt_enable();
}

/* An exec has read its strings, and the memory that holds them is about to go. */
void sb_call_task_will_exec(void)
{
	struct sb_capture cap;
	struct sb_task *task;

	preempt_disable();
	task = sb_task_find(current);
	if (task && sb_task_is_open(task) && task->missed && !task->declined) {
		cap = (struct sb_capture)SB_BEGIN_CAPTURE(&task->call, task->facts_size,
							  SB_ENTRY_FACTS_MAX);
		memcpy(cap.buffer, task->facts, task->facts_size);
		cap.missed = task->missed;
		sb_gather_missed(&cap, sb_syscalls[task->call.id].row);
		/* Readers expect the facts of an open call to hold still. */
		sb_task_close(task);
		task->missed = cap.missed;
		keep_facts(&cap, task);
		sb_task_open(task);
	}
	preempt_enable();
}

void sb_call_task_exits(void)
{
	struct sb_task *task = sb_task_find(current);

	if (!task)
		return;
	/* As in reboot(), or after an oops. */
	if (sb_task_is_open(task) && !task->declined) {
		struct sb_view view = SB_VIEW(&task->call, task->facts, task->facts_size);
		u64 end = ktime_get_ns();

		task->call.state = SB_NORETURN;
		if (sb_filter_outcome(&view, end - task->call.start, false) != SB_FAILS)
			submit(task, &task->call, task->facts, task->facts_size, end);
	}
	sb_task_destroy(task);
}
