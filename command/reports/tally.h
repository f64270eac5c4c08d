/* SPDX-License-Identifier: GPL-2.0 */
/* Counts and times by call, for summary, latency and metrics. */
#ifndef TALLY_H
#define TALLY_H

#include "base/map.h"
#include "report.h"

/* Each doubling of time has 16 steps, so a percentile is within 7%. */
#define STEP_BITS	4
#define NR_STEPS	(64 << STEP_BITS)

struct tally {
	char *name;	/* of a call, or CALL:OPERATION */
	__u64 calls, errors, timed, total, max;
	__u64 steps[NR_STEPS];
};

void tally_take(struct event *event);
const struct map *tallies_by_time(void);
__u64 tally_percentile(const struct tally *tally, unsigned int percent);
__u64 step_start(unsigned int step);

#endif
