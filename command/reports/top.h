/* SPDX-License-Identifier: GPL-2.0 */
/* What top counts in one period, and its screen. */
#ifndef TOP_H
#define TOP_H

#include "model/processes.h"
#include "model/states.h"

struct top_row {
	struct process *process;
	const struct name *call;	/* or a state in brackets, for time lost outside calls */
	char comm[COMM_SIZE];	/* the main thread's at its latest such call, or any caller's */
	__u64 calls, errors, timed, total, max;
	__u64 lost;		/* time that its threads waited, and not for work or a child */
	enum state on;		/* the state of most of that time, by a majority vote */
	__u64 lead;
	__u64 last_use;
};

struct top_period {
	GHashTable *table;
	GPtrArray *rows;	/* in their order, once the period has ended */
	__u64 start, end;
	__u64 lost;
	__u64 dropped_calls;	/* in rows for which the table had no room */
	__u64 shortfall;	/* the most calls that a row which was kept can lack */
	__u64 nr_uses;
};

static inline double per_second(__u64 count, const struct top_period *period)
{
	return (double)count * NSEC_PER_SEC / (double)MAX(period->end - period->start, 1);
}

/* top_screen.c. A process has one terminal, so these need no object. */
bool screen_open(bool owns_keyboard);
void screen_close(void);
bool screen_follow_size(void);
void screen_draw(const struct top_period *period, bool owns_keyboard);
bool screen_was_told_to_quit(void);

#endif
