/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The monotonic clock at a fifth of the cost of reading it. Each CPU counts cycles from a reading
 * that is at most a millisecond old. The result is within two microseconds of the kernel's, and
 * mostly far closer, unless the clock's rate has just been changed. It can step back by as much as
 * it is off. It is safe wherever a probe runs.
 */
#ifndef SB_CHEAP_CLOCK_H
#define SB_CHEAP_CLOCK_H

#include <linux/percpu.h>
#include <linux/time64.h>
#include <linux/timex.h>

#define SB_CYCLE_SHIFT	32

/* The last reading of the kernel's clock on one CPU. */
struct sb_cheap_clock {
	u64 time;
	u64 cycles;
	u64 lifetime;		/* in cycles; 0 while cycles cannot be trusted */
};

DECLARE_PER_CPU(struct sb_cheap_clock, sb_cheap_clock);

/* The nanoseconds of one cycle, shifted left. */
extern u64 sb_cycle_length;

void sb_cheap_clock_init(void);
u64 sb_set_cheap_clock(void);

static __always_inline u64 sb_time_of_cycles(u64 cycles)
{
	return cycles * sb_cycle_length >> SB_CYCLE_SHIFT;
}

/* For a caller that is to call no function. Returns false if sb_cheap_time() would have to. */
static __always_inline bool sb_try_cheap_time(u64 *now)
{
	u64 cycles = get_cycles(), time = this_cpu_read(sb_cheap_clock.time);

	/* If an interrupt has made a new reading meanwhile, this wraps around and is too large. */
	cycles -= this_cpu_read(sb_cheap_clock.cycles);
	*now = time + sb_time_of_cycles(cycles);
	return cycles < __this_cpu_read(sb_cheap_clock.lifetime);
}

/* It needs preemption off. */
static __always_inline u64 sb_cheap_time(void)
{
	u64 now;

	return likely(sb_try_cheap_time(&now)) ? now : sb_set_cheap_clock();
}

#endif
