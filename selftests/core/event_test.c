// SPDX-License-Identifier: GPL-2.0
/* Signal and end-of-process lines. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "threads.h"

static pid_t run(void (*child)(void))
{
	pid_t pid = MUST(fork());

	if (!pid) {
		prctl(PR_SET_NAME, "child");
		setrlimit(RLIMIT_CORE, &(struct rlimit){});
		child();
		_exit(1);
	}
	MUST(waitpid(pid, NULL, 0));
	return pid;
}

static void leave(void)
{
	_exit(3);
}

static void crash(void)
{
	int *nowhere = NULL;

	asm("" : "+r"(nowhere));
	*nowhere = 1;
}

static void sleep_for_ever(void *unused)
{
	pause();
}

static void leave_with_threads(void)
{
	for (int i = 0; i < 4; i++)
		start_thread("thread", sleep_for_ever, NULL);
	_exit(4);
}

TEST(an_exit_has_one_line)
{
	pid_t pid;

	trace_self("%process,%signal");
	pid = run(leave);
	EXPECT_LINE(pid, "+++ exited with 3 +++");
	EXPECT_LINE(pid, "exit_group(error_code: 3) = ?");
	pid = run(leave_with_threads);
	EXPECT_LINE(pid, "+++ exited with 4 +++");
	EXPECT_EQ(2, count_matches(read_trace(), 0, "+++@@"));
	EXPECT_EQ(0, count_matches(read_trace(), 0, "--- SIGKILL@@"));
}

TEST(a_crash)
{
	pid_t pid;

	trace_self("delivered,exited");
	pid = run(crash);
	EXPECT_LINE(pid, "--- SIGSEGV { si_code: SEGV_MAPERR, si_addr: NULL } ---");
	EXPECT_LINE(pid, "+++ killed by SIGSEGV +++@@");
}

static void on_signal(int sig)
{
}

TEST(a_handled_signal_names_its_sender)
{
	trace_self("delivered");
	signal(SIGUSR1, on_signal);
	kill(self, SIGUSR1);
	EXPECT_LINE(self, "--- SIGUSR1 { si_code: SI_USER, si_pid: %d (test), si_uid: 0 } ---",
		    self);
}

TEST(who_killed_it)
{
	static const int signals[] = { SIGTERM, SIGKILL };

	for (int i = 0; i < 2; i++) {
		pid_t victim = spawn_sleeper("victim"), other = spawn_sleeper("other");
		const char *name = sigabbrev_np(signals[i]);

		trace_self("%signal,%process");
		set_param("target", "%d", victim);
		kill(other, signals[i]);
		kill(victim, signals[i]);
		MUST(waitpid(other, NULL, 0));
		MUST(waitpid(victim, NULL, 0));
		EXPECT_LINE(self, "kill(pid: %d (victim), sig: SIG%s) = 0", victim, name);
		/* The kernel keeps no siginfo for SIGKILL. */
		if (signals[i] == SIGTERM) {
			EXPECT_LINE(victim, "--- SIGTERM { si_code: SI_USER, si_pid: %d (test), @@",
				    self);
		}
		EXPECT_LINE(victim, "+++ killed by SIG%s +++", name);
		EXPECT_EQ(0, count_matches(read_trace(), other, "@@"));
	}
}

TEST(they_go_by_their_names)
{
	pid_t pid;

	trace_self("all,!delivered");
	pid = run(crash);
	EXPECT_EQ(0, count_matches(read_trace(), pid, "---@@"));
	EXPECT_EQ(1, count_matches(read_trace(), pid, "+++@@"));
	trace_self("%signal");
	pid = run(crash);
	EXPECT_EQ(1, count_matches(read_trace(), pid, "---@@"));
	EXPECT_EQ(0, count_matches(read_trace(), pid, "+++@@"));
}

TEST_HARNESS_MAIN
