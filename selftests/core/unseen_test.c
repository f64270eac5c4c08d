// SPDX-License-Identifier: GPL-2.0
/* Calls whose entry was not seen: what is said of them has to be known. */
#include <linux/seccomp.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "abi.h"
#include "threads.h"

static void ignore(int sig)
{
}

TEST(a_trap_has_no_result)
{
	signal(SIGSYS, ignore);
	trace_self("getsid");
	answer_by_seccomp(SYS_getsid, SECCOMP_RET_TRAP);
	/* arm64 leaves the first argument where a result would be. */
	syscall(SYS_getsid, -(long)ENOENT);
	EXPECT_CALL(self, "getsid(pid: %d) = ? [likely: refused by seccomp]", -ENOENT);
}

TEST(a_refused_call_number_minus_one_is_no_sigreturn)
{
	trace_self("all");
	refuse_by_seccomp(-1, EPERM);
	syscall(-1);
	EXPECT_CALL(self, "syscall_-1(@@) = %s [likely: refused by seccomp]", failure(EPERM));
}

#ifdef __x86_64__
TEST(a_call_that_a_tracer_skips_is_no_sigreturn)
{
	struct user_regs_struct regs;
	pid_t child;

	trace_self("all");
	child = MUST(fork());
	if (!child) {
		MUST(ptrace(PTRACE_TRACEME, 0, 0, 0));
		raise(SIGSTOP);
		answer_by_seccomp(SYS_getsid, SECCOMP_RET_TRACE);
		_exit(getsid(0));
	}
	MUST(wait(NULL));
	MUST(ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESECCOMP));
	MUST(ptrace(PTRACE_CONT, child, 0, 0));
	MUST(wait(NULL));
	MUST(ptrace(PTRACE_GETREGS, child, 0, &regs));
	regs.orig_rax = -1;
	regs.rax = 42;
	MUST(ptrace(PTRACE_SETREGS, child, 0, &regs));
	MUST(ptrace(PTRACE_CONT, child, 0, 0));
	MUST(wait(NULL));
	EXPECT_CALL(child, "exit_group(error_code: 42) = ?");
	EXPECT_CALL(child, "syscall_-1(@@) = 42");
	EXPECT_STREQ("", last_call(child, "rt_sigreturn(").call);
}
#endif

static void write_a_byte(void *fd)
{
	syscall(SYS_write, (long)fd, "", 1);
}

/* A thread that is asleep in write() until ends[0] is closed. */
static struct thread *start_writer(int *ends)
{
	struct thread *writer;

	signal(SIGPIPE, SIG_IGN);
	MUST(pipe(ends));
	MUST(write(ends[1], calloc(1, 65536), MUST(fcntl(ends[1], F_SETPIPE_SZ, 1))));
	writer = start_thread("writer", write_a_byte, (void *)(long)ends[1]);
	wait_in_call(writer->tid, SYS_write);
	return writer;
}

TEST(a_thread_that_comes_to_pass_in_mid_call_was_not_refused)
{
	struct thread *writer;
	int ends[2];

	refuse_by_seccomp(SYS_reboot, EPERM);
	trace_self("write");
	set_param("comms", "renamed");
	writer = start_writer(ends);
	pthread_setname_np(writer->handle, "renamed");
	close(ends[0]);
	join(writer);
	EXPECT_CALL(writer->tid, "write(@@) = %s", failure(EPIPE));
}

TEST(a_slow_call_from_before_tracing_passes_min_duration)
{
	struct thread *slow, *unknown;
	int first[2], second[2];

	trace_self("getsid");
	slow = start_writer(first);
	unknown = start_writer(second);
	set_param("min_duration_us", "2000000");
	set_param("syscalls", "write");
	close(second[0]);
	join(unknown);
	usleep(2100000);
	close(first[0]);
	join(slow);
	EXPECT_CALL(slow->tid, "write(@@) = %s", failure(EPIPE));
	EXPECT_STREQ("", last_call(unknown->tid, "write(").call);
}

TEST_HARNESS_MAIN
