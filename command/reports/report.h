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
};

struct report {
	const char *name;
	const char *help;
	/* The module's own version, which is used unless a filter is the command's. */
	const char *file;
	bool wants_names;
	bool takes_ids;
	bool has_own_colours;
	/* Adds the settings that it needs. */
	void (*prepare)(void);
	void (*take)(struct event *event);
	void (*end)(const struct losses *losses);
	/* In place of the three, for one that does not trace. Returns the exit status. */
	int (*run)(void);
};

extern const struct report lines_report, summary_report, locks_report, blocked_report;

/* main.c. The list ends with NULL. */
extern const struct report *const reports[];
const struct report *report_named(const char *name);

#endif
