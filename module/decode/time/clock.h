/* SPDX-License-Identifier: GPL-2.0 */
/* Beyond sb_clockid: the CPU-time clock of a task, or a clock device's fd. */
#ifndef SB_CLOCK_H
#define SB_CLOCK_H

#include "decode/type.h"

extern const struct sb_type sb_any_clock;
extern const struct sb_type sb_timezone;
/* In a 32-bit call sb_timex has 32-bit members, and sb_timex64 has not. */
extern const struct sb_type sb_timex, sb_timex64, sb_clock_state;

#endif
