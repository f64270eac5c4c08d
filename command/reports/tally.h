/* SPDX-License-Identifier: GPL-2.0 */
/* Counts and times by call, which summary, latency and metrics print in their own ways. */
#ifndef TALLY_H
#define TALLY_H

#include "partial.h"

/* Each doubling of time has 16 steps, so a percentile is right to within 7%. */
#define STEP_BITS	4
#define NR_STEPS	(64 << STEP_BITS)

/* In place of a time that cannot be given, because no call was timed. */
#define NOT_KNOWN	(-1)

struct tally {
	const struct name *call, *operation;	/* the latter is NULL in the row of a whole call */
	char *name;				/* CALL, or CALL:OPERATION */
	__u64 calls, errors, timed, total;
	long long average, p50, p99, max;	/* set when the tallies are complete */
	__u64 *steps;				/* NULL in a row of the module's */
};

/* It is the object of those three reports, and these are its functions for struct report_type. */
struct tallies {
	GHashTable *by_name;
	struct partials *partials;

	/* The result. */
	GPtrArray *rows;	/* the one with the most time first */
	struct losses losses;
	char *stats;		/* the module's, if the rows are; otherwise NULL */
	GPtrArray *lacks;	/* of struct event: what the module says that its table lacks */
};

void *tallies_create(const struct origin *origin);
void tallies_take(void *self, const struct event *event);
void tallies_finish(void *self, const struct losses *losses);
void tallies_take_table(void *self, const char *table, const char *stats);
void tallies_destroy(void *self);

__u64 step_start(unsigned int step);

#endif
