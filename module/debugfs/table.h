/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_FILES_TABLE_H
#define SB_FILES_TABLE_H

#include "files.h"

/* A table of them ends with {}. */
struct sb_column {
	const char *name;
	u8 width;
	bool is_text;
	bool only_in_json;	/* such columns come last */
};

struct sb_table {
	struct seq_file *m;
	struct sb_reader *reader;
	const struct sb_column *columns;
	const struct sb_column *next;
	struct sb_out cell;
};

void sb_table_begin(struct sb_table *table, struct seq_file *m, struct sb_reader *reader,
		    const struct sb_column *columns);
/* After the last row: that @count things are not in it, and the calls that no table has. */
void sb_table_lacks(struct sb_table *table, u64 count, const char *what);
void sb_table_end(struct sb_table *table, u64 undecided);

/* Cells come in the columns' order, and the last one ends its row. */
struct sb_printer *sb_open_cell(struct sb_table *table);
void sb_close_cell(struct sb_table *table);
void sb_cell_count(struct sb_table *table, u64 count);
void sb_cell_ms(struct sb_table *table, u64 ns);
void sb_cell_none(struct sb_table *table);

#endif
