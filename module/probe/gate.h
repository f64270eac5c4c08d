/* SPDX-License-Identifier: GPL-2.0 */
/* What a probe knows before it looks at any instance: which of them want a call, and for what. */
#ifndef SB_GATE_H
#define SB_GATE_H

#include "instance/instance.h"

/*
 * By number: has the call an open gate in either ABI? It is all that a call which no instance
 * selects ever touches. The remainder also keeps speculation within the table.
 */
extern bool sb_watched[512];

static __always_inline bool sb_may_be_watched(u32 nr)
{
	return READ_ONCE(sb_watched[nr % ARRAY_SIZE(sb_watched)]) | nr / ARRAY_SIZE(sb_watched);
}

/* For one id, as masks of instances. */
struct sb_gate {
	u16 selected;
	u16 entry;		/* also those that may select it as the call that it resumes */
	u16 exit;		/* also those whose calls can end under this id */
} __aligned(8);

extern struct sb_gate sb_gates[SB_NR_IDS];

/* Masks of the instances that need each kind of work, so that most calls skip it. */
struct sb_needs {
	u32 enabled;
	u32 by_thread;		/* a test of the thread at each call */
	u32 by_arguments;
	u32 at_exit;
	u32 data;
	u32 lines;
};

extern struct sb_needs sb_needs;

/*
 * The instances whose pids and tids let a thread pass, so that a thread which none lists pays
 * for one load however many there are. An entry is that mask xor the tid, whose low bits are
 * the index. So another thread's entry, or an empty one, gives a value above any mask.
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

/* For a task that has just got its tid. */
static inline void sb_forget_listing(const struct task_struct *task)
{
	WRITE_ONCE(*sb_listing_of(task->pid), U32_MAX);
}

u32 sb_find_listing(void);
u32 sb_test_thread(u32 instances, struct task_struct *task, unsigned int id);

/* Those of @instances whose tests of who is calling let current pass. */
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
