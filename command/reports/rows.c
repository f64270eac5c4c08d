// SPDX-License-Identifier: GPL-2.0
/* Hash tables whose keys are their values, which is how reports keep their rows. */
#include "report.h"

/* Returns the rows in order. As for any GPtrArray, @compare gets pointers to pointers. */
GPtrArray *sorted_rows(GHashTable *table, GCompareFunc compare)
{
	GPtrArray *rows = g_ptr_array_sized_new(g_hash_table_size(table));
	void *row;

	for_each_value(row, table)
		g_ptr_array_add(rows, row);
	g_ptr_array_sort(rows, compare);
	return rows;
}

/*
 * Call it before adding a row. If the table has @limit rows, this removes the half that sorts
 * last, after passing each to @drop. The report has to sum those up, and to say what it dropped.
 */
void limit_rows(GHashTable *table, size_t limit, GCompareFunc compare,
		void (*drop)(void *context, void *row), void *context)
{
	GPtrArray *rows;

	if (g_hash_table_size(table) < limit)
		return;
	rows = sorted_rows(table, compare);
	for (size_t i = limit / 2; i < rows->len; i++) {
		drop(context, rows->pdata[i]);
		if (!g_hash_table_remove(table, rows->pdata[i]))
			g_assert_not_reached();
	}
	g_ptr_array_unref(rows);
}
