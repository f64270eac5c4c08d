/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests of ioctl. */
#ifndef SELFTESTS_IOCTLS_H
#define SELFTESTS_IOCTLS_H

#include <sys/ioctl.h>

#include "abi.h"

static long result;

/* Makes the call, and expects this from "cmd: " to the closing parenthesis, and these notes. */
#define EXPECT_NOTED(fd, cmd, arg, notes, ...) do {					\
	const char *outcome_;								\
											\
	result = syscall(SYS_ioctl, fd, cmd, arg);					\
	outcome_ = outcome(result);							\
	EXPECT_CALL(self, "ioctl(fd: %d<@@>, cmd: %s) = %s%s%s", fd, text(__VA_ARGS__),	\
		    outcome_, notes, ABI_NOTE);					\
} while (0)

#define EXPECT_IOCTL(fd, cmd, arg, ...)	EXPECT_NOTED(fd, cmd, arg, "", __VA_ARGS__)
#define EXPECT_NAMED(fd, cmd)		EXPECT_IOCTL(fd, cmd, 0x1000, "%s, arg: 0x1000", #cmd)

static inline int open_null(void)
{
	return MUST(open("/dev/null", O_RDWR));
}

#endif
