// SPDX-License-Identifier: GPL-2.0
/* Sleeps and timers. */
#include <linux/time.h>
#include <linux/timerfd.h>

#include "decode/signal/signal.h"
#include "time.h"

/* A sleep until an absolute time has no remainder, and ends with another code. */
static bool cut_short(struct sb_view *view)
{
	return view->call->ret == -ERESTART_RESTARTBLOCK;
}

const struct sb_type sb_time_left = { SB_OUT(sb_timespec), .filled = cut_short };
const struct sb_type sb_time_left64 = { SB_OUT(sb_timespec64), .filled = cut_short };

static const struct sb_name itimers[] = {
	SB_NAME(ITIMER_REAL),
	SB_NAME(ITIMER_VIRTUAL),
	SB_NAME(ITIMER_PROF),
	{}
};

const struct sb_type sb_itimer_which = { SB_ENUM(itimers, int), .prefix = "ITIMER_" };

struct itimerval32 {
	struct old_timeval32 it_interval;
	struct old_timeval32 it_value;
};

static const struct sb_member itimerval_members[] = {
	SB_MEMBER2(struct __kernel_old_itimerval, struct itimerval32, it_interval, sb_timeval),
	SB_MEMBER2(struct __kernel_old_itimerval, struct itimerval32, it_value, sb_timeval),
	{}
};

static const struct sb_member itimerspec_members[] = {
	SB_MEMBER2(struct __kernel_itimerspec, struct old_itimerspec32, it_interval, sb_timespec),
	SB_MEMBER2(struct __kernel_itimerspec, struct old_itimerspec32, it_value, sb_timespec),
	{}
};

static const struct sb_member itimerspec64_members[] = {
	SB_MEMBER(struct __kernel_itimerspec, it_interval, sb_timespec64),
	SB_MEMBER(struct __kernel_itimerspec, it_value, sb_timespec64),
	{}
};

static const struct sb_type itimerval = {
	SB_STRUCT2(struct __kernel_old_itimerval, struct itimerval32, itimerval_members),
};

static const struct sb_type itimerspec = {
	SB_STRUCT2(struct __kernel_itimerspec, struct old_itimerspec32, itimerspec_members),
};

static const struct sb_type itimerspec64 = {
	SB_STRUCT(struct __kernel_itimerspec, itimerspec64_members),
};

const struct sb_type sb_itimerval_in = { SB_IN(itimerval) };
const struct sb_type sb_itimerval_out = { SB_OUT(itimerval) };
const struct sb_type sb_itimerspec_in = { SB_IN(itimerspec) };
const struct sb_type sb_itimerspec_out = { SB_OUT(itimerspec) };
const struct sb_type sb_itimerspec64_in = { SB_IN(itimerspec64) };
const struct sb_type sb_itimerspec64_out = { SB_OUT(itimerspec64) };

static const struct sb_name notify_names[] = {
	SB_NAME(SIGEV_SIGNAL),
	SB_NAME(SIGEV_NONE),
	SB_NAME(SIGEV_THREAD),
	SB_NAME(SIGEV_THREAD_ID),
	{}
};

static const struct sb_type notify = { SB_ENUM(notify_names, int), .prefix = "SIGEV_" };

static int notify_of(struct sb_view *view, struct sb_bytes event)
{
	return view->is_32bit ? sb_load_member(event, compat_sigevent_t, sigev_notify)
			      : sb_load_member(event, sigevent_t, sigev_notify);
}

static const struct sb_type *select_signal(struct sb_view *view, struct sb_bytes event)
{
	return notify_of(view, event) == SIGEV_NONE ? NULL : &sb_signal;
}

static const struct sb_type *select_thread(struct sb_view *view, struct sb_bytes event)
{
	return notify_of(view, event) == SIGEV_THREAD_ID ? &sb_pid : NULL;
}

#define EVENT(member, ...) \
	{ SB_TEXT(#member), SB_PLACE(sigevent_t, compat_sigevent_t, member), __VA_ARGS__ }

static const struct sb_member event_members[] = {
	EVENT(sigev_value, .type = &sb_hex),
	EVENT(sigev_signo, .select = select_signal),
	EVENT(sigev_notify, .type = &notify),
	EVENT(sigev_notify_thread_id, .select = select_thread),
	{}
};

static const struct sb_type event = { SB_STRUCT2(sigevent_t, compat_sigevent_t, event_members) };

const struct sb_type sb_timer_event = { SB_IN(event) };

static const struct sb_name timer_flags[] = {
	SB_NAME(TIMER_ABSTIME),
	{}
};

static const struct sb_name timerfd_flags[] = {
	SB_NAME(TFD_NONBLOCK),
	SB_NAME(TFD_CLOEXEC),
	{}
};

static const struct sb_name timerfd_set_flags[] = {
	SB_NAME(TFD_TIMER_ABSTIME),
	SB_NAME(TFD_TIMER_CANCEL_ON_SET),
	{}
};

const struct sb_type sb_timer_flags = { SB_FLAGS(timer_flags, u32), .prefix = "TIMER_" };
const struct sb_type sb_timerfd_flags = { SB_FLAGS(timerfd_flags, u32), .prefix = "TFD_" };
const struct sb_type sb_timerfd_set_flags = { SB_FLAGS(timerfd_set_flags, u32), .prefix = "TFD_" };
