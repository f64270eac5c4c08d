// SPDX-License-Identifier: GPL-2.0
/* flame: time asleep in calls, by callers. */
#include "formats/format.h"
#include "formats/profile.h"
#include "options.h"

/* Input that has no sleep_ns at all, as from release 0.1, is shown by duration. */
static struct map asleep, in_calls;
static bool knows_sleeps, has_callers;

static void add(struct map *samples, const struct event *event, __u64 ns)
{
	char *key = formatted("%p %s %s", event->stack, event->name, event->thread.comm);
	struct sample *sample = map_find_or_make(samples, TEXT_KEY(key), sizeof(*sample));

	if (!sample->comm)
		*sample = (struct sample){
			xstrdup(event->thread.comm), xstrdup(event->name),
			.stack = event->stack ? stack_keep(event->stack) : NULL,
		};
	sample->count++;
	sample->ns += ns;
	free(key);
}

static void take(struct event *event)
{
	__u64 slept = json_time(event->json, "sleep_ns");

	if (event->type != EVENT_CALL || after(event->name, "io_uring:"))
		return;
	has_callers |= !!event->stack;
	knows_sleeps |= slept || !event->is_bare;
	/* One that has not ended has no figure yet, and is all but sure to be asleep. */
	if (event->state == CALL_RUNNING)
		slept = event->duration ?: json_time(event->json, "waited_ns");
	if (slept)
		add(&asleep, event, slept);
	if (!knows_sleeps && event->duration)
		add(&in_calls, event, event->duration);
}

static void end(const struct losses *losses)
{
	const struct map *samples = knows_sleeps ? &asleep : &in_calls;
	char *comment = formatted("%llu calls lost, %llu not judged by symbols, %llu untracked%s",
				  losses->lost, losses->unjudged, losses->untracked,
				  losses->is_cut ? "; cut short" : "");
	bool is_whole = !(losses->lost || losses->unjudged || losses->untracked || losses->is_cut);
	struct sample *sample;

	map_for_each(sample, samples)
		name_at_last(sample->stack);
	if (!samples->count)
		warn("no call slept");
	else if (!knows_sleeps)
		warn("the input does not say how long calls slept, so this is their whole time");
	if (samples->count && !has_callers)
		warn("the input has no callers; record takes them");
	if (ends_with(options.output, ".pb.gz"))
		put_pprof(samples, is_whole ? "" : comment);
	else
		put_folded(samples);
	free(comment);
}

const struct report flame_report = {
	.name = "flame",
	.help = "time asleep by callers: folded stacks, or for pprof with -o FILE.pb.gz",
	.wants_names = true,
	.has_own_colours = true,
	.prepare = select_all_calls,
	.wants_old_waits = true,
	.take = take,
	.end = end,
};
