/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds a critical path by walking back through the tracks. docs/explain.md has the rules.
 *
 * While a thread ran, the time is its own. When it waited, the walk goes on in the thread that
 * ended the wait, but only for the time of that wait. It comes back early if that thread was itself
 * set going by one that is waiting for it.
 */
#ifndef WALK_H
#define WALK_H

#include "connections.h"
#include "path.h"

/* The request that a thread is working for, which tells its own transfers from those for others. */
struct purpose {
	const struct end *end;	/* NULL if the walk is not in a request */
	__u64 request;		/* 0 for a client's */
};

void walk(struct path *path, const struct tracks *tracks, const struct track *subject,
	  struct purpose purpose);

/* The rest is shared by walk.c, which follows wakers, and walk_requests.c, which follows data. */

/* The walk's stay in one thread. */
struct visit {
	struct walk *walk;
	struct visit *waiter;	/* NULL for the subject's */
	const struct hop *hop;
	const struct track *track;
	struct purpose purpose;
	__u64 from;		/* the earliest time that it may cover */
	size_t nr_transfers;	/* of the track; the later ones have been passed */
	size_t nr_unsearched;	/* where time_of_last_own() resumes its search */
	bool is_likely;
	bool has_left_request;	/* it has passed something that was not for the request */
};

struct walk {
	struct path *path;
	const struct tracks *tracks;
	__u64 now;		/* all later time has its steps */
	struct visit *returning_to;	/* or NULL */
};

/* walk.c */
void add_own_step(struct visit *visit, __u64 start, struct step step);
void add_described(struct visit *visit, __u64 start, struct step step, const char *what);
void add_unknown(struct visit *visit, __u64 start, const char *what);
void follow(struct visit *waiter, __u64 start, struct hop hop, struct visit next);
bool is_wait_for_work(const struct stretch *stretch);
void pass_stretch(struct visit *visit, __u64 start);

/* walk_requests.c */
const struct transfer *next_transfer(struct visit *visit);
bool is_foreign(const struct visit *visit, const struct transfer *transfer);
__u64 time_of_last_own(struct visit *visit);
void pass_transfer(struct visit *visit, const struct transfer *transfer);
struct purpose purpose_of_waker(const struct visit *visit, const struct stretch *sleep);

#endif
