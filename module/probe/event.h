/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_EVENT_H
#define SB_EVENT_H

#include <linux/signal_types.h>

/* These run in the task itself, with preemption off. */
void sb_event_signal(int sig, const kernel_siginfo_t *info);
void sb_event_task_exits(void);

#endif
