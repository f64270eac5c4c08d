// SPDX-License-Identifier: GPL-2.0
/* The way of one call, from its registers at entry to its record in the ring. */
#include <linux/ktime.h>
#include <linux/seccomp.h>

#include "call.h"
#include "errors.h"
#include "filter/filter.h"
#include "futexes.h"
#include "gather.h"
#include "reports/locks.h"
#include "reports/summary.h"
#include "symbols/place.h"
#include "wake.h"

atomic64_t sb_untracked;

static __always_inline void submit(struct sb_task *task, const struct sb_call *call,
				   const void *facts, u32 size, u64 end)
{
	if (unlikely(call->flags & SB_CALL_UNDECIDED)) {
		atomic64_inc(&sb_undecided);
	} else {
		sb_summary_count(call, facts, size, end);
		if (unlikely(call->flags & SB_CALL_NO_LINE))
			return;
	}
	sb_write_in_order(task, call, facts, size, end);
}

/* The last filters and the notes. @regs is NULL if the call's places are already dealt with. */
static void conclude(struct sb_capture *cap, struct sb_call *call, struct sb_task *task,
		     struct pt_regs *regs, u64 end)
{
	u32 flags = sb_syscalls[call->id].flags;
	bool name_futexes = false;

	if (READ_ONCE(sb_filter.at_exit) &&
	    !sb_filter_outcome(call, cap->buffer, cap->view.size, end))
		return;
	if (flags & (SB_FUTEX | SB_RESUMES) && call->state == SB_DONE)
		name_futexes = sb_capture_wakeups(cap, call->flags & SB_CALL_UNSEEN ? NULL : task);
	if (regs && (name_futexes || sb_wants_callers()) &&
	    !sb_capture_places(cap, call, regs, name_futexes, true))
		return;
	if (flags & SB_PERF && sb_failed(call))
		call->flags |= SB_CALL_UNFINISHED;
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

/*
 * Seccomp skips the entry probe, but so does a call that began before tracing.
 * Where that cannot be ruled out, only the errors that filters commonly give count.
 */
static void suspect_seccomp(struct sb_call *call, const struct sb_task *task)
{
	u64 traced_since = READ_ONCE(sb_filter.changed_at);

	if (!seccomp_mode(&current->seccomp))
		return;
	if (sigismember(&current->pending.signal, SIGSYS) && !sb_failed(call)) {
		/* It trapped, and the register holds no result. */
		call->state = SB_NORETURN;
		call->flags |= SB_CALL_SECCOMP;
	} else if (call->ret == -EPERM || call->ret == -ENOSYS || call->ret == -EACCES ||
		   (sb_failed(call) && !sb_is_restart(-call->ret) &&
		    max(current->start_time, task ? task->last_end : 0) > traced_since)) {
		call->flags |= SB_CALL_SECCOMP;
	}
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
			suspect_seccomp(&call, task);
	}
	if (moved_on && rcu_access_pointer(sb_filter.symbols))
		return;

	cap = (struct sb_capture)SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX);
	if (moved_on)
		call.flags |= SB_CALL_NO_ARGS;
	else
		returning = sb_gather_input(&cap, syscall);
	if (!sb_filter_arguments(&cap))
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
		atomic64_inc(&sb_untracked);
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
		atomic64_inc(&sb_untracked);
	return task;
}

/* What only some calls and some filters need. False if the call is not to be opened. */
static noinline bool enter_with_care(struct pt_regs *regs, struct sb_capture *cap,
				     struct sb_task *task)
{
	u32 flags = sb_syscalls[task->call.id].flags;

	if (flags & SB_RESUMES && !enter_restart(regs, cap, task))
		return false;
	task->declined = !sb_filter_arguments(cap) ||
			 (flags & SB_PLACES_AT_ENTRY &&
			  !sb_capture_places(cap, &task->call, regs, false, true));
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
	if (cap.view.size && !sb_task_keep_facts(task, cap.buffer, cap.view.size)) {
		atomic64_inc(&sb_untracked);
		return false;
	}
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
	sb_gather_output(&cap, syscall->row, task->returning);
	conclude(&cap, &call, task, syscall->flags & SB_PLACES_AT_ENTRY ? NULL : regs, end);
}

/* Is the call's record complete as it stands, and sure to pass? */
static __always_inline bool is_complete(const struct sb_task *task)
{
	u32 flags = sb_syscalls[task->call.id].flags;

	if (task->returning || task->missed || READ_ONCE(sb_filter.at_exit))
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

	/* No call is number -1, so anything but ENOSYS is what sigreturn restored. */
	if (nr == -1 && ret != -ENOSYS)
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

void sb_call_task_exits(void)
{
	struct sb_task *task = sb_task_find(current);

	if (!task)
		return;
	/* As in reboot(), or after an oops. */
	if (sb_task_is_open(task) && !task->declined) {
		u64 end = ktime_get_ns();

		task->call.state = SB_NORETURN;
		if (sb_filter_outcome(&task->call, task->facts, task->facts_size, end))
			submit(task, &task->call, task->facts, task->facts_size, end);
	}
	sb_task_destroy(task);
}
