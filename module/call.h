/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_CALL_H
#define SB_CALL_H

#include "task.h"

/* Selected calls whose entry there was no memory for. */
extern atomic64_t sb_untracked;

/* These run in the traced task, with preemption off. */
void sb_call_enter(struct pt_regs *regs, unsigned int id, int nr);
void sb_call_return(struct pt_regs *regs, struct sb_task *task, long ret);
void sb_call_return_unseen(struct pt_regs *regs, unsigned int id, long ret);
void sb_call_task_exits(void);

#endif
