// SPDX-License-Identifier: GPL-2.0
/* The reports that are a line for each event. */
#include "formats/format.h"

static void take(struct event *event)
{
	if (display.is_json)
		put_event_json(event);
	else
		put_event_text(out, event);
}

const struct report lines_report = { .name = "trace", .wants_lines = true, .take = take };

const struct report blocked_report = {
	.name = "blocked",
	.help = "the call that each sleeping thread is in, and deadlocks of mutexes",
	.file = "blocked",
};
