// SPDX-License-Identifier: GPL-2.0
/* Times the gaps between a watched thread's calls, and records the long ones. */
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "syscalls/gather.h"
#include "watch.h"

/* The memory for the callers of all gaps that have not ended. Further gaps get no callers. */
#define SAMPLE_BYTES_MAX	SZ_16M

static atomic_long_t sample_bytes;

void sb_time_gap_from(struct sb_gap *gap, u64 now)
{
	gap->start = now;
	gap->sample_at = now;
	gap->total = (struct sb_slept){};
	gap->longest = 0;
}

/* Adds the time off the CPU that has just ended to the gap. */
void sb_add_to_gap(struct sb_watch *watch)
{
	const struct sb_off_cpu *off_cpu = &watch->off_cpu;
	u64 asleep = off_cpu->woken_at - watch->left_at;
	struct sb_gap *gap = &watch->gap;

	gap->total.asleep += asleep;
	gap->total.runnable += off_cpu->back_at - off_cpu->woken_at;
	if (watch->stack.count && asleep > gap->longest) {
		gap->longest = asleep;
		gap->longest_stack = watch->stack;
	}
}

static void replace_sample(struct sb_gap *gap, unsigned int number, struct sb_gap_sample *sample)
{
	/* A change of settings can free the samples while the thread is doing the same. */
	struct sb_gap_sample *old =
		unrcu_pointer(xchg(&gap->samples[number], RCU_INITIALIZER(sample)));

	if (old) {
		atomic_long_sub(old->size, &sample_bytes);
		kfree_rcu(old, rcu);
	}
}

void sb_free_gap_samples(struct sb_gap *gap)
{
	unsigned int number;

	for (number = 0; gap->has_samples && number < SB_NR_INSTANCES; number++)
		replace_sample(gap, number, NULL);
	gap->has_samples = false;
}

static void keep_sample(struct sb_gap *gap, const struct sb_instance *instance,
			const struct sb_capture *cap, u16 flags)
{
	u32 size = cap->view.size;
	struct sb_gap_sample *sample;

	if (!size || atomic_long_read(&sample_bytes) + size > SAMPLE_BYTES_MAX)
		return;
	/* These flags allow no reclaim, no use of emergency reserves, and no wake-up of kswapd. */
	sample = kmalloc(struct_size(sample, facts, size), __GFP_NOWARN | __GFP_NOMEMALLOC);
	if (!sample)
		return;
	atomic_long_add(size, &sample_bytes);
	sample->size = size;
	sample->flags = flags;
	memcpy(sample->facts, cap->buffer, size);
	replace_sample(gap, instance->number, sample);
	gap->has_samples = true;
}

/*
 * In an interrupt of current, samples its callers for its gap. The sample is renewed whenever the
 * gap has doubled in length, so it comes from the gap's second half.
 */
void sb_sample_gap(struct sb_watch *watch, u64 now)
{
	struct sb_gap *gap = &watch->gap;
	const struct sb_instance *instance;
	struct sb_capture cap;
	struct sb_call call;

	if (SB_RT || !gap->start || watch->is_in_call || now < gap->sample_at)
		return;
	gap->sample_at = now + (now - gap->start);
	sb_begin_watch_record(&call, watch, current, task_pt_regs(current), SB_GAP);
	cap = (struct sb_capture)SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX - SZ_1K);
	sb_for_each_instance(instance, sb_wanting_gaps(watch)) {
		/* It is too early if the gap will be sampled again before it is long enough. */
		if ((now - gap->start) * 4 + 20 * NSEC_PER_MSEC <
		    READ_ONCE(instance->filter.min_gap))
			continue;
		sb_capture_rewind(&cap, 0);
		keep_sample(gap, instance, &cap,
			    sb_capture_callers(instance, &cap, task_pt_regs(current),
					       READ_ONCE(instance->filter.frames)));
	}
}

/* Makes the record of @gap as of @now. Returns false if it is too short for @instance. */
bool sb_describe_gap(struct sb_capture *cap, struct sb_call *call, const struct sb_gap *gap,
		     const struct sb_instance *instance, u64 now)
{
	const struct sb_gap_sample *sample = rcu_dereference_sched(gap->samples[instance->number]);
	u64 duration = now - min(gap->start, now);

	if (!gap->start || duration < READ_ONCE(instance->filter.min_gap))
		return false;
	sb_capture_rewind(cap, 0);
	call->start = gap->start;
	call->flags = 0;
	sb_capture_note(cap, SB_FACT_SLEPT, duration, &gap->total, sizeof(gap->total));
	if (gap->longest)
		sb_capture_note(cap, SB_FACT_SLEPT_IN, 0, &gap->longest_stack,
				sizeof(gap->longest_stack));
	if (sample && READ_ONCE(instance->filter.frames) &&
	    sb_copy_notes(cap, sample->facts, sample->size))
		call->flags = sample->flags;
	return true;
}

static noinline void record_gap(struct sb_watch *watch, struct sb_instance *instance, u64 now)
{
	struct sb_capture cap;
	struct sb_call call;

	sb_begin_watch_record(&call, watch, current, task_pt_regs(current), SB_GAP);
	cap = (struct sb_capture)SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX);
	if (sb_describe_gap(&cap, &call, &watch->gap, instance, now))
		sb_write_in_order(instance, NULL, &call, cap.buffer, cap.view.size, now);
}

/* Records the gap of current for those of @instances for which it is long enough. */
void sb_gap_ends(struct sb_watch *watch, u32 instances)
{
	u64 now = instances ? sb_cheap_time() : 0;
	struct sb_instance *instance;

	sb_for_each_instance(instance, instances)
		if (unlikely(now - watch->gap.start >= READ_ONCE(instance->filter.min_gap)))
			record_gap(watch, instance, now);
	if (instances != sb_wanting_gaps(watch))
		return;
	watch->gap.start = 0;
	if (unlikely(watch->gap.has_samples))
		sb_free_gap_samples(&watch->gap);
}
