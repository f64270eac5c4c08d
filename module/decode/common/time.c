// SPDX-License-Identifier: GPL-2.0
/* Time values and clocks. */
#include <linux/time.h>

#include "common.h"

static const struct sb_member timespec_members[] = {
	SB_MEMBER2(struct __kernel_timespec, struct old_timespec32, tv_sec, sb_s64),
	SB_MEMBER2(struct __kernel_timespec, struct old_timespec32, tv_nsec, sb_long),
	{}
};

/* The kernel ignores the top half of a 32-bit caller's tv_nsec, as sb_long does. */
static const struct sb_member timespec64_members[] = {
	SB_MEMBER(struct __kernel_timespec, tv_sec, sb_s64),
	SB_MEMBER(struct __kernel_timespec, tv_nsec, sb_long),
	{}
};

static const struct sb_member timeval_members[] = {
	SB_MEMBER2(struct __kernel_old_timeval, struct old_timeval32, tv_sec, sb_long),
	SB_MEMBER2(struct __kernel_old_timeval, struct old_timeval32, tv_usec, sb_long),
	{}
};

const struct sb_type sb_timespec = {
	SB_PLAIN_STRUCT2(struct __kernel_timespec, struct old_timespec32, timespec_members),
};

const struct sb_type sb_timeval = {
	SB_PLAIN_STRUCT2(struct __kernel_old_timeval, struct old_timeval32, timeval_members),
};

const struct sb_type sb_timespec64 = { SB_STRUCT(struct __kernel_timespec, timespec64_members) };
const struct sb_type sb_timespec_in = { SB_IN(sb_timespec) };
const struct sb_type sb_timespec_out = { SB_OUT(sb_timespec) };
const struct sb_type sb_timespec64_in = { SB_IN(sb_timespec64) };
const struct sb_type sb_timespec64_out = { SB_OUT(sb_timespec64) };

static const struct sb_name clocks[] = {
	SB_NAME(CLOCK_REALTIME),
	SB_NAME(CLOCK_MONOTONIC),
	SB_NAME(CLOCK_PROCESS_CPUTIME_ID),
	SB_NAME(CLOCK_THREAD_CPUTIME_ID),
	SB_NAME(CLOCK_MONOTONIC_RAW),
	SB_NAME(CLOCK_REALTIME_COARSE),
	SB_NAME(CLOCK_MONOTONIC_COARSE),
	SB_NAME(CLOCK_BOOTTIME),
	SB_NAME(CLOCK_REALTIME_ALARM),
	SB_NAME(CLOCK_BOOTTIME_ALARM),
	SB_NAME(CLOCK_TAI),
	SB_NAME_AS(CLOCK_AUX, 16),
	{}
};

const struct sb_type sb_clockid = { SB_ENUM(clocks, clockid_t), .prefix = "CLOCK_" };
