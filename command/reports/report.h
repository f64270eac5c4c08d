/* SPDX-License-Identifier: GPL-2.0 */
/* A report takes events, and does not know where they come from. */
#ifndef REPORT_H
#define REPORT_H

#include "source/event.h"

/* Calls that a report has not seen; docs/files.md explains each under stats. */
struct losses {
	__u64 lost;
	__u64 unjudged;
	__u64 untracked;
	bool is_cut;		/* the recording lacks its end */
};

struct report {
	const char *name;
	const char *help;
	/* The module's own version, which is used unless a filter is the command's. */
	const char *file;
	bool wants_names;
	bool names_late;	/* it names the few callers that it shows */
	bool wants_lines;	/* with all of their notes */
	bool wants_old_waits;	/* calls that sleep from before tracing until after it */
	bool takes_ids;
	bool has_own_colours;
	bool is_written_whole;

	/* In this order. Each may be NULL. */
	void (*prepare)(void);	/* adds the settings that a live run needs */
	void (*begin)(void);
	void (*take)(struct event *event);
	bool (*tick)(void);	/* often in a live run, which it ends by returning false */
	void (*end)(const struct losses *losses);
	/* In place of @take and @end, if the module's @file is not to be shown as it is. */
	void (*convert)(char *file, char *stats);
	/* In place of all those, for one that does not trace. Returns the exit status. */
	int (*run)(void);
};

extern const struct report lines_report, summary_report, locks_report, blocked_report, why_report,
	contention_report, top_report, latency_report, record_report, snapshot_report,
	timeline_report, flame_report, metrics_report;

/* losses.c */
struct losses losses_in(const char *stats);
void tell_losses(const struct losses *losses, void (*tell)(__u64 count, const char *what));
void warn_of(__u64 count, const char *what);
void warn_of_losses(const struct losses *losses);
void put_losses(const struct losses *losses);

/* partial.c: calls of which the run saw only a part, since they began before or ended after it. */
void partial_add(const char *name, enum call_state state, __u64 count, __u64 ns);
void partial_take(const struct event *event);
void put_partial_calls(void);
void tell_partial_calls(void (*tell)(__u64 count, const char *what));

/* lines.c */
bool lines_need_events(void);

/* report.c */
void select_all_calls(void);
void begin_report(const struct report *report);
void deliver(struct event *event, const struct report *report);
void name_at_last(struct stack *stack);

/* main.c. The list ends with NULL. */
extern const struct report *const reports[];
const struct report *report_named(const char *name);

#endif
