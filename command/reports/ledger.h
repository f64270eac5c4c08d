/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One thread's time, summed up by state, object and callers. Its time on a CPU is divided in
 * proportion to its samples. The parts always add up to the length of the spans that were added.
 */
#ifndef LEDGER_H
#define LEDGER_H

#include "model/history.h"

/* The thread that has been the other party for most of some time, as a majority vote finds it. */
struct majority {
	struct thread thread;	/* its pid is 0 if there is none */
	__u64 lead;
};

struct part {
	/* These tell it from others. Samples count as one if they are in the same functions. */
	enum state on;
	bool is_idle;
	bool is_of_samples;
	char *what;		/* a shared text, or NULL */
	const struct name *call;
	struct stack *stack;

	bool is_likely;
	__u64 ns;
	__u64 count;		/* of waits, page faults or samples */
	struct majority other;
	__u64 last_use;
};

/* A life keeps its ledger as its data. The second of these is for a struct history_listener. */
struct ledger *ledger_of(struct life *life);
void add_to_ledger(void *unused, struct life *life, const struct span *span);
const GPtrArray *ledger_close(struct ledger *ledger);
void ledger_destroy(struct ledger *ledger);

void vote_for(struct majority *majority, const struct thread *thread, __u64 weight);
const struct thread *other_party_of(const struct span *span);
char *what_text(enum state on, const char *what, const struct thread *other);

#endif
