// SPDX-License-Identifier: GPL-2.0
/* Rows as aligned text, or as JSON objects keyed by column. */
#include "table.h"

static struct sb_printer *printer_of(const struct sb_table *table)
{
	return &table->reader->printer;
}

static bool is_shown(const struct sb_table *table, const struct sb_column *column)
{
	return column->name && (!column->only_in_json || printer_of(table)->options.json);
}

static void open_cell(struct sb_table *table, bool is_string)
{
	struct sb_printer *p = printer_of(table);
	bool first = table->next == table->columns;

	if (p->options.json)
		sb_printf(&p->out, "%c\"%s\":", first ? '{' : ',', table->next->name);
	else if (!first)
		sb_putc(&p->out, ' ');
	table->cell = p->options.json && is_string ? sb_open_json_string(&p->out) : p->out;
}

/* Text to the left and numbers to the right. */
static void pad(struct sb_out *out, char *start, const struct sb_column *column)
{
	size_t len = out->pos - start, spaces = column->width - min_t(size_t, len, column->width);

	if (!column->is_text)
		memmove(start + spaces, start, len);
	memset(column->is_text ? out->pos : start, ' ', spaces);
	out->pos += spaces;
}

static void close_cell(struct sb_table *table, bool is_string)
{
	struct sb_printer *p = printer_of(table);

	if (!p->options.json)
		pad(&p->out, table->cell.pos, table->next);
	else if (is_string)
		sb_close_json_string(&p->out, table->cell);
	if (is_shown(table, ++table->next))
		return;
	sb_puts(&p->out, p->options.json ? "}\n" : "\n");
	sb_reader_flush(table->reader, table->m);
	table->next = table->columns;
}

struct sb_printer *sb_open_cell(struct sb_table *table)
{
	open_cell(table, table->next->is_text);
	return printer_of(table);
}

void sb_close_cell(struct sb_table *table)
{
	close_cell(table, table->next->is_text);
}

void sb_cell_count(struct sb_table *table, u64 count)
{
	sb_put_unsigned(&sb_open_cell(table)->out, count);
	sb_close_cell(table);
}

void sb_cell_ms(struct sb_table *table, u64 ns)
{
	sb_put_ms(&sb_open_cell(table)->out, ns, 0);
	sb_close_cell(table);
}

void sb_cell_none(struct sb_table *table)
{
	struct sb_printer *p = printer_of(table);

	open_cell(table, false);
	sb_puts(&p->out, p->options.json ? "null" : "-");
	close_cell(table, false);
}

void sb_table_begin(struct sb_table *table, struct seq_file *m, struct sb_reader *reader,
		    const struct sb_column *columns)
{
	*table = (struct sb_table){ m, reader, columns, columns };
	for (; is_shown(table, columns) && !reader->printer.options.json; columns++) {
		sb_puts(&sb_open_cell(table)->out, columns->name);
		sb_close_cell(table);
	}
}

void sb_table_lacks(struct sb_table *table, u64 count, const char *what)
{
	if (!count)
		return;
	sb_print_lack(printer_of(table), count, what);
	sb_reader_flush(table->reader, table->m);
}

void sb_table_end(struct sb_table *table, u64 undecided)
{
	const struct sb_losses *losses = &table->reader->instance->losses;

	sb_table_lacks(table, undecided,
		       "calls are missing: the ring lost them before symbols was applied");
	sb_table_lacks(table, atomic64_read(&losses->unjudged),
		       "calls may be missing: not all their callers were known to symbols");
	sb_table_lacks(table, atomic64_read(&losses->untracked),
		       "calls lack their time, or are missing: their entry could not be kept");
}
