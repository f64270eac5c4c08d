/* SPDX-License-Identifier: GPL-2.0 */
/* Who waited on which lock, and who made them wait. It is the object of locks and of contention. */
#ifndef FUTEXES_H
#define FUTEXES_H

#include "blame.h"
#include "model/kinds.h"
#include "model/processes.h"
#include "report.h"

/* Those who are counted as one: a thread or, by callers, all threads of a name at one stack. */
struct user {
	pid_t tid;			/* 0 if users go by callers */
	char comm[COMM_SIZE];
	struct stack *stack;		/* NULL if it is not known */
	const struct lock_kind *kind;	/* as its own calls make it seem, or NULL */
	bool still_holds;		/* it has not unlocked yet */
	struct charge charge;		/* the time that it waited, or made others wait */
	size_t rank;			/* by its first appearance, to break ties */
};

struct users {
	GHashTable *table;		/* NULL before the first */
	GPtrArray *sorted;		/* the one with the most time first, in the result */
};

struct lock {
	/* These three tell it from others. */
	struct process *process;
	unsigned int nr_execs;
	__u64 identity;

	char process_name[COMM_SIZE];	/* "" if it is not known */
	__u64 address;			/* the lowest of its futexes */
	char *symbol;			/* of that, or NULL */
	__u64 offset;
	char *what;			/* as its runtime has told, or NULL */
	__u64 likely;			/* the part of @total that is attributed by sampling */
	const struct lock_kind *kind;	/* if users go by callers; final only in the result */
	__u64 waits, timeouts, total, max;
	struct users waiters, releasers;
	GHashTable *threads;		/* the set of those that waited, if users go by callers */
	struct blame blame;
	struct delayed waiters_throttled;	/* after they had been woken */
	__u64 last_use;
};

struct futexes {
	bool is_by_callers;
	GHashTable *table;
	GHashTable *wakes;		/* the last wake of each futex that is one thread's own */
	struct delays *delays;
	__u64 nr_uses;
	__u64 nr_unseen;		/* waits that began before tracing */
	/* What was dropped from the table to bound its size. */
	__u64 nr_dropped, dropped_waits, dropped_total, nr_dropped_unused;
	__u64 shortfall;		/* the most time that a lock which was kept can lack */
	size_t nr_new_unlocks;		/* since the locks' histories were last trimmed */
	__u64 trimmed_at;		/* the value of @nr_uses then */

	/* The result. */
	GPtrArray *locks;		/* those that were waited on, the most time first */
	size_t nr_idle_threads;
	bool has_more_idle_threads;
	struct losses losses;
};

struct futexes *futexes_create(bool is_by_callers);
void futexes_take(void *self, const struct event *event);
void futexes_finish(void *self, const struct losses *losses);
void futexes_destroy(void *self);
char *address_text(const struct lock *lock, const char *symbol);
void put_what_futexes_lack(const struct futexes *futexes);

#endif
