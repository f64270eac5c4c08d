/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PID_H
#define SB_PID_H

#include "decode/type.h"

struct sb_task_name {
	char comm[TASK_COMM_LEN];
	u32 host_pid;		/* in the initial namespace, like the next */
	u32 host_tgid;
	bool in_namespace;	/* the caller knows it by another number */
};

/* A process or a thread; a group or a session, by its leader. */
extern const struct sb_type sb_pid, sb_pgid;
/* As kill() and wait4() read it: below -1, a group. */
extern const struct sb_type sb_pid_or_group;
/* In output: one that may have been reaped by the time the call returns. */
extern const struct sb_type sb_child_pid;

bool sb_name_pid(struct pid *pid, const struct pid_namespace *ns, struct sb_task_name *name);
void sb_print_named_pid(struct sb_printer *p, int nr, const struct sb_task_name *name);

#endif
