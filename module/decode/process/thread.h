/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_THREAD_H
#define SB_THREAD_H

#include "decode/type.h"

extern const struct sb_type sb_personality, sb_rseq_flags;
extern const struct sb_type sb_membarrier_cmd, sb_membarrier_flags, sb_membarrier_cpu;
extern const struct sb_type sb_membarrier_result;
/* x86 alone has these. */
extern const struct sb_type sb_arch_prctl_option, sb_arch_prctl_operand;
extern const struct sb_type sb_user_desc, sb_ldt_entry;

#endif
