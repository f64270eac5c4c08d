/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who made a lock's waiters wait. Each moment of waiting is charged to the next unlock, whose
 * thread must have held the lock then. Waits and unlocks have to come in the order of
 * model/order.h.
 */
#ifndef BLAME_H
#define BLAME_H

#include "model/delays.h"

/* What is charged to one of those who unlock. */
struct charge {
	__u64 total;
	__u64 nr_wakes;
};

/* Why time was charged to nobody. */
enum uncharged {
	UNCHARGED_TIMED_OUT,	/* no unlock followed a wait that timed out */
	UNCHARGED_STILL_WAITING,
	UNCHARGED_FOR_A_CPU,	/* between the wake-up and the end of the call */
	UNCHARGED_OTHER,	/* a wait was interrupted, or its unlocks have been forgotten */
	NR_UNCHARGED
};

struct wait {
	__u64 since, until;
	pid_t waker;		/* 0 if there was none */
	enum uncharged ending;	/* what its last part is, if no unlock follows */
};

struct blame {
	GArray *unlocks;	/* in the order of their starts; NULL before the first */
	__u64 forgotten_until;	/* earlier unlocks have been dropped */
	long nr_waiting;	/* during the interval that ended then */
	int nr_ended;		/* of those who waited during the last interval */
	__u64 pending[NR_UNCHARGED];	/* for the next unlock */
	__u64 uncharged[NR_UNCHARGED];
	struct delayed delayed;	/* the part of the charges in which the holder could not run */
};

void blame_add_unlock(struct blame *blame, __u64 start, __u64 end, pid_t tid,
		      struct charge *releaser, const struct delays *delays);
bool blame_has_waking_unlock(const struct blame *blame, const struct wait *wait);
void blame_add_wait(struct blame *blame, const struct wait *wait);
size_t blame_nr_unlocks(const struct blame *blame);
void blame_trim(struct blame *blame, size_t count);
void blame_finish(struct blame *blame);
void blame_release(struct blame *blame);

#endif
