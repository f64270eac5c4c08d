/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report is an object: it is created, takes events, works out its result, prints that, and is
 * destroyed. It keeps all its state in itself, so a run can have several. It does not know whether
 * its events are live or recorded. docs/extending.md shows how to add one.
 */
#ifndef REPORT_H
#define REPORT_H

#include "config/settings.h"
#include "events/event.h"

/* What a report may know about its events before the first one comes. */
struct origin {
	bool is_live;
	bool has_an_end;	/* it is a COMMAND or a recording, and not only a period */
	const char *kernel;	/* its release, or NULL */
	struct strings filters;	/* a name and a value for each that has been applied */
};

/* What a report needs from the run. The run does no work that is not asked for. */
enum need {
	NEEDS_NAMES = 0x01,	/* callers, with functions and source lines */
	NEEDS_ORDER = 0x02,	/* a waker's call before the call that it woke; see model/order.h */
	NEEDS_OLD_WAITS = 0x04,	/* calls that sleep from before tracing until after it */
	NEEDS_READY_NOTES = 0x08,
	NEEDS_ANCESTORS = 0x10,	/* on the first event of each process */
	NEEDS_GAPS = 0x20,	/* of min_duration, unless the user has chosen calls by name */

	/* Each of these gives the report sleeps and samples. */
	NEEDS_SLEEPS = 0x40,	/* unless the user filters calls; with the callers of stack */
	NEEDS_DELAYS = 0x80,	/* always, and without callers */
	NEEDS_ALL_TIME = 0x100,	/* always; only they have callers, and calls may not be filtered */

	NEEDS_LOCK_NAMES = 0x200,	/* the few callers that tell what a futex sleep is for */
	NEEDS_WHOLE_MACHINE = 0x400,	/* filters on threads only choose its subjects */
};

struct report_type {
	const char *name;
	const char *help;
	const char *calls;	/* the default for syscalls, or NULL for that of a trace */
	unsigned int needs;	/* of enum need */
	unsigned int details;	/* of enum detail */
	unsigned int output;	/* of enum output_flag */
	bool takes_ids;		/* words after its name are process ids, and not a COMMAND */

	/* The output is open by now. @origin lasts only for this call. */
	void *(*create)(const struct origin *origin);
	void (*take)(void *report, const struct event *event);
	/* Works out the result. It may be NULL, like the next. */
	void (*finish)(void *report, const struct losses *losses);
	/* Prints the result, as text or as JSON. It must not compute what the other form lacks. */
	void (*print)(const void *report);
	void (*destroy)(void *report);

	/* These two are optional, and only for a live run. tick() returns false to end the run. */
	bool (*tick)(void *report);
	/* No more events are at hand, so what has been written should reach the file. */
	void (*flush)(void *report);

	/*
	 * The module's own version of the report, if it has one, which is used unless a filter is
	 * the command's. With @take_table, the report gets that in place of finish(), and of all
	 * events but the old waits. Without it, the file is shown as it is.
	 */
	const char *module_file;
	void (*take_table)(void *report, const char *table, const char *stats);

	/* For a report that takes no events, in place of all the above. Returns the exit status. */
	int (*run)(void);
};

extern const struct report_type lines_report, summary_report, locks_report, blocked_report,
	why_report, contention_report, top_report, latency_report, record_report, timeline_report,
	timeline_path_report, flame_report, flame_wall_report, breakdown_report, explain_report,
	metrics_report;

/* losses.c. What @tell gets as @what is a text that goes on from the number. */
typedef void tell_t(void *context, __u64 count, const char *what);

void tell_losses(const struct losses *losses, tell_t *tell, void *context);
void tell_as_warning(void *unused, __u64 count, const char *what);
void tell_under_table(void *unused, __u64 count, const char *what);
void warn_of_losses(const struct losses *losses);
void put_losses(const struct losses *losses);
_Noreturn void refuse_for_lack_of_sleeps(bool is_live);

/* rows.c: tables whose size follows what will be printed, and not all that has been seen. */
GPtrArray *sorted_rows(GHashTable *table, GCompareFunc compare);

/* How a table that could grow without end is kept small. */
struct row_limit {
	size_t rows_max;
	GCompareFunc compare;	/* puts the rows that are most worth keeping first */
	size_t last_use;	/* the offset of a __u64 in each row that rises with each use */
	/* Adds the row to the sum of those dropped, and returns its time or its count. */
	__u64 (*drop)(void *context, const void *row);
};

__u64 limit_rows(GHashTable *table, const struct row_limit *limit, void *context);

#endif
