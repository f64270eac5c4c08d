// SPDX-License-Identifier: GPL-2.0
/*
 * breakdown: where all of each thread's time went. In JSON a thread is written as soon as it has
 * ended, so that memory does not grow with the threads that come and go.
 */
#include "breakdown.h"
#include "formats/format.h"
#include "ledger.h"
#include "report.h"

struct breakdown {
	struct history *history;
	struct programs *programs;
	struct losses losses;
	bool is_live;
};

static void put_part_json(const struct part *part)
{
	g_autofree char *what = what_text(part->on, part->what, &part->other.thread);

	json_begin_object(NULL);
	json_put_text("on", state_name_of(part->on));
	json_put_text("what", what);
	json_put_bool("idle", part->is_idle);
	json_put_number("ns", (long long)part->ns);
	json_put_number("count", (long long)part->count);
	json_put_text("call", part->call ? part->call->text : NULL);
	json_put_if_true("likely", part->is_likely);
	put_frames_json(part->stack);
	json_end_object();
}

static void put_thread_json(const struct life *life, const GPtrArray *parts)
{
	const struct part *part;

	json_begin_line(out);
	json_put_text("type", "breakdown");
	put_thread_keys(&life->thread);
	json_put_number("wall_ns", (long long)(life->until - life->since));
	json_begin_array("parts");
	for_each_pointer(part, parts)
		put_part_json(part);
	json_end_array();
	json_end_line();
}

static void end_life(void *self, struct life *life)
{
	struct ledger *ledger = ledger_of(life);
	const struct breakdown *breakdown = self;

	if (display.is_json)
		put_thread_json(life, ledger_close(ledger));
	else
		programs_add(breakdown->programs, life, ledger_close(ledger));
	ledger_destroy(ledger);
}

static void *create(const struct origin *origin)
{
	static const struct history_listener listener = { add_to_ledger, end_life };
	struct breakdown *breakdown = g_new0(struct breakdown, 1);

	breakdown->history = history_create(&listener, breakdown);
	breakdown->programs = programs_create();
	breakdown->is_live = origin->is_live;
	return breakdown;
}

static void take(void *self, const struct event *event)
{
	history_take(((struct breakdown *)self)->history, event);
}

static void finish(void *self, const struct losses *losses)
{
	struct breakdown *breakdown = self;

	if (!history_finish(breakdown->history))
		refuse_for_lack_of_sleeps(breakdown->is_live);
	breakdown->losses = *losses;
}

static void print(const void *self)
{
	const struct breakdown *breakdown = self;

	if (!display.is_json)
		programs_print(breakdown->programs);
	put_losses(&breakdown->losses);
}

static void destroy(void *self)
{
	struct breakdown *breakdown = self;

	history_destroy(breakdown->history);
	programs_destroy(breakdown->programs);
	g_free(breakdown);
}

const struct report_type breakdown_report = {
	.name = "breakdown",
	.help = "where all of each thread's time goes: running, throttled, or waiting for what",
	.calls = LOCKING_CALLS,
	.needs = NEEDS_NAMES | NEEDS_ALL_TIME,
	.details = DETAIL_FILES,
	.output = OUTPUT_OWN_COLOURS,
	.create = create,
	.take = take,
	.finish = finish,
	.print = print,
	.destroy = destroy,
};
