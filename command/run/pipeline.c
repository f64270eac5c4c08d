// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>

#include "config/options.h"
#include "config/settings.h"
#include "config/words.h"
#include "filters/filters.h"
#include "formats/format.h"
#include "kernel/instance.h"
#include "model/live_facts.h"
#include "model/looks.h"
#include "model/order.h"
#include "model/processes.h"
#include "model/states.h"
#include "names/names.h"
#include "pipeline.h"

/*
 * Adds a filter to those of a struct origin, unless @value is NULL or empty. @value must already be
 * escaped.
 */
void add_filter(GString *filters, const char *name, const char *value)
{
	if (value && *value)
		g_string_append_printf(filters, "%s%c%s%c", name, 0, value, 0);
}

/* Returns the details of events that the report and the symbols filter need. */
unsigned int details_for(const struct report_type *type)
{
	return type->details | (symbols_are_judged_here() ? DETAIL_FUTEXES : 0);
}

/* Returns the losses in the module's stats, with the calls that we could not judge ourselves. */
struct losses losses_in(const char *stats)
{
	return (struct losses){
		.lost = number_in(stats, "lost:"),
		.unjudged = number_in(stats, "unjudged:") + symbols_unjudged(),
		.untracked = number_in(stats, "untracked:"),
	};
}

static void deliver(void *self, struct event *event)
{
	struct pipeline *pipeline = self;

	event->process = processes_take(pipeline->processes, event);
	if (event->is_filtered_out)
		return;
	if (pipeline->finds_ancestors && event->process && event->process->nr_events == 1)
		add_ancestors(event);
	if (event->type == EVENT_REMARK && event->remark.kind == SYSBEAUTY_REMARK_INCOMPLETE &&
	    pipeline->type != &lines_report && put_remark_text(stderr, "sysbeauty: ", event))
		fputc('\n', stderr);
	pipeline->type->take(pipeline->report, event);
}

/*
 * Opens the output and creates the report. This can truncate a file, so call it only after every
 * check that could reject the run.
 */
struct pipeline *pipeline_open(const struct report_type *type, const struct origin *origin)
{
	struct pipeline *pipeline = g_new0(struct pipeline, 1);

	output_open(type->output);
	pipeline->type = type;
	pipeline->report = type->create(origin);
	pipeline->processes = processes_create();
	pipeline->looks_up_names = display.shows_names && display.looks_up_names;
	pipeline->finds_ancestors = origin->is_live && type->needs & NEEDS_ANCESTORS;
	pipeline->is_live = origin->is_live;
	pipeline->has_sleeps = bool_setting("sleeps", false);
	if (pipeline->looks_up_names && origin->is_live)
		pipeline->looks = looks_create();
	if (type->needs & NEEDS_ORDER)
		pipeline->order = order_create(deliver, pipeline);
	return pipeline;
}

/* As pipeline_open(), for a live run. @value_of returns the value of an instance's parameter. */
struct pipeline *pipeline_open_live(const struct report_type *type,
				    const char *(*value_of)(const char *parameter))
{
	GString *filters = g_string_new(NULL);
	struct pipeline *pipeline;
	struct utsname system;

	for (const struct parameter *each = all_parameters(); each->name; each++) {
		char *value = escaped(value_of(each->name) ?: "", IN_STRING);

		if (is_filter(each->name))
			add_filter(filters, each->name, value);
		g_free(value);
	}
	pipeline = pipeline_open(type, &(struct origin){
		.is_live = true,
		.has_an_end = options.command,
		.kernel = uname(&system) ? NULL : system.release,
		.filters = { filters->str, filters->len },
	});
	g_string_free(filters, true);
	return pipeline;
}

static void pass_on(struct pipeline *pipeline, struct event *event)
{
	if (pipeline->order)
		order_take(pipeline->order, event);
	else
		deliver(pipeline, event);
}

/* As pipeline_take(), for the module's blocked, to which filters on calls do not apply. */
void pipeline_take_unfiltered(void *self, struct event *event)
{
	struct pipeline *pipeline = self;
	struct stack *own = event->stack;

	/* Names come first, because the process may not be there to be asked for much longer. */
	if (event->stack && pipeline->looks)
		looks_notice(pipeline->looks, event);
	if (event->stack && pipeline->looks_up_names)
		stack_name(event->stack, event->thread.pid);
	if (pipeline->looks && is_of_a_thread(event))
		looks_apply(pipeline->looks, event);
	pass_on(pipeline, event);
	/* The event may own its stack, whereas one with Java's frames is only borrowed. */
	event->stack = own;
}

/* The model has to learn where processes begin and end, even if the report is not to see that. */
void pipeline_leave_out(struct pipeline *pipeline, struct event *event)
{
	if (!changes_a_lifetime(event))
		return;
	event->is_filtered_out = true;
	pass_on(pipeline, event);
}

static void take_sleep(struct pipeline *pipeline, struct event *event)
{
	if (pipeline->is_live)
		add_live_facts(event);
	if (pipeline->type->needs & NEEDS_DELAYS)
		event->stack = NULL;
	if (pipeline->type->needs & NEEDS_LOCK_NAMES && pipeline->is_live && event->stack &&
	    event->type == EVENT_SLEEP && event->call.name &&
	    wait_family_of(event->call.name->id) == WAITS_ON_FUTEX)
		stack_name(event->stack, event->thread.pid);
	pipeline_take_unfiltered(pipeline, event);
}

void pipeline_take(void *self, struct event *event)
{
	struct pipeline *pipeline = self;

	if (has_schedule(event)) {
		if (pipeline->has_sleeps)
			take_sleep(pipeline, event);
	} else if (symbols_keep(event) &&
		   (event->type != EVENT_SIGNAL || wants_signal(event->signal.number))) {
		pipeline_take_unfiltered(pipeline, event);
	} else {
		pipeline_leave_out(pipeline, event);
	}
}

void pipeline_flush(struct pipeline *pipeline)
{
	if (pipeline->type->flush)
		pipeline->type->flush(pipeline->report);
	fflush(out);
}

static void destroy(struct pipeline *pipeline)
{
	fflush(out);
	pipeline->type->destroy(pipeline->report);
	g_clear_pointer(&pipeline->looks, looks_destroy);
	processes_destroy(pipeline->processes);
	g_free(pipeline);
}

/* Prints the report, and frees it and @pipeline. The output stays open. */
void pipeline_close(struct pipeline *pipeline, const struct losses *losses)
{
	if (pipeline->order)
		order_finish(pipeline->order);
	if (pipeline->type->finish)
		pipeline->type->finish(pipeline->report, losses);
	if (pipeline->type->print)
		pipeline->type->print(pipeline->report);
	destroy(pipeline);
}

/* As pipeline_close(), but the result comes from the module's own @table and @stats. */
void pipeline_close_with_table(struct pipeline *pipeline, const char *table, const char *stats)
{
	if (pipeline->order)
		order_finish(pipeline->order);
	if (pipeline->type->take_table) {
		pipeline->type->take_table(pipeline->report, table, stats);
		pipeline->type->print(pipeline->report);
	} else {
		fputs(table, out);
	}
	destroy(pipeline);
}
