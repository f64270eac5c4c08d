/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SECCOMP_H
#define SB_SECCOMP_H

#include "decode/type.h"

extern const struct sb_type sb_seccomp_op, sb_seccomp_operand;
/* For prctl(): the mode in its second argument, and the filter that may follow. */
extern const struct sb_type sb_seccomp_mode, sb_seccomp_mode_filter;

#endif
