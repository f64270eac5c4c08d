/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_CALL_H
#define SB_CALL_H

#include "threads/task.h"

/* These run in the traced task. The last needs preemption off, and the others turn it off. */
void sb_call_enter(struct pt_regs *regs, unsigned int id, int nr);
void sb_call_exit(struct pt_regs *regs, unsigned int id, long ret);
void sb_call_task_will_exec(void);
void sb_call_task_exits(void);

#endif
