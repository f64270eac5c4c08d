// SPDX-License-Identifier: GPL-2.0
/* The way of one call, from its registers at entry to its record in the ring. */
#include <linux/ktime.h>

#include "arch.h"
#include "call.h"
#include "filter/filter.h"
#include "ring.h"
#include "syscalls/table.h"

/* Facts are gathered here, since their size is not known until they are. */
static void __percpu *scratch;
static atomic64_t untracked;

int sb_calls_init(void)
{
	scratch = __alloc_percpu(SB_FACTS_MAX, sizeof(u64));
	return scratch ? 0 : -ENOMEM;
}

void sb_calls_exit(void)
{
	free_percpu(scratch);
}

u64 sb_calls_untracked(void)
{
	return atomic64_read(&untracked);
}

void sb_calls_clear(void)
{
	atomic64_set(&untracked, 0);
}

static __always_inline void read_call(struct sb_call *call, struct pt_regs *regs, unsigned int id,
				      int nr)
{
	unsigned int i;

	static_assert(sizeof(*call->args) == sizeof(long));
	syscall_get_arguments(current, regs, (unsigned long *)call->args);
	call->is_32bit = id >= SB_IDS_PER_ABI;
	call->state = SB_RUNNING;
	if (unlikely(call->is_32bit))
		for (i = 0; i < SB_NR_ARGS; i++)
			call->args[i] = (u32)call->args[i];
	memcpy(call->comm, current->comm, TASK_COMM_LEN);
	call->pid = current->tgid;
	call->tid = current->pid;
	call->nr = nr;
	call->id = id;
	call->flags = 0;
}

static __always_inline struct sb_capture begin_capture(const struct sb_call *call, u32 size,
						       u32 capacity)
{
	void *buffer = this_cpu_ptr(scratch);

	return (struct sb_capture){
		.view = sb_view_of(call, buffer, size), .buffer = buffer, .capacity = capacity,
	};
}

/* Returns the slots that have something to capture at exit. */
static __always_inline u8 capture_entry(struct sb_capture *cap, const struct sb_row *row,
					unsigned long slots)
{
	u8 returning = 0;

	for (; slots; slots &= slots - 1) {
		unsigned int slot = __ffs(slots);
		const struct sb_type *type = sb_open_slot(&cap->view, row, slot);

		if (!type)
			continue;
		if (type->capture_out || (slot == SB_RESULT && type->capture))
			returning |= BIT(slot);
		if (type->capture && slot != SB_RESULT)
			type->capture(cap, type,
				      sb_narrow(&cap->view, type, cap->view.call->args[slot]));
	}
	return returning;
}

static void capture_exit(struct sb_capture *cap, const struct sb_row *row, unsigned long slots)
{
	const struct sb_call *call = cap->view.call;

	/* The call has faulted in what we could not read at entry. */
	if (cap->missed && !(row->flags & SB_EXECS && !call->ret)) {
		unsigned long missed = cap->missed;
		unsigned int slot;

		cap->retrying = true;
		for_each_set_bit(slot, &missed, SB_NR_ARGS) {
			const struct sb_type *type = sb_open_slot(&cap->view, row, slot);

			if (type && !(type->flags & SB_NO_RETRY))
				sb_capture(cap, type, call->args[slot]);
		}
		cap->retrying = false;
	}

	for (; slots; slots &= slots - 1) {
		unsigned int slot = __ffs(slots);
		const struct sb_type *type = sb_open_slot(&cap->view, row, slot);

		if (!type || (slot == SB_RESULT && !sb_succeeded(call)))
			continue;
		cap->view.slot |= SB_OUTPUT;
		/* A result is not a pointer to output: it is looked up as input is. */
		cap->returning = slot != SB_RESULT;
		sb_capture(cap, type, sb_slot_value(&cap->view, slot));
	}
}

/* A thread's records get rising times even where the clock is coarse, to keep their order. */
static __always_inline void submit(struct sb_task *task, const struct sb_call *call,
				   const void *facts, u32 size, u64 end)
{
	if (unlikely(sb_filter_has_outcome()) && !sb_filter_outcome(call, facts, size, end))
		return;
	if (task)
		task->last_end = sb_ring_write(call, facts, size, max(end, task->last_end + 1));
	else
		sb_ring_write(call, facts, size, end);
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
	cap->view.slot = SB_NOTES;
	sb_capture_bytes(cap, SB_FACT_RESUMES, task->interrupted.id, "", 0);
	return sb_is_selected(task->call.id) || sb_is_selected(task->interrupted.id);
}

/* For a call that is recorded in one step: it never returns, or its entry was not seen. */
static noinline void record_at_once(struct pt_regs *regs, struct sb_task *task, unsigned int id,
				    int nr, enum sb_state state, long ret)
{
	const struct sb_syscall *syscall = &sb_syscalls[id];
	struct sb_capture cap;
	struct sb_call call;
	u8 returning = 0;

	read_call(&call, regs, id, nr);
	call.start = ktime_get_ns();
	call.state = state;
	call.ret = ret;
	if (state == SB_DONE)
		call.flags = SB_CALL_UNSEEN;

	cap = begin_capture(&call, 0, SB_FACTS_MAX);
	if (state == SB_DONE && syscall->flags & SB_EXECS && !ret)
		call.flags |= SB_CALL_NO_ARGS;
	else
		returning = capture_entry(&cap, syscall->row, syscall->capturing);
	if (sb_filter_has_arguments() && !sb_filter_arguments(&cap))
		return;
	cap.missed = 0;
	if (state == SB_DONE)
		capture_exit(&cap, syscall->row, returning);
	submit(task, &call, cap.buffer, cap.view.size, call.start);
	if (task && ret == -ERESTART_RESTARTBLOCK)
		note_interrupted(regs, task, id);
}

void sb_call_enter(struct pt_regs *regs, unsigned int id, int nr)
{
	const struct sb_syscall *syscall = &sb_syscalls[id];
	struct sb_task *task = sb_task_find(current);
	struct sb_capture cap;

	if (unlikely(syscall->flags & SB_NEVER_RETURNS)) {
		record_at_once(regs, task, id, nr, SB_NORETURN, 0);
		return;
	}
	if (unlikely(!task)) {
		if (!sb_is_selected(id))
			return;
		task = sb_task_create();
		if (!task)
			goto no_room;
	} else if (unlikely(sb_task_is_open(task))) {
		/* A ptracer changed the number of the last call, and we missed its exit. */
		atomic64_inc(&untracked);
		sb_task_close(task);
	}

	read_call(&task->call, regs, id, nr);
	cap = begin_capture(&task->call, 0, SB_ENTRY_FACTS_MAX);
	task->returning = capture_entry(&cap, syscall->row, syscall->capturing);
	task->missed = cap.missed;
	task->declined = false;
	task->facts_size = 0;
	if (unlikely(syscall->flags & SB_RESUMES) && !enter_restart(regs, &cap, task))
		return;
	if (unlikely(sb_filter_has_arguments()) && !sb_filter_arguments(&cap))
		task->declined = true;
	else if (cap.view.size && !sb_task_keep_facts(task, cap.buffer, cap.view.size))
		goto no_room;

	task->call.start = ktime_get_ns();
	sb_task_open(task);
	return;

no_room:
	/* It will still get its line, as a call whose entry was not seen. */
	atomic64_inc(&untracked);
}

/* A 32-bit program sees 32 bits of the result, and sigreturn restores no more. */
static long narrow_result(long ret, bool is_32bit)
{
	return is_32bit && IS_ERR_VALUE((long)(int)ret) ? (int)ret : ret;
}

static noinline void return_with_facts(struct sb_task *task, u64 end)
{
	struct sb_capture cap = begin_capture(&task->call, task->facts_size, SB_FACTS_MAX);

	/* A launcher's search of PATH is not the command's. */
	if (sb_syscalls[task->call.id].flags & SB_EXECS && sb_filter_awaits_exec())
		return;
	memcpy(cap.buffer, task->facts, task->facts_size);
	cap.missed = task->missed;
	capture_exit(&cap, sb_syscalls[task->call.id].row, task->returning);
	submit(task, &task->call, cap.buffer, cap.view.size, end);
}

void sb_call_return(struct pt_regs *regs, struct sb_task *task, long ret)
{
	struct sb_call *call = &task->call;

	if (likely(!task->declined)) {
		u64 end = ktime_get_ns();

		call->ret = narrow_result(ret, call->is_32bit);
		call->state = SB_DONE;
		if (task->returning || task->missed)
			return_with_facts(task, end);
		else
			submit(task, call, task->facts, task->facts_size, end);
		if (unlikely(ret == -ERESTART_RESTARTBLOCK))
			note_interrupted(regs, task, call->id);
	}
	/* Only now, so that a reader finds the call either here or in the ring. */
	sb_task_close(task);
}

void sb_call_return_unseen(struct pt_regs *regs, unsigned int id, long ret)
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

void sb_call_task_exits(void)
{
	struct sb_task *task = sb_task_find(current);

	if (!task)
		return;
	/* As in reboot(), or after an oops. */
	if (sb_task_is_open(task) && !task->declined) {
		task->call.state = SB_NORETURN;
		submit(task, &task->call, task->facts, task->facts_size, ktime_get_ns());
	}
	sb_task_destroy(task);
}
