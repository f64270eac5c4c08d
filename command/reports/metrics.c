// SPDX-License-Identifier: GPL-2.0
/* metrics: summary and stats in Prometheus's text format. No label comes from a traced program. */
#include "config/triggers.h"
#include "config/words.h"
#include "formats/format.h"
#include "system/system.h"
#include "tally.h"

/* This limit is above the number of system calls and operations that the module can count. */
#define ROWS_MAX	1024

enum value { CALLS, ERRORS, SECONDS, P50, P99, LONGEST, NR_VALUES };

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

/* Returns a negative number if the value is not known. */
static double value_of(const struct tally *tally, enum value value)
{
	const double values[NR_VALUES] = {
		[CALLS] = (double)tally->calls, [ERRORS] = (double)tally->errors,
		[SECONDS] = (double)tally->total, [P50] = (double)tally->p50,
		[P99] = (double)tally->p99, [LONGEST] = (double)tally->max,
	};

	return value < SECONDS ? values[value] : values[value] / NSEC_PER_SEC;
}

static void put_label(const char *key, const char *text, size_t len)
{
	fprintf(out, "%s=\"", key);
	for (size_t i = 0; i < len; i++)
		fprintf(out, "%s%c", text[i] == '"' || text[i] == '\\' ? "\\" : "", text[i]);
	fputc('"', out);
}

/*
 * Writes one metric family, either for calls or for their operations. The two are kept in separate
 * families so that a sum over a family counts no call twice.
 */
static void put_family(const GPtrArray *rows, enum value value, bool of_operations)
{
	const char *subject = of_operations ? "operation" : "call";
	bool is_first = true;

	for (size_t i = 0; i < MIN(rows->len, ROWS_MAX); i++) {
		const struct tally *row = rows->pdata[i];
		const char *colon = after(row->name, "io_uring:") ? NULL : strchr(row->name, ':');

		if (!!colon != of_operations || value_of(row, value) < 0)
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
		fprintf(out, "} %.15g\n", value_of(row, value));
	}
}

static void put_stat(const char *key, __u64 number)
{
	bool is_gauge = is_among(key, "buffered threads undecided symbol_limit") ||
			ends_with(key, "_bytes");
	/* Prometheus does not allow a metric's name to contain a type's, such as "summary". */
	const char *name = is(key, "calls") ? "records" :
			   is(key, "summary_unlisted") ? "calls_unlisted" : key;
	const char *unit = is(key, "symbol_limit") ? "_bytes" : is_gauge ? "" : "_total";

	fprintf(out, "# HELP sysbeauty_%s%s The value of %s in the module's stats.\n", name, unit,
		key);
	fprintf(out, "# TYPE sysbeauty_%s%s %s\n", name, unit, is_gauge ? "gauge" : "counter");
	fprintf(out, "sysbeauty_%s%s %llu\n", name, unit, number);
}

static void put_stats_of_module(const char *stats, __u64 nr_unlisted)
{
	char **lines = g_strsplit(stats, "\n", -1);

	for (char **line = lines; *line && strchr(*line, ':'); line++) {
		char *value = *line;
		const char *key = strsep(&value, ":");

		put_stat(key, strtoull(value, NULL, 10) +
			      (is(key, "summary_unlisted") ? nr_unlisted : 0));
	}
	g_strfreev(lines);
}

static void put_catches(void)
{
	__u64 counts[NR_TRIGGERS];

	read_catches(counts);
	fputs("# HELP sysbeauty_catches_total How many recordings catch has saved, by trigger.\n",
	      out);
	fputs("# TYPE sysbeauty_catches_total counter\n", out);
	for (enum trigger trigger = 0; trigger < NR_TRIGGERS; trigger++)
		fprintf(out, "sysbeauty_catches_total{trigger=\"%s\"} %llu\n",
			trigger_names[trigger], counts[trigger]);
}

static void print(const void *self)
{
	const struct tallies *tallies = self;
	const struct losses *losses = &tallies->losses;
	__u64 nr_unlisted = 0;

	for (int of_operations = 0; of_operations < 2; of_operations++)
		for (enum value value = CALLS; value < NR_VALUES; value++)
			put_family(tallies->rows, value, of_operations);
	for (size_t i = ROWS_MAX; i < tallies->rows->len; i++)
		nr_unlisted += ((const struct tally *)tallies->rows->pdata[i])->calls;
	if (tallies->stats) {
		put_stats_of_module(tallies->stats, nr_unlisted);
		put_catches();
		return;
	}
	put_stat("lost", losses->lost);
	put_stat("unjudged", losses->unjudged);
	put_stat("untracked", losses->untracked);
	put_stat("summary_unlisted", nr_unlisted);
	if (losses->damaged)
		fputs("# Damaged parts of the recording are left out.\n", out);
	if (losses->is_cut)
		fputs("# The recording was cut short.\n", out);
}

const struct report_type metrics_report = {
	.name = "metrics",
	.help = "summary and stats, for Prometheus",
	.output = OUTPUT_WHOLE | OUTPUT_OWN_COLOURS,
	.create = tallies_create,
	.take = tallies_take,
	.finish = tallies_finish,
	.print = print,
	.destroy = tallies_destroy,
	.module_file = "summary.json",
	.take_table = tallies_take_table,
};
