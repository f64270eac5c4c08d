// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "arch.h"
#include "cheap_clock.h"

/* A reading that took longer was interrupted, and does not tell which cycle it belongs to. */
#define READING_MAX_NS	NSEC_PER_USEC

/* No time lies just after this, so the clock begins unset. */
DEFINE_PER_CPU(struct sb_cheap_clock, sb_cheap_clock) = { .set_at = S64_MAX };
u64 sb_cycle_length __read_mostly;

void sb_cheap_clock_init(void)
{
	u32 rate = sb_cycles_per_ms();

	sb_cycle_length = rate ? div_u64((u64)NSEC_PER_MSEC << SB_CYCLE_SHIFT, rate) : 0;
}

/* Returns the kernel's time. Where cycles have no constant rate, the cheap clock stays unset. */
u64 sb_set_cheap_clock(void)
{
	u64 before = sb_time_in_cycles(), now = ktime_get_mono_fast_ns();
	u64 taken = sb_time_in_cycles() - before;

	lockdep_assert_preemption_disabled();
	if (taken < READING_MAX_NS && sb_cycle_length && sb_cycles_per_ms()) {
		__this_cpu_write(sb_cheap_clock.offset, now - before - taken / 2);
		__this_cpu_write(sb_cheap_clock.set_at, now);
	}
	return now;
}
