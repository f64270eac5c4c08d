// SPDX-License-Identifier: GPL-2.0
/* Clocks, sleeps and timers. */
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/timex.h>
#include <time.h>

#include "abi.h"

static void handler(int sig)
{
}

TEST(clocks)
{
	clockid_t clock;
	long time[2];

	trace_self("%clock");
	clock_getcpuclockid(self, &clock);
	syscall(SYS_clock_gettime, clock, time);
	EXPECT_ARGS(self,
		    "clock_gettime(which_clock: { pid: %d (test), clock: CPUCLOCK_SCHED }, tp: { tv_sec: %ld, tv_nsec: %ld }) = 0",
		    self, time[0], time[1]);
	syscall(SYS_gettimeofday, time, NULL);
	EXPECT_ARGS(self, "gettimeofday(tv: { tv_sec: %ld, tv_usec: %ld }, tz: NULL) = 0", time[0],
		    time[1]);
}

TEST(timex_shows_what_its_modes_read)
{
	struct timex timex = { .modes = ADJ_TICK, .tick = 1, .freq = 7 };

	trace_self("%clock");
	syscall(SYS_clock_adjtime, CLOCK_REALTIME, &timex);
	EXPECT_ARGS(self,
		    "clock_adjtime(which_clock: CLOCK_REALTIME, utx: { modes: ADJ_TICK, tick: 1 }) = %s",
		    failure(EINVAL));
	timex.modes = 0;
	syscall(SYS_adjtimex, &timex);
	EXPECT_ARGS(self,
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
	EXPECT_ARGS(self, "nanosleep(rqtp: { tv_sec: 0, tv_nsec: 5 }, rmtp: %p) = 0", left);
	signal(SIGALRM, handler);
	syscall(SYS_setitimer, ITIMER_REAL, (long[]){ 0, 200000, 0, 100000 }, NULL);
	syscall(SYS_nanosleep, (long[]){ 9, 0 }, left);
	signal(SIGALRM, SIG_IGN);
	EXPECT_ARGS(self,
		    "setitimer(which: ITIMER_REAL, value: { it_interval: { tv_sec: 0, tv_usec: 200000 }, it_value: { tv_sec: 0, tv_usec: 100000 } }, ovalue: NULL) = 0");
	EXPECT_ARGS(self,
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
	EXPECT_ARGS(self,
		    "timer_create(which_clock: CLOCK_BOOTTIME, timer_event_spec: { sigev_value: 0x2a, sigev_signo: SIGUSR1, sigev_notify: SIGEV_THREAD_ID, sigev_notify_thread_id: %d (test) }, created_timer_id: [%d]) = 0",
		    self, id);
	id = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
	EXPECT_ARGS(self,
		    "timerfd_create(clockid: CLOCK_MONOTONIC, flags: TFD_NONBLOCK) = %d<anon_inode:[timerfd]>",
		    id);
	syscall(SYS_timerfd_settime, id, TFD_TIMER_ABSTIME, (long[]){ 1, 2, 3, 4 }, NULL);
	EXPECT_ARGS(self,
		    "timerfd_settime(ufd: %d<anon_inode:[timerfd]>, flags: TFD_TIMER_ABSTIME, utmr: { it_interval: { tv_sec: 1, tv_nsec: 2 }, it_value: { tv_sec: 3, tv_nsec: 4 } }, otmr: NULL) = 0",
		    id);
}

TEST(settings_and_resolution)
{
	long now[2], left[4];
	int id;

	trace_self("clock_*,settimeofday,timer_*,getitimer");
	syscall(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, now);
	EXPECT_ARGS(self,
		    "clock_getres(which_clock: CLOCK_MONOTONIC_COARSE, tp: { tv_sec: 0, tv_nsec: %ld }) = 0",
		    now[1]);
	syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, (long[]){ 0, 1 }, NULL);
	EXPECT_ARGS(self,
		    "clock_nanosleep(which_clock: CLOCK_MONOTONIC, flags: TIMER_ABSTIME, rqtp: { tv_sec: 0, tv_nsec: 1 }, rmtp: NULL) = 0");
	syscall(SYS_clock_settime, CLOCK_MONOTONIC, (long[]){ -1, 2 });
	EXPECT_ARGS(self,
		    "clock_settime(which_clock: CLOCK_MONOTONIC, tp: { tv_sec: -1, tv_nsec: 2 }) = %s",
		    failure(EINVAL));
	syscall(SYS_settimeofday, (long[]){ 1, -2 }, (int[]){ 60, 0 });
	EXPECT_ARGS(self,
		    "settimeofday(tv: { tv_sec: 1, tv_usec: -2 }, tz: { tz_minuteswest: 60, tz_dsttime: 0 }) = %s",
		    failure(EINVAL));
	syscall(SYS_getitimer, ITIMER_PROF, left);
	EXPECT_ARGS(self,
		    "getitimer(which: ITIMER_PROF, value: { it_interval: { tv_sec: 0, tv_usec: 0 }, it_value: { tv_sec: 0, tv_usec: 0 } }) = 0");
	MUST(syscall(SYS_timer_create, CLOCK_MONOTONIC, NULL, &id));
	MUST(syscall(SYS_timer_settime, id, 0, (long[]){ 7, 8, 900, 0 }, NULL));
	syscall(SYS_timer_gettime, id, left);
	EXPECT_ARGS(self,
		    "timer_gettime(timer_id: %d, setting: { it_interval: { tv_sec: 7, tv_nsec: 8 }, it_value: { tv_sec: %ld, tv_nsec: %ld } }) = 0",
		    id, left[2], left[3]);
}

#if IS_32BIT
TEST(time64_forms)
{
	__s64 timex[26] = { ADJ_TICK, [11] = 5000000000LL };

	trace_self("*64");
	syscall(SYS_clock_adjtime64, CLOCK_REALTIME, timex);
	EXPECT_ARGS(self,
		    "clock_adjtime64(which_clock: CLOCK_REALTIME, utx: { modes: ADJ_TICK, tick: 5000000000 }) = %s",
		    failure(EINVAL));
	syscall(SYS_timer_settime64, 99, 0, (__s64[]){ 1, 2, 5000000000LL, 4 }, NULL);
	EXPECT_ARGS(self,
		    "timer_settime64(timer_id: 99, flags: 0, new_setting: { it_interval: { tv_sec: 1, tv_nsec: 2 }, it_value: { tv_sec: 5000000000, tv_nsec: 4 } }, old_setting: NULL) = %s",
		    failure(EINVAL));
}
#endif

TEST_HARNESS_MAIN_IN_BOTH_ABIS
