// SPDX-License-Identifier: GPL-2.0
/* A file's access and modification times, as the utime() family sets them. */
#include <linux/stat.h>
#include <linux/utime.h>

#include "fs.h"

static const struct sb_name nanosecond_names[] = {
	SB_NAME(UTIME_NOW),
	SB_NAME(UTIME_OMIT),
	{}
};

static const struct sb_type nanoseconds = {
	.print = sb_print_enum, .names = nanosecond_names, SB_WORD, .flags = SB_SIGNED,
};

#define UTIMBUF(...)	SB_MEMBER2(struct utimbuf, struct old_utimbuf32, __VA_ARGS__)
#define TIMESPEC(...)	SB_MEMBER2(struct __kernel_timespec, struct old_timespec32, __VA_ARGS__)

static const struct sb_member utimbuf_members[] = {
	UTIMBUF(actime, sb_long),
	UTIMBUF(modtime, sb_long),
	{}
};

static const struct sb_member timespec_members[] = {
	TIMESPEC(tv_sec, sb_s64),
	TIMESPEC(tv_nsec, nanoseconds),
	{}
};

static const struct sb_member timespec64_members[] = {
	SB_MEMBER(struct __kernel_timespec, tv_sec, sb_s64),
	SB_MEMBER(struct __kernel_timespec, tv_nsec, nanoseconds),
	{}
};

static const struct sb_type utimbuf = {
	SB_STRUCT2(struct utimbuf, struct old_utimbuf32, utimbuf_members),
};

static const struct sb_type timespec = {
	SB_STRUCT2(struct __kernel_timespec, struct old_timespec32, timespec_members),
};

static const struct sb_type timespec64 = {
	SB_STRUCT(struct __kernel_timespec, timespec64_members),
};

static u64 two(struct sb_view *view)
{
	return 2;
}

const struct sb_type sb_utimbuf = { SB_IN(utimbuf) };
const struct sb_type sb_utimes = { SB_IN(sb_timeval), SB_ELEMENTS(0), .count = two };
const struct sb_type sb_utimens = { SB_IN(timespec), SB_ELEMENTS(0), .count = two };
const struct sb_type sb_utimens64 = { SB_IN(timespec64), SB_ELEMENTS(0), .count = two };
