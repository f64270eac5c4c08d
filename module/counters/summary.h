/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SUMMARY_H
#define SB_SUMMARY_H

#include "capture/record.h"

/* Durations fall into steps of an eighth of an octave, from 512 ns to six days. */
#define SB_FIRST_OCTAVE		9
#define SB_NR_OCTAVES		40
#define SB_STEP_BITS		3
#define SB_NR_STEPS		((int)BIT(SB_STEP_BITS))

#define SB_NO_OP		U16_MAX

struct sb_totals {
	u64 calls;
	u64 errors;
	u64 untimed;		/* calls whose duration is not known */
	u64 total;
	u64 max;
};

/* One call, or one of its operations, over all CPUs. */
struct sb_summary_row {
	struct sb_totals totals;
	u64 steps[SB_NR_OCTAVES][SB_NR_STEPS];
	u16 id;
	u16 op;
};

struct xarray;

int sb_summary_init(void);
void sb_summary_exit(void);
void sb_summary_clear(void);
/* Call with preemption off. */
void sb_summary_count(const struct sb_call *call, const void *facts, u32 size, u64 end);
/* Calls that their operation's row, or their row's percentiles, had no room for. */
u64 sb_summary_unlisted(void);
/* Fills @rows with sb_alloc()ed ones, which the caller frees even after an error. */
int sb_summary_collect(struct xarray *rows);
bool sb_summary_percentile(const struct sb_summary_row *row, unsigned int percent, u64 *ns);

#endif
