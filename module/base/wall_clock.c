// SPDX-License-Identifier: GPL-2.0
/*
 * What the wall clock read at an earlier moment. Records have only monotonic times, and the
 * distance between the two clocks changes when the clock is set or the machine is suspended.
 * Remembering those steps costs the probes nothing.
 */
#include <linux/pvclock_gtod.h>
#include <linux/timekeeper_internal.h>

#include "wall_clock.h"

#define NR_STEPS	1024

static struct step {
	u64 since;		/* on the monotonic clock */
	ktime_t offset;		/* of the wall clock, from then on */
} steps[NR_STEPS];
/* How many there have been. The timekeeper's lock keeps writers apart. */
static unsigned long nr_steps;

/* The kernel calls this at every update of the timekeeper, when no clock may be read. */
static int note_step(struct notifier_block *block, unsigned long was_set, void *data)
{
	const struct timekeeper *keeper = data;
	const struct tk_read_base *monotonic = &keeper->tkr_mono;
	struct step *step = &steps[nr_steps % NR_STEPS];

	if (nr_steps && steps[(nr_steps - 1) % NR_STEPS].offset == keeper->offs_real)
		return NOTIFY_DONE;
	WRITE_ONCE(step->since, monotonic->base + (monotonic->xtime_nsec >> monotonic->shift));
	WRITE_ONCE(step->offset, keeper->offs_real);
	/* Pairs with sb_wall_time_at(). */
	smp_store_release(&nr_steps, nr_steps + 1);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = note_step };

/* A time from before the oldest step that is remembered goes by that step. */
ktime_t sb_wall_time_at(u64 monotonic)
{
	/* Pairs with note_step(). */
	unsigned long index = smp_load_acquire(&nr_steps) - 1;
	/* The entry after the newest may be being written. */
	unsigned long oldest = index - min(index, NR_STEPS - 2UL);

	while (index > oldest && READ_ONCE(steps[index % NR_STEPS].since) > monotonic)
		index--;
	return ktime_add_ns(READ_ONCE(steps[index % NR_STEPS].offset), monotonic);
}

/* Registering calls the notifier once, which gives the first entry. */
int sb_wall_clock_init(void)
{
	return pvclock_gtod_register_notifier(&notifier);
}

/* Also after a failed init, or none. */
void sb_wall_clock_exit(void)
{
	pvclock_gtod_unregister_notifier(&notifier);
}
