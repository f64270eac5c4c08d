// SPDX-License-Identifier: GPL-2.0
/* summary, as docs/files.md has it. Its rows come from events, or from the module's own table. */
#include "formats/format.h"
#include "options.h"
#include "tally.h"

enum { NAME, CALLS, ERRORS, TOTAL, AVERAGE, P50, P99, LONGEST, NR_COLUMNS };

#define NOT_KNOWN	(-1)

static const struct column columns[] = {
	{ "name", .width = -28 }, { "calls", .width = 9 }, { "errors", .width = 7 },
	{ "total_ms", .width = 11 }, { "avg_ms", .width = 9 }, { "p50_ms", .width = 9 },
	{ "p99_ms", .width = 9 }, { "max_ms", .width = 9 }, {}
};

struct row {
	char *name;
	long long values[NR_COLUMNS];	/* times are in nanoseconds */
	size_t rank;			/* by total time */
};

static struct row *rows;
static size_t nr_rows, sort_column = TOTAL;

static int by_chosen_column(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (sort_column == NAME)
		return strcmp(a->name, b->name);
	return order_of(b->values[sort_column], a->values[sort_column]) ?:
	       order_of(a->rank, b->rank);
}

static void put_rows(void)
{
	for (size_t i = 0; i < NR_COLUMNS; i++)
		if (is(options.sort_column, columns[i].name))
			sort_column = i;
	sort(rows, nr_rows, by_chosen_column);
	table_begin(columns);
	for (const struct row *row = rows; row && row < rows + nr_rows; row++) {
		cell_text(row->name);
		cell_count(row->values[CALLS]);
		cell_count(row->values[ERRORS]);
		for (size_t i = TOTAL; i < NR_COLUMNS; i++) {
			if (row->values[i] == NOT_KNOWN)
				cell_text(NULL);
			else
				cell_ms(row->values[i]);
		}
	}
	put_partial_calls();
}

static long long in_range(__u64 value)
{
	return (long long)MIN(value, LLONG_MAX);
}

static void add_tally(const struct tally *tally)
{
	struct row row = {
		tally->name, { 0, in_range(tally->calls), in_range(tally->errors),
			       in_range(tally->total), NOT_KNOWN, NOT_KNOWN, NOT_KNOWN, NOT_KNOWN },
		nr_rows,
	};

	if (tally->timed) {
		row.values[AVERAGE] = in_range(tally->total / tally->timed);
		row.values[P50] = in_range(tally_percentile(tally, 50));
		row.values[P99] = in_range(tally_percentile(tally, 99));
		row.values[LONGEST] = in_range(tally->max);
	}
	append(rows, nr_rows) = row;
}

static void end(const struct losses *losses)
{
	const struct map *tallies = tallies_by_time();
	const struct tally *tally;

	map_for_each(tally, tallies)
		add_tally(tally);
	put_rows();
	put_losses(losses);
}

/* The module gives milliseconds with three decimals. */
static long long nanoseconds_in(yajl_val object, const char *key)
{
	yajl_val ms = json_at(object, key);

	if (!YAJL_IS_NUMBER(ms))
		return NOT_KNOWN;
	return (long long)(strtod(YAJL_GET_NUMBER(ms), NULL) * 1000 + 0.5) * 1000;
}

static void add_row_of_module(yajl_val object)
{
	struct row row = { xstrdup(json_text(object, "name")), .rank = nr_rows };

	for (size_t i = CALLS; i < NR_COLUMNS; i++)
		row.values[i] = i < TOTAL ? json_number(object, columns[i].name) :
					    nanoseconds_in(object, columns[i].name);
	append(rows, nr_rows) = row;
}

static void convert(char *summary, char *stats)
{
	static struct json_reader reader;
	yajl_val *lacks = NULL;
	size_t nr_lacks = 0;

	for (const char *line; (line = strsep(&summary, "\n"));) {
		yajl_val object = json_read(&reader, line, strlen(line));

		if (json_text(object, "what"))
			append(lacks, nr_lacks) = json_copy(object);
		else if (is(json_text(object, "type"), "partial"))
			partial_add(json_text(object, "name"), CALL_ENTRY_UNSEEN,
				    json_number(object, "count"),
				    nanoseconds_in(object, "total_ms"));
		else if (json_text(object, "name"))
			add_row_of_module(object);
	}
	put_rows();
	for (size_t i = 0; i < nr_lacks; i++) {
		put_lack(json_number(lacks[i], "count"), json_text(lacks[i], "what"));
		yajl_tree_free(lacks[i]);
	}
	free(lacks);
}

const struct report summary_report = {
	.name = "summary",
	.help = "counts, errors and times for each call",
	.file = "summary.json",
	.wants_old_waits = true,
	.take = tally_take,
	.end = end,
	.convert = convert,
};
