// SPDX-License-Identifier: GPL-2.0
/*
 * Looks up symbols in a file's own table, its debug file or its MiniDebugInfo. libdw searches
 * symbols linearly, so we keep a sorted copy for lookups by address.
 */
#include "helper.h"
#include "match.h"

/*
 * Orders symbols by address. Among aliases, the name that a programmer most likely used sorts last:
 * the one with the fewest leading underscores, then a non-local one, then the shortest.
 */
static int by_start_then_merit(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return order_of(a->start, b->start) ?:
	       order_of(strspn(b->name, "_"), strspn(a->name, "_")) ?:
	       order_of(a->binding != STB_LOCAL, b->binding != STB_LOCAL) ?:
	       order_of(strlen(b->name), strlen(a->name));
}

static void load_symbols(struct object *object)
{
	int count = dwfl_module_getsymtab(object->module);

	object->symbols = g_array_new(false, false, sizeof(struct symbol));
	for (int i = 0; i < count; i++) {
		GElf_Word section;
		GElf_Addr start;
		GElf_Sym entry;
		const char *name = dwfl_module_getsym_info(object->module, i, &entry, &start,
							   &section, NULL, NULL);

		if (name && *name && section != SHN_UNDEF && entry.st_size &&
		    (GELF_ST_TYPE(entry.st_info) == STT_FUNC ||
		     GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC))
			g_array_append_vals(object->symbols, &(struct symbol){
				start, entry.st_size, name, GELF_ST_BIND(entry.st_info),
			}, 1);
	}
	g_array_sort(object->symbols, by_start_then_merit);
}

/* Returns the function that holds @address, or NULL. */
const struct symbol *symbol_at(struct object *object, __u64 address)
{
	const struct symbol *symbols;
	size_t low = 0, high;

	if (!object->symbols)
		load_symbols(object);
	symbols = (const void *)object->symbols->data;
	for (high = object->symbols->len; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - symbols[low - 1].start >= symbols[low - 1].size)
		return NULL;
	return &symbols[low - 1];
}

/* Appends to @aliases the name of every symbol at @symbol's address, without its version. */
void list_aliases(struct object *object, const struct symbol *symbol, char *aliases, size_t size)
{
	const struct symbol *symbols = (const void *)object->symbols->data;

	for (size_t i = symbol - symbols + 1; i && symbols[i - 1].start == symbol->start; i--) {
		const char *name = symbols[i - 1].name;
		size_t used = strlen(aliases), len = strcspn(name, "@");

		if (used + len + 1 < size)
			snprintf(aliases + used, size - used, " %.*s", (int)len, name);
	}
}

/*
 * Returns true if a symbol in the section named @table matches @pattern. A symbol that the file
 * only imports counts too, because some library will define it.
 */
static bool is_in_own_table(Elf *elf, const char *table, const char *pattern)
{
	Elf_Scn *section = section_named(elf, table);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Shdr header;
	GElf_Sym entry;

	for (int i = 0; data && gelf_getshdr(section, &header) && gelf_getsym(data, i, &entry); i++)
		if (GELF_ST_TYPE(entry.st_info) != STT_FILE &&
		    symbol_matches(pattern, elf_strptr(elf, header.sh_link, entry.st_name) ?: ""))
			return true;
	return false;
}

enum presence presence_in_symbols(struct object *object, const char *pattern)
{
	/*
	 * Demangling is slow, so first look for the pattern's last identifier in each mangled name,
	 * where it appears unchanged.
	 */
	const char *last = pattern + strcspn(pattern, "(<"), *end = last;
	char name[NAME_SIZE], *word;
	enum presence presence = PRESENT_NOWHERE;
	int count;

	if (is_in_own_table(object->elf, ".dynsym", pattern) ||
	    is_in_own_table(object->elf, ".symtab", pattern))
		return PRESENT_IN_SYMBOLS;
	while (last > pattern && !strchr(":*?]~ ", last[-1]))
		last--;
	word = g_strndup(last, after(last, "operator") ? 0 : end - last);
	count = dwfl_module_getsymtab(object->module);
	for (int i = 0; i < count && presence == PRESENT_NOWHERE; i++) {
		GElf_Addr start;
		GElf_Sym entry;
		const char *symbol = dwfl_module_getsym_info(object->module, i, &entry, &start,
							     NULL, NULL, NULL);

		if (!symbol || !strstr(symbol, word) || GELF_ST_TYPE(entry.st_info) == STT_FILE)
			continue;
		put_readable(name, symbol, object->go_table);
		if (symbol_matches(pattern, symbol) || name_matches(pattern, name))
			presence = PRESENT_IN_DEBUG_INFO;
	}
	free(word);
	return presence;
}
