// SPDX-License-Identifier: GPL-2.0
/* The last part of an event's way, which all sources share. */
#include "formats/format.h"
#include "names/names.h"
#include "settings.h"

/* With the calls that the command's own symbols could not judge. */
struct losses losses_in(const char *stats)
{
	return (struct losses){
		.lost = number_in(stats, "lost:"),
		.unjudged = number_in(stats, "unjudged:") + symbols_unjudged(),
		.untracked = number_in(stats, "untracked:"),
	};
}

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

void deliver(struct event *event, const struct report *report)
{
	if (!symbols_keep(event))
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
