/* SPDX-License-Identifier: GPL-2.0 */
/* What is left of a sleep. */
#ifndef SB_TIMER_H
#define SB_TIMER_H

#include "decode/type.h"

extern const struct sb_type sb_time_left, sb_time_left64;
extern const struct sb_type sb_itimer_which, sb_itimerval_in, sb_itimerval_out;
extern const struct sb_type sb_itimerspec_in, sb_itimerspec_out;
extern const struct sb_type sb_itimerspec64_in, sb_itimerspec64_out;
extern const struct sb_type sb_timer_event, sb_timer_flags;
extern const struct sb_type sb_timerfd_flags, sb_timerfd_set_flags;

#endif
