// SPDX-License-Identifier: GPL-2.0
/* The same calls from a 32-bit program, whose headers give many commands other numbers. */
#include "ioctl_test.c"

TEST(perf_takes_the_64bit_size_too)
{
	struct perf_event_attr attr;
	int fd = open_event(&attr, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
	__u64 id;

	trace_self("ioctl");
	EXPECT_IOCTL(fd, _IOR('$', 7, __u64), &id, "PERF_EVENT_IOC_ID(8), arg: [%llu]", id);
}
