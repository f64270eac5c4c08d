// SPDX-License-Identifier: GPL-2.0
/* Watched threads, as cat shows them: gaps between calls, sleeps with their wakers, and samples. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "threads.h"

#define MS	1000000LL
#define GROUP	"/sys/fs/cgroup/watch_test"

static int ends[2];

/* It makes no system call, because the vDSO has the clock. */
static void compute(__u64 ns)
{
	for (__u64 end = now_ns() + ns; now_ns() < end;)
		for (int i = 0; i < 10000; i++)
			asm volatile("");
}

static bool has_clock_without_calls(void)
{
	trace_self("clock_gettime");
	now_ns();
	return !read_trace().count;
}

static struct line longest_like(pid_t tid, const char *pattern)
{
	struct lines lines = read_trace();
	struct line longest = { .whole = "", .call = "", .sleep_notes = "" };

	for (size_t i = 0; i < lines.count; i++)
		if (lines.at[i].tid == tid && matches(text("@@%s@@", pattern), lines.at[i].whole) &&
		    lines.at[i].duration_ms >= longest.duration_ms)
			longest = lines.at[i];
	return longest;
}

static void watch_self(void)
{
	trace_self("getppid");
	set_param("sleeps", "Y");
}

TEST(a_long_gap_gets_a_line_even_between_calls_that_are_not_selected)
{
	double running, runnable;
	struct line gap;
	__u64 start;

	if (!has_clock_without_calls())
		SKIP(return, "reading the clock is a system call here");
	trace_self("getppid");
	set_param("min_gap_us", "200ms");
	start = now_ns();
	getuid();
	compute(300 * MS);
	getuid();
	start = now_ns() - start;
	gap = longest_like(self, "--- outside calls: ");
	if (sscanf(gap.call, "--- outside calls: running %lf ms, runnable %lf ms", &running,
		   &runnable) != 2)
		give_up("no gap in", read_file(FILES "trace"));
	EXPECT_GE(gap.duration_ms, 300);
	EXPECT_LE(gap.duration_ms, start / MS + 1);
	EXPECT_LT(abs((int)(100 * (running + runnable - gap.duration_ms))), 2);
}

/* The kernel has a tracepoint only for the exit of such a call. */
TEST(a_gap_can_end_in_a_call_that_seccomp_refuses)
{
	if (!has_clock_without_calls())
		SKIP(return, "reading the clock is a system call here");
	trace_self("getppid");
	set_param("min_gap_us", "200ms");
	refuse_by_seccomp(SYS_getuid, EPERM);
	compute(300 * MS);
	ASSERT_EQ(-1, syscall(SYS_getuid));
	EXPECT_GE(longest_like(self, "--- outside calls: ").duration_ms, 300);
}

TEST(time_in_a_call_is_no_gap)
{
	trace_self("getppid");
	set_param("min_gap_us", "900ms");
	usleep(1000000);
	getuid();
	EXPECT_STREQ("", longest_like(self, "outside calls").whole);
}

TEST(there_are_no_gaps_or_sleeps_by_default)
{
	trace_self("getppid");
	compute(30 * MS);
	usleep(1000);
	EXPECT_EQ(0, read_trace().count);
}

TEST(a_gap_has_callers_from_within_it)
{
	if (!has_clock_without_calls())
		SKIP(return, "reading the clock is a system call here");
	if (is_preempt_rt())
		SKIP(return, "on PREEMPT_RT an interrupt cannot walk the stack");
	trace_self("getppid");
	set_param("stack", "8");
	set_param("min_gap_us", "200ms");
	for (int tries = 0; tries < 5 && !*longest_like(self, "--- [at @@compute").whole; tries++) {
		/* A reader of the trace is left out of it until its next call. */
		getuid();
		compute(300 * MS);
		getuid();
	}
	EXPECT_STRNE("", longest_like(self, "--- [at @@compute").whole)
		TH_LOG("%s", read_file(FILES "trace"));
}

static void read_pipe(void *unused)
{
	char byte;

	MUST(read(ends[0], &byte, 1));
}

TEST(a_sleep_names_its_call_its_file_and_its_waker)
{
	struct thread *thread;
	struct line line;

	MUST(pipe(ends));
	watch_self();
	thread = start_thread("waiter", read_pipe, NULL);
	wait_in_call(thread->tid, SYS_read);
	usleep(50000);
	MUST(write(ends[1], "", 1));
	join(thread);
	line = longest_like(thread->tid, "--- asleep @@ in read(");
	/* If the thread is preempted before the call returns, a later line has the file. */
	EXPECT_STRNE("", longest_like(thread->tid, text(" in read(fd: %d<pipe:[", ends[0])).whole);
	EXPECT_GE(line.duration_ms, 50);
	EXPECT_STREQ(text(" [woken by test/%d]", self), line.sleep_notes);
	EXPECT_STRNE("", longest_like(thread->tid, text("[started by test/%d]", self)).whole);
}

TEST(a_timer_is_not_the_thread_that_it_interrupts)
{
	pid_t busy;

	pin_to_cpu(0);
	busy = MUST(fork());
	if (!busy) {
		compute(5000 * MS);
		_exit(0);
	}
	watch_self();
	usleep(100000);
	kill(busy, SIGKILL);
	EXPECT_GE(longest_like(self, "nanosleep@@ --- [woken by a timer]").duration_ms, 90);
}

TEST(a_stop_is_a_sleep_outside_calls)
{
	pid_t child;

	watch_self();
	child = MUST(fork());
	if (!child) {
		raise(SIGSTOP);
		_exit(0);
	}
	MUST(waitpid(child, NULL, WUNTRACED));
	usleep(50000);
	kill(child, SIGCONT);
	MUST(waitpid(child, NULL, 0));
	EXPECT_GE(longest_like(child, text("[stopped] [woken by test/%d]", self)).duration_ms, 40);
}

static __u64 number_in(const char *line, const char *key)
{
	const char *at = strstr(line, text("\"%s\":", key));

	return at ? strtoull(at + strlen(key) + 3, NULL, 10) : 0;
}

struct account {
	__u64 running, runnable, throttled, asleep, holes, nr_samples;
};

/* Adds up the records of @tid. */
static struct account account_of(pid_t tid)
{
	char *all = read_file(FILES "trace"), *line;
	struct account sum = {};
	__u64 until = 0;

	while ((line = strsep(&all, "\n"))) {
		__u64 start = number_in(line, "ts_ns"), ran = number_in(line, "ran_ns");

		if (number_in(line, "tid") != tid || !ran)
			continue;
		sum.holes += ran != (until ?: number_in(line, "watched_ns"));
		sum.running += start - ran;
		sum.asleep += number_in(line, "sleep_ns");
		sum.runnable += number_in(line, "runqueue_ns");
		sum.throttled += number_in(line, "throttled_ns");
		sum.nr_samples += !!strstr(line, "\"type\":\"sample\"");
		until = start + number_in(line, "dur_ns");
	}
	return sum;
}

static pid_t start_worker(const char *cgroup)
{
	pid_t child = MUST(fork());

	if (child)
		return child;
	if (cgroup)
		MUST(write(MUST(open(text("%s/cgroup.procs", cgroup), O_WRONLY)), "0", 1));
	for (int i = 0; i < 10; i++) {
		compute(100 * MS);
		usleep(1000);
	}
	_exit(0);
}

static void must_be_near(long long expected, long long seen, int percent)
{
	if (llabs(seen - expected) > expected / 100 * percent)
		give_up(text("expected %lld", expected), text("saw %lld", seen));
}

TEST(the_records_cover_a_life_and_agree_with_schedstat)
{
	unsigned long long running, runnable;
	struct account sum;
	pid_t child;
	char *rest;

	if (access("/proc/self/schedstat", R_OK))
		SKIP(return, "the kernel has no schedstat");
	pin_to_cpu(0);
	watch_self();
	set_param("format", "json");
	child = start_worker(NULL);
	start_worker(NULL);
	MUST(waitid(P_PID, child, &(siginfo_t){}, WEXITED | WNOWAIT));
	running = strtoull(read_file(text("/proc/%d/schedstat", child)), &rest, 10);
	runnable = strtoull(rest, NULL, 10);
	sum = account_of(child);
	EXPECT_EQ(0, sum.holes);
	must_be_near(running, sum.running, 5);
	must_be_near(runnable, sum.runnable, 5);
	EXPECT_EQ(0, sum.throttled);
	EXPECT_GT(sum.nr_samples, 0);
	while (wait(NULL) > 0)
		;
}

static bool write_to(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY);

	return fd >= 0 && write(fd, value, strlen(value)) > 0 && !close(fd);
}

TEST(throttling_agrees_with_cpu_stat_and_names_a_cgroup)
{
	__u64 throttled;

	write_to("/sys/fs/cgroup/cgroup.subtree_control", "+cpu");
	mkdir(GROUP, 0700);
	if (!write_to(GROUP "/cpu.max", "30000 200000")) {
		rmdir(GROUP);
		SKIP(return, "the kernel has no cpu.max");
	}
	MUST(write_to(GROUP "/cgroup.subtree_control", "+cpu") - 1);
	mkdir(GROUP "/inner", 0700);
	pin_to_cpu(0);
	watch_self();
	set_param("format", "json");
	throttled = account_of(MUST(waitpid(start_worker(GROUP "/inner"), NULL, 0))).throttled;
	must_be_near(1000 * atoll(strstr(read_file(GROUP "/cpu.stat"), "throttled_usec") + 15),
		     throttled, 10);
	EXPECT_NE(NULL, strstr(read_file(FILES "trace"), " ms in /watch_test"));
	EXPECT_EQ(0, rmdir(GROUP "/inner"));
	EXPECT_EQ(0, rmdir(GROUP));
}

TEST(a_long_call_that_did_not_sleep_says_so)
{
	struct line line = {};

	trace_self("mmap");
	for (size_t size = 16 << 20; line.duration_ms < 20 && size <= 512 << 20; size *= 2) {
		munmap(mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), size);
		line = longest_like(self, "MAP_POPULATE");
	}
	EXPECT_TRUE(matches("@@[on a CPU for @@ ms]@@", line.whole) ||
		    matches("@@[waited @@ ms for a CPU]@@", line.whole))
		TH_LOG("%s", line.whole);
	EXPECT_EQ(NULL, strstr(line.whole, "woken by"));
}

TEST_HARNESS_MAIN
