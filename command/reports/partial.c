// SPDX-License-Identifier: GPL-2.0
#include "formats/format.h"
#include "partial.h"

struct partial {
	const struct name *name;
	bool is_running;
	__u64 count, total;
};

struct partials {
	GHashTable *rows;
};

static guint hash(const void *partial)
{
	return ((const struct partial *)partial)->name->index;
}

static gboolean are_same(const void *left, const void *right)
{
	const struct partial *a = left, *b = right;

	return a->name == b->name && a->is_running == b->is_running;
}

struct partials *partials_create(void)
{
	struct partials *partials = g_new(struct partials, 1);

	partials->rows = g_hash_table_new_full(hash, are_same, g_free, NULL);
	return partials;
}

void partials_destroy(struct partials *partials)
{
	g_hash_table_unref(partials->rows);
	g_free(partials);
}

void partials_add(struct partials *partials, const struct name *name, bool is_still_running,
		  __u64 count, __u64 ns)
{
	const struct partial key = { .name = name, .is_running = is_still_running };
	struct partial *partial = g_hash_table_lookup(partials->rows, &key);

	if (!partial) {
		partial = g_memdup2(&key, sizeof(key));
		g_hash_table_add(partials->rows, partial);
	}
	partial->count += count;
	partial->total += ns;
}

static int by_time(const void *left, const void *right)
{
	const struct partial *a = *(const struct partial *const *)left;
	const struct partial *b = *(const struct partial *const *)right;

	return order_of(b->total, a->total) ?: strcmp(a->name->text, b->name->text) ?:
	       order_of(b->is_running, a->is_running);
}

/* Calls @tell for each name and state, the one with the most time first. */
void tell_partials(const struct partials *partials, tell_t *tell, void *context)
{
	GPtrArray *rows = sorted_rows(partials->rows, by_time);
	const struct partial *partial;

	for_each_pointer(partial, rows) {
		char *what = g_strdup_printf("%s %s %.3f ms", partial->name->text,
					     partial->is_running ?
					     "had not returned at the end, after" :
					     "began before tracing, and went on for",
					     (double)partial->total / NSEC_PER_MSEC);

		tell(context, partial->count, what);
		g_free(what);
	}
	g_ptr_array_unref(rows);
}

static void put_json(const struct partial *partial)
{
	char ms[32];

	snprintf(ms, sizeof(ms), "%.3f", (double)partial->total / NSEC_PER_MSEC);
	json_begin_line(out);
	json_put_text("type", "partial");
	json_put_text("state", partial->is_running ? "running" : "entry_unseen");
	json_put_number("count", (long long)partial->count);
	json_put_text("name", partial->name->text);
	json_put_literal("total_ms", ms);
	json_end_line();
}

/* Prints the partly seen calls, as notes under a table or as JSON. */
void put_partials(const struct partials *partials)
{
	const struct partial *partial;
	GPtrArray *rows;

	if (!display.is_json) {
		tell_partials(partials, tell_under_table, NULL);
		return;
	}
	rows = sorted_rows(partials->rows, by_time);
	for_each_pointer(partial, rows)
		put_json(partial);
	g_ptr_array_unref(rows);
}
