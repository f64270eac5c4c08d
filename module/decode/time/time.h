/* SPDX-License-Identifier: GPL-2.0 */
/* Clocks and timers. */
#ifndef SB_TIME_H
#define SB_TIME_H

#include "decode/common/common.h"

extern const struct sb_row sb_time_rows[];

/* clock.c */
extern const struct sb_type sb_any_clock;
extern const struct sb_type sb_timezone;
/* In a 32-bit call sb_timex has 32-bit members, and sb_timex64 has not. */
extern const struct sb_type sb_timex, sb_timex64, sb_clock_state;

/* timer.c */
extern const struct sb_type sb_time_left, sb_time_left64;
extern const struct sb_type sb_itimer_which, sb_itimerval_in, sb_itimerval_out;
extern const struct sb_type sb_itimerspec_in, sb_itimerspec_out;
extern const struct sb_type sb_itimerspec64_in, sb_itimerspec64_out;
extern const struct sb_type sb_timer_event, sb_timer_flags;
extern const struct sb_type sb_timerfd_flags, sb_timerfd_set_flags;

#endif
