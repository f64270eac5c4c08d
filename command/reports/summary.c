// SPDX-License-Identifier: GPL-2.0
/*
 * The summary report, which docs/files.md describes. Its rows are either counted from events or
 * read from the module's own table.
 */
#include "config/options.h"
#include "formats/format.h"
#include "tally.h"

enum { NAME, CALLS, ERRORS, TOTAL, AVERAGE, P50, P99, LONGEST, NR_COLUMNS };

static const struct column columns[] = {
	{ "name", .width = -28 }, { "calls", .width = 9 }, { "errors", .width = 7 },
	{ "total_ms", .width = 11 }, { "avg_ms", .width = 9 }, { "p50_ms", .width = 9 },
	{ "p99_ms", .width = 9 }, { "max_ms", .width = 9 }, {}
};

static long long value_in_column(const struct tally *tally, size_t column)
{
	const long long values[NR_COLUMNS] = {
		[CALLS] = (long long)tally->calls, [ERRORS] = (long long)tally->errors,
		[TOTAL] = (long long)tally->total, [AVERAGE] = tally->average, [P50] = tally->p50,
		[P99] = tally->p99, [LONGEST] = tally->max,
	};

	return values[column];
}

static int by_column(const void *left, const void *right, void *column)
{
	const struct tally *a = *(const struct tally *const *)left;
	const struct tally *b = *(const struct tally *const *)right;

	if (GPOINTER_TO_SIZE(column) == NAME)
		return strcmp(a->name, b->name);
	return order_of(value_in_column(b, GPOINTER_TO_SIZE(column)),
			value_in_column(a, GPOINTER_TO_SIZE(column)));
}

/* The sort is stable, so rows that are equal in that column stay in the order of their time. */
static void sort_as_asked(struct tallies *tallies)
{
	for (size_t i = 0; i < NR_COLUMNS; i++)
		if (is(options.sort_column, columns[i].name))
			g_ptr_array_sort_with_data(tallies->rows, by_column, GSIZE_TO_POINTER(i));
}

static void finish(void *self, const struct losses *losses)
{
	tallies_finish(self, losses);
	sort_as_asked(self);
}

static void take_table(void *self, const char *table, const char *stats)
{
	tallies_take_table(self, table, stats);
	sort_as_asked(self);
}

static void print(const void *self)
{
	struct table table = table_begin(columns);
	const struct tallies *tallies = self;
	const struct tally *tally;
	const struct event *lack;

	for_each_pointer(tally, tallies->rows) {
		cell_text(&table, tally->name);
		cell_count(&table, tally->calls);
		cell_count(&table, tally->errors);
		for (size_t i = TOTAL; i < NR_COLUMNS; i++) {
			if (value_in_column(tally, i) == NOT_KNOWN)
				cell_text(&table, NULL);
			else
				cell_ms(&table, value_in_column(tally, i));
		}
	}
	put_partials(tallies->partials);
	for_each_pointer(lack, tallies->lacks)
		put_lack(lack->loss.count, lack->loss.what);
	put_losses(&tallies->losses);
}

const struct report_type summary_report = {
	.name = "summary",
	.help = "counts, errors and times for each call",
	.needs = NEEDS_OLD_WAITS,
	.create = tallies_create,
	.take = tallies_take,
	.finish = finish,
	.print = print,
	.destroy = tallies_destroy,
	.module_file = "summary.json",
	.take_table = take_table,
};
