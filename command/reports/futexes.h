/* SPDX-License-Identifier: GPL-2.0 */
/* Who waited on which futex, and who made them wait: what locks and contention share. */
#ifndef FUTEXES_H
#define FUTEXES_H

#include "base/map.h"
#include "kinds.h"
#include "report.h"

/* Those who are charged as one: a thread, or threads of one name at the same callers. */
struct party {
	pid_t tid;		/* 0 if parties go by callers */
	char *comm;
	struct stack *stack;	/* NULL if it is not known */
	bool still_holds;	/* it has not unlocked yet */
	__u64 total;
	__u64 count;
	const struct lock_kind *kind;	/* as its calls make it seem */
};

struct wait {
	__u64 since, until;
	pid_t waker;		/* 0 if there was none */
	struct party *fallback;	/* charged if no call of the waker's was seen */
};

struct unlock {
	__u64 start, end;
	pid_t tid;
	struct party *party;
};

struct futex {
	pid_t pid;
	__u64 address;
	const struct lock_kind *kind;	/* after futexes_finish(), if parties go by callers */
	struct map threads;	/* that have waited */
	char *symbol;		/* as in a line, with any offset; or NULL */
	__u64 waits, timeouts, total, max;
	struct map waiters, releasers;
	/* blame.c's */
	struct wait *uncharged;
	struct unlock *unlocks;
	size_t nr_uncharged, nr_unlocks;
	__u64 forgotten_until;
};

struct futexes {
	bool is_by_callers;
	struct map all;
	struct map process_names, idle_threads;
	__u64 nr_unseen;	/* waits that began before tracing */
};

/* futexes.c */
void futexes_take(struct futexes *futexes, const struct event *event);
void futexes_finish(struct futexes *futexes);

/* blame.c */
void blame_add_wait(struct futex *futex, const struct wait *wait);
void blame_add_unlock(struct futex *futex, const struct unlock *unlock);
void blame_settle(struct futex *futex);

#endif
