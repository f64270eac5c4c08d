/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_UNSEEN_H
#define SB_UNSEEN_H

#include "threads/task.h"

void sb_entry_was_lost(void);
u64 sb_unseen_since(const struct task_struct *thread, const struct sb_task *task);
u64 sb_unseen_duration(const struct sb_call *call, const struct sb_task *task);
bool sb_can_be_sigreturn(long ret);
void sb_suspect_seccomp(struct sb_call *call, const struct sb_task *task,
			const struct pt_regs *regs);

#endif
