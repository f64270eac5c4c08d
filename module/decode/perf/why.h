/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PERF_WHY_H
#define SB_PERF_WHY_H

#include "decode/type.h"

/* The three parts of the note on perf_event_open()'s first argument. */
void sb_capture_perf_failure(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_finish_perf_failure(struct sb_capture *cap);
void sb_print_perf_failure(struct sb_printer *p, const struct sb_type *type, u64 address);

#endif
