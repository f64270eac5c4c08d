/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Go's table of functions and lines (pclntab), from 1.18 on. The runtime needs it, so even stripped
 * programs have it. It can be read from a process's memory or from a file's.
 */
#ifndef GO_TABLE_H
#define GO_TABLE_H

#include "runtimes/memory.h"

struct go_table {
	struct memory *memory;
	__u64 nr_functions;
	__u64 text;		/* the address from which it counts code, or 0 if it does not say */
	__u64 names, units, files, programs, functions;
	unsigned int quantum;	/* the size of the smallest instruction */
	bool is_before_1_20;
};

/* A function, and a place in it. */
struct go_place {
	__u64 entry;		/* the address of the function's entry in the table */
	__u64 offset;		/* from the start of its code */
};

/* The data that the runtime keeps for each program. Its members are words, with these indexes. */
enum { MODULE_TABLE, MODULE_NAMES, MODULE_TEXT = 22, MODULE_DATA = 26, MODULE_BSS = 28 };

bool go_table_open(struct go_table *table, struct memory *memory, __u64 address);
__u64 go_entry_of(const struct go_table *table, __u64 index);
bool go_find_place(const struct go_table *table, __u64 address, struct go_place *place);
char *go_name_at(const struct go_table *table, __u32 offset);
char *go_function_name(const struct go_table *table, __u64 entry);
__u8 go_function_id(const struct go_table *table, __u64 entry);
char *go_file_of(const struct go_table *table, struct go_place place);
unsigned int go_line_of(const struct go_table *table, struct go_place place);
long go_frame_size(const struct go_table *table, struct go_place place);
long go_inlined_index(const struct go_table *table, struct go_place place);
__u32 go_inlined_tree(const struct go_table *table, __u64 entry);

#endif
