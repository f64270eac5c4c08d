/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The monotonic clock at a fifth of the cost of reading it. Each CPU counts cycles from a reading
 * that is at most a millisecond old. So the result is within a microsecond of the kernel's, even
 * at NTP's greatest slew, and it can step back by that much. It is safe in any context.
 */
#ifndef SB_CHEAP_CLOCK_H
#define SB_CHEAP_CLOCK_H

#include <linux/math64.h>
#include <linux/percpu.h>
#include <linux/time64.h>
#include <linux/timex.h>

#define SB_CYCLE_SHIFT	32

/* An interrupt may change both members between two reads, which does no harm. */
struct sb_cheap_clock {
	u64 offset;		/* from the time in cycles to that on the monotonic clock */
	u64 set_at;
};

DECLARE_PER_CPU(struct sb_cheap_clock, sb_cheap_clock);

/* The nanoseconds of one cycle, shifted left. */
extern u64 sb_cycle_length;

void sb_cheap_clock_init(void);
u64 sb_set_cheap_clock(void);

static __always_inline u64 sb_time_in_cycles(void)
{
	return mul_u64_u64_shr(get_cycles(), sb_cycle_length, SB_CYCLE_SHIFT);
}

/* For a caller that is to call no function. Returns false if sb_cheap_time() would have to. */
static __always_inline bool sb_try_cheap_time(u64 *now)
{
	*now = sb_time_in_cycles() + __this_cpu_read(sb_cheap_clock.offset);
	return *now - __this_cpu_read(sb_cheap_clock.set_at) < NSEC_PER_MSEC;
}

/* It needs preemption off. */
static __always_inline u64 sb_cheap_time(void)
{
	u64 now;

	return likely(sb_try_cheap_time(&now)) ? now : sb_set_cheap_clock();
}

#endif
