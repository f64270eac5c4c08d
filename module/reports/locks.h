/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_LOCKS_H
#define SB_LOCKS_H

#include "symbols/mapping.h"
#include "types/capture.h"

#define SB_NR_LOCKS		4096
#define SB_LOCK_WAKERS		8
#define SB_LOCK_PATH_MAX	192

struct sb_waker {
	struct sb_thread thread;
	u32 wakes;
};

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
	struct sb_waker wakers[SB_LOCK_WAKERS];
	u8 mapping[sizeof(struct sb_mapping) + SB_LOCK_PATH_MAX] __aligned(8);
};

int sb_locks_init(void);
void sb_locks_exit(void);
void sb_locks_clear(void);
/* Call with preemption off, once the record is stored: it may add to the facts. */
void sb_locks_count(struct sb_capture *cap, u64 end);
/* Waits that have no row. */
u64 sb_locks_unlisted(void);
/* Into room for SB_NR_LOCKS. Returns how many there are. */
unsigned int sb_locks_collect(struct sb_lock *locks);
const struct sb_thread *sb_lock_waker(const struct sb_lock *lock);

#endif
