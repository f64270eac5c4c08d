/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_WAKE_H
#define SB_WAKE_H

#include "capture/capture.h"
#include "threads/task.h"

/* From the scheduler's probe, in the waker. */
void sb_task_wakes(struct task_struct *woken);

/*
 * At the exit of a futex call: the notes on who woke whom. They return whether it slept or
 * woke someone. The second is for one whose entry was not seen, and that took @duration at least.
 */
bool sb_capture_wakeups(struct sb_capture *cap, const struct sb_task *task);
bool sb_capture_unseen_wait(struct sb_capture *cap, u64 duration);
void sb_capture_waited(struct sb_capture *cap, u64 since);

#endif
