// SPDX-License-Identifier: GPL-2.0
/* Signal handlers and masks. */
#include <sys/signalfd.h>

#include "abi.h"

static void handler(int sig)
{
}

TEST(actions_and_stacks)
{
	struct { long handler, flags, restorer; __u64 mask; } act = { 1, SA_RESTART, 0x77, 6 }, old;
	stack_t stack = { malloc(65536), 0, 65536 }, old_stack;

	signal(SIGUSR1, handler);
	trace_self("%signal");
	syscall(SYS_rt_sigaction, SIGUSR1, &act, &old, 8);
	EXPECT_ARGS(self,
		    "rt_sigaction(sig: SIGUSR1, act: { sa_handler: SIG_IGN, sa_mask: [SIGINT, SIGQUIT], sa_flags: SA_RESTART }, oact: { sa_handler: %p, sa_mask: [SIGUSR1], sa_flags: @@SA_RESTART@@ }, sigsetsize: 8) = 0",
		    handler);
	syscall(SYS_rt_sigaction, 99, NULL, &old, 8);
	EXPECT_ARGS(self, "rt_sigaction(sig: 99, act: NULL, oact: %p, sigsetsize: 8) = %s", &old,
		    failure(EINVAL));
	sigaltstack(&stack, &old_stack);
	EXPECT_ARGS(self,
		    "sigaltstack(uss: { ss_sp: %p, ss_flags: 0, ss_size: 65536 }, uoss: { ss_sp: NULL, ss_flags: SS_DISABLE, ss_size: 0 }) = 0",
		    stack.ss_sp);
}

TEST(masks)
{
	__u64 set = 1 << (SIGUSR2 - 1), old = 0;
	siginfo_t info;
	int fd;

	trace_self("%signal");
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &old, NULL, 8);
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, &set, &old, 8);
	EXPECT_ARGS(self,
		    "rt_sigprocmask(how: SIG_BLOCK, nset: [SIGUSR2], oset: [], sigsetsize: 8) = 0");
	kill(self, SIGUSR2);
	syscall(SYS_rt_sigpending, &old, 8);
	EXPECT_ARGS(self, "rt_sigpending(uset: [SIGUSR2], sigsetsize: 8) = 0");
	syscall(SYS_rt_sigtimedwait, &set, &info, (long[]){ 1, 2 }, 8);
	EXPECT_ARGS(self,
		    "rt_sigtimedwait(uthese: [SIGUSR2], uinfo: { si_signo: SIGUSR2, si_code: SI_USER, si_pid: %d (test), si_uid: 0 }, uts: { tv_sec: 1, tv_nsec: 2 }, sigsetsize: 8) = SIGUSR2",
		    self);
	fd = syscall(SYS_signalfd4, -1, &set, 8, SFD_CLOEXEC);
	EXPECT_ARGS(self,
		    "signalfd4(ufd: -1, user_mask: [SIGUSR2], sizemask: 8, flags: SFD_CLOEXEC) = %d<anon_inode:[signalfd]>",
		    fd);
}

#ifdef SYS_sigaction
TEST(old_forms)
{
	long action[] = { 1, 6, SA_NODEFER, 0 };

	trace_self("%signal");
	syscall(SYS_sigaction, SIGUSR1, action, NULL);
	EXPECT_ARGS(self,
		    "sigaction(sig: SIGUSR1, act: { sa_handler: SIG_IGN, sa_mask: [SIGINT, SIGQUIT], sa_flags: SA_NODEFER }, oact: NULL) = 0");
	syscall(SYS_signal, SIGUSR1, SIG_DFL);
	EXPECT_ARGS(self, "signal(sig: SIGUSR1, handler: SIG_DFL) = SIG_IGN");
}
#endif

TEST_HARNESS_MAIN_IN_BOTH_ABIS
