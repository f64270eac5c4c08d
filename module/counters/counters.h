/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Counters
 *
 * The totals that an instance keeps beside its rings: incomplete calls, the count and duration of
 * each kind of call, and the waits on each lock. They do not depend on the rings, so they stay
 * exact when a ring overflows. Probes add to them with preemption off, and readers take copies.
 * debugfs/ prints them.
 */
#ifndef SB_COUNTERS_H
#define SB_COUNTERS_H

#include <linux/atomic.h>
#include <linux/mutex.h>
#include <linux/xarray.h>

#include "capture/capture.h"
#include "symbols/mapping.h"

/* losses.c counts calls that lack something. The rings count whole records that are lost. */

struct sb_losses {
	atomic64_t untracked;	/* there was no memory to track them, so they are untimed */
	atomic64_t cut;		/* facts were left out, for lack of room or of budget */
	atomic64_t unresolved;	/* an address had no name, or a filter had no sure verdict */
	atomic64_t unjudged;	/* the unresolved calls that the symbols filter left out */
	atomic64_t deferred;	/* calls that were left for a reader to apply that filter */
	atomic64_t decided;	/* the deferred calls that a reader has since judged */
	atomic64_t unexamined;	/* failed calls that lack the context which causes asks for */
};

void sb_losses_clear(struct sb_losses *losses);
void sb_count_unresolved(struct sb_losses *losses, bool is_counted, bool unjudged);
u64 sb_undecided_of(const struct sb_losses *losses, u64 deferred);

/* summary.c */

/* The histogram of durations has steps of an eighth of an octave, from 512 ns to six days. */
#define SB_FIRST_OCTAVE		9
#define SB_NR_OCTAVES		40
#define SB_STEP_BITS		3
#define SB_NR_STEPS		((int)BIT(SB_STEP_BITS))

#define SB_NO_OP		U16_MAX

struct sb_totals {
	u64 calls;
	u64 errors;
	u64 untimed;		/* calls whose duration is not known */
	u64 total;
	u64 max;
	u64 earlier;		/* those of @untimed that began before tracing */
	u64 earlier_total;	/* their total time since tracing began */
};

/* The totals of one call, or of one of its operations, over all CPUs. */
struct sb_summary_row {
	struct sb_totals totals;
	u64 steps[SB_NR_OCTAVES][SB_NR_STEPS];
	u16 id;
	u16 op;
};

struct sb_summary {
	struct sb_tallies * __percpu *tallies;
	bool paused;
	struct mutex clear_lock;	/* keeps readers from seeing a half-cleared table */
};

int sb_summary_init(struct sb_summary *summary);
void sb_summary_exit(struct sb_summary *summary);
void sb_summary_clear(struct sb_summary *summary);
void sb_summary_count(struct sb_summary *summary, const struct sb_call *call, const void *facts,
		      u32 size, u64 end);
u64 sb_summary_unlisted(const struct sb_summary *summary);
int sb_summary_collect(struct sb_summary *summary, struct xarray *rows);
bool sb_summary_percentile(const struct sb_summary *summary, const struct sb_summary_row *row,
			   unsigned int percent, u64 *ns);

/* blame.c finds the threads that end most of the waits on a lock, and that cause most waiting. */

#define SB_NR_SCORES	8
#define SB_NR_UNLOCKS	16

/* The threads with the highest scores, as nearly as a table of this size can tell. */
struct sb_scores {
	struct sb_score {
		struct sb_thread thread;
		u64 points;
	} of[SB_NR_SCORES];
};

struct sb_blame {
	struct sb_scores wakes;
	struct sb_scores waiting;	/* in nanoseconds */

	/*
	 * The latest unlocks that woke a thread, oldest first. Of consecutive unlocks by one
	 * thread, only the last is kept.
	 */
	u64 forgotten_at;		/* the time of the last unlock that was dropped */
	u64 unlocked_at[SB_NR_UNLOCKS];
	u32 unlocked_by[SB_NR_UNLOCKS];
	u32 nr_unlocks;
};

void sb_blame_wait(struct sb_blame *blame, u64 since, u64 until, const struct sb_thread *waker);
const struct sb_thread *sb_top_scorer(const struct sb_scores *scores);

/* locks.c */

#define SB_NR_LOCKS		4096
#define SB_LOCK_PATH_MAX	192

/* A futex that one process has waited on. */
struct sb_lock {
	u64 address;
	u64 run;		/* see SB_FACT_WAITED */
	u32 pid;
	bool located;		/* @mapping is final, though it may be empty */
	u64 waits;
	u64 timeouts;
	u64 total;
	u64 max;
	struct sb_blame blame;
	u8 mapping[sizeof(struct sb_mapping) + SB_LOCK_PATH_MAX] __aligned(8);
};

/* Counts of the waits that a table omits, or shows only in part. */
struct sb_lock_gaps {
	u64 unlisted;		/* waits that have no row */
	u64 unseen;		/* waits that count only from when tracing began */
};

struct sb_lock_table;

struct sb_lock_table *sb_locks_create(void);
struct sb_lock_table *sb_locks_copy(struct sb_lock_table *table);
void sb_locks_clear(struct sb_lock_table *table);
void sb_capture_waited(struct sb_capture *cap, u64 since);
void sb_locks_count(struct sb_lock_table *table, struct sb_capture *cap, u64 end);
u64 sb_locks_unlisted(const struct sb_lock_table *table);
unsigned int sb_locks_list(const struct sb_lock_table *table, const struct sb_lock **locks,
			   struct sb_lock_gaps *gaps);

#endif
