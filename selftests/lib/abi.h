/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests of the syscall tables, which run as 64-bit and as 32-bit programs. */
#ifndef SELFTESTS_ABI_H
#define SELFTESTS_ABI_H

#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib.h"

#define IS_32BIT	(UINTPTR_MAX == UINT32_MAX)
#define ABI_NOTE	(IS_32BIT ? " [32-bit]" : "")

/* As EXPECT_CALL(), for a line that ends with the note of this program's ABI. */
#define EXPECT_ARGS(tid, ...)	EXPECT_CALL(tid, "%s%s", text(__VA_ARGS__), ABI_NOTE)

/* The harness's 30 seconds are too few for hundreds of threads under emulation. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	300

/* Starts tracing in a fresh directory, and returns its path. */
static inline char *trace_in_scratch(const char *syscalls)
{
	char *dir = scratch_dir();

	MUST(chdir(dir));
	umask(0);
	trace_self(syscalls);
	return dir;
}

/* A file that holds "hello world". */
static inline int make_file(const char *name)
{
	int fd = MUST(open(name, O_RDWR | O_CREAT | O_LARGEFILE, 0640));

	MUST(pwrite(fd, "hello world", 11, 0));
	return fd;
}

/* An fd as a line should show it, going by /proc. */
static inline char *named(int fd)
{
	char path[4096] = {};

	MUST(readlink(text("/proc/self/fd/%d", fd), path, sizeof(path) - 1));
	return text("%d<%s>", fd, path);
}

#endif
