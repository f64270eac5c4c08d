/* SPDX-License-Identifier: GPL-2.0 */
/* From registers and a row to a call and its facts. */
#ifndef SB_GATHER_H
#define SB_GATHER_H

#include "base/arch.h"
#include "table.h"

/* Facts are gathered here, since their size is not known until they are. */
extern void __percpu *sb_scratch;
/* And here one instance's subset of them is put together. */
extern void __percpu *sb_subset_scratch;

int sb_gather_init(void);
void sb_gather_exit(void);

static __always_inline void sb_identify_caller(struct sb_call *call, const struct task_struct *task,
					       unsigned int id)
{
	call->pid = task->tgid;
	memcpy(call->comm, task->comm, TASK_COMM_LEN);
	call->tid = task->pid;
	call->id = id;
	call->flags = 0;
}

static __always_inline void sb_read_call_as(struct sb_call *call, enum sb_state state,
					    struct task_struct *task, struct pt_regs *regs,
					    unsigned int id, int nr)
{
	unsigned int i;

	static_assert(sizeof(*call->args) == sizeof(long));
	syscall_get_arguments(task, regs, (unsigned long *)call->args);
	if (unlikely(id >= SB_IDS_PER_ABI))
		for (i = 0; i < SB_NR_ARGS; i++)
			call->args[i] = (u32)call->args[i];
	call->nr = nr;
	/* These two share a word with the pid, which is stored next. */
	call->state = state;
	call->is_32bit = id >= SB_IDS_PER_ABI;
	sb_identify_caller(call, task, id);
}

static __always_inline void sb_read_call(struct sb_call *call, struct task_struct *task,
					 struct pt_regs *regs, unsigned int id, int nr)
{
	sb_read_call_as(call, SB_RUNNING, task, regs, id, nr);
}

/*
 * In a probe. The first @used bytes of the buffer are the caller's to fill. This is an
 * initializer since a struct that is returned gets cleared and copied twice over.
 */
#define SB_BEGIN_CAPTURE(of, used, most) {				\
	.view = SB_VIEW(of, this_cpu_ptr(sb_scratch), used),		\
	.buffer = this_cpu_ptr(sb_scratch), .capacity = (most),		\
}

static __always_inline u8 sb_capturing_slots(const struct sb_syscall *syscall,
					     const struct sb_call *call)
{
	return call->args[syscall->optional] ? syscall->capturing : syscall->capturing_without;
}

/* Returns those of @slots that have something to capture at exit. */
static __always_inline u8 sb_gather_input(struct sb_capture *cap, const struct sb_row *row,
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

void sb_gather_missed(struct sb_capture *cap, const struct sb_row *row);
void sb_gather_output(struct sb_capture *cap, const struct sb_row *row, unsigned long slots);

#endif
