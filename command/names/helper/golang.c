// SPDX-License-Identifier: GPL-2.0
/* Names from the table of functions in a Go program's file, which even a stripped one has. */
#include "helper.h"
#include "match.h"
#include "runtimes/go/table.h"

/* The table is read as if its section were at this address. */
#define TABLE_AT	0x1000

struct section {
	struct memory memory;
	const Elf_Data *data;
};

/* What lies past the end reads as 0, since strings are read in steps. */
static bool read_section(struct memory *memory, __u64 address, void *to, size_t size)
{
	const Elf_Data *data = ((struct section *)memory)->data;
	__u64 offset = address - TABLE_AT;

	if (offset >= data->d_size)
		return false;
	memset(to, 0, size);
	memcpy(to, (const char *)data->d_buf + offset, MIN(size, data->d_size - offset));
	return true;
}

/* Returns true if the object has a table. That borrows @section. */
static bool open_table(const struct object *object, struct section *section, struct go_table *table)
{
	*section = (struct section){ { read_section, NULL, LONG_MAX }, object->go_table };
	if (!object->go_table || !object->go_table->d_buf ||
	    !go_table_open(table, &section->memory, TABLE_AT))
		return false;
	table->nr_functions = MIN(table->nr_functions, object->go_table->d_size / WORD);
	table->text = object->go_text ?: table->text;
	return true;
}

/*
 * Finds the moduledata that begins with the addresses of the table and of its names. Returns the
 * start address of the code that it records, or 0 if there is no such moduledata.
 */
static __u64 text_in_module(Elf *elf, __u64 table, __u64 names)
{
	const __u64 start[] = { [MODULE_TABLE] = table, [MODULE_NAMES] = names };
	const size_t before_text = MODULE_TEXT * WORD;
	Elf_Scn *section = NULL;
	GElf_Shdr info;
	__u64 text = 0;

	while (!text && (section = elf_nextscn(elf, section))) {
		const Elf_Data *data;
		const char *module;

		if (!gelf_getshdr(section, &info) || info.sh_type != SHT_PROGBITS ||
		    !(info.sh_flags & SHF_WRITE))
			continue;
		data = elf_getdata(section, NULL);
		if (!data || !data->d_buf || data->d_size < before_text + WORD)
			continue;
		module = memmem(data->d_buf, data->d_size - before_text + WORD, start,
				sizeof(start));
		if (module)
			memcpy(&text, module + before_text, sizeof(text));
	}
	return text;
}

/*
 * Sets @object->go_table and @object->go_text if the file has a Go table. Newer versions of Go omit
 * the start of the code from the table's header, so it is then read from the moduledata.
 */
void find_go_table(struct object *object)
{
	Elf_Scn *found = section_named(object->elf, ".gopclntab") ?:
			 section_named(object->elf, ".data.rel.ro.gopclntab");
	struct section section;
	struct go_table table;
	GElf_Shdr info;

	object->go_table = found ? elf_getdata(found, NULL) : NULL;
	if (open_table(object, &section, &table) && gelf_getshdr(found, &info))
		object->go_text = table.text ?:
				  text_in_module(object->elf, info.sh_addr,
						 info.sh_addr + table.names - TABLE_AT);
}

void describe_by_go_table(const struct object *object, __u64 address, struct answer *answer)
{
	g_autofree char *function = NULL;
	g_autofree char *file = NULL;
	struct level *level = &answer->levels[0];
	struct section section;
	struct go_table table;
	struct go_place place;

	if (!open_table(object, &section, &table) || !go_find_place(&table, address, &place))
		return;
	function = go_function_name(&table, place.entry);
	copy_text(level->function, function ?: "");
	answer->offset = place.offset;
	answer->nr_levels = 1;
	/*
	 * In inlined code, the file and line belong to the inlined function, whose name we cannot
	 * get from this table alone.
	 */
	if (go_inlined_index(&table, place) >= 0 || !go_line_of(&table, place))
		return;
	file = go_file_of(&table, place);
	copy_text(level->file, file ?: "");
	level->line = go_line_of(&table, place);
}

bool is_in_go_table(const struct object *object, const char *pattern)
{
	struct section section;
	struct go_table table;

	for (__u64 i = open_table(object, &section, &table) ? table.nr_functions : 0; i--;) {
		g_autofree char *name = go_function_name(&table, go_entry_of(&table, i));

		if (name && name_matches(pattern, name))
			return true;
	}
	return false;
}
