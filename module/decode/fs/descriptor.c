// SPDX-License-Identifier: GPL-2.0
/* Calls that make and close descriptors without a path. */
#include <linux/close_range.h>
#include <linux/eventfd.h>
#include <linux/fcntl.h>
#include <uapi/linux/memfd.h>
#include <uapi/linux/userfaultfd.h>

#include "fs.h"

#define HUGE_SIZE	((u32)MFD_HUGE_MASK << MFD_HUGE_SHIFT)

static const struct sb_type pair = { SB_ARRAY(sb_fd), SB_SIZE(int[2]) };

const struct sb_type sb_fd_pair = { SB_OUT(pair) };
const struct sb_type sb_fd_bound = {
	.print = sb_print_unsigned, SB_SIZE(u32), .flags = SB_KEEP_ZERO,
};

static const struct sb_name pipe_flags[] = {
	SB_NAME_AS(O_NOTIFICATION_PIPE, O_EXCL),
	SB_NAME(O_NONBLOCK),
	SB_NAME(O_DIRECT),
	SB_NAME(O_CLOEXEC),
	{}
};

const struct sb_type sb_pipe_flags = { SB_FLAGS(pipe_flags, u32), .prefix = "O_" };

static const struct sb_name dup_flags[] = {
	SB_NAME(O_CLOEXEC),
	{}
};

const struct sb_type sb_dup_flags = { SB_FLAGS(dup_flags, u32), .prefix = "O_" };

static const struct sb_name close_range_flags[] = {
	SB_NAME(CLOSE_RANGE_UNSHARE),
	SB_NAME(CLOSE_RANGE_CLOEXEC),
	{}
};

const struct sb_type sb_close_range_flags = {
	SB_FLAGS(close_range_flags, u32), .prefix = "CLOSE_RANGE_",
};

static const struct sb_name eventfd_flags[] = {
	SB_NAME(EFD_SEMAPHORE),
	SB_NAME(EFD_NONBLOCK),
	SB_NAME(EFD_CLOEXEC),
	{}
};

const struct sb_type sb_eventfd_flags = { SB_FLAGS(eventfd_flags, u32), .prefix = "EFD_" };

static const struct sb_name memfd_flags[] = {
	SB_NAME(MFD_CLOEXEC),
	SB_NAME(MFD_ALLOW_SEALING),
	SB_NAME(MFD_HUGETLB),
	SB_NAME_AS(MFD_NOEXEC_SEAL, 0x8),
	SB_NAME_AS(MFD_EXEC, 0x10),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_64KB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_512KB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_1MB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_2MB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_8MB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_16MB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_32MB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_256MB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_512MB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_1GB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_2GB),
	SB_NAME_IN(HUGE_SIZE, MFD_HUGE_16GB),
	{}
};

const struct sb_type sb_memfd_flags = { SB_FLAGS(memfd_flags, u32), .prefix = "MFD_" };

const struct sb_type sb_memfd_secret_flags = { SB_FLAGS(dup_flags, u32), .prefix = "O_" };

static const struct sb_name userfaultfd_flags[] = {
	SB_NAME(UFFD_USER_MODE_ONLY),
	SB_NAME(O_NONBLOCK),
	SB_NAME(O_CLOEXEC),
	{}
};

const struct sb_type sb_userfaultfd_flags = { SB_FLAGS(userfaultfd_flags, u32) };
