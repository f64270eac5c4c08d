/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the time spent in each stack, as folded stacks or in pprof's format. */
#ifndef PROFILE_H
#define PROFILE_H

#include "events/event.h"

struct sample {
	struct stack *stack;	/* NULL if there are no callers */
	const char *call;	/* it may be NULL if there is a state */
	const char *state;	/* NULL if the profile is only of time asleep in calls */
	char comm[COMM_SIZE];
	__u64 count, ns;
	__u64 last_use;
};

/* @samples holds pointers to those. */
void put_folded(const GPtrArray *samples);
void put_pprof(const GPtrArray *samples, const char *comment, bool has_states);

char *function_of(const struct frame *frame);

#endif
