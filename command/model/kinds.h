/* SPDX-License-Identifier: GPL-2.0 */
/* Tells what kind of lock a futex belongs to, from the code that uses it. */
#ifndef KINDS_H
#define KINDS_H

#include "events/event.h"

/* Which futexes make up one lock. */
enum extent {
	ONE_WORD,
	TWO_WORDS,	/* within eight aligned bytes */
	ALL_IN_PROCESS,	/* each thread sleeps on a futex of its own, whatever it waits for */
	BY_RUNTIME,	/* the call's lock says, and without one it is the futex */
};

struct lock_kind {
	const char *name;	/* the kind's name, as in docs/howto.md */
	/* It is identified by globs for the innermost callers or their files, or by a symbol. */
	const char *frames;
	const char *object;
	/* If @has_shape is set, the call must also have this operation and expected value. */
	bool has_shape;
	unsigned int op;
	__u32 expected;
	const char *file;	/* globs for the file that made the call */
	bool is_on_stack;	/* the futex is in that frame, which is the only one known */
	/* Globs for FILE:FUNCTION<FUNCTION of the two innermost frames of a language. */
	const char *own;
	bool is_of_engine;	/* the first caller outside the C library is an interpreter */
	bool is_cut_short;	/* a signal, or the end of its process, has ended the wait */
	enum sysbeauty_lock_kind told;	/* if set, the row is for calls whose lock has this kind */

	enum extent extent;
	bool is_idle;
	const char *what;	/* a more specific description than @name, or NULL */
	const char *caveat;
	enum { NOT_SAMPLED, SAMPLED_AS_PARK, SAMPLED_AS_MONITOR } sampled_as;	/* see looks.h */
};

/*
 * The futex value that a join waits on, in musl and in glibc from 2.43. The condition variables of
 * musl wait on the same value.
 */
#define JOINABLE	2

/* A set of kinds is a bit mask in one 64-bit word. */
#define KINDS_MAX	64

/* The last element is the unknown kind. */
extern const struct lock_kind lock_kinds[];

const struct lock_kind *kind_of(const struct event *event, const struct futex *futex);
bool is_shared_semaphore(const struct lock_kind *kind, const struct call *call);
bool is_runtime_frame(const struct frame *frame);
bool has_own_callers(const struct stack *stack);

#endif
