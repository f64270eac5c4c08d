/* SPDX-License-Identifier: GPL-2.0 */
/* What a futex is part of, told by the code that uses it. */
#ifndef KINDS_H
#define KINDS_H

#include "events/event.h"

/* Which futexes make up one lock. */
enum extent {
	ONE_WORD,
	TWO_WORDS,	/* within eight aligned bytes */
	ALL_IN_PROCESS,	/* each thread sleeps on a futex of its own, whatever it waits for */
};

struct lock_kind {
	const char *name;	/* the kind of docs/howto.md */
	/* How it is known: any of these globs among the innermost callers, or its object. */
	const char *frames;
	const char *object;
	/* With @has_shape, the call must also be this operation, on this value. */
	bool has_shape;
	unsigned int op;
	__u32 expected;
	const char *file;	/* globs for the file that made the call */
	bool is_on_stack;	/* the futex is in that frame, which is the only one known */

	enum extent extent;
	bool is_idle;
	const char *what;	/* more exactly than @name, or NULL */
	const char *caveat;
};

/* The futex value of a join in musl and in glibc from 2.43, and of musl's condition variables. */
#define JOINABLE	2

/* A bit of one word for each. */
#define KINDS_MAX	64

/* The last is the unknown kind. */
extern const struct lock_kind lock_kinds[];

const struct lock_kind *kind_of(const struct event *event, const char *symbol);
bool is_runtime_frame(const struct frame *frame);

#endif
