/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_EXITED_H
#define SB_EXITED_H

#include "pid.h"

int sb_exited_init(void);
void sb_exited_exit(void);
void sb_exited_forget_all(void);
void sb_exited_find_zombies(void);
void sb_exited_remember(struct task_struct *task);
bool sb_exited_name(const struct pid_namespace *ns, int nr, struct sb_task_name *name);

#endif
