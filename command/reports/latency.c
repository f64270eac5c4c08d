// SPDX-License-Identifier: GPL-2.0
/* The latency report: a histogram of each call's durations, in buckets that double in width. */
#include "formats/format.h"
#include "tally.h"

#define NR_BUCKETS	64
#define BAR_WIDTH	40

static __u64 bucket_start(unsigned int bucket)
{
	return bucket ? 1ULL << bucket : 0;
}

static void put_time(__u64 ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double amount = (double)ns;
	size_t unit = 0;

	for (; amount >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		amount /= 1000;
	fprintf(out, "%6.*f %-2s", unit && amount < 100 ? 1 + (amount < 10) : 0, amount,
		units[unit]);
}

static void put_histogram_text(const struct tally *tally, const __u64 *counts,
			       unsigned int first, unsigned int last)
{
	__u64 most = 1;

	for (unsigned int i = first; i <= last; i++)
		most = MAX(most, counts[i]);
	fprintf(out, "%s%s%s: %llu call%s", paint(BOLD), tally->name, paint(PLAIN), tally->calls,
		tally->calls == 1 ? "" : "s");
	if (tally->timed < tally->calls)
		fprintf(out, ", %llu with no time", tally->calls - tally->timed);
	fputc('\n', out);
	for (unsigned int i = first; i <= last; i++) {
		put_time(bucket_start(i));
		fputs(" ..", out);
		put_time(bucket_start(i + 1));
		fprintf(out, " %9llu%s%.*s\n", counts[i], counts[i] ? " " : "",
			(int)((counts[i] * BAR_WIDTH + most - 1) / most),
			"########################################");
	}
	fputc('\n', out);
}

static void put_histogram_json(const struct tally *tally, const __u64 *counts,
			       unsigned int first, unsigned int last)
{
	json_begin_line(out);
	json_put_text("type", "latency");
	json_put_text("name", tally->name);
	json_put_number("calls", (long long)tally->calls);
	json_begin_array("buckets");
	for (unsigned int i = first; i <= last; i++) {
		json_begin_object(NULL);
		json_put_number("from_ns", (long long)bucket_start(i));
		json_put_number("to_ns", (long long)bucket_start(i + 1));
		json_put_number("count", (long long)counts[i]);
		json_end_object();
	}
	json_end_array();
	json_end_line();
}

static void print(const void *self)
{
	const struct tallies *tallies = self;
	const struct tally *tally;

	for_each_pointer(tally, tallies->rows) {
		unsigned int first = NR_BUCKETS, last = 0;
		__u64 counts[NR_BUCKETS] = {};

		for (unsigned int step = 0; step < NR_STEPS; step++) {
			if (!tally->steps[step])
				continue;
			last = 63 - __builtin_clzll(step_start(step) | 1);
			first = MIN(first, last);
			counts[last] += tally->steps[step];
		}
		(display.is_json ? put_histogram_json : put_histogram_text)(tally, counts, first,
									    last);
	}
	if (!tallies->rows->len && !display.is_json)
		fputs("no call that ended has passed the filters\n", out);
	put_partials(tallies->partials);
	put_losses(&tallies->losses);
}

const struct report_type latency_report = {
	.name = "latency",
	.help = "a histogram of durations for each call",
	.calls = "all",
	.needs = NEEDS_OLD_WAITS,
	.output = OUTPUT_OWN_COLOURS,
	.create = tallies_create,
	.take = tallies_take,
	.finish = tallies_finish,
	.print = print,
	.destroy = tallies_destroy,
};
