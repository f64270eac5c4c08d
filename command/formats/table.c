// SPDX-License-Identifier: GPL-2.0
/* Tables in the shape of the module's summary and locks. */
#include "format.h"

static const struct column *first, *next;

static void put_cell(const char *text, bool is_number)
{
	if (!display.is_json) {
		fprintf(out, "%s%*s", next == first ? "" : " ", next->width, text ?: "-");
	} else {
		if (next == first)
			json_begin_line(out);
		if (is_number)
			json_put_literal(next->name, text);
		else
			json_put_text(next->name, text);
	}
	next++;
	if (next->name && (display.is_json || !next->is_only_in_json))
		return;
	if (display.is_json)
		json_end_line();
	else
		fputc('\n', out);
	next = first;
}

/* @columns ends with a NULL name. */
void table_begin(const struct column *columns)
{
	first = columns;
	next = columns;
	for (; !display.is_json && columns->name && !columns->is_only_in_json; columns++)
		put_cell(columns->name, false);
}

void cell_text(const char *text_or_null)
{
	put_cell(text_or_null, false);
}

void cell_count(__u64 count)
{
	char text[24];

	snprintf(text, sizeof(text), "%llu", count);
	put_cell(text, true);
}

void cell_tenths(double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%.1f", number);
	put_cell(text, true);
}

void cell_ms(__u64 ns)
{
	char text[24];

	snprintf(text, sizeof(text), "%llu.%03llu", ns / NSEC_PER_MSEC, ns / NSEC_PER_USEC % 1000);
	put_cell(text, true);
}

/* @count things that a report lacks, if any. @what goes on from the number. */
void put_lack(__u64 count, const char *what)
{
	if (!count)
		return;
	if (!display.is_json) {
		fprintf(out, "# %llu %s\n", count, what);
		return;
	}
	json_begin_line(out);
	json_put_text("type", "lost");
	json_put_text("cpu", NULL);
	json_put_number("count", (long long)count);
	json_put_text("what", what);
	json_end_line();
}
