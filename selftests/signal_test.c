// SPDX-License-Identifier: GPL-2.0
/* Handlers, masks, clocks and timers. */
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/timex.h>
#include <time.h>

#include "kselftest_harness.h"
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
	EXPECT_ABI(self,
		   "rt_sigaction(sig: SIGUSR1, act: { sa_handler: SIG_IGN, sa_mask: [SIGINT, SIGQUIT], sa_flags: SA_RESTART }, oact: { sa_handler: %p, sa_mask: [SIGUSR1], sa_flags: @@SA_RESTART@@ }, sigsetsize: 8) = 0",
		   handler);
	syscall(SYS_rt_sigaction, 99, NULL, &old, 8);
	EXPECT_ABI(self, "rt_sigaction(sig: 99, act: NULL, oact: %p, sigsetsize: 8) = %s", &old,
		   failure(EINVAL));
	sigaltstack(&stack, &old_stack);
	EXPECT_ABI(self,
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
	EXPECT_ABI(self,
		   "rt_sigprocmask(how: SIG_BLOCK, nset: [SIGUSR2], oset: [], sigsetsize: 8) = 0");
	kill(self, SIGUSR2);
	syscall(SYS_rt_sigpending, &old, 8);
	EXPECT_ABI(self, "rt_sigpending(uset: [SIGUSR2], sigsetsize: 8) = 0");
	syscall(SYS_rt_sigtimedwait, &set, &info, (long[]){ 1, 2 }, 8);
	EXPECT_ABI(self,
		   "rt_sigtimedwait(uthese: [SIGUSR2], uinfo: { si_signo: SIGUSR2, si_code: SI_USER, si_pid: %d (test), si_uid: 0 }, uts: { tv_sec: 1, tv_nsec: 2 }, sigsetsize: 8) = SIGUSR2",
		   self);
	fd = syscall(SYS_signalfd4, -1, &set, 8, SFD_CLOEXEC);
	EXPECT_ABI(self,
		   "signalfd4(ufd: -1, user_mask: [SIGUSR2], sizemask: 8, flags: SFD_CLOEXEC) = %d<anon_inode:[signalfd]>",
		   fd);
}

TEST(clocks)
{
	clockid_t clock;
	long time[2];

	trace_self("%clock");
	clock_getcpuclockid(self, &clock);
	syscall(SYS_clock_gettime, clock, time);
	EXPECT_ABI(self,
		   "clock_gettime(which_clock: { pid: %d (test), clock: CPUCLOCK_SCHED }, tp: { tv_sec: %ld, tv_nsec: %ld }) = 0",
		   self, time[0], time[1]);
	syscall(SYS_gettimeofday, time, NULL);
	EXPECT_ABI(self, "gettimeofday(tv: { tv_sec: %ld, tv_usec: %ld }, tz: NULL) = 0", time[0],
		   time[1]);
}

TEST(timex_shows_what_its_modes_read)
{
	struct timex timex = { .modes = ADJ_TICK, .tick = 1, .freq = 7 };

	trace_self("%clock");
	syscall(SYS_clock_adjtime, CLOCK_REALTIME, &timex);
	EXPECT_ABI(self,
		   "clock_adjtime(which_clock: CLOCK_REALTIME, utx: { modes: ADJ_TICK, tick: 1 }) = %s",
		   failure(EINVAL));
	timex.modes = 0;
	syscall(SYS_adjtimex, &timex);
	EXPECT_ABI(self,
		   "adjtimex(txc_p: { modes: 0 } => { modes: 0, offset: %ld, freq: %ld, maxerror: %ld, esterror: %ld, status: STA_UNSYNC, constant: %ld, precision: %ld, tolerance: %ld, time: { tv_sec: %ld, tv_usec: %ld }, tick: %ld }) = TIME_ERROR",
		   timex.offset, timex.freq, timex.maxerror, timex.esterror, timex.constant,
		   timex.precision, timex.tolerance, timex.time.tv_sec, timex.time.tv_usec,
		   timex.tick);
}

TEST(only_an_interrupted_sleep_has_a_remainder)
{
	long left[2];

	trace_self("nanosleep,setitimer");
	syscall(SYS_nanosleep, (long[]){ 0, 5 }, left);
	EXPECT_ABI(self, "nanosleep(rqtp: { tv_sec: 0, tv_nsec: 5 }, rmtp: %p) = 0", left);
	signal(SIGALRM, handler);
	syscall(SYS_setitimer, ITIMER_REAL, (long[]){ 0, 200000, 0, 100000 }, NULL);
	syscall(SYS_nanosleep, (long[]){ 9, 0 }, left);
	signal(SIGALRM, SIG_IGN);
	EXPECT_ABI(self,
		   "setitimer(which: ITIMER_REAL, value: { it_interval: { tv_sec: 0, tv_usec: 200000 }, it_value: { tv_sec: 0, tv_usec: 100000 } }, ovalue: NULL) = 0");
	EXPECT_ABI(self,
		   "nanosleep(rqtp: { tv_sec: 9, tv_nsec: 0 }, rmtp: { tv_sec: %ld, tv_nsec: %ld }) = ? ERESTART_RESTARTBLOCK",
		   left[0], left[1]);
}

TEST(timers)
{
	struct sigevent event = { .sigev_signo = SIGUSR1, .sigev_notify = SIGEV_THREAD_ID };
	int id;

	trace_self("timer*");
	event.sigev_value.sival_int = 0x2a;
	event._sigev_un._tid = self;
	syscall(SYS_timer_create, CLOCK_BOOTTIME, &event, &id);
	EXPECT_ABI(self,
		   "timer_create(which_clock: CLOCK_BOOTTIME, timer_event_spec: { sigev_value: 0x2a, sigev_signo: SIGUSR1, sigev_notify: SIGEV_THREAD_ID, sigev_notify_thread_id: %d (test) }, created_timer_id: [%d]) = 0",
		   self, id);
	id = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
	EXPECT_ABI(self,
		   "timerfd_create(clockid: CLOCK_MONOTONIC, flags: TFD_NONBLOCK) = %d<anon_inode:[timerfd]>",
		   id);
	syscall(SYS_timerfd_settime, id, TFD_TIMER_ABSTIME, (long[]){ 1, 2, 3, 4 }, NULL);
	EXPECT_ABI(self,
		   "timerfd_settime(ufd: %d<anon_inode:[timerfd]>, flags: TFD_TIMER_ABSTIME, utmr: { it_interval: { tv_sec: 1, tv_nsec: 2 }, it_value: { tv_sec: 3, tv_nsec: 4 } }, otmr: NULL) = 0",
		   id);
}

#ifdef SYS_sigaction
TEST(old_and_time64_forms)
{
	__s64 timex[26] = { ADJ_TICK, [11] = 5000000000LL };
	long action[] = { 1, 6, SA_NODEFER, 0 };

	trace_self("%signal,*64");
	syscall(SYS_sigaction, SIGUSR1, action, NULL);
	EXPECT_ABI(self,
		   "sigaction(sig: SIGUSR1, act: { sa_handler: SIG_IGN, sa_mask: [SIGINT, SIGQUIT], sa_flags: SA_NODEFER }, oact: NULL) = 0");
	syscall(SYS_signal, SIGUSR1, SIG_DFL);
	EXPECT_ABI(self, "signal(sig: SIGUSR1, handler: SIG_DFL) = SIG_IGN");
	syscall(SYS_clock_adjtime64, CLOCK_REALTIME, timex);
	EXPECT_ABI(self,
		   "clock_adjtime64(which_clock: CLOCK_REALTIME, utx: { modes: ADJ_TICK, tick: 5000000000 }) = %s",
		   failure(EINVAL));
	syscall(SYS_timer_settime64, 99, 0, (__s64[]){ 1, 2, 5000000000LL, 4 }, NULL);
	EXPECT_ABI(self,
		   "timer_settime64(timer_id: 99, flags: 0, new_setting: { it_interval: { tv_sec: 1, tv_nsec: 2 }, it_value: { tv_sec: 5000000000, tv_nsec: 4 } }, old_setting: NULL) = %s",
		   failure(EINVAL));
}
#endif

TEST_HARNESS_MAIN
