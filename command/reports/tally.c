// SPDX-License-Identifier: GPL-2.0
#include "tally.h"

static struct map tallies;

static unsigned int step_of(__u64 ns)
{
	unsigned int shift = ns >> STEP_BITS ? 63 - __builtin_clzll(ns) - STEP_BITS : 0;

	return (shift << STEP_BITS) + (unsigned int)(ns >> shift);
}

__u64 step_start(unsigned int step)
{
	unsigned int shift = step >> STEP_BITS ? (step >> STEP_BITS) - 1 : 0;

	return (__u64)(step - (shift << STEP_BITS)) << shift;
}

static void count_in(const char *name, const struct event *event)
{
	struct tally *tally = map_find_or_make(&tallies, TEXT_KEY(name), sizeof(*tally));

	tally->name = tally->name ?: xstrdup(name);
	tally->calls++;
	tally->errors += !!event->error;
	if (event->state != CALL_DONE)
		return;
	tally->timed++;
	tally->total += event->duration;
	tally->max = MAX(tally->max, event->duration);
	tally->steps[step_of(event->duration)]++;
}

void tally_take(struct event *event)
{
	const char *op;
	char name[128];
	int len;

	partial_take(event);
	if (event->type != EVENT_CALL || event->state == CALL_RUNNING)
		return;
	count_in(after(event->name, "syscall_") ? "syscall_other" : event->name, event);
	op = event_op(event, &len);
	if (op) {
		snprintf(name, sizeof(name), "%s:%.*s", event->name, MIN(len, 64), op);
		count_in(name, event);
	}
}

/* Of one that has timed calls. */
__u64 tally_percentile(const struct tally *tally, unsigned int percent)
{
	__u64 rank = (tally->timed * percent + 99) / 100, seen = 0;
	unsigned int step = 0;

	while (step < NR_STEPS - 1 && (seen += tally->steps[step]) < rank)
		step++;
	return rank == tally->timed ? tally->max :
	       MIN((step_start(step) + step_start(step + 1)) / 2, tally->max);
}

static int by_time(const void *left, const void *right)
{
	const struct tally *a = *(const struct tally *const *)left;
	const struct tally *b = *(const struct tally *const *)right;

	return order_of(b->total, a->total) ?: strcmp(a->name, b->name);
}

const struct map *tallies_by_time(void)
{
	sort(tallies.values, tallies.count, by_time);
	return &tallies;
}
