/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_WAKE_H
#define SB_WAKE_H

#include "task.h"
#include "types/capture.h"

/* From the probe on sched_waking. */
void sb_task_wakes(struct task_struct *woken);

/* At a call's exit; @task is NULL if its entry was not seen. Do its futexes deserve names? */
bool sb_capture_wakeups(struct sb_capture *cap, const struct sb_task *task);

#endif
