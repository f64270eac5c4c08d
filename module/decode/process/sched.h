/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SCHED_H
#define SB_SCHED_H

#include "decode/type.h"

extern const struct sb_type sb_sched_policy, sb_sched_param_in, sb_sched_param_out;
extern const struct sb_type sb_sched_attr_in, sb_sched_attr_out;
/* A set of CPUs or of memory nodes: [0-3, 8]. */
extern const struct sb_type sb_bitmap, sb_cpu_mask_in, sb_cpu_mask_out;
extern const struct sb_type sb_prio_which, sb_prio_who, sb_ioprio_which, sb_ioprio_who, sb_ioprio;

#endif
