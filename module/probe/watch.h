/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Watched threads
 *
 * An instance with sleeps=Y or min_gap_us watches each thread that passes its filters on threads,
 * whichever calls it selects. A watched thread has a struct sb_watch, which follows it on and off
 * the CPU and in and out of calls.
 *
 * Each record of a sleep or a sample also says since when the thread had been running. So a
 * thread's records cover all of its time, and a lost record leaves a hole that a reader can see.
 *
 * watch.c decides who is watched, and watch_hooks.c has the probes that only watching needs.
 * watch_calls.c follows calls, and watch_switch.c the scheduler. watch_ticks.c samples, and
 * watch_gaps.c times the gaps. watch_records.c writes the records, and watch_inspect.c serves a
 * reader. This header is private to probe/.
 */
#ifndef SB_WATCH_H
#define SB_WATCH_H

#include <linux/jump_label.h>

#include "call.h"

enum sb_phase {
	SB_PHASE_UNSEEN,	/* the scheduler has not switched it since the watch began */
	SB_PHASE_RUNNING,
	SB_PHASE_ASLEEP,	/* it may have been woken since */
	SB_PHASE_RUNNABLE,
};

/*
 * What the ticks have seen of a thread's wait for a CPU. They write it from any CPU with no lock,
 * so it counts only if @at lies within the wait, and @throttled is limited to the wait's length.
 */
struct sb_queueing {
	u64 at;			/* the time of the last look */
	u64 throttled;		/* until then */
	u64 last_throttled;	/* the last time that any look found the thread throttled */
	u64 listed_until;	/* until this time, some CPU's next tick will look at it */
	int level;		/* of the cgroup that last throttled it */
	bool is_throttled;
	unsigned int votes;	/* for @rival, in a majority vote */
	struct sb_thread rival;
};

/* Callers as facts, kept until their gap ends. It does not change once it is published. */
struct sb_gap_sample {
	struct rcu_head rcu;
	u32 size;
	u16 flags;		/* for the record */
	u8 facts[] __aligned(8);
};

/* The time since a thread's last call returned. */
struct sb_gap {
	u64 start;		/* 0 if the gap is not being timed */
	u64 sample_at;		/* when its callers are next to be sampled */
	struct sb_slept total;
	u64 longest;		/* the length of the longest sleep */
	struct sb_kernel_stack longest_stack;
	bool has_samples;
	struct sb_gap_sample __rcu *samples[SB_NR_INSTANCES];
};

/**
 * struct sb_watch - the state of a watched thread
 * @instances: those that watch it. While there is none, the other members mean nothing.
 * @phase: what the scheduler last did with it
 * @is_in_call: it is between the entry and the exit of a call
 * @is_on_path: that call takes a path, so only the kernel's stack can tell what it waits for
 * @is_pending: @off_cpu has ended, and is to be recorded once its files and callers can be had
 * @owes_context: a sleep of this call was recorded without those
 * @has_polled: it has slept in a poll that found an fd ready, and has used no fd since
 * @resumed: the id of the call that a restart_syscall would resume, or 0
 * @left_at: when it last left the CPU
 * @fact: the header of @off_cpu, so that the two can go into a ring as they are
 * @off_cpu: its present or last time off the CPU
 * @wakeup: its last wake-up, which wakers write under its pi_lock
 * @stack: where it sleeps, if that is not an interruptible sleep in a call
 * @slept_at: the address in the program at which it sleeps, if it is not in a call
 * @fault: its last page fault
 * @queueing: its wait for a CPU
 * @gap: its present gap
 * @since: for each instance, when that began to watch it
 * @rcu: frees it
 * @history: its part of the history, while the recorder watches it
 *
 * Unless a member says otherwise, it is written by the thread itself, by an interrupt of the thread
 * while no probe is running, or by the scheduler's probes as they switch the thread.
 */
struct sb_watch {
	u32 instances;
	u8 phase;
	bool is_in_call;
	bool is_on_path;
	bool is_pending;
	bool owes_context;
	bool has_polled;
	u16 resumed;
	u64 left_at;
	u8 fact[sizeof(struct sb_fact)] __aligned(8);
	struct sb_off_cpu off_cpu;
	struct {
		u64 at;
		u32 flags;
		struct sb_waker by;
	} wakeup;
	struct sb_kernel_stack stack;
	struct sb_owner holder;
	unsigned long slept_at;
	struct {
		unsigned long address;
		unsigned long ip;
		bool has_slept;
	} fault;
	struct sb_queueing queueing;
	struct sb_gap gap;
	u64 since[SB_NR_INSTANCES];
	struct rcu_head rcu;
	struct sb_history __rcu *history;
};

static_assert(sizeof(struct sb_watch) <= SB_WATCH_SIZE);

/* Returns the watch of @task, or NULL if no instance watches it. @task may be NULL. */
static __always_inline struct sb_watch *sb_watch_of(const struct sb_task *task)
{
	struct sb_watch *watch = task ? rcu_dereference_sched(task->watch) : NULL;

	/* Pairs with add_instances(). */
	return watch && smp_load_acquire(&watch->instances) ? watch : NULL;
}

static __always_inline u32 sb_wanting_sleeps(const struct sb_watch *watch)
{
	return READ_ONCE(watch->instances) & READ_ONCE(sb_needs.sleeps);
}

static __always_inline u32 sb_wanting_gaps(const struct sb_watch *watch)
{
	return READ_ONCE(watch->instances) & READ_ONCE(sb_needs.gaps);
}

/* watch.c. The first needs the settings lock, and the others run in a probe. */
void sb_watches_update(void);
struct sb_watch *sb_refilter_current(struct sb_watch *watch);
void sb_watch_child(struct task_struct *child);
void sb_watch_execs(pid_t old_tid);
void sb_watch_exits(void);
void sb_watch_is_over(void);
u32 sb_instances_passing(u32 instances, struct task_struct *thread);

/* Applies the filters to current anew. Returns its watch, or NULL if no instance watches it. */
static __always_inline struct sb_watch *sb_review_watch(void)
{
	struct sb_watch *watch = sb_watch_of(sb_task_find(current));
	u32 listing = sb_cached_listing(), instances = listing & READ_ONCE(sb_needs.watching);

	if (likely(watch && sb_listing_is_known(listing) &&
		   instances == READ_ONCE(watch->instances) &&
		   !(instances & READ_ONCE(sb_needs.by_traits)) && !sb_may_be_muted(current)))
		return watch;
	return sb_refilter_current(watch);
}

/* watch_hooks.c */
int sb_watch_hooks_attach(void);
void sb_watch_hooks_detach(void);
void sb_name_interrupt_or_worker(struct sb_waker *waker);

/*
 * While this is on, the probes on calls and on the scheduler go through the next four functions,
 * which also do those probes' ordinary work.
 */
DECLARE_STATIC_KEY_FALSE(sb_is_watching);

/* watch_calls.c */
void sb_watch_call_enters(struct pt_regs *regs, long nr);
void sb_watch_call_exits(struct pt_regs *regs, long ret);

/* watch_switch.c */
void sb_watch_wakes(struct task_struct *woken);
void sb_watches_switch(struct task_struct *prev, struct task_struct *next, unsigned int prev_state);
u32 sb_flags_of_sleep(const struct sb_watch *watch, struct task_struct *task, unsigned int state);
void sb_end_off_cpu(struct sb_watch *watch, const struct task_struct *task, u64 now);

/* watch_ticks.c. The last three need interrupts off. */
void sb_ticks_start(void);
void sb_ticks_stop(void);
void sb_tick_everywhere(void);
void sb_start_ticking(u64 now);
void sb_list_waiter(struct sb_watch *watch, const struct task_struct *task, u64 now);
void sb_record_from_interrupt(void);

DECLARE_PER_CPU(bool, sb_is_ticking);

static __always_inline void sb_keep_ticking(u64 now)
{
	lockdep_assert_irqs_disabled();
	if (unlikely(!__this_cpu_read(sb_is_ticking)))
		sb_start_ticking(now);
}

/* watch_gaps.c */
void sb_time_gap_from(struct sb_gap *gap, u64 now);
void sb_add_to_gap(struct sb_watch *watch);
void sb_sample_gap(struct sb_watch *watch, u64 now);
void sb_gap_ends(struct sb_watch *watch, u32 instances);
void sb_free_gap_samples(struct sb_gap *gap);
bool sb_describe_gap(struct sb_capture *cap, struct sb_call *call, const struct sb_gap *gap,
		     const struct sb_instance *instance, u64 now);

/* watch_records.c */
void sb_begin_watch_record(struct sb_call *call, const struct sb_watch *watch,
			   struct task_struct *task, struct pt_regs *regs, enum sb_state state);
void sb_capture_off_cpu(struct sb_capture *cap, const struct sb_watch *watch,
			struct task_struct *task);
void sb_capture_context(struct sb_capture *cap, const struct sb_watch *watch);
u16 sb_capture_callers(const struct sb_instance *instance, struct sb_capture *cap,
		       struct pt_regs *regs, unsigned int frames);
void sb_record_sleep(struct sb_watch *watch, struct task_struct *task, bool has_context);
void sb_record_moment(struct sb_watch *watch, enum sb_state state, u32 flags, u32 instances);

/* In the history, only a sleep of at least this length has callers. */
#define SB_SLEEP_WITH_CALLERS_NS	(100 * NSEC_PER_MSEC)
#define SB_HISTORY_FRAMES		16

#define SB_MAY_BE_FOR_MEMORY	(SYSBEAUTY_SLEEP_UNINTERRUPTIBLE | SYSBEAUTY_SLEEP_RECLAIM)

/* Returns true if the record of @watch->off_cpu needs other facts besides that one. */
static __always_inline bool sb_has_more_than_times(const struct sb_watch *watch)
{
	return watch->stack.count || watch->off_cpu.throttled ||
	       watch->off_cpu.flags & SB_MAY_BE_FOR_MEMORY;
}

/* The classes of calls that can wait on a file. */
#define SB_HAS_CONTEXT		(SB_DESC | SB_FILE | SB_NETWORK)

/* Returns true if a record for @instances of a sleep in call @id has files or callers. */
static __always_inline bool sb_needs_context(u32 instances, unsigned int id)
{
	return instances & READ_ONCE(sb_needs.sleep_frames) ||
	       sb_syscalls[id].flags & SB_HAS_CONTEXT;
}

/* Records the sleep that is pending, if any, where its files and callers cannot be had. */
static __always_inline void sb_flush_pending(struct sb_watch *watch, struct task_struct *task)
{
	if (unlikely(watch->is_pending))
		sb_record_sleep(watch, task, false);
}

#endif
