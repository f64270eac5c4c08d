/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_INSPECT_H
#define SB_INSPECT_H

#include "capture/record.h"

/* Records are of SB_READER_RECORD_MAX bytes, and may come out unfinished. */
bool sb_inspect_sleeper(struct task_struct *task, struct sb_record *record,
			unsigned long *switches);
bool sb_inspect_waiter(struct task_struct *task, struct sb_record *record);
bool sb_inspect_open_call(struct sb_record *record);
bool sb_slept_since(const struct task_struct *task, unsigned long switches);
struct task_struct *sb_next_traced_thread(int *tid);

#endif
