// SPDX-License-Identifier: GPL-2.0
/* Resource limits and usage. */
#include <linux/resource.h>

#include "resource.h"
#include "scalar.h"
#include "time.h"

#define USAGE(...)	SB_MEMBER2(struct rusage, struct compat_rusage, __VA_ARGS__)

static const struct sb_member rusage_members[] = {
	USAGE(ru_utime, sb_timeval),
	USAGE(ru_stime, sb_timeval),
	USAGE(ru_maxrss, sb_long, .optional = true),
	USAGE(ru_minflt, sb_long, .optional = true),
	USAGE(ru_majflt, sb_long, .optional = true),
	USAGE(ru_inblock, sb_long, .optional = true),
	USAGE(ru_oublock, sb_long, .optional = true),
	USAGE(ru_nvcsw, sb_long, .optional = true),
	USAGE(ru_nivcsw, sb_long, .optional = true),
	{}
};

const struct sb_type sb_rusage = {
	SB_STRUCT2(struct rusage, struct compat_rusage, rusage_members),
};

static const struct sb_name resources[] = {
	SB_NAME(RLIMIT_CPU),
	SB_NAME(RLIMIT_FSIZE),
	SB_NAME(RLIMIT_DATA),
	SB_NAME(RLIMIT_STACK),
	SB_NAME(RLIMIT_CORE),
	SB_NAME(RLIMIT_RSS),
	SB_NAME(RLIMIT_NPROC),
	SB_NAME(RLIMIT_NOFILE),
	SB_NAME(RLIMIT_MEMLOCK),
	SB_NAME(RLIMIT_AS),
	SB_NAME(RLIMIT_LOCKS),
	SB_NAME(RLIMIT_SIGPENDING),
	SB_NAME(RLIMIT_MSGQUEUE),
	SB_NAME(RLIMIT_NICE),
	SB_NAME(RLIMIT_RTPRIO),
	SB_NAME(RLIMIT_RTTIME),
	{}
};

static const struct sb_name limits64[] = {
	SB_NAME(RLIM64_INFINITY),
	{}
};

static const struct sb_type limit64 = { SB_ENUM(limits64, u64) };

static const struct sb_member rlimit64_members[] = {
	SB_MEMBER(struct rlimit64, rlim_cur, limit64),
	SB_MEMBER(struct rlimit64, rlim_max, limit64),
	{}
};

static const struct sb_type rlimit64 = { SB_STRUCT(struct rlimit64, rlimit64_members) };

const struct sb_type sb_resource = { SB_ENUM(resources, u32), .prefix = "RLIMIT_" };
const struct sb_type sb_rlimit64_in = { SB_IN(rlimit64) };
const struct sb_type sb_rlimit64_out = { SB_OUT(rlimit64) };
