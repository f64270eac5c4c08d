// SPDX-License-Identifier: GPL-2.0
/* Positions in a file, and what can be done to a range of one. */
#include <linux/fadvise.h>
#include <uapi/linux/falloc.h>
#include <linux/fs.h>
#include <linux/splice.h>

#include "fs.h"

static const struct sb_name whence_names[] = {
	SB_NAME(SEEK_SET),
	SB_NAME(SEEK_CUR),
	SB_NAME(SEEK_END),
	SB_NAME(SEEK_DATA),
	SB_NAME(SEEK_HOLE),
	{}
};

const struct sb_type sb_whence = { SB_ENUM(whence_names, u32), .prefix = "SEEK_" };
const struct sb_type sb_offset_inout = { SB_INOUT(sb_long) };
const struct sb_type sb_offset64_inout = { SB_INOUT(sb_s64) };
const struct sb_type sb_offset64_out = { SB_OUT(sb_s64) };

static const struct sb_name fallocate_mode[] = {
	SB_NAME(FALLOC_FL_KEEP_SIZE),
	SB_NAME(FALLOC_FL_PUNCH_HOLE),
	SB_NAME(FALLOC_FL_NO_HIDE_STALE),
	SB_NAME(FALLOC_FL_COLLAPSE_RANGE),
	SB_NAME(FALLOC_FL_ZERO_RANGE),
	SB_NAME(FALLOC_FL_INSERT_RANGE),
	SB_NAME(FALLOC_FL_UNSHARE_RANGE),
	SB_NAME_AS(FALLOC_FL_WRITE_ZEROES, 0x80),
	{}
};

const struct sb_type sb_fallocate_mode = { SB_FLAGS(fallocate_mode, u32), .prefix = "FALLOC_FL_" };

static const struct sb_name file_advice_names[] = {
	SB_NAME(POSIX_FADV_NORMAL),
	SB_NAME(POSIX_FADV_RANDOM),
	SB_NAME(POSIX_FADV_SEQUENTIAL),
	SB_NAME(POSIX_FADV_WILLNEED),
	SB_NAME(POSIX_FADV_DONTNEED),
	SB_NAME(POSIX_FADV_NOREUSE),
	{}
};

const struct sb_type sb_file_advice = { SB_ENUM(file_advice_names, int), .prefix = "POSIX_FADV_" };

static const struct sb_name sync_range_flags[] = {
	SB_NAME(SYNC_FILE_RANGE_WAIT_BEFORE),
	SB_NAME(SYNC_FILE_RANGE_WRITE),
	SB_NAME(SYNC_FILE_RANGE_WAIT_AFTER),
	{}
};

const struct sb_type sb_sync_range_flags = {
	SB_FLAGS(sync_range_flags, u32), .prefix = "SYNC_FILE_RANGE_",
};

static const struct sb_name splice_io_flags[] = {
	SB_NAME(SPLICE_F_MOVE),
	SB_NAME(SPLICE_F_NONBLOCK),
	SB_NAME(SPLICE_F_MORE),
	SB_NAME(SPLICE_F_GIFT),
	{}
};

const struct sb_type sb_splice_io_flags = { SB_FLAGS(splice_io_flags, u32), .prefix = "SPLICE_F_" };

static const struct sb_member range_members[] = {
	SB_MEMBER_AT(0, u64, off, sb_u64),
	SB_MEMBER_AT(8, u64, len, sb_u64),
	{}
};

static const struct sb_member cachestat_members[] = {
	SB_MEMBER_AT(0, u64, nr_cache, sb_u64),
	SB_MEMBER_AT(8, u64, nr_dirty, sb_u64),
	SB_MEMBER_AT(16, u64, nr_writeback, sb_u64),
	SB_MEMBER_AT(24, u64, nr_evicted, sb_u64),
	SB_MEMBER_AT(32, u64, nr_recently_evicted, sb_u64),
	{}
};

static const struct sb_type range = { SB_STRUCT(u64[2], range_members) };
static const struct sb_type cachestat = { SB_STRUCT(u64[5], cachestat_members) };

const struct sb_type sb_cachestat_range = { SB_IN(range) };
const struct sb_type sb_cachestat = { SB_OUT(cachestat) };
