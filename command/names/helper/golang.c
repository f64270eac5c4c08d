// SPDX-License-Identifier: GPL-2.0
/*
 * Reads Go's table of functions and lines (pclntab). The Go runtime needs this table, so even
 * stripped programs have it.
 */
#include "helper.h"
#include "match.h"

#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1

/* The indexes of the fields in the table's header, in 64-bit words. */
enum { NR_FUNCTIONS = 1, TEXT_START = 3, NAMES, UNITS, FILES, PROGRAMS, FUNCTIONS };
/*
 * The indexes of the fields in a function's entry, in 32-bit words. FURTHER is the start of the
 * pcdata array, which comes one word later since Go 1.20.
 */
enum { ENTRY, NAME, FILE_PROGRAM = 5, LINE_PROGRAM, NR_FURTHER, FIRST_FILE, FURTHER = 10 };
/* Indexes into the runtime's moduledata, in 64-bit words. Word 0 is the table's address. */
enum { MODULE_NAMES = 1, MODULE_TEXT = 22 };
#define INLINING_PROGRAM	2
#define QUANTUM_AT		6
#define POINTER_SIZE_AT		7

/* Returns the @size-byte integer at @offset, or 0 if it does not lie within @table. */
static __u64 read_at(const Elf_Data *table, __u64 offset, size_t size)
{
	__u64 value = 0;

	if (offset < table->d_size && size <= table->d_size - offset)
		memcpy(&value, (const char *)table->d_buf + offset, size);
	return value;
}

static __u64 header(const Elf_Data *table, unsigned int word)
{
	return read_at(table, word * sizeof(__u64), sizeof(__u64));
}

static __u64 word_at(const Elf_Data *table, __u64 start, __u64 index)
{
	return read_at(table, start + index * sizeof(__u32), sizeof(__u32));
}

static void put_text(char *to, size_t size, const Elf_Data *table, __u64 offset)
{
	*to = '\0';
	if (offset < table->d_size)
		snprintf(to, size, "%.*s", (int)MIN(size, table->d_size - offset),
			 (const char *)table->d_buf + offset);
}

static __u32 next_varint(const Elf_Data *table, __u64 *offset)
{
	__u32 value = 0, byte = 0x80;

	for (unsigned int shift = 0; byte & 0x80 && shift < 32; shift += 7) {
		byte = (__u32)read_at(table, (*offset)++, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

/*
 * Returns the value that @program gives for the code offset @into_function, or -1 if it gives none.
 * A program, which Go calls a pc-value table, is a series of varint pairs: a change to the value,
 * and the length of code for which the new value holds.
 */
static long value_at(const Elf_Data *table, __u64 program, __u64 into_function)
{
	__u64 offset = header(table, PROGRAMS) + program, covered = 0;
	long value = -1;

	for (bool is_first = true; program; is_first = false) {
		__u32 change = next_varint(table, &offset);

		if (!change && !is_first)
			break;
		value += change & 1 ? -(long)(change >> 1) - 1 : (long)(change >> 1);
		covered += next_varint(table, &offset) * read_at(table, QUANTUM_AT, 1);
		if (into_function < covered)
			return value;
	}
	return -1;
}

static __u64 count_functions(const Elf_Data *table)
{
	__u64 magic = table && table->d_buf ? word_at(table, 0, 0) : 0;

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) ||
	    read_at(table, POINTER_SIZE_AT, 1) != sizeof(__u64))
		return 0;
	return MIN(header(table, NR_FUNCTIONS), table->d_size / sizeof(__u64));
}

/*
 * Returns word @index of the function list. The list has two words for each function, the offsets
 * of its code and of its entry, and a final word that marks the end of the code.
 */
static __u64 listed(const Elf_Data *table, __u64 index)
{
	return word_at(table, header(table, FUNCTIONS), index);
}

static __u64 entry_of(const Elf_Data *table, __u64 function)
{
	return header(table, FUNCTIONS) + listed(table, 2 * function + 1);
}

static void put_name(char *name, const Elf_Data *table, __u64 entry)
{
	put_text(name, NAME_SIZE, table, header(table, NAMES) + word_at(table, entry, NAME));
}

static bool is_module_of(const Elf_Data *data, __u64 offset, const Elf_Data *table, __u64 address)
{
	return read_at(data, offset, sizeof(__u64)) == address &&
	       read_at(data, offset + MODULE_NAMES * sizeof(__u64), sizeof(__u64)) ==
	       address + header(table, NAMES);
}

/*
 * Finds the moduledata that refers to the table at @address. Returns the start address of the code
 * that it records, or 0 if there is no such moduledata.
 */
static __u64 text_in_module(Elf *elf, const Elf_Data *table, __u64 address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr info;

	while ((section = elf_nextscn(elf, section))) {
		const Elf_Data *data;

		if (!gelf_getshdr(section, &info) || info.sh_type != SHT_PROGBITS ||
		    !(info.sh_flags & SHF_WRITE))
			continue;
		data = elf_getdata(section, NULL);
		for (__u64 at = 0; data && data->d_buf && at < data->d_size; at += sizeof(__u64))
			if (is_module_of(data, at, table, address))
				return read_at(data, at + MODULE_TEXT * sizeof(__u64),
					       sizeof(__u64));
	}
	return 0;
}

/*
 * Sets @object->go_table and @object->go_text if the file has a Go table. Newer versions of Go omit
 * the start of the code from the table's header, so it is then read from the moduledata.
 */
void find_go_table(struct object *object)
{
	Elf_Scn *section = section_named(object->elf, ".gopclntab") ?:
			   section_named(object->elf, ".data.rel.ro.gopclntab");
	GElf_Shdr info;

	object->go_table = section ? elf_getdata(section, NULL) : NULL;
	if (count_functions(object->go_table) && gelf_getshdr(section, &info))
		object->go_text = header(object->go_table, TEXT_START) ?:
				  text_in_module(object->elf, object->go_table, info.sh_addr);
}

static bool is_inlined_at(const Elf_Data *table, __u64 entry, __u64 into_function)
{
	__u64 further = FURTHER + (word_at(table, 0, 0) == MAGIC_1_20);

	return word_at(table, entry, NR_FURTHER) > INLINING_PROGRAM &&
	       value_at(table, word_at(table, entry, further + INLINING_PROGRAM), into_function) >=
		       0;
}

void describe_by_go_table(const struct object *object, __u64 address, struct answer *answer)
{
	const Elf_Data *table = object->go_table;
	__u64 low = 0, high = count_functions(table), start = object->go_text, entry, into;
	struct level *level = &answer->levels[0];
	long file, line;

	if (!high || !start || address - start >= listed(table, 2 * high) ||
	    address - start < listed(table, 0))
		return;
	while (high - low > 1) {
		__u64 middle = low + (high - low) / 2;

		if (listed(table, 2 * middle) <= address - start)
			low = middle;
		else
			high = middle;
	}
	entry = entry_of(table, low);
	into = address - start - listed(table, 2 * low);
	put_name(level->function, table, entry);
	answer->offset = into;
	answer->nr_levels = 1;

	file = value_at(table, word_at(table, entry, FILE_PROGRAM), into);
	line = value_at(table, word_at(table, entry, LINE_PROGRAM), into);
	/*
	 * In inlined code, the file and line belong to the inlined function, whose name we cannot
	 * get from this table alone.
	 */
	if (file < 0 || line <= 0 || is_inlined_at(table, entry, into))
		return;
	put_text(level->file, sizeof(level->file), table, header(table, FILES) +
		 word_at(table, header(table, UNITS), word_at(table, entry, FIRST_FILE) + file));
	level->line = (unsigned int)line;
}

bool is_in_go_table(const struct object *object, const char *pattern)
{
	char name[NAME_SIZE];

	for (__u64 i = count_functions(object->go_table); i--;) {
		put_name(name, object->go_table, entry_of(object->go_table, i));
		if (name_matches(pattern, name))
			return true;
	}
	return false;
}
