// SPDX-License-Identifier: GPL-2.0
/* perf_event_open() and its attr. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <time.h>

#include "kselftest_harness.h"
#include "lib.h"

#define PERF_FD		"<anon_inode:[perf_event]>"
#define TASK_CLOCK	"type: PERF_TYPE_SOFTWARE, size: %u, config: PERF_COUNT_SW_TASK_CLOCK"

union attr {
	struct perf_event_attr attr;
	__u64 words[4096 / 8];
};

static union attr task_clock(__u32 size)
{
	union attr a = { .words = {} };

	a.attr.type = PERF_TYPE_SOFTWARE;
	a.attr.size = size;
	a.attr.config = PERF_COUNT_SW_TASK_CLOCK;
	return a;
}

/* The line that opening @attr for this thread must give, with @members between the braces. */
static char *open_event(void *attr, const char *members)
{
	int fd = syscall(SYS_perf_event_open, attr, 0, -1, -1, 0);
	const char *end = fd < 0 ? "" : PERF_FD;

	if (fd < 0 && errno == ENOENT)
		end = " [likely: no PMU for this event]";
	if (fd < 0 && errno == E2BIG && strcmp(members, "size: 63"))
		end = " [likely: the attr is larger than @@]";
	return text("perf_event_open(attr_uptr: { %s }, %s) = %s%s", members,
		    "pid: 0, cpu: -1, group_fd: -1, flags: 0", outcome(fd), end);
}

#define EXPECT_ATTR(attr, ...)	EXPECT_CALL(self, "%s", open_event(attr, text(__VA_ARGS__)))

TEST(pid_group_and_flags)
{
	union attr a = task_clock(128);
	pid_t child = spawn_sleeper("make");
	int leader, fd;

	trace_self("%perf");
	a.attr.sample_period = 1000;
	a.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	a.attr.disabled = 1;
	leader = MUST(syscall(SYS_perf_event_open, &a, child, -1, -1, PERF_FLAG_FD_CLOEXEC));
	EXPECT_CALL(self,
		    "perf_event_open(attr_uptr: { type: PERF_TYPE_SOFTWARE, size: 128, config: PERF_COUNT_SW_TASK_CLOCK, sample_period: 1000, sample_type: PERF_SAMPLE_IP|PERF_SAMPLE_TID, disabled: 1 }, pid: %d (make), cpu: -1, group_fd: -1, flags: PERF_FLAG_FD_CLOEXEC) = %d%s",
		    child, leader, PERF_FD);
	syscall(SYS_perf_event_open, NULL, -1, 0, leader, PERF_FLAG_FD_CLOEXEC | 0x100);
	EXPECT_CALL(self,
		    "perf_event_open(attr_uptr: NULL, pid: -1, cpu: 0, group_fd: %d%s, flags: PERF_FLAG_FD_CLOEXEC|0x100) = %s",
		    leader, PERF_FD, failure(EINVAL));
	fd = MUST(open("/dev", O_RDONLY));
	syscall(SYS_perf_event_open, BAD_ADDRESS, fd, 0, -1, PERF_FLAG_PID_CGROUP);
	EXPECT_CALL(self,
		    "perf_event_open(attr_uptr: 0x1000, pid: %d</dev>, cpu: 0, group_fd: -1, flags: PERF_FLAG_PID_CGROUP) = %s",
		    fd, failure(EFAULT));
}

TEST(no_more_than_size_is_read)
{
	static const __u32 sizes[] = { 64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 176, 4096 };
	union attr a = task_clock(0);

	trace_self("%perf");
	EXPECT_ATTR(at_page_end(&a, 64),
		    "type: PERF_TYPE_SOFTWARE, size: 0 (64), config: PERF_COUNT_SW_TASK_CLOCK");
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		a = task_clock(sizes[i]);
		EXPECT_ATTR(at_page_end(&a, sizes[i]), TASK_CLOCK, sizes[i]);
	}
	a = task_clock(64);
	a.attr.config2 = 5;
	EXPECT_ATTR(&a, TASK_CLOCK, 64);
	EXPECT_ATTR(untouched(&a, 64), TASK_CLOCK, 64);
}

TEST(bad_sizes_show_as_they_were_given)
{
	union attr a = task_clock(4000);

	trace_self("%perf");
	a.words[400] = 1;
	EXPECT_ATTR(&a, TASK_CLOCK ", ...", 4000);
	EXPECT_NE(4000, a.attr.size);
	a = task_clock(63);
	EXPECT_ATTR(&a, "size: 63");
	a = task_clock(getpagesize() + 1);
	EXPECT_ATTR(&a, "size: %d", getpagesize() + 1);
}

TEST(config_goes_by_type)
{
	struct perf_event_attr a = { .size = 128 };

	trace_self("%perf");
	EXPECT_ATTR(&a, "type: PERF_TYPE_HARDWARE, size: 128, config: PERF_COUNT_HW_CPU_CYCLES");
	a.config = 8ULL << PERF_PMU_TYPE_SHIFT | PERF_COUNT_HW_INSTRUCTIONS;
	EXPECT_ATTR(&a,
		    "type: PERF_TYPE_HARDWARE, size: 128, config: PERF_COUNT_HW_INSTRUCTIONS|0x8<<32");
	a.type = PERF_TYPE_HW_CACHE;
	a.config = PERF_COUNT_HW_CACHE_LL | PERF_COUNT_HW_CACHE_OP_WRITE << 8 |
		   PERF_COUNT_HW_CACHE_RESULT_MISS << 16;
	EXPECT_ATTR(&a,
		    "type: PERF_TYPE_HW_CACHE, size: 128, config: PERF_COUNT_HW_CACHE_LL|PERF_COUNT_HW_CACHE_OP_WRITE<<8|PERF_COUNT_HW_CACHE_RESULT_MISS<<16");
	a.type = PERF_TYPE_TRACEPOINT;
	a.config = 60000;
	EXPECT_ATTR(&a, "type: PERF_TYPE_TRACEPOINT, size: 128, config: 60000");
	a.type = PERF_TYPE_RAW;
	a.config = 0x1a8;
	EXPECT_ATTR(&a, "type: PERF_TYPE_RAW, size: 128, config: 0x1a8");
	a.type = 4242;
	EXPECT_ATTR(&a, "type: 4242, size: 128, config: 0x1a8");
}

TEST(unions_go_by_the_member_in_force)
{
	struct perf_event_attr a = {
		.type = PERF_TYPE_BREAKPOINT, .size = 128, .bp_type = HW_BREAKPOINT_RW,
		.bp_addr = 0x4060, .bp_len = HW_BREAKPOINT_LEN_4, .freq = 1, .sample_freq = 99,
		.watermark = 1, .wakeup_watermark = 512, .use_clockid = 1,
	};

	trace_self("%perf");
	EXPECT_ATTR(&a,
		    "type: PERF_TYPE_BREAKPOINT, size: 128, config: 0, sample_freq: 99, freq: 1, watermark: 1, use_clockid: 1, wakeup_watermark: 512, bp_type: HW_BREAKPOINT_RW, bp_addr: 0x4060, bp_len: 4, clockid: CLOCK_REALTIME");
}

/* The compiler places each bit-field, so this checks our bit numbers against the header's. */
#define EXPECT_BIT(name, value) do {						\
	union attr one = task_clock(128);					\
	one.attr.name = (value);						\
	EXPECT_ATTR(&one, TASK_CLOCK ", " #name ": " #value, 128);		\
} while (0)

TEST(every_bit_field)
{
	trace_self("%perf");
	EXPECT_BIT(disabled, 1);
	EXPECT_BIT(inherit, 1);
	EXPECT_BIT(pinned, 1);
	EXPECT_BIT(exclusive, 1);
	EXPECT_BIT(exclude_user, 1);
	EXPECT_BIT(exclude_kernel, 1);
	EXPECT_BIT(exclude_hv, 1);
	EXPECT_BIT(exclude_idle, 1);
	EXPECT_BIT(mmap, 1);
	EXPECT_BIT(comm, 1);
	EXPECT_BIT(freq, 1);
	EXPECT_BIT(inherit_stat, 1);
	EXPECT_BIT(enable_on_exec, 1);
	EXPECT_BIT(task, 1);
	EXPECT_BIT(watermark, 1);
	EXPECT_BIT(precise_ip, 3);
	EXPECT_BIT(mmap_data, 1);
	EXPECT_BIT(sample_id_all, 1);
	EXPECT_BIT(exclude_host, 1);
	EXPECT_BIT(exclude_guest, 1);
	EXPECT_BIT(exclude_callchain_kernel, 1);
	EXPECT_BIT(exclude_callchain_user, 1);
	EXPECT_BIT(mmap2, 1);
	EXPECT_BIT(comm_exec, 1);
	EXPECT_BIT(context_switch, 1);
	EXPECT_BIT(write_backward, 1);
	EXPECT_BIT(namespaces, 1);
	EXPECT_BIT(ksymbol, 1);
	EXPECT_BIT(bpf_event, 1);
	EXPECT_BIT(aux_output, 1);
	EXPECT_BIT(cgroup, 1);
	EXPECT_BIT(text_poke, 1);
	EXPECT_BIT(build_id, 1);
	EXPECT_BIT(inherit_thread, 1);
	EXPECT_BIT(remove_on_exec, 1);
	EXPECT_BIT(sigtrap, 1);
}

TEST(every_other_member)
{
	union attr a = task_clock(176);

	trace_self("%perf");
	a.attr.read_format = PERF_FORMAT_ID | PERF_FORMAT_GROUP | 1ULL << 40;
	a.attr.wakeup_events = 1;
	a.attr.config1 = 2;
	a.attr.config2 = 3;
	a.attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY;
	a.attr.sample_regs_user = 4;
	a.attr.sample_stack_user = 5;
	a.attr.clockid = CLOCK_BOOTTIME;
	a.attr.sample_regs_intr = 6;
	a.attr.aux_watermark = 7;
	a.attr.sample_max_stack = 8;
	a.attr.aux_sample_size = 9;
	a.attr.sig_data = 10;
	a.words[128 / 8] = 11;
	a.words[136 / 8] = 12;
	a.words[168 / 8] = 13;
	EXPECT_ATTR(&a,
		    "type: PERF_TYPE_SOFTWARE, size: 176, config: PERF_COUNT_SW_TASK_CLOCK, read_format: PERF_FORMAT_ID|PERF_FORMAT_GROUP|0x10000000000, wakeup_events: 1, config1: 0x2, config2: 0x3, branch_sample_type: PERF_SAMPLE_BRANCH_USER|PERF_SAMPLE_BRANCH_ANY, sample_regs_user: 0x4, sample_stack_user: 5, clockid: CLOCK_BOOTTIME, sample_regs_intr: 0x6, aux_watermark: 7, sample_max_stack: 8, aux_sample_size: 9, sig_data: 0xa, config3: 0xb, config4: 0xc, sample_simd_vec_reg_user: 0xd");
}

TEST_HARNESS_MAIN
