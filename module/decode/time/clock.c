// SPDX-License-Identifier: GPL-2.0
/* Naming a clock, and adjusting one. */
#include <linux/sched.h>
#include <linux/posix-timers.h>
#include <linux/time32.h>
#include <linux/timex.h>

#include "time.h"

static const struct sb_name cpu_clocks[] = {
	SB_NAME(CPUCLOCK_PROF),
	SB_NAME(CPUCLOCK_VIRT),
	SB_NAME(CPUCLOCK_SCHED),
	{}
};

static bool is_device(clockid_t clock)
{
	return (clock & CLOCKFD_MASK) == CLOCKFD;
}

/* A negative id holds a pid or an fd, in the same bits. */
static void capture_clock(struct sb_capture *cap, const struct sb_type *type, u64 value)
{
	clockid_t clock = value;

	if (clock < 0)
		sb_capture(cap, is_device(clock) ? &sb_fd : &sb_pid, CPUCLOCK_PID(clock));
}

static void print_clock(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	clockid_t clock = value;

	if (clock >= 0) {
		sb_print(p, &sb_clockid, clock);
		return;
	}
	if (is_device(clock)) {
		sb_puts(&p->out, "{ fd: ");
		sb_print(p, &sb_fd, CPUCLOCK_PID(clock));
	} else {
		sb_puts(&p->out, CPUCLOCK_PERTHREAD(clock) ? "{ tid: " : "{ pid: ");
		sb_print(p, &sb_pid, CPUCLOCK_PID(clock));
		sb_puts(&p->out, ", clock: ");
		sb_print_enum(p, type, CPUCLOCK_WHICH(clock));
	}
	sb_puts(&p->out, " }");
}

const struct sb_type sb_any_clock = {
	.capture = capture_clock, .print = print_clock, .names = cpu_clocks, SB_SIZE(clockid_t),
};

static const struct sb_member timezone_members[] = {
	SB_MEMBER(struct timezone, tz_minuteswest, sb_int),
	SB_MEMBER(struct timezone, tz_dsttime, sb_int),
	{}
};

const struct sb_type sb_timezone = { SB_STRUCT(struct timezone, timezone_members) };

/* Inside the kernel, the first two names stand for other values. */
static const struct sb_name mode_names[] = {
	SB_NAME_AS(ADJ_OFFSET_SS_READ, 0xa001),
	SB_NAME_AS(ADJ_OFFSET_SINGLESHOT, 0x8001),
	SB_NAME(ADJ_OFFSET),
	SB_NAME(ADJ_FREQUENCY),
	SB_NAME(ADJ_MAXERROR),
	SB_NAME(ADJ_ESTERROR),
	SB_NAME(ADJ_STATUS),
	SB_NAME(ADJ_TIMECONST),
	SB_NAME(ADJ_TAI),
	SB_NAME(ADJ_SETOFFSET),
	SB_NAME(ADJ_MICRO),
	SB_NAME(ADJ_NANO),
	SB_NAME(ADJ_TICK),
	{}
};

static const struct sb_name status_names[] = {
	SB_NAME(STA_PLL),
	SB_NAME(STA_PPSFREQ),
	SB_NAME(STA_PPSTIME),
	SB_NAME(STA_FLL),
	SB_NAME(STA_INS),
	SB_NAME(STA_DEL),
	SB_NAME(STA_UNSYNC),
	SB_NAME(STA_FREQHOLD),
	SB_NAME(STA_PPSSIGNAL),
	SB_NAME(STA_PPSJITTER),
	SB_NAME(STA_PPSWANDER),
	SB_NAME(STA_PPSERROR),
	SB_NAME(STA_CLOCKERR),
	SB_NAME(STA_NANO),
	SB_NAME(STA_MODE),
	SB_NAME(STA_CLK),
	{}
};

static const struct sb_type modes = { SB_FLAGS(mode_names, u32), .prefix = "ADJ_" };
static const struct sb_type status = { SB_FLAGS(status_names, u32), .prefix = "STA_" };

/* The kernel reads only the members that the modes ask for, and writes them all. */
static bool in_force(struct sb_view *view, struct sb_bytes timex, u32 mode)
{
	return view->slot & SB_OUTPUT || sb_load_member(timex, struct __kernel_timex, modes) & mode;
}

#define SELECTOR(name, mode, type)							\
static const struct sb_type *if_##name(struct sb_view *view, struct sb_bytes timex)	\
{											\
	return in_force(view, timex, mode) ? &(type) : NULL;				\
}

SELECTOR(offset, ADJ_OFFSET, sb_s64)
SELECTOR(freq, ADJ_FREQUENCY, sb_s64)
SELECTOR(maxerror, ADJ_MAXERROR, sb_s64)
SELECTOR(esterror, ADJ_ESTERROR, sb_s64)
SELECTOR(status, ADJ_STATUS, status)
SELECTOR(constant, ADJ_TIMECONST | ADJ_TAI, sb_s64)
SELECTOR(time, ADJ_SETOFFSET, sb_timeval)
SELECTOR(tick, ADJ_TICK, sb_s64)
SELECTOR(output, 0, sb_s64)

#define TIMEX(member, ...) \
	{ SB_TEXT(#member), SB_PLACE(struct __kernel_timex, struct old_timex32, member), \
	  __VA_ARGS__ }

static const struct sb_member timex_members[] = {
	TIMEX(modes, .type = &modes),
	TIMEX(offset, .select = if_offset),
	TIMEX(freq, .select = if_freq),
	TIMEX(maxerror, .select = if_maxerror),
	TIMEX(esterror, .select = if_esterror),
	TIMEX(status, .select = if_status),
	TIMEX(constant, .select = if_constant),
	TIMEX(precision, .select = if_output),
	TIMEX(tolerance, .select = if_output),
	TIMEX(time, .select = if_time),
	TIMEX(tick, .select = if_tick),
	TIMEX(ppsfreq, .select = if_output, .optional = true),
	TIMEX(jitter, .select = if_output, .optional = true),
	TIMEX(shift, .select = if_output, .optional = true),
	TIMEX(stabil, .select = if_output, .optional = true),
	TIMEX(jitcnt, .select = if_output, .optional = true),
	TIMEX(calcnt, .select = if_output, .optional = true),
	TIMEX(errcnt, .select = if_output, .optional = true),
	TIMEX(stbcnt, .select = if_output, .optional = true),
	TIMEX(tai, .select = if_output, .optional = true),
	{}
};

static const struct sb_type timex = {
	SB_STRUCT2(struct __kernel_timex, struct old_timex32, timex_members),
};

static void print_timex64(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	bool is_32bit = p->view.is_32bit;

	p->view.is_32bit = false;
	sb_print_mem(p, &timex, mem);
	p->view.is_32bit = is_32bit;
}

static const struct sb_type timex64 = {
	.print_mem = print_timex64, SB_SIZE(struct __kernel_timex),
};

const struct sb_type sb_timex = { SB_INOUT(timex) };
const struct sb_type sb_timex64 = { SB_INOUT(timex64) };

static const struct sb_name clock_states[] = {
	SB_NAME(TIME_OK),
	SB_NAME(TIME_INS),
	SB_NAME(TIME_DEL),
	SB_NAME(TIME_OOP),
	SB_NAME(TIME_WAIT),
	SB_NAME(TIME_ERROR),
	{}
};

const struct sb_type sb_clock_state = { SB_ENUM(clock_states, int) };
