/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_LOCKS_H
#define SB_LOCKS_H

#include "blame.h"
#include "capture/capture.h"
#include "symbols/mapping.h"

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

int sb_locks_init(void);
void sb_locks_exit(void);
void sb_locks_clear(void);
/* Call with preemption off, once the record is stored: it may add to the facts. */
void sb_locks_count(struct sb_capture *cap, u64 end);
u64 sb_locks_unlisted(void);

/* A reader's own copy, for sb_free(), to which it can add the waits that still go on. */
struct sb_lock_table *sb_locks_copy(void);
void sb_locks_count_in(struct sb_lock_table *table, struct sb_capture *cap, u64 end);
/* Into room for SB_NR_LOCKS. Returns how many there are. */
unsigned int sb_locks_list(const struct sb_lock_table *table, const struct sb_lock **locks,
			   struct sb_lock_gaps *gaps);

#endif
