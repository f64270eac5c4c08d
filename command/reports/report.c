// SPDX-License-Identifier: GPL-2.0
/* The last part of an event's way, which all sources share. */
#include "formats/format.h"
#include "names/names.h"
#include "options.h"
#include "settings.h"

void select_all_calls(void)
{
	set_unless_given("syscalls", "all");
}

void begin_report(const struct report *report)
{
	output_open(report);
	if (report->begin)
		report->begin();
}

static bool is_signal_shown(const struct event *event)
{
	return event->type != EVENT_SIGNAL || wants_signal(json_text(event->json, "signal") ?: "");
}

void deliver(struct event *event, const struct report *report)
{
	if (!symbols_keep(event) || !is_signal_shown(event))
		return;
	if (event->stack && display.shows_names && display.looks_up_names && !report->names_late)
		stack_name(event->stack, event->thread.pid);
	report->take(event);
}

/* A JIT may write its map only when it ends. @stack may be NULL. */
void name_at_last(struct stack *stack)
{
	if (stack && stack->jit_pid && display.looks_up_names) {
		names_expire();
		stack_name(stack, stack->jit_pid);
	}
}
