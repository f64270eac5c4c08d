// SPDX-License-Identifier: GPL-2.0
/* Sorts and limits the rows of a report. They are in a hash table, where each is its own key. */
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

static int by_last_use(const void *left, const void *right, void *offset)
{
	return order_of(G_STRUCT_MEMBER(__u64, *(void *const *)right, GPOINTER_TO_SIZE(offset)),
			G_STRUCT_MEMBER(__u64, *(void *const *)left, GPOINTER_TO_SIZE(offset)));
}

/*
 * Call it before adding a row. If the table is full, this keeps the better half, and the more
 * recently used half of the rest, since those may still be growing.
 *
 * A dropped row starts from nothing if it comes back. So this returns the largest amount that it
 * has dropped, and the sum of its results is the most that any row can lack. The report has to
 * state that sum.
 */
__u64 limit_rows(GHashTable *table, const struct row_limit *limit, void *context)
{
	__u64 largest = 0;
	GPtrArray *rows;

	if (g_hash_table_size(table) < limit->rows_max)
		return 0;
	rows = sorted_rows(table, limit->compare);
	g_ptr_array_remove_range(rows, 0, rows->len / 2);
	g_ptr_array_sort_with_data(rows, by_last_use, GSIZE_TO_POINTER(limit->last_use));
	for (size_t i = rows->len / 2; i < rows->len; i++) {
		__u64 amount = limit->drop(context, rows->pdata[i]);

		largest = MAX(largest, amount);
		if (!g_hash_table_remove(table, rows->pdata[i]))
			g_assert_not_reached();
	}
	g_ptr_array_unref(rows);
	return largest;
}
