/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The gates: tables that tell a probe which instances want a call and what work they need, without
 * its looking at any instance. They are only a summary of the settings. The filters themselves are
 * in filter/.
 */
#ifndef SB_GATE_H
#define SB_GATE_H

#include "instance/instance.h"

/*
 * True for each syscall number that has an open gate in either ABI. A call that no instance
 * selects touches nothing but this table. Indexing it by a remainder also keeps speculative reads
 * within bounds.
 */
extern bool sb_watched[512];

static __always_inline bool sb_may_be_watched(u32 nr)
{
	return READ_ONCE(sb_watched[nr % ARRAY_SIZE(sb_watched)]) | nr / ARRAY_SIZE(sb_watched);
}

/* The masks of the instances that care about one id. */
struct sb_gate {
	u16 selected;
	u16 entry;		/* @selected, and those that may select a call that it resumes */
	u16 exit;		/* @entry, and those whose calls can end under this id */
} __aligned(8);

extern struct sb_gate sb_gates[SB_NR_IDS];

/* For each kind of optional work, the mask of the instances that need it. */
struct sb_needs {
	u32 enabled;
	u32 by_thread;		/* the thread has to be tested anew at each call */
	u32 by_traits;		/* the same, even if it has passed from_exec before */
	u32 by_arguments;
	u32 at_exit;
	u32 data;
	u32 lines;
	u32 sleep_frames;
	u32 futexes;		/* a futex call may be open */
	/* The rest have only instances that are enabled. */
	u32 sleeps;
	u32 gaps;
	u32 watching;		/* either of those */
	u32 history;		/* the recorder */
	u32 overdue;		/* overdue.c sets this and the next */
	u32 requests;
};

extern struct sb_needs sb_needs;

/*
 * A CPU's ring, scratch buffers and caches have one user at a time. A probe that uses them with
 * interrupts on runs between sb_begin_probe() and sb_end_probe(), and an interrupt leaves them
 * alone if it has hit such a probe.
 */
DECLARE_PER_CPU(bool, sb_probe_is_running);

static __always_inline void sb_begin_probe(void)
{
	preempt_disable();
	__this_cpu_write(sb_probe_is_running, true);
	barrier();
}

static __always_inline void sb_end_probe(void)
{
	barrier();
	__this_cpu_write(sb_probe_is_running, false);
	preempt_enable();
}

static __always_inline bool sb_has_interrupted_probe(void)
{
	return __this_cpu_read(sb_probe_is_running);
}

/*
 * A cache of listings. A thread's listing is the mask of the instances whose pids and tids filters
 * let it pass. With the cache, a thread that no instance lists pays for one load, however many
 * instances there are.
 *
 * The low bits of the tid are the index, and an entry holds the mask xor the tid. If the entry is
 * empty or belongs to another thread, undoing the xor gives a value greater than any mask.
 */
#define SB_LISTING_BITS		SB_NR_INSTANCES

extern u32 sb_listings[1 << SB_LISTING_BITS];

static __always_inline u32 *sb_listing_of(u32 tid)
{
	return &sb_listings[tid % ARRAY_SIZE(sb_listings)];
}

static __always_inline u32 sb_cached_listing(void)
{
	u32 tid = current->pid;

	return READ_ONCE(*sb_listing_of(tid)) ^ tid;
}

static __always_inline bool sb_listing_is_known(u32 listing)
{
	return listing < BIT(SB_NR_INSTANCES);
}

/* Drops the cached listing for the tid that @task has just been given. */
static inline void sb_forget_listing(const struct task_struct *task)
{
	WRITE_ONCE(*sb_listing_of(task->pid), U32_MAX);
}

u32 sb_find_listing(void);
u32 sb_test_thread(u32 instances, struct task_struct *task, unsigned int id);

/* Returns those of @instances whose filters on the calling thread let current pass. */
static __always_inline u32 sb_filter_caller(u32 instances, unsigned int id)
{
	u32 listing = sb_cached_listing();

	lockdep_assert_preemption_disabled();
	instances &= likely(sb_listing_is_known(listing)) ? listing : sb_find_listing();
	if (unlikely(instances & READ_ONCE(sb_needs.by_thread) || sb_may_be_muted(current)))
		return sb_test_thread(instances, current, id);
	return instances;
}

void sb_forget_listings(void);
void sb_gates_update(void);

#endif
