// SPDX-License-Identifier: GPL-2.0
/* The reports that are a line for each event. */
#include "formats/format.h"
#include "options.h"

/* Returns false if the module's own text will do, which is much cheaper. */
bool lines_need_events(void)
{
	return display.shows_names || options.shows_relative_times || options.adds_summary ||
	       filters_signals();
}

static void take(struct event *event)
{
	if (display.is_json)
		put_event_json(event);
	else
		put_event_text(out, event);
	if (options.adds_summary)
		summary_report.take(event);
}

static void end(const struct losses *losses)
{
	if (options.adds_summary)
		summary_report.end(losses);
}

const struct report lines_report = {
	.name = "trace",
	.wants_lines = true,
	.take = take,
	.end = end,
};

const struct report blocked_report = {
	.name = "blocked",
	.help = "the call that each sleeping thread is in, and deadlocks of mutexes",
	.file = "blocked",
};
