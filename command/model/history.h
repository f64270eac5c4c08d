/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns the sleeps and samples of each thread into spans, which cover its time without a hole or an
 * overlap, and come in order. Time for which events were lost is a span in the state ON_UNKNOWN.
 *
 * A span is held back until it can be classified, which for a sleep in a call is when that call has
 * returned. So the spans of different threads are in no particular order.
 */
#ifndef HISTORY_H
#define HISTORY_H

#include "processes.h"
#include "retries.h"

/* One thread, from when its watch began. A tid can have several lives in turn. */
struct life {
	struct thread thread;		/* with its latest name */
	struct process *process;
	__u64 since, until;		/* what its spans have covered so far */
	bool has_exited;		/* or has left the filters */
	bool is_killed;
	void *data;			/* the listener's; NULL at first */

	/* These are private to history.c. */
	GArray *held;			/* of struct span */
	bool awaits_context;		/* some of those lack their call's files and callers */
	struct retry retry;
};

struct history_listener {
	/* The span lasts only for the call. It may be empty, as a birth is. */
	void (*take)(void *context, struct life *life, const struct span *span);
	/* The life has no more spans, and is about to be freed. It may be NULL. */
	void (*end)(void *context, struct life *life);
};

struct history *history_create(const struct history_listener *listener, void *context);
void history_take(struct history *history, const struct event *event);
void history_flush(struct history *history);
bool history_finish(struct history *history);
void history_destroy(struct history *history);

#endif
