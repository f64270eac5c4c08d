// SPDX-License-Identifier: GPL-2.0
/* futex() and its successors. */
#include <limits.h>
#include <linux/futex.h>
#include <time.h>

#include "kselftest_harness.h"
#include "lib.h"

/* Since Linux 6.7, with the same numbers everywhere. */
#define NR_FUTEX_WAKE		454
#define NR_FUTEX_WAIT		455
#define NR_FUTEX_REQUEUE	456

/* For what an operation does not read. */
#define JUNK		0x5a5a5a5aUL

static __u32 *a, *b;
static struct timespec past = { 1, 500 };

static long futex(unsigned long op, unsigned long val, const void *utime, unsigned long val3)
{
	return syscall(SYS_futex, a, op, val, utime, b, val3);
}

static void start(void)
{
	a = calloc(2, sizeof(*a));
	b = a + 1;
	trace_self("%futex");
}

TEST(wait_and_wake)
{
	struct timespec brief = { 0, 1000 };

	start();
	futex(FUTEX_WAIT_PRIVATE, 2, NULL, JUNK);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAIT|FUTEX_PRIVATE_FLAG, val: 0x00000002, utime: NULL) = %s",
		    a, failure(EAGAIN));
	futex(FUTEX_WAIT, 0, &brief, JUNK);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAIT, val: 0x00000000, utime: { tv_sec: 0, tv_nsec: 1000 }) = %s",
		    a, failure(ETIMEDOUT));
	futex(FUTEX_WAKE_PRIVATE, 1, (void *)JUNK, JUNK);
	EXPECT_CALL(self, "futex(uaddr: %p, op: FUTEX_WAKE|FUTEX_PRIVATE_FLAG, val: 1) = 0", a);
	futex(FUTEX_FD, 10, (void *)JUNK, JUNK);
	EXPECT_CALL(self, "futex(uaddr: %p, op: FUTEX_FD, val: 10) = %s", a, failure(ENOSYS));
}

TEST(top_halves_are_ignored_and_counts_are_signed)
{
	start();
	futex(JUNK << 32 | FUTEX_WAKE, JUNK << 32 | 0xffffffff, NULL, 0);
	EXPECT_CALL(self, "futex(uaddr: %p, op: FUTEX_WAKE, val: -1) = 0", a);
}

TEST(bitsets)
{
	start();
	futex(0x189, 0, &past, FUTEX_BITSET_MATCH_ANY);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAIT_BITSET|FUTEX_PRIVATE_FLAG|FUTEX_CLOCK_REALTIME, val: 0x00000000, utime: { tv_sec: 1, tv_nsec: 500 }, val3: FUTEX_BITSET_MATCH_ANY) = %s",
		    a, failure(ETIMEDOUT));
	futex(FUTEX_WAKE_BITSET, 3, (void *)JUNK, 0x30);
	EXPECT_CALL(self, "futex(uaddr: %p, op: FUTEX_WAKE_BITSET, val: 3, val3: 0x30) = 0", a);
}

TEST(requeue)
{
	start();
	*a = 7;
	futex(FUTEX_REQUEUE, 1, (void *)2, JUNK);
	EXPECT_CALL(self, "futex(uaddr: %p, op: FUTEX_REQUEUE, val: 1, val2: 2, uaddr2: %p) = 0", a,
		    b);
	futex(FUTEX_CMP_REQUEUE, 1, (void *)INT_MAX, 7);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_CMP_REQUEUE, val: 1, val2: 2147483647, uaddr2: %p, val3: 0x00000007) = 0",
		    a, b);
	futex(FUTEX_CMP_REQUEUE_PI, 1, (void *)5, 7);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_CMP_REQUEUE_PI, val: 1, val2: 5, uaddr2: %p, val3: 0x00000007) = 0",
		    a, b);
	futex(FUTEX_WAIT_REQUEUE_PI, 8, &past, JUNK);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAIT_REQUEUE_PI, val: 0x00000008, utime: { tv_sec: 1, tv_nsec: 500 }, uaddr2: %p) = %s",
		    a, b, failure(EAGAIN));
}

TEST(wake_op)
{
	unsigned int shifted = FUTEX_OP_OR | FUTEX_OP_OPARG_SHIFT;

	start();
	futex(FUTEX_WAKE_OP, 1, (void *)1, FUTEX_OP(FUTEX_OP_SET, 0, FUTEX_OP_CMP_GT, 1));
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAKE_OP, val: 1, val2: 1, uaddr2: %p, val3: { op: FUTEX_OP_SET, oparg: 0, cmp: FUTEX_OP_CMP_GT, cmparg: 1 }) = 0",
		    a, b);
	futex(FUTEX_WAKE_OP, 1, (void *)2, FUTEX_OP(FUTEX_OP_ADD, -1, FUTEX_OP_CMP_LE, -2048));
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAKE_OP, val: 1, val2: 2, uaddr2: %p, val3: { op: FUTEX_OP_ADD, oparg: -1, cmp: FUTEX_OP_CMP_LE, cmparg: -2048 }) = 0",
		    a, b);
	futex(FUTEX_WAKE_OP, 1, NULL, FUTEX_OP(shifted, 4, FUTEX_OP_CMP_EQ, 2047));
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAKE_OP, val: 1, val2: 0, uaddr2: %p, val3: { op: FUTEX_OP_OR|FUTEX_OP_OPARG_SHIFT, oparg: 4, cmp: FUTEX_OP_CMP_EQ, cmparg: 2047 }) = 0",
		    a, b);
	futex(FUTEX_WAKE_OP, 1, NULL, FUTEX_OP(7, 0, 9, 0));
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAKE_OP, val: 1, val2: 0, uaddr2: %p, val3: { op: 7, oparg: 0, cmp: 9, cmparg: 0 }) = %s",
		    a, b, failure(ENOSYS));
}

TEST(priority_inheritance)
{
	const char *result;

	start();
	futex(FUTEX_LOCK_PI, JUNK, NULL, JUNK);
	EXPECT_CALL(self, "futex(uaddr: %p, op: FUTEX_LOCK_PI, utime: NULL) = 0", a);
	futex(FUTEX_TRYLOCK_PI, JUNK, (void *)JUNK, JUNK);
	EXPECT_CALL(self, "futex(uaddr: %p, op: FUTEX_TRYLOCK_PI) = %s", a, failure(EDEADLK));
	futex(FUTEX_UNLOCK_PI, JUNK, (void *)JUNK, JUNK);
	EXPECT_CALL(self, "futex(uaddr: %p, op: FUTEX_UNLOCK_PI) = 0", a);
	errno = 0;
	futex(FUTEX_LOCK_PI2, JUNK, &past, JUNK);
	result = errno == ENOSYS ? failure(ENOSYS) : "0";
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_LOCK_PI2, utime: { tv_sec: 1, tv_nsec: 500 }) = %s",
		    a, result);
}

TEST(unknown_operations_show_everything)
{
	start();
	futex(99 | FUTEX_PRIVATE_FLAG, 17, (void *)18, 19);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: 0x63|FUTEX_PRIVATE_FLAG, val: 0x11, utime: 0x12, uaddr2: %p, val3: 0x13) = %s",
		    a, b, failure(ENOSYS));
	futex(FUTEX_WAKE | 0x10000, 17, (void *)18, 19);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAKE|0x10000, val: 0x11, utime: 0x12, uaddr2: %p, val3: 0x13) = %s",
		    a, b, failure(ENOSYS));
}

TEST(timeouts_that_are_hard_to_read)
{
	start();
	futex(FUTEX_WAIT, 1, BAD_ADDRESS, 0);
	EXPECT_CALL(self, "futex(uaddr: %p, op: FUTEX_WAIT, val: 0x00000001, utime: 0x1000) = %s",
		    a, failure(EFAULT));
	futex(FUTEX_WAIT, 1, untouched(&past, sizeof(past)), 0);
	EXPECT_CALL(self,
		    "futex(uaddr: %p, op: FUTEX_WAIT, val: 0x00000001, utime: { tv_sec: 1, tv_nsec: 500 }) = %s",
		    a, failure(EAGAIN));
}

TEST(waitv)
{
	struct futex_waitv all[FUTEX_WAITV_MAX + 1] = {};

	if (syscall(SYS_futex_waitv, NULL, 0, 0, NULL, 0) && errno == ENOSYS)
		SKIP(return, "this kernel has no futex_waitv");
	start();
	all[0] = (struct futex_waitv){ 0, (uintptr_t)a, FUTEX_32 };
	all[1] = (struct futex_waitv){ 9, (uintptr_t)b, FUTEX_32 | FUTEX_PRIVATE_FLAG };
	syscall(SYS_futex_waitv, all, 2, 0, &past, CLOCK_MONOTONIC);
	EXPECT_CALL(self,
		    "futex_waitv(waiters: [{ val: 0x00000000, uaddr: %p, flags: FUTEX2_SIZE_U32 }, { val: 0x00000009, uaddr: %p, flags: FUTEX2_SIZE_U32|FUTEX2_PRIVATE }], nr_futexes: 2, flags: 0, timeout: { tv_sec: 1, tv_nsec: 500 }, clockid: CLOCK_MONOTONIC) = %s",
		    a, b, failure(EAGAIN));
	syscall(SYS_futex_waitv, all, ARRAY_SIZE(all), 0, NULL, CLOCK_REALTIME);
	EXPECT_CALL(self,
		    "futex_waitv(waiters: [@@ }, ...], nr_futexes: 129, flags: 0, timeout: NULL, clockid: CLOCK_REALTIME) = %s",
		    failure(EINVAL));
}

TEST(newer_calls)
{
	struct futex_waitv pair[2] = {};

	start();
	if (syscall(NR_FUTEX_WAKE, a, 0xffffffffUL, 1, FUTEX_32) && errno == ENOSYS)
		SKIP(return, "this kernel has no futex_wake");
	EXPECT_CALL(self,
		    "futex_wake(uaddr: %p, mask: FUTEX_BITSET_MATCH_ANY, nr: 1, flags: FUTEX2_SIZE_U32) = 0",
		    a);
	syscall(NR_FUTEX_WAIT, a, 0, 5, FUTEX_32 | FUTEX_PRIVATE_FLAG, &past, CLOCK_REALTIME);
	EXPECT_CALL(self,
		    "futex_wait(uaddr: %p, val: 0x00000000, mask: 0x5, flags: FUTEX2_SIZE_U32|FUTEX2_PRIVATE, timeout: { tv_sec: 1, tv_nsec: 500 }, clockid: CLOCK_REALTIME) = %s",
		    a, failure(ETIMEDOUT));
	pair[0] = (struct futex_waitv){ 0, (uintptr_t)a, FUTEX_32 };
	pair[1] = (struct futex_waitv){ 0, (uintptr_t)b, FUTEX_32 };
	syscall(NR_FUTEX_REQUEUE, pair, 0, 1, 2);
	EXPECT_CALL(self,
		    "futex_requeue(waiters: [{ val: 0x00000000, uaddr: %p, flags: FUTEX2_SIZE_U32 }, { val: 0x00000000, uaddr: %p, flags: FUTEX2_SIZE_U32 }], flags: 0, nr_wake: 1, nr_requeue: 2) = 0",
		    a, b);
}

TEST_HARNESS_MAIN
