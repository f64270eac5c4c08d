// SPDX-License-Identifier: GPL-2.0
/* summary: a row for each call and each operation, most time first. */
#include <linux/sort.h>

#include "base/memory.h"
#include "table.h"

static const struct sb_column columns[] = {
	{ "name", 28, true }, { "calls", 9 }, { "errors", 7 }, { "total_ms", 11 }, { "avg_ms", 9 },
	{ "p50_ms", 9 }, { "p99_ms", 9 }, { "max_ms", 9 }, {}
};

static int by_time(const void *left, const void *right)
{
	const struct sb_summary_row *a = *(const struct sb_summary_row *const *)left;
	const struct sb_summary_row *b = *(const struct sb_summary_row *const *)right;

	if (a->totals.total != b->totals.total)
		return a->totals.total > b->totals.total ? -1 : 1;
	/* A call before its operations. */
	return a->id - b->id ?: b->op - a->op;
}

static void put_name(struct sb_out *out, const struct sb_summary_row *row)
{
	if (row->id % SB_IDS_PER_ABI == SB_OUT_OF_RANGE)
		sb_puts(out, "syscall_other");
	else
		sb_put_call_name(out, row->id, row->id % SB_IDS_PER_ABI);
	if (row->op != SB_NO_OP)
		sb_printf(out, ":%s", sb_op_name(row->op));
}

static void cell_percentile(struct sb_table *table, const struct sb_summary_row *row,
			    unsigned int percent)
{
	u64 ns;

	if (sb_summary_percentile(&table->reader->instance->summary, row, percent, &ns))
		sb_cell_ms(table, ns);
	else
		sb_cell_none(table);
}

static void print_row(struct sb_table *table, const struct sb_summary_row *row)
{
	u64 timed = row->totals.calls - row->totals.untimed;

	put_name(&sb_open_cell(table)->out, row);
	sb_close_cell(table);
	sb_cell_count(table, row->totals.calls);
	sb_cell_count(table, row->totals.errors);
	sb_cell_ms(table, row->totals.total);
	if (timed)
		sb_cell_ms(table, row->totals.total / timed);
	else
		sb_cell_none(table);
	cell_percentile(table, row, 50);
	cell_percentile(table, row, 99);
	cell_percentile(table, row, 100);
}

/* The row counts these calls, but cannot have their durations. */
static void print_earlier(struct sb_table *table, const struct sb_summary_row *row)
{
	struct sb_printer *p = &table->reader->printer;
	bool is_json = p->options.json;

	if (!row->totals.earlier || row->op != SB_NO_OP)
		return;
	if (is_json)
		sb_puts(&p->out, "{\"type\":\"partial\",\"state\":\"entry_unseen\",\"count\":");
	else
		sb_puts(&p->out, "# ");
	sb_printf(&p->out, is_json ? "%llu,\"name\":\"" : "%llu ", row->totals.earlier);
	put_name(&p->out, row);
	sb_puts(&p->out, is_json ? "\",\"total_ms\":" : " began before tracing, and went on for ");
	sb_put_ms(&p->out, row->totals.earlier_total, 0);
	sb_puts(&p->out, is_json ? "}\n" : " ms\n");
	sb_reader_flush(table->reader, table->m);
}

static int print_sorted(struct seq_file *m, struct sb_reader *reader, struct xarray *rows,
			u64 undecided)
{
	struct sb_summary_row **sorted, *row;
	unsigned long key, count = 0, i = 0;
	struct sb_table table;

	xa_for_each(rows, key, row)
		count++;
	sorted = sb_alloc(count * sizeof(*sorted));
	if (!sorted)
		return -ENOMEM;
	xa_for_each(rows, key, row)
		sorted[i++] = row;
	sort(sorted, count, sizeof(*sorted), by_time, NULL);

	sb_table_begin(&table, m, reader, columns);
	for (i = 0; i < count; i++)
		print_row(&table, sorted[i]);
	for (i = 0; i < count; i++)
		print_earlier(&table, sorted[i]);
	sb_table_lacks(&table, sb_summary_unlisted(&reader->instance->summary),
		       "calls did not fit in their operation's row, or in its percentiles");
	sb_table_end(&table, undecided);
	sb_free(sorted);
	return 0;
}

int sb_show_summary(struct seq_file *m, struct sb_reader *reader)
{
	struct xarray rows;
	u64 undecided;
	int err;

	xa_init(&rows);
	err = sb_settle(reader->instance, &undecided) ?:
	      sb_summary_collect(&reader->instance->summary, &rows) ?:
	      print_sorted(m, reader, &rows, undecided);
	sb_free_all(&rows);
	return err;
}
