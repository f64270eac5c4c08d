// SPDX-License-Identifier: GPL-2.0
/* A 32-bit program's futex calls, with both sizes of timeout. */
#include <linux/futex.h>
#include <linux/time_types.h>

#include "kselftest_harness.h"
#include "lib.h"

TEST(timeouts)
{
	struct __kernel_timespec wide = { 5000000000LL, 0x7777777700000007LL };
	__s32 narrow[] = { 3, 4 };
	__u32 word = 0;

	trace_self("%futex");
	syscall(SYS_futex, &word, FUTEX_WAIT, 1, narrow);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAIT, val: 0x00000001, utime: { tv_sec: 3, tv_nsec: 4 }) = %s [32-bit]",
		    &word, failure(EAGAIN));
	syscall(SYS_futex_time64, &word, FUTEX_WAIT, 1, &wide);
	EXPECT_CALL(self,
		    "futex_time64(uaddr: %p, op: FUTEX_WAIT, val: 0x00000001, utime: { tv_sec: 5000000000, tv_nsec: 7 }) = %s [32-bit]",
		    &word, failure(EAGAIN));
}

TEST_HARNESS_MAIN
