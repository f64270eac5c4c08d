/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Counters
 *
 * What an instance adds up beside its ring, and so knows exactly even when the ring
 * overflows: calls that lack something, calls and their times, and waits by lock.
 * Probes count, with preemption off, and readers take copies.
 */
#ifndef SB_COUNTERS_H
#define SB_COUNTERS_H

#include <linux/atomic.h>
#include <linux/mutex.h>
#include <linux/xarray.h>

#include "capture/capture.h"
#include "symbols/mapping.h"

/* losses.c: calls of which something is missing. The rings count the records that they lose. */

struct sb_losses {
	atomic64_t untracked;	/* there was no memory to open them, so they have no time */
	atomic64_t cut;		/* facts were left out, for lack of room or of budget */
	atomic64_t unresolved;	/* an address had no name, or a filter no sure verdict */
	atomic64_t unjudged;	/* those of them that the symbols filter left out */
	atomic64_t deferred;	/* they were left for a reader to apply that filter */
	atomic64_t decided;	/* and a reader has done so */
};

void sb_losses_clear(struct sb_losses *losses);
void sb_count_unresolved(struct sb_losses *losses, bool is_counted, bool unjudged);
u64 sb_undecided_of(const struct sb_losses *losses, u64 deferred);

/* summary.c */

/* Durations fall into steps of an eighth of an octave, from 512 ns to six days. */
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
	u64 earlier_total;	/* and their time since it began */
};

/* One call, or one of its operations, over all CPUs. */
struct sb_summary_row {
	struct sb_totals totals;
	u64 steps[SB_NR_OCTAVES][SB_NR_STEPS];
	u16 id;
	u16 op;
};

struct sb_summary {
	struct sb_tallies * __percpu *tallies;
	bool paused;
	struct mutex clear_lock;	/* keeps readers from a half cleared table */
};

int sb_summary_init(struct sb_summary *summary);
void sb_summary_exit(struct sb_summary *summary);
void sb_summary_clear(struct sb_summary *summary);
void sb_summary_count(struct sb_summary *summary, const struct sb_call *call, const void *facts,
		      u32 size, u64 end);
/* Calls that their operation's row, or their row's percentiles, had no room for. */
u64 sb_summary_unlisted(const struct sb_summary *summary);
/* Fills @rows with sb_alloc()ed ones, which the caller frees even after an error. */
int sb_summary_collect(struct sb_summary *summary, struct xarray *rows);
bool sb_summary_percentile(const struct sb_summary *summary, const struct sb_summary_row *row,
			   unsigned int percent, u64 *ns);

/* blame.c: who ends the waits on one lock, most often and for the most waiting. */

#define SB_NR_SCORES	8
#define SB_NR_UNLOCKS	16

/* The threads with the most of something, as far as so few places can tell. */
struct sb_scores {
	struct sb_score {
		struct sb_thread thread;
		u64 points;
	} of[SB_NR_SCORES];
};

struct sb_blame {
	struct sb_scores wakes;
	struct sb_scores waiting;	/* in nanoseconds */

	/* The last unlocks that woke someone, oldest first. Of a run by one thread, the last. */
	u64 forgotten_at;		/* the time of the one before them */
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

/* What a table does not show, or shows only in part. */
struct sb_lock_gaps {
	u64 unlisted;		/* waits that have no row */
	u64 unseen;		/* waits that count only from when tracing began */
};

struct sb_lock_table;

/* These two return a table for sb_free(), or NULL. A reader adds running waits to its copy. */
struct sb_lock_table *sb_locks_create(void);
struct sb_lock_table *sb_locks_copy(struct sb_lock_table *table);
void sb_locks_clear(struct sb_lock_table *table);
void sb_capture_waited(struct sb_capture *cap, u64 since);
/* Call once the record is stored: it may add to the facts. */
void sb_locks_count(struct sb_lock_table *table, struct sb_capture *cap, u64 end);
u64 sb_locks_unlisted(const struct sb_lock_table *table);
/* Into room for SB_NR_LOCKS. Returns how many there are. */
unsigned int sb_locks_list(const struct sb_lock_table *table, const struct sb_lock **locks,
			   struct sb_lock_gaps *gaps);

#endif
