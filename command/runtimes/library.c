// SPDX-License-Identifier: GPL-2.0
/* Looks up dynamic symbols in a loaded ELF file, as the dynamic linker does. */
#include <elf.h>

#include "target.h"

#define DYNAMIC_MAX	256
#define CHAIN_MAX	256

/* The start of a DT_GNU_HASH table. A Bloom filter, the buckets and the chains follow it. */
struct gnu_hash {
	__u32 nr_buckets, first_symbol, bloom_words, bloom_shift;
};

static void read_dynamic_section(struct library *library, __u64 address)
{
	Elf64_Dyn entry;

	for (int i = 0; i < DYNAMIC_MAX; i++, address += sizeof(entry)) {
		__u64 pointer;

		if (!read_bytes(library->memory, address, &entry, sizeof(entry)) || !entry.d_tag)
			break;
		/* glibc relocates these entries in place, and musl does not. */
		pointer = entry.d_un.d_ptr + (entry.d_un.d_ptr < library->bias ? library->bias : 0);
		if (entry.d_tag == DT_GNU_HASH)
			library->hashes = pointer;
		else if (entry.d_tag == DT_SYMTAB)
			library->symbols = pointer;
		else if (entry.d_tag == DT_STRTAB)
			library->names = pointer;
	}
}

/* Returns true if @mapping, which may be NULL, begins a 64-bit ELF file. */
bool open_library(struct target *target, const struct mapping *mapping, struct library *library)
{
	__u64 dynamic = 0;
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (!mapping || mapping->offset ||
	    !read_bytes(target->memory, mapping->start, &header, sizeof(header)) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
		return false;
	*library = (struct library){ .memory = target->memory, .machine = header.e_machine };
	for (size_t i = 0; i < header.e_phnum; i++) {
		if (!read_bytes(target->memory,
				mapping->start + header.e_phoff + i * sizeof(segment), &segment,
				sizeof(segment)))
			return false;
		if (segment.p_type == PT_LOAD && !segment.p_offset)
			library->bias = mapping->start - segment.p_vaddr;
		if (segment.p_type == PT_DYNAMIC)
			dynamic = segment.p_vaddr;
	}
	if (dynamic)
		read_dynamic_section(library, library->bias + dynamic);
	return true;
}

/* Returns the address of a symbol that @library defines, or 0. */
__u64 exported(const struct library *library, const char *name)
{
	struct memory *memory = library->memory;
	/* For ASCII, GLib's hash of a string is the same function as the GNU hash. */
	__u32 hash = g_str_hash(name), index;
	__u64 buckets, chains;
	struct gnu_hash table;

	if (!read_bytes(memory, library->hashes, &table, sizeof(table)) || !table.nr_buckets)
		return 0;
	buckets = library->hashes + sizeof(table) + table.bloom_words * WORD;
	chains = buckets + (table.nr_buckets - (__u64)table.first_symbol) * sizeof(__u32);
	index = int_at(memory, buckets + hash % table.nr_buckets * sizeof(__u32));
	for (int i = 0; index && i < CHAIN_MAX; i++, index++) {
		__u32 link = int_at(memory, chains + index * sizeof(__u32));
		Elf64_Sym symbol;

		if ((link | 1) == (hash | 1) &&
		    read_bytes(memory, library->symbols + index * sizeof(symbol), &symbol,
			       sizeof(symbol)) &&
		    symbol.st_shndx != SHN_UNDEF &&
		    is_string_at(memory, library->names + symbol.st_name, name))
			return library->bias + symbol.st_value;
		if (link & 1)
			break;
	}
	return 0;
}
