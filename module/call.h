/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_CALL_H
#define SB_CALL_H

#include "task.h"

/* Selected calls whose entry there was no memory for. */
extern atomic64_t sb_untracked;

/* These run in the traced task. The first two turn preemption off, and the last needs it off. */
void sb_call_enter(struct pt_regs *regs, unsigned int id, int nr);
void sb_call_exit(struct pt_regs *regs, unsigned int id, long ret);
void sb_call_task_exits(void);

#endif
