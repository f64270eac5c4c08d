// SPDX-License-Identifier: GPL-2.0
/* summary, as docs/files.md has it. */
#include "formats/format.h"
#include "tally.h"

static void end(const struct losses *losses)
{
	static const struct column columns[] = {
		{ "name", .width = -28 }, { "calls", .width = 9 }, { "errors", .width = 7 },
		{ "total_ms", .width = 11 }, { "avg_ms", .width = 9 }, { "p50_ms", .width = 9 },
		{ "p99_ms", .width = 9 }, { "max_ms", .width = 9 }, {}
	};
	const struct map *tallies = tallies_by_time();
	const struct tally *tally;

	table_begin(columns);
	map_for_each(tally, tallies) {
		cell_text(tally->name);
		cell_count(tally->calls);
		cell_count(tally->errors);
		cell_ms(tally->total);
		if (!tally->timed) {
			for (int i = 0; i < 4; i++)
				cell_text(NULL);
			continue;
		}
		cell_ms(tally->total / tally->timed);
		cell_ms(tally_percentile(tally, 50));
		cell_ms(tally_percentile(tally, 99));
		cell_ms(tally->max);
	}
	put_losses(losses);
}

const struct report summary_report = {
	.name = "summary",
	.help = "counts, errors and times for each call",
	.file = "summary",
	.take = tally_take,
	.end = end,
};
