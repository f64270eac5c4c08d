/* SPDX-License-Identifier: GPL-2.0 */
/* Time by callers, as folded stacks or for pprof. */
#ifndef PROFILE_H
#define PROFILE_H

#include "base/map.h"
#include "names/stack.h"

struct sample {
	char *comm;
	char *call;
	struct stack *stack;	/* NULL if there are no callers */
	__u64 count, ns;
};

/* @samples holds those. */
void put_folded(const struct map *samples);
void put_pprof(const struct map *samples, const char *comment);

/* Without an offset or a line, so that all calls from one function are together. */
char *function_of(const struct frame *frame);

#endif
