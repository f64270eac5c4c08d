// SPDX-License-Identifier: GPL-2.0
/* Resource limits and usage. */
#include <linux/resource.h>
#include <linux/times.h>

#include "process.h"

#define USAGE(...)	SB_MEMBER2(struct rusage, struct compat_rusage, __VA_ARGS__)

static const struct sb_member rusage_members[] = {
	USAGE(ru_utime, sb_timeval),
	USAGE(ru_stime, sb_timeval, .brief = SB_LAST),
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

static const struct sb_name limits32[] = {
	SB_NAME_AS(RLIM_INFINITY, U32_MAX),
	{}
};

static const struct sb_type limit32 = { SB_ENUM(limits32, u32) };

static const struct sb_member rlimit32_members[] = {
	SB_MEMBER(struct compat_rlimit, rlim_cur, limit32),
	SB_MEMBER(struct compat_rlimit, rlim_max, limit32),
	{}
};

static const struct sb_type rlimit32 = { SB_STRUCT(struct compat_rlimit, rlimit32_members) };

const struct sb_type sb_rlimit32_in = { SB_IN(rlimit32) };
const struct sb_type sb_rlimit32_out = { SB_OUT(rlimit32) };

static const struct sb_name rusage_targets[] = {
	SB_NAME(RUSAGE_SELF),
	SB_NAME(RUSAGE_CHILDREN),
	SB_NAME(RUSAGE_THREAD),
	{}
};

const struct sb_type sb_rusage_who = { SB_ENUM(rusage_targets, int), .prefix = "RUSAGE_" };

static const struct sb_member tms_members[] = {
	SB_MEMBER2(struct tms, struct compat_tms, tms_utime, sb_long),
	SB_MEMBER2(struct tms, struct compat_tms, tms_stime, sb_long),
	SB_MEMBER2(struct tms, struct compat_tms, tms_cutime, sb_long),
	SB_MEMBER2(struct tms, struct compat_tms, tms_cstime, sb_long),
	{}
};

const struct sb_type sb_tms = { SB_STRUCT2(struct tms, struct compat_tms, tms_members) };
