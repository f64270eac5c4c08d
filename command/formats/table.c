// SPDX-License-Identifier: GPL-2.0
/* Writes tables with the same layout as the module's summary and locks files. */
#include "format.h"

static void put_cell(struct table *table, const char *text, bool is_number)
{
	const struct column *column = table->next++;

	if (!display.is_json) {
		fprintf(out, "%s%*s", column == table->first ? "" : " ", column->width,
			text ?: "-");
	} else {
		if (column == table->first)
			json_begin_line(out);
		if (is_number)
			json_put_literal(column->name, text);
		else
			json_put_text(column->name, text);
	}
	if (table->next->name && (display.is_json || !table->next->is_only_in_json))
		return;
	if (display.is_json)
		json_end_line();
	else
		fputc('\n', out);
	table->next = table->first;
}

/* Prints the headings. The last of @columns has no name. A row ends with its last cell. */
struct table table_begin(const struct column *columns)
{
	struct table table = { columns, columns };

	for (; !display.is_json && columns->name && !columns->is_only_in_json; columns++)
		put_cell(&table, columns->name, false);
	return table;
}

void cell_text(struct table *table, const char *text_or_null)
{
	put_cell(table, text_or_null, false);
}

void cell_count(struct table *table, __u64 count)
{
	char text[24];

	snprintf(text, sizeof(text), "%llu", count);
	put_cell(table, text, true);
}

void cell_tenths(struct table *table, double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%.1f", number);
	put_cell(table, text, true);
}

void cell_ms(struct table *table, __u64 ns)
{
	char text[24];

	snprintf(text, sizeof(text), "%llu.%03llu", ns / NSEC_PER_MSEC, ns / NSEC_PER_USEC % 1000);
	put_cell(table, text, true);
}

/*
 * Reports that @count things are missing, unless @count is 0. @what is the text after the number.
 */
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
