// SPDX-License-Identifier: GPL-2.0
/* The reports that print one line for each event. */
#include "config/options.h"
#include "formats/format.h"
#include "report.h"

struct lines {
	__u64 previous_start;
	void *summary;		/* for -C, or NULL */
};

static void *create(const struct origin *origin)
{
	struct lines *lines = g_new0(struct lines, 1);

	if (options.adds_summary)
		lines->summary = summary_report.create(origin);
	return lines;
}

static void take(void *self, const struct event *event)
{
	struct lines *lines = self;

	if (display.is_json)
		put_event_json(event);
	else
		put_event_text(out, event,
			       options.shows_relative_times ? &lines->previous_start : NULL);
	if (lines->summary)
		summary_report.take(lines->summary, event);
}

static void finish(void *self, const struct losses *losses)
{
	const struct lines *lines = self;

	if (lines->summary)
		summary_report.finish(lines->summary, losses);
}

static void print(const void *self)
{
	const struct lines *lines = self;

	if (lines->summary)
		summary_report.print(lines->summary);
}

static void destroy(void *self)
{
	struct lines *lines = self;

	if (lines->summary)
		summary_report.destroy(lines->summary);
	g_free(lines);
}

const struct report_type lines_report = {
	.name = "trace",
	.needs = NEEDS_READY_NOTES | NEEDS_GAPS,
	.details = DETAIL_TEXT,
	.create = create,
	.take = take,
	.finish = finish,
	.print = print,
	.destroy = destroy,
};

const struct report_type blocked_report = {
	.name = "blocked",
	.help = "the call that each sleeping thread is in, and deadlocks of mutexes",
	.details = DETAIL_TEXT,
	.create = create,
	.take = take,
	.destroy = destroy,
	.module_file = "blocked",
};
