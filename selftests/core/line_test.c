// SPDX-License-Identifier: GPL-2.0
/* The shapes of a line, and the parameters that change them. */
#include <linux/futex.h>
#include <sys/prctl.h>
#include <time.h>
#include <sys/timex.h>

#include "kselftest_harness.h"
#include "lib.h"

#define WAIT_CALL "futex(uaddr: %p@@, op: FUTEX_WAIT, val: 0x00000000, utime: NULL)"

static __u32 word;

static void on_signal(int sig)
{
}

static pid_t spawn_waiter(const struct timespec *timeout)
{
	pid_t child = MUST(fork());

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGUSR1, on_signal);
		syscall(SYS_futex, &word, FUTEX_WAIT, 0, timeout);
		_exit(0);
	}
	wait_in_call(child, SYS_futex);
	return child;
}

TEST(start_and_duration)
{
	struct timespec nap = { 0, 20000000 };
	double before, after;
	struct line line;

	trace_self("futex");
	before = now_ns() / 1e6;
	syscall(SYS_futex, &word, FUTEX_WAIT, 0, &nap);
	after = now_ns() / 1e6;
	line = last_call(self, "futex(");
	EXPECT_STREQ("test", line.comm);
	EXPECT_TRUE(line.start_ms >= before - 0.001);
	EXPECT_TRUE(line.duration_ms >= 20);
	EXPECT_TRUE(line.start_ms + line.duration_ms <= after);
}

TEST(wall_time)
{
	struct timespec before, after;
	struct tm shown = {};
	char *rest;

	trace_self("getppid");
	clock_gettime(CLOCK_REALTIME, &before);
	getppid();
	clock_gettime(CLOCK_REALTIME, &after);
	set_param("time", "wall");
	rest = strptime(drain_pipe(), "%Y-%m-%dT%H:%M:%S.", &shown);
	ASSERT_NE(NULL, rest);
	EXPECT_EQ(6, strspn(rest, "0123456789"));
	EXPECT_TRUE(matches("Z (@@ ms): test/@@", rest + 6));
	EXPECT_LE(before.tv_sec * 1000000 + before.tv_nsec / 1000,
		  timegm(&shown) * 1000000 + atol(rest));
	EXPECT_GE(after.tv_sec * 1000000 + after.tv_nsec / 1000,
		  timegm(&shown) * 1000000 + atol(rest));
}

static void step_clock(long seconds)
{
	struct timex step = { .modes = ADJ_SETOFFSET, .time.tv_sec = seconds };

	MUST(clock_adjtime(CLOCK_REALTIME, &step));
}

static time_t wall_time_in(const char *line)
{
	struct tm shown = {};

	return strptime(line, "%Y-%m-%dT%H:%M:%S.", &shown) ? timegm(&shown) : 0;
}

TEST(a_step_of_the_clock_moves_no_earlier_call)
{
	time_t before = time(NULL);
	char *lines;

	if (!getenv("SYSBEAUTY_DISPOSABLE"))
		SKIP(return, "sets the clock; set SYSBEAUTY_DISPOSABLE=1");
	trace_self("getppid");
	set_param("time", "wall");
	getppid();
	step_clock(1000);
	getppid();
	step_clock(2000);
	lines = drain_pipe();
	step_clock(-3000);
	EXPECT_EQ(0, (wall_time_in(lines) - before) / 100);
	EXPECT_EQ(10, (wall_time_in(strchr(lines, '\n') + 1) - before) / 100);
}

TEST(every_errno_in_libc_s_words)
{
	trace_self("getsid");
	for (int error = 1; error <= EHWPOISON; error++) {
		refuse_by_seccomp(SYS_getsid, error);
		getsid(0);
		if (strerrorname_np(error))
			EXPECT_CALL(self, "getsid(pid: 0) = %s [likely: refused by seccomp]",
				    failure(error));
		else
			EXPECT_CALL(self, "getsid(pid: 0) = -1 %d %s [likely: refused by seccomp]",
				    error, strerror(error));
	}
}

TEST(interrupted_and_back_from_the_handler)
{
	pid_t child;

	trace_self("futex,rt_sigreturn");
	child = spawn_waiter(NULL);
	kill(child, SIGUSR1);
	while (!count_matches(read_trace(), child, "rt_sigreturn(@@"))
		usleep(1000);
	EXPECT_CALL(child,
		    "futex(uaddr: %p@@, op: FUTEX_WAIT, val: 0x00000000, utime: NULL) = ? ERESTARTSYS",
		    &word);
	/* Its result is the register that it restored. */
	EXPECT_CALL(child, "rt_sigreturn() = @@");
}

TEST(a_stopped_wait_resumes)
{
	struct timespec minute = { 60, 0 };
	pid_t child;

	trace_self("futex");
	child = spawn_waiter(&minute);
	for (int round = 0; round < 2; round++) {
		kill(child, SIGSTOP);
		waitpid(child, NULL, WUNTRACED);
		kill(child, SIGCONT);
		wait_in_call(child, SYS_restart_syscall);
	}
	EXPECT_EQ(1, count_matches(read_trace(), child, "restart_syscall() ... [resuming futex]"));
	EXPECT_CALL(child,
		    "futex(@@, utime: { tv_sec: 60, tv_nsec: 0 }) = ? ERESTART_RESTARTBLOCK");
	EXPECT_CALL(child, "restart_syscall() = ? ERESTART_RESTARTBLOCK [resuming futex]");
}

TEST(a_call_that_is_not_selected_resumes_unseen)
{
	struct timespec minute = { 60, 0 };
	pid_t child;

	trace_self("getppid");
	child = spawn_waiter(&minute);
	kill(child, SIGSTOP);
	waitpid(child, NULL, WUNTRACED);
	kill(child, SIGCONT);
	wait_in_call(child, SYS_restart_syscall);
	kill(child, SIGKILL);
	wait(NULL);
	EXPECT_EQ(0, read_trace().count);
}

TEST(the_next_call_from_the_same_place_does_not_resume_the_last)
{
	struct timespec minute = { 60, 0 };
	const long calls[2][4] = {
		{ SYS_nanosleep, (long)&minute },
		{ SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, (long)&minute },
	};
	pid_t child;

	trace_self("nanosleep");
	signal(SIGUSR1, on_signal);
	child = MUST(fork());
	for (int i = 0; !child; i ^= 1)
		syscall(calls[i][0], calls[i][1], calls[i][2], calls[i][3], 0);
	wait_in_call(child, SYS_nanosleep);
	kill(child, SIGUSR1);
	wait_in_call(child, SYS_clock_nanosleep);
	kill(child, SIGSTOP);
	waitpid(child, NULL, WUNTRACED);
	kill(child, SIGCONT);
	wait_in_call(child, SYS_restart_syscall);
	EXPECT_EQ(1, count_matches(read_trace(), child, "nanosleep(@@ERESTART_RESTARTBLOCK"));
	EXPECT_EQ(0, count_matches(read_trace(), child, "restart_syscall(@@"));
	kill(child, SIGKILL);
}

TEST(still_running)
{
	struct lines lines;
	pid_t child;

	trace_self("futex");
	child = spawn_waiter(NULL);
	usleep(30000);
	lines = read_trace();
	ASSERT_EQ(1, lines.count);
	EXPECT_EQ(1, count_matches(lines, child, text(WAIT_CALL " ...", &word)));
	EXPECT_TRUE(lines.at[0].duration_ms >= 30);
}

TEST(an_open_call_is_closed_whatever_the_filter_says)
{
	pid_t child;

	trace_self("futex");
	child = spawn_waiter(NULL);
	set_param("syscalls", "getsid");
	set_param("pids", "1");
	kill(child, SIGKILL);
	wait(NULL);
	EXPECT_TRUE(last_call(child, "futex(").duration_ms > 0);
}

TEST(entry_not_seen)
{
	struct line line;
	pid_t child;

	trace_self("getsid");
	child = spawn_waiter(NULL);
	set_param("syscalls", "futex");
	kill(child, SIGKILL);
	wait(NULL);
	line = last_call(child, "futex(");
	EXPECT_TRUE(line.duration_ms < 0);
	EXPECT_TRUE(matches(text(WAIT_CALL " = ? ERESTARTSYS", &word), line.call));
}

TEST(numbers_with_no_row)
{
	static const int numbers[] = { 999, -1, -5, 0x40000027 };

	trace_self("all");
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		long result = syscall(numbers[i], 1L, 2L, 3L, 4L, -1L, 0L);

		EXPECT_CALL(self,
			    "syscall_%d(arg0: 0x1, arg1: 0x2, arg2: 0x3, arg3: 0x4, arg4: 0xffffffffffffffff, arg5: 0x0) = %s",
			    numbers[i], outcome(result));
	}
}

#ifdef __x86_64__
TEST(int_0x80_from_a_64_bit_program)
{
	long result = 20;

	trace_self("getpid,writev");
	asm volatile("int $0x80" : "+a"(result) : : "memory", "r8", "r9", "r10", "r11");
	EXPECT_CALL(self, "getpid() = %ld (test) [32-bit]", result);
	EXPECT_STREQ("", last_call(self, "writev(").call);
}
#endif

TEST(no_name_forges_a_line)
{
	static const char *const names[][2] = {
		{ "a\n\033[2J", "a\\n\\x1b\\x5b2J" },
		{ "x), <y>\t\"\\", "x\\x29\\x2c \\x3cy\\x3e\\t\\\"\\\\" },
		{ "caf\xc3\xa9 \xff\xc2\x9b", "caf\xc3\xa9 \\xff\\xc2\\x9b" },
		{ "\xe2\x80\x8f\xc0\xaf\xe2\x82", "\\xe2\\x80\\x8f\\xc0\\xaf\\xe2\\x82" },
	};

	trace_self("getpid");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct line line;

		prctl(PR_SET_NAME, names[i][0]);
		getpid();
		line = last_call(self, "getpid(");
		EXPECT_STREQ(names[i][1], line.comm);
		EXPECT_STREQ(text("getpid() = %d (%s)", self, names[i][1]), line.call);
	}
}

TEST(options_apply_to_what_is_recorded_already)
{
	trace_self("futex,wait4,perf_event_open");
	syscall(SYS_futex, (void *)0x4060, FUTEX_WAKE_PRIVATE, 0);
	wait4(-1, NULL, WNOHANG, NULL);
	syscall(SYS_perf_event_open, NULL, 0, -1, 0, 8 | 0x100);
	set_param("show_prefix", "N");
	set_param("show_zeros", "N");
	EXPECT_CALL(self, "futex(uaddr: 0x4060, op: WAKE|PRIVATE_FLAG) = 0");
	EXPECT_CALL(self, "wait4(upid: -1, options: NOHANG) = %s", failure(ECHILD));
	EXPECT_CALL(self, "perf_event_open(cpu: -1, group_fd: 0<@@>, flags: FD_CLOEXEC|0x100) = %s",
		    failure(EINVAL));
	close(0);
	syscall(SYS_perf_event_open, NULL, 0, 0, 0, 0x100);
	EXPECT_CALL(self, "perf_event_open(group_fd: 0, flags: 0x100) = %s", failure(EINVAL));
}

TEST_HARNESS_MAIN
