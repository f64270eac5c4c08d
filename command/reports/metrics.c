// SPDX-License-Identifier: GPL-2.0
/* metrics: summary and stats in Prometheus's text format. No label comes from a traced program. */
#include "formats/format.h"
#include "tally.h"
#include "words.h"

/* The kernel has fewer calls, and the module counts fewer operations. */
#define ROWS_MAX	1024

enum value { CALLS, ERRORS, SECONDS, P50, P99, LONGEST, NR_VALUES };

struct row {
	char *name;
	double values[NR_VALUES];	/* negative if not known */
};

static const struct {
	const char *name, *type, *help;
} families[NR_VALUES] = {
	[CALLS] = { "s_total", "counter", "How many have ended" },
	[ERRORS] = { "_errors_total", "counter", "How many have failed" },
	[SECONDS] = { "_seconds_total", "counter", "The time that they took" },
	[P50] = { "_p50_seconds", "gauge", "The median duration since counting began" },
	[P99] = { "_p99_seconds", "gauge",
		  "The 99th percentile of durations since counting began" },
	[LONGEST] = { "_max_seconds", "gauge", "The longest duration since counting began" },
};

static struct row *rows;
static size_t nr_rows;
static __u64 nr_unlisted;

static void add_row(const char *name, const double *values)
{
	struct row row;

	if (nr_rows == ROWS_MAX) {
		nr_unlisted += (__u64)values[CALLS];
		return;
	}
	row.name = xstrdup(name);
	memcpy(row.values, values, sizeof(row.values));
	append(rows, nr_rows) = row;
}

static void put_label(const char *key, const char *text, size_t len)
{
	fprintf(out, "%s=\"", key);
	for (size_t i = 0; i < len; i++)
		fprintf(out, "%s%c", text[i] == '"' || text[i] == '\\' ? "\\" : "", text[i]);
	fputc('"', out);
}

/* Operations have families of their own, so that a sum counts no call twice. */
static void put_family(enum value value, bool of_operations)
{
	const char *subject = of_operations ? "operation" : "call";
	bool is_first = true;

	for (const struct row *row = rows; row && row < rows + nr_rows; row++) {
		const char *colon = after(row->name, "io_uring:") ? NULL : strchr(row->name, ':');

		if (!!colon != of_operations || row->values[value] < 0)
			continue;
		if (is_first) {
			fprintf(out, "# HELP sysbeauty_%s%s %s, by %s.\n", subject,
				families[value].name, families[value].help, subject);
			fprintf(out, "# TYPE sysbeauty_%s%s %s\n", subject, families[value].name,
				families[value].type);
		}
		is_first = false;
		fprintf(out, "sysbeauty_%s%s{", subject, families[value].name);
		put_label("call", row->name,
			  colon ? (size_t)(colon - row->name) : strlen(row->name));
		if (colon)
			put_label(",operation", colon + 1, strlen(colon + 1));
		fprintf(out, "} %.15g\n", row->values[value]);
	}
}

static void put_rows(void)
{
	for (int of_operations = 0; of_operations < 2; of_operations++)
		for (enum value value = CALLS; value < NR_VALUES; value++)
			put_family(value, of_operations);
}

static void put_stat(const char *key, __u64 number)
{
	bool is_gauge = is_among(key, "buffered threads undecided") || strstr(key, "_bytes");
	const char *name = is(key, "calls") ? "records" : key, *unit = is_gauge ? "" : "_total";

	if (is(key, "symbol_limit")) {
		is_gauge = true;
		unit = "_bytes";
	}
	fprintf(out, "# HELP sysbeauty_%s%s The value of %s in the module's stats.\n", name, unit,
		key);
	fprintf(out, "# TYPE sysbeauty_%s%s %s\n", name, unit, is_gauge ? "gauge" : "counter");
	fprintf(out, "sysbeauty_%s%s %llu\n", name, unit, number);
}

static double seconds_in(yajl_val row, const char *key)
{
	yajl_val ms = json_at(row, key);

	return YAJL_IS_NUMBER(ms) ? strtod(YAJL_GET_NUMBER(ms), NULL) / 1000 : -1;
}

static void convert(char *summary, char *stats)
{
	static struct json_reader reader;

	for (const char *line; (line = strsep(&summary, "\n"));) {
		yajl_val row = json_read(&reader, line, strlen(line));

		if (json_text(row, "name"))
			add_row(json_text(row, "name"), (const double[]){
								(double)json_number(row, "calls"),
								(double)json_number(row, "errors"),
								seconds_in(row, "total_ms"),
								seconds_in(row, "p50_ms"),
								seconds_in(row, "p99_ms"),
								seconds_in(row, "max_ms"),
							});
	}
	put_rows();
	for (char *line; (line = strsep(&stats, "\n")) && strchr(line, ':');) {
		const char *key = strsep(&line, ":");

		put_stat(key, strtoull(line, NULL, 10) +
				      (is(key, "summary_unlisted") ? nr_unlisted : 0));
	}
}

static void end(const struct losses *losses)
{
	const struct map *tallies = tallies_by_time();
	const struct tally *each;

	map_for_each(each, tallies)
		add_row(each->name,
			(const double[]){
				(double)each->calls,
				(double)each->errors,
				(double)each->total / NSEC_PER_SEC,
				each->timed ? (double)tally_percentile(each, 50) / NSEC_PER_SEC :
					      -1,
				each->timed ? (double)tally_percentile(each, 99) / NSEC_PER_SEC :
					      -1,
				each->timed ? (double)each->max / NSEC_PER_SEC : -1,
			});
	put_rows();
	put_stat("lost", losses->lost);
	put_stat("unjudged", losses->unjudged);
	put_stat("untracked", losses->untracked);
	put_stat("summary_unlisted", nr_unlisted);
	if (losses->is_cut)
		fputs("# The recording was cut short.\n", out);
}

const struct report metrics_report = {
	.name = "metrics",
	.help = "summary and stats, for Prometheus",
	.file = "summary.json",
	.is_written_whole = true,
	.has_own_colours = true,
	.take = tally_take,
	.end = end,
	.convert = convert,
};
