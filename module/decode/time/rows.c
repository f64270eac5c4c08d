// SPDX-License-Identifier: GPL-2.0
/* Clocks, sleeps and timers. */
#include "time.h"

static const struct sb_type seconds_in = { SB_IN(sb_long) };
static const struct sb_type seconds_out = { SB_OUT(sb_long) };
static const struct sb_type timeval_in = { SB_IN(sb_timeval) };
static const struct sb_type timeval_out = { SB_OUT(sb_timeval) };
static const struct sb_type timezone_in = { SB_IN(sb_timezone) };
static const struct sb_type timezone_out = { SB_OUT(sb_timezone) };

const struct sb_row sb_time_rows[] = {
	SB_ROW(time, 0, sb_long, SB_ARG(tloc, seconds_out)),
	SB_ROW(stime, 0, sb_long, SB_ARG(tptr, seconds_in)),
	SB_ROW(gettimeofday, 0, sb_long,
	       SB_ARG(tv, timeval_out), SB_ARG(tz, timezone_out)),
	SB_ROW(settimeofday, 0, sb_long,
	       SB_ARG(tv, timeval_in), SB_ARG(tz, timezone_in)),
	SB_ROW(adjtimex, 0, sb_clock_state, SB_ARG(txc_p, sb_timex)),
	SB_ROW(clock_gettime, 0, sb_long,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(tp, sb_timespec_out)),
	SB_ROW(clock_gettime64, 0, sb_long,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(tp, sb_timespec64_out)),
	SB_ROW(clock_settime, 0, sb_long,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(tp, sb_timespec_in)),
	SB_ROW(clock_settime64, 0, sb_long,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(tp, sb_timespec64_in)),
	SB_ROW(clock_getres, 0, sb_long,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(tp, sb_timespec_out)),
	SB_ROW(clock_getres_time64, 0, sb_long,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(tp, sb_timespec64_out)),
	SB_ROW(clock_adjtime, 0, sb_clock_state,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(utx, sb_timex)),
	SB_ROW(clock_adjtime64, 0, sb_clock_state,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(utx, sb_timex64)),

	SB_ROW(nanosleep, SB_ZERO_IS_TIMEOUT, sb_long,
	       SB_ARG(rqtp, sb_timespec_in), SB_ARG(rmtp, sb_time_left)),
	SB_ROW(clock_nanosleep, SB_ZERO_IS_TIMEOUT, sb_long,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(flags, sb_timer_flags),
	       SB_ARG(rqtp, sb_timespec_in), SB_ARG(rmtp, sb_time_left)),
	SB_ROW(clock_nanosleep_time64, SB_ZERO_IS_TIMEOUT, sb_long,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(flags, sb_timer_flags),
	       SB_ARG(rqtp, sb_timespec64_in), SB_ARG(rmtp, sb_time_left64)),

	SB_ROW(alarm, 0, sb_uint, SB_ARG(seconds, sb_uint)),
	SB_ROW(getitimer, 0, sb_long,
	       SB_ARG(which, sb_itimer_which), SB_ARG(value, sb_itimerval_out)),
	SB_ROW(setitimer, 0, sb_long,
	       SB_ARG(which, sb_itimer_which), SB_ARG(value, sb_itimerval_in),
	       SB_ARG(ovalue, sb_itimerval_out)),
	SB_ROW(timer_create, 0, sb_long,
	       SB_ARG(which_clock, sb_any_clock), SB_ARG(timer_event_spec, sb_timer_event),
	       SB_ARG(created_timer_id, sb_int_out)),
	SB_ROW(timer_settime, 0, sb_long,
	       SB_ARG(timer_id, sb_int), SB_ARG(flags, sb_timer_flags),
	       SB_ARG(new_setting, sb_itimerspec_in), SB_ARG(old_setting, sb_itimerspec_out)),
	SB_ROW(timer_settime64, 0, sb_long,
	       SB_ARG(timer_id, sb_int), SB_ARG(flags, sb_timer_flags),
	       SB_ARG(new_setting, sb_itimerspec64_in), SB_ARG(old_setting, sb_itimerspec64_out)),
	SB_ROW(timer_gettime, 0, sb_long,
	       SB_ARG(timer_id, sb_int), SB_ARG(setting, sb_itimerspec_out)),
	SB_ROW(timer_gettime64, 0, sb_long,
	       SB_ARG(timer_id, sb_int), SB_ARG(setting, sb_itimerspec64_out)),
	SB_ROW(timer_getoverrun, 0, sb_long, SB_ARG(timer_id, sb_int)),
	SB_ROW(timer_delete, 0, sb_long, SB_ARG(timer_id, sb_int)),
	SB_ROW(timerfd_create, 0, sb_fd,
	       SB_ARG(clockid, sb_clockid), SB_ARG(flags, sb_timerfd_flags)),
	SB_ROW(timerfd_settime, 0, sb_long,
	       SB_ARG(ufd, sb_fd), SB_ARG(flags, sb_timerfd_set_flags),
	       SB_ARG(utmr, sb_itimerspec_in), SB_ARG(otmr, sb_itimerspec_out)),
	SB_ROW(timerfd_settime64, 0, sb_long,
	       SB_ARG(ufd, sb_fd), SB_ARG(flags, sb_timerfd_set_flags),
	       SB_ARG(utmr, sb_itimerspec64_in), SB_ARG(otmr, sb_itimerspec64_out)),
	SB_ROW(timerfd_gettime, 0, sb_long,
	       SB_ARG(ufd, sb_fd), SB_ARG(otmr, sb_itimerspec_out)),
	SB_ROW(timerfd_gettime64, 0, sb_long,
	       SB_ARG(ufd, sb_fd), SB_ARG(otmr, sb_itimerspec64_out)),
	{}
};
