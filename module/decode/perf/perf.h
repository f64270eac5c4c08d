/* SPDX-License-Identifier: GPL-2.0 */
/* perf_event_open(), and why it failed. */
#ifndef SB_PERF_H
#define SB_PERF_H

#include "decode/common/common.h"

extern const struct sb_row sb_perf_rows[];

/* attr.c */
extern const struct sb_type sb_perf_attr, sb_perf_open_attr, sb_perf_pid, sb_perf_flags;

/* why.c: The three parts of the note on perf_event_open()'s first argument. */
void sb_capture_perf_failure(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_finish_perf_failure(struct sb_capture *cap);
void sb_print_perf_failure(struct sb_printer *p, const struct sb_type *type, u64 address);

#endif
