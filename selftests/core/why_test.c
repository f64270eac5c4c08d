// SPDX-License-Identifier: GPL-2.0
/* Why perf_event_open() failed. */
#include <linux/perf_event.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lib.h"

#define SYSCTL	"/proc/sys/kernel/perf_event_"

static struct perf_event_attr attr = {
	.type = PERF_TYPE_SOFTWARE, .size = PERF_ATTR_SIZE_VER5, .config = PERF_COUNT_SW_TASK_CLOCK,
};

static long open_event(const void *what, pid_t pid, int cpu, int group)
{
	return syscall(SYS_perf_event_open, what, pid, cpu, group, 0);
}

#define EXPECT_WHY(error, ...) \
	EXPECT_CALL(0, "perf_event_open(@@) = %s [likely: %s]", failure(error), text(__VA_ARGS__))

TEST(seccomp_on_any_call)
{
	trace_self("perf_event_open,getppid");
	refuse_by_seccomp(SYS_perf_event_open, EPERM);
	refuse_by_seccomp(SYS_getppid, EDOM);
	open_event(&attr, 0, -1, -1);
	EXPECT_WHY(EPERM, "refused by seccomp");
	syscall(SYS_getppid);
	EXPECT_CALL(self, "getppid() = %s [likely: refused by seccomp]", failure(EDOM));
}

static void open_as_nobody(pid_t pid, int cpu)
{
	pid_t child = MUST(fork());

	if (!child) {
		MUST(setuid(65534));
		open_event(&attr, pid, cpu, -1);
		_exit(0);
	}
	MUST(waitpid(child, NULL, 0));
}

TEST(paranoid)
{
	int level = atoi(read_file(SYSCTL "paranoid"));

	if (level < 1)
		SKIP(return, "perf_event_paranoid forbids nothing here");
	trace_self("%perf");
	open_as_nobody(-1, 0);
	EXPECT_WHY(EACCES, "kernel.perf_event_paranoid=%d and no CAP_%s", level,
		   level >= 3 ? "SYS_ADMIN" : "PERFMON");
}

/* Each file that a reader opens stays open until its call returns. */
TEST(a_setting_is_read_once_for_many_failures)
{
	int watch = MUST(inotify_init1(IN_NONBLOCK));
	const size_t padded_name = 32;
	char events[4096];

	trace_self("%perf");
	for (int i = 0; i < 50; i++)
		open_event(&attr, -1, -1, -1);
	/* The directory's events, which have the name, keep the file's from merging. */
	MUST(inotify_add_watch(watch, SYSCTL "max_sample_rate", IN_ACCESS));
	MUST(inotify_add_watch(watch, "/proc/sys/kernel", IN_ACCESS));
	EXPECT_EQ(50, count_matches(read_trace(), self, "perf_event_open(@@ EINVAL @@"));
	EXPECT_EQ(2 * sizeof(struct inotify_event) + padded_name,
		  read(watch, events, sizeof(events)));
}

TEST(no_pmu)
{
	trace_self("%perf");
	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_CACHE_MISSES;
	if (open_event(&attr, 0, -1, -1) >= 0 || errno != ENOENT)
		SKIP(return, "this machine has a PMU");
	EXPECT_WHY(ENOENT, "no PMU for this event");
}

TEST(pid_and_cpu)
{
	trace_self("%perf");
	open_event(&attr, -1, -1, -1);
	EXPECT_WHY(EINVAL, "pid and cpu are both -1");
	open_event(&attr, 0, 100000, -1);
	EXPECT_WHY(EINVAL, "there is no cpu 100000");
}

TEST(sampling_rate)
{
	int limit = atoi(read_file(SYSCTL "max_sample_rate"));

	trace_self("%perf");
	attr.freq = 1;
	attr.sample_freq = limit + 1;
	open_event(&attr, 0, -1, -1);
	EXPECT_WHY(EINVAL, "sample_freq is above kernel.perf_event_max_sample_rate=%d", limit);
}

TEST(attr_too_large)
{
	struct perf_event_attr *large = calloc(1, 4000);

	trace_self("%perf");
	*large = attr;
	large->size = 4000;
	((char *)large)[3000] = 1;
	open_event(large, 0, -1, -1);
	/* The kernel answers with its own size. */
	EXPECT_WHY(E2BIG, "the attr is larger than the %u bytes that this kernel knows",
		   large->size);
}

TEST(group_and_file_limit)
{
	int fd = MUST(open("/dev/null", O_RDONLY));
	struct rlimit limit;

	trace_self("%perf");
	open_event(&attr, 0, -1, fd);
	EXPECT_WHY(EBADF, "group_fd is not an open perf event");
	MUST(getrlimit(RLIMIT_NOFILE, &limit));
	MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 1, limit.rlim_max }));
	open_event(&attr, 0, -1, -1);
	MUST(setrlimit(RLIMIT_NOFILE, &limit));
	EXPECT_WHY(EMFILE, "too many open files for RLIMIT_NOFILE=1");
}

TEST(no_note_for_an_unknown_cause)
{
	trace_self("%perf");
	attr.sample_type = 1ULL << 62;
	open_event(&attr, 0, -1, -1);
	EXPECT_CALL(self, "perf_event_open(@@) = %s", failure(EINVAL));
}

TEST_HARNESS_MAIN
