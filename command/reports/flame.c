// SPDX-License-Identifier: GPL-2.0
/* flame: time asleep in calls, by callers. */
#include "formats/format.h"
#include "formats/profile.h"

/* Input that has no sleep_ns at all, as from release 0.1, is shown by duration. */
static struct map asleep, in_calls;
static bool knows_sleeps, has_callers;
static char *comment;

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
	/* Only a call that was seen whole has its sleeps timed. Any other counts as asleep. */
	if (event->state == CALL_RUNNING || event_began_earlier(event))
		slept = event_time_seen(event);
	partial_take(event);
	if (slept)
		add(&asleep, event, slept);
	if (!knows_sleeps && event->duration)
		add(&in_calls, event, event->duration);
}

static void add_to_comment(__u64 count, const char *what)
{
	char *part = formatted("%s%llu %s", comment ? "; " : "", count, what);

	comment = reconcat(comment, comment ?: "", part, NULL);
	free(part);
}

static void end(const struct losses *losses)
{
	const struct map *samples = knows_sleeps ? &asleep : &in_calls;
	struct sample *sample;

	map_for_each(sample, samples)
		name_at_last(sample->stack);
	if (!samples->count)
		warn("no call slept");
	else if (!knows_sleeps)
		warn("the input does not say how long calls slept, so this is their whole time");
	if (samples->count && !has_callers)
		warn("the input has no callers; record takes them");
	tell_partial_calls(warn_of);
	tell_partial_calls(add_to_comment);
	tell_losses(losses, add_to_comment);
	if (output_file_ends_with(".pb.gz"))
		put_pprof(samples, comment ?: "");
	else
		put_folded(samples);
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
