// SPDX-License-Identifier: GPL-2.0
/* summary, as docs/files.md has it. */
#include <ctype.h>

#include "base/map.h"
#include "formats/format.h"
#include "words.h"

/* Each doubling of time has 16 steps, so a percentile is within 7%. */
#define STEP_BITS	4
#define NR_STEPS	(64 << STEP_BITS)

struct row {
	char *name;
	__u64 calls, errors, timed, total, max;
	__u64 steps[NR_STEPS];
};

static struct map rows;

static unsigned int step_of(__u64 ns)
{
	unsigned int shift = ns >> STEP_BITS ? 63 - __builtin_clzll(ns) - STEP_BITS : 0;

	return (shift << STEP_BITS) + (unsigned int)(ns >> shift);
}

static __u64 middle_of(unsigned int step)
{
	unsigned int shift = step >> STEP_BITS ? (step >> STEP_BITS) - 1 : 0;

	return ((__u64)(step - (shift << STEP_BITS)) << shift) + (1ULL << shift) / 2;
}

static void count_in(const char *name, const struct event *event)
{
	struct row *row = map_find_or_make(&rows, TEXT_KEY(name), sizeof(*row));

	row->name = row->name ?: xstrdup(name);
	row->calls++;
	row->errors += !!event->error;
	if (event->state != CALL_DONE)
		return;
	row->timed++;
	row->total += event->duration;
	row->max = MAX(row->max, event->duration);
	row->steps[step_of(event->duration)]++;
}

static void take(struct event *event)
{
	const char *op = NULL;
	char name[128];

	if (event->type != EVENT_CALL || event->state == CALL_RUNNING)
		return;
	count_in(after(event->name, "syscall_") ? "syscall_other" : event->name, event);
	if (is_among(event->name, "futex futex_time64 ioctl"))
		op = event_arg(event, "op") ?: event_arg(event, "cmd");
	if (op && isupper(*op)) {
		snprintf(name, sizeof(name), "%s:%.*s", event->name, (int)strcspn(op, "|( "), op);
		count_in(name, event);
	}
}

static void cell_percentile(const struct row *row, unsigned int percent)
{
	__u64 rank = (row->timed * percent + 99) / 100, seen = 0;
	unsigned int step = 0;

	while (step < NR_STEPS - 1 && (seen += row->steps[step]) < rank)
		step++;
	cell_ms(rank == row->timed ? row->max : MIN(middle_of(step), row->max));
}

static int by_time(const void *left, const void *right)
{
	const struct row *a = *(const struct row *const *)left;
	const struct row *b = *(const struct row *const *)right;

	return order_of(b->total, a->total) ?: strcmp(a->name, b->name);
}

static void end(const struct losses *losses)
{
	static const struct column columns[] = {
		{ "name", .width = -28 }, { "calls", .width = 9 }, { "errors", .width = 7 },
		{ "total_ms", .width = 11 }, { "avg_ms", .width = 9 }, { "p50_ms", .width = 9 },
		{ "p99_ms", .width = 9 }, { "max_ms", .width = 9 }, {}
	};
	const struct row *row;

	sort(rows.values, rows.count, by_time);
	table_begin(columns);
	map_for_each(row, &rows) {
		cell_text(row->name);
		cell_count(row->calls);
		cell_count(row->errors);
		cell_ms(row->total);
		if (!row->timed) {
			for (int i = 0; i < 4; i++)
				cell_text(NULL);
			continue;
		}
		cell_ms(row->total / row->timed);
		cell_percentile(row, 50);
		cell_percentile(row, 99);
		cell_ms(row->max);
	}
	put_losses(losses);
}

const struct report summary_report = {
	.name = "summary",
	.help = "counts, errors and times for each call",
	.file = "summary",
	.take = take,
	.end = end,
};
