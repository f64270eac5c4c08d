// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1
#define QUANTUM_AT	6
#define POINTER_SIZE_AT	7
#define FUNCTIONS_MAX	0x1000000
#define GO_NAME_MAX	2048

/* The indexes of the fields in the table's header, in 64-bit words. */
enum { NR_FUNCTIONS = 1, TEXT_START = 3, NAMES, UNITS, FILES, PROGRAMS, FUNCTIONS, HEADER_WORDS };
/*
 * The indexes of the fields in a function's entry, in 32-bit words. The field IDS comes one word
 * later since Go 1.20. Further programs follow it, and then the offsets of the function's data.
 */
enum { ENTRY, NAME, SP_PROGRAM = 4, FILE_PROGRAM, LINE_PROGRAM, NR_FURTHER, FIRST_FILE, IDS };
#define NR_DATA_IN_IDS		3
#define INLINING_PROGRAM	2
#define INLINING_DATA		3

static __u32 field(const struct go_table *table, __u64 start, __u64 index)
{
	return int_at(table->memory, start + index * sizeof(__u32));
}

/* Returns true if there is a table at @address. */
bool go_table_open(struct go_table *table, struct memory *memory, __u64 address)
{
	__u32 magic = int_at(memory, address);
	__u64 header[HEADER_WORDS];

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) ||
	    byte_at(memory, address + POINTER_SIZE_AT) != WORD ||
	    !read_bytes(memory, address, header, sizeof(header)))
		return false;
	*table = (struct go_table){
		.memory = memory,
		.nr_functions = MIN(header[NR_FUNCTIONS], FUNCTIONS_MAX),
		.text = header[TEXT_START],
		.names = address + header[NAMES],
		.units = address + header[UNITS],
		.files = address + header[FILES],
		.programs = address + header[PROGRAMS],
		.functions = address + header[FUNCTIONS],
		.quantum = byte_at(memory, address + QUANTUM_AT),
		.is_before_1_20 = magic == MAGIC_1_18,
	};
	return true;
}

static __u32 next_varint(const struct go_table *table, __u64 *at)
{
	__u32 value = 0, byte = 0x80;

	for (unsigned int shift = 0; byte & 0x80 && shift < 32; shift += 7) {
		byte = byte_at(table->memory, (*at)++);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

/*
 * Returns the value that one of a function's programs gives for @place, or -1 if it gives none. A
 * program, which Go calls a pc-value table, is a series of varint pairs: a change to the value, and
 * the length of code for which the new value holds.
 */
static long value_at(const struct go_table *table, struct go_place place, __u64 index)
{
	__u64 program = field(table, place.entry, index), at = table->programs + program;
	__u64 covered = 0;
	long value = -1;

	for (bool is_first = true; program; is_first = false) {
		__u32 change = next_varint(table, &at);

		if (!change && !is_first)
			break;
		value += change & 1 ? -(long)(change >> 1) - 1 : (long)(change >> 1);
		covered += (__u64)next_varint(table, &at) * table->quantum;
		if (place.offset < covered)
			return value;
	}
	return -1;
}

/*
 * The list of functions has two words for each, the offsets of its code and of its entry, and a
 * final word that marks the end of the code.
 */
static __u64 code_of(const struct go_table *table, __u64 index)
{
	return field(table, table->functions, 2 * index);
}

__u64 go_entry_of(const struct go_table *table, __u64 index)
{
	return table->functions + field(table, table->functions, 2 * index + 1);
}

/* Returns true if @address is in one of the table's functions. */
bool go_find_place(const struct go_table *table, __u64 address, struct go_place *place)
{
	__u64 low = 0, high = table->nr_functions, offset = address - table->text;

	if (!table->text || offset >= code_of(table, high) || offset < code_of(table, 0))
		return false;
	while (high - low > 1) {
		__u64 middle = low + (high - low) / 2;

		if (code_of(table, middle) <= offset)
			low = middle;
		else
			high = middle;
	}
	*place = (struct go_place){ go_entry_of(table, low), offset - code_of(table, low) };
	return true;
}

/* The functions that return a string return NULL if it cannot be read. */
char *go_name_at(const struct go_table *table, __u32 offset)
{
	return c_string_at(table->memory, table->names + offset, GO_NAME_MAX);
}

char *go_function_name(const struct go_table *table, __u64 entry)
{
	return go_name_at(table, field(table, entry, NAME));
}

static __u64 index_of_ids(const struct go_table *table)
{
	return IDS + !table->is_before_1_20;
}

/* Returns the number by which the runtime knows its special functions, or 0. */
__u8 go_function_id(const struct go_table *table, __u64 entry)
{
	return (__u8)field(table, entry, index_of_ids(table));
}

/* In inlined code, the file and the line are those of the function that was inlined. */
char *go_file_of(const struct go_table *table, struct go_place place)
{
	long file = value_at(table, place, FILE_PROGRAM);
	__u64 unit = field(table, place.entry, FIRST_FILE);

	return file < 0 ? NULL : c_string_at(table->memory, table->files +
					     field(table, table->units, unit + file), GO_NAME_MAX);
}

unsigned int go_line_of(const struct go_table *table, struct go_place place)
{
	long line = value_at(table, place, LINE_PROGRAM);

	return CLAMP(line, 0, INT_MAX);
}

/* Returns how far the stack pointer has moved since the function was entered, or -1. */
long go_frame_size(const struct go_table *table, struct go_place place)
{
	return value_at(table, place, SP_PROGRAM);
}

/* Returns the index of the inlined call that @place is in, or -1 if it is in none. */
long go_inlined_index(const struct go_table *table, struct go_place place)
{
	if (field(table, place.entry, NR_FURTHER) <= INLINING_PROGRAM)
		return -1;
	return value_at(table, place, index_of_ids(table) + 1 + INLINING_PROGRAM);
}

/* Returns the offset of the function's list of inlined calls among all functions' data, or ~0. */
__u32 go_inlined_tree(const struct go_table *table, __u64 entry)
{
	__u64 ids = index_of_ids(table);

	if (field(table, entry, ids) >> CHAR_BIT * NR_DATA_IN_IDS <= INLINING_DATA)
		return ~0U;
	return field(table, entry, ids + 1 + field(table, entry, NR_FURTHER) + INLINING_DATA);
}
