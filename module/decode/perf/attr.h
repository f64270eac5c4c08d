/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PERF_EVENT_H
#define SB_PERF_EVENT_H

#include "decode/type.h"

extern const struct sb_type sb_perf_attr, sb_perf_open_attr, sb_perf_pid, sb_perf_flags;

#endif
