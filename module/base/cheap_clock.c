// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>

#include "arch.h"
#include "cheap_clock.h"

/* A reading that took longer was held up, and does not tell which cycle it belongs to. */
#define READING_MAX_NS	NSEC_PER_USEC

DEFINE_PER_CPU(struct sb_cheap_clock, sb_cheap_clock);
u64 sb_cycle_length __read_mostly;

void sb_cheap_clock_init(void)
{
	u32 rate = sb_cycles_per_ms();

	sb_cycle_length = rate ? div_u64((u64)NSEC_PER_MSEC << SB_CYCLE_SHIFT, rate) : 0;
}

/* NTP slews by half a part in a thousand at most, but chrony can slew by a twelfth. */
static bool has_kept_pace(const struct sb_cheap_clock *clock, u64 cycles, u64 now)
{
	u64 expected = sb_time_of_cycles(cycles - clock->cycles);

	return abs((s64)(now - clock->time - expected)) <= READING_MAX_NS + expected / 1024;
}

/*
 * Returns the kernel's time, and counts on from there if cycles have been keeping pace with it.
 * Where they have no constant rate, every caller gets the kernel's time.
 */
u64 sb_set_cheap_clock(void)
{
	u64 rate = sb_cycles_per_ms(), cycles, taken, now;
	struct sb_cheap_clock *clock;
	unsigned long flags;

	local_irq_save(flags);
	clock = this_cpu_ptr(&sb_cheap_clock);
	cycles = get_cycles();
	now = ktime_get_mono_fast_ns();
	taken = get_cycles() - cycles;
	cycles += taken / 2;
	if (taken < rate && sb_time_of_cycles(taken) < READING_MAX_NS &&
	    cycles - clock->cycles >= rate) {
		/*
		 * After more than a second the product could overflow, so the last verdict stands.
		 */
		if (cycles - clock->cycles < rate * MSEC_PER_SEC)
			clock->lifetime = has_kept_pace(clock, cycles, now) ? rate : 0;
		clock->time = now;
		clock->cycles = cycles;
	}
	local_irq_restore(flags);
	return now;
}
