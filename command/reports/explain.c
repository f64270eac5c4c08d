// SPDX-License-Identifier: GPL-2.0
/* explain: the critical path of a run, or of the slowest requests and waits. */
#include "explain.h"
#include "formats/format.h"
#include "model/retries.h"
#include "report.h"

struct explain {
	struct slowest *slowest;
	const struct explained *result;
	struct losses losses;
	bool is_live;
};

static void *create(const struct origin *origin)
{
	struct explain *explain = g_new0(struct explain, 1);

	explain->slowest = slowest_create(origin->filters, origin->is_live);
	explain->is_live = origin->is_live;
	return explain;
}

static void take(void *self, const struct event *event)
{
	slowest_take(((struct explain *)self)->slowest, event);
}

static void finish(void *self, const struct losses *losses)
{
	struct explain *explain = self;

	explain->result = slowest_finish(explain->slowest);
	explain->losses = *losses;
	if (!explain->result->has_subjects)
		refuse_for_lack_of_sleeps(explain->is_live);
}

/* Writes how the path has come to the thread of @hop. */
static void put_edge_json(const struct hop *hop)
{
	if (!hop->parent)
		return;
	json_begin_object("over");
	json_put_text("on", hop->is_to_creator ? "birth" : state_name_of(hop->on));
	json_put_text("what", hop->what ?: "");
	json_end_object();
}

static void put_via_json(const struct hop *hop)
{
	if (!hop || !hop->parent)
		return;
	put_via_json(hop->parent);
	json_begin_object(NULL);
	put_thread_keys(hop->thread);
	put_edge_json(hop);
	json_end_object();
}

static void put_step_json(const struct step *step)
{
	json_begin_object(NULL);
	put_thread_keys(step->thread);
	json_put_text("on", state_name_of(step->on));
	json_put_text("what", step->what ?: "");
	json_put_number("ts_ns", (long long)step->start);
	json_put_number("dur_ns", (long long)(step->end - step->start));
	json_put_bool("likely", step->is_likely);
	json_begin_array("via");
	put_via_json(step->hop->parent);
	json_end_array();
	put_edge_json(step->hop);
	put_frames_json(step->stack);
	json_end_object();
}

static void put_path_json(const struct path *path)
{
	const struct step *step;

	json_begin_line(out);
	json_put_text("type", "path");
	put_thread_keys(path->root->thread);
	json_put_text("what", path->what);
	json_put_number("ts_ns", (long long)path->start);
	json_put_number("dur_ns", (long long)(path->end - path->start));
	if (path->nr_requests) {
		json_put_number("requests", (long long)path->nr_requests);
		json_put_number("median_ns", (long long)path->median);
	}
	json_put_if_true("mixed", path->is_mixed);
	json_begin_array("steps");
	for_each_element(step, path->steps)
		put_step_json(step);
	json_end_array();
	json_end_line();
}

static void print(const void *self)
{
	const struct explain *explain = self;
	const struct explained *result = explain->result;
	const struct path *path;

	if (display.is_json)
		for_each_pointer(path, result->paths)
			put_path_json(path);
	else
		print_paths(result);
	if (!result->paths->len)
		warn("no request and no wait of these threads has ended; try breakdown, or why");
	if (result->untimed.unanswered)
		warn("requests with no reply after a second: %llu; why can tell their wait",
		     result->untimed.unanswered);
	if (result->untimed.interrupted)
		put_lack(result->untimed.interrupted,
			 "requests are left out, because events were lost while they lasted");
	put_losses(&explain->losses);
}

static void destroy(void *self)
{
	slowest_destroy(((struct explain *)self)->slowest);
	g_free(self);
}

const struct report_type explain_report = {
	.name = "explain",
	.help = "why a request or a command took so long: its critical path",
	.calls = TRANSFERRING_CALLS "," LOCKING_CALLS,
	.needs = NEEDS_NAMES | NEEDS_ALL_TIME | NEEDS_WHOLE_MACHINE | NEEDS_ANCESTORS,
	.details = DETAIL_FILES,
	.output = OUTPUT_OWN_COLOURS,
	.create = create,
	.take = take,
	.finish = finish,
	.print = print,
	.destroy = destroy,
};
