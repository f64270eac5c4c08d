/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_TIME_H
#define SB_TIME_H

#include "decode/type.h"

/* In a 32-bit call sb_timespec has 32-bit seconds, and sb_timespec64 has not. */
extern const struct sb_type sb_timespec, sb_timespec_in, sb_timespec_out;
extern const struct sb_type sb_timespec64, sb_timespec64_in, sb_timespec64_out;
extern const struct sb_type sb_timeval, sb_clockid;

#endif
