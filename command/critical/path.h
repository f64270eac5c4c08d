/* SPDX-License-Identifier: GPL-2.0 */
/* A critical path: for each moment of some time, the thread that held things up, and its state. */
#ifndef PATH_H
#define PATH_H

#include "model/states.h"

/* One thread's wait for another. The hops of a path form a tree, whose root is its subject. */
struct hop {
	const struct hop *parent;	/* NULL for the root */
	const struct thread *thread;	/* the one that was waited for */
	enum state on;
	char *what;			/* a shared text, or NULL */
	struct stack *stack;		/* where the waiter was, or NULL */
	bool is_to_creator;		/* the waiter did not exist yet, so @on means nothing */
	unsigned int depth;
};

struct step {
	__u64 start, end;
	const struct hop *hop;		/* by which the path came to the thread's process */
	const struct thread *thread;
	enum state on;
	char *what;			/* a shared text, or NULL */
	struct stack *stack;		/* or NULL */
	bool is_likely;
};

enum path_kind { PATH_RUN, PATH_SERVED, PATH_SENT, PATH_WAIT };

struct path {
	enum path_kind kind;
	__u64 start, end;
	char *what;
	bool is_mixed;			/* see struct request */
	/* Of the requests to or from the same address; there are none for other kinds. */
	__u64 nr_requests, median;
	const struct hop *root;
	GArray *steps;			/* in order of time, with no hole and no overlap */

	/* These are private to path.c. */
	GHashTable *hops, *threads;
};

/* The requests of subjects that could not be timed. */
struct untimed {
	__u64 interrupted;	/* by a loss of events */
	__u64 unanswered;	/* for more than a second, when the run ended */
};

struct path *path_create(enum path_kind kind, const struct thread *subject, __u64 start, __u64 end);
void path_destroy(struct path *path);
const struct hop *path_hop(struct path *path, const struct hop *like);
void path_prepend(struct path *path, const struct step *like);
void path_complete(struct path *path);
const struct step *step_at(const struct path *path, __u64 time);

#endif
