// SPDX-License-Identifier: GPL-2.0
/* Finds source lines and inlined functions in DWARF debug information. */
#include <dwarf.h>

#include "helper.h"
#include "match.h"

#define NESTING_MAX	128

/* The functions whose code contains an address, from the outermost to the innermost inlined. */
struct chain {
	Dwarf_Die functions[NESTING_MAX];
	size_t count;
};

#define for_each_child(child, parent, has_more) \
	for ((has_more) = !dwarf_child(parent, child); (has_more); \
	     (has_more) = !dwarf_siblingof(child, child))

static int by_start(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return order_of(a->start, b->start);
}

/*
 * Builds a sorted table of the address ranges of all compilation units. libdw's own lookup relies
 * on .debug_aranges, which clang and rustc do not emit.
 */
static void load_ranges(struct object *object)
{
	Dwarf_Addr bias, base, start, end;
	Dwarf *dwarf = dwfl_module_getdwarf(object->module, &bias);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	object->ranges = g_array_new(false, false, sizeof(struct unit_range));
	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;)
			/* The linker gives the address 0 or 1 to code that it discarded. */
			if (start > 1 && start < end)
				g_array_append_vals(object->ranges,
						    &(struct unit_range){ start, end, die }, 1);
	g_array_sort(object->ranges, by_start);
}

static int holds(const void *address, const void *element)
{
	const struct unit_range *range = element;

	return (*(const __u64 *)address >= range->end) - (*(const __u64 *)address < range->start);
}

static bool may_hold_functions(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
	       tag == DW_TAG_enumeration_type || tag == DW_TAG_subprogram ||
	       tag == DW_TAG_lexical_block;
}

static bool has_code_at(Dwarf_Die *die, __u64 address)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		if (start > 1 && start <= address && address < end)
			return true;
	return false;
}

/*
 * Appends to @chain the functions below @parent that contain @address, and returns true if there
 * are any. Functions that do not contain the address are searched too, because one that does, such
 * as a lambda, may be nested in them.
 */
static bool descend(Dwarf_Die *parent, __u64 address, struct chain *chain, int depth)
{
	Dwarf_Die child;
	bool has_more;

	for_each_child(&child, parent, has_more) {
		int tag = dwarf_tag(&child);
		bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;

		if (depth >= NESTING_MAX)
			break;
		if (is_function && has_code_at(&child, address)) {
			chain->functions[chain->count++] = child;
			descend(&child, address, chain, depth + 1);
			return true;
		}
		if (may_hold_functions(tag) && descend(&child, address, chain, depth + 1))
			return true;
	}
	return false;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

static const char *symbol_of(Dwarf_Die *function)
{
	return text_of(function, DW_AT_linkage_name) ?: text_of(function, DW_AT_MIPS_linkage_name);
}

/*
 * Appends the scopes that enclose @function to @name, each followed by "::". This is needed because
 * g++ records no mangled name for a function with internal linkage.
 */
static void put_scopes(char *name, Dwarf_Die function)
{
	Dwarf_Attribute attribute;
	Dwarf_Die *scopes = NULL;
	int count;

	for (int i = 0; i < NESTING_MAX; i++)
		if (!dwarf_formref_die(dwarf_attr(&function, DW_AT_abstract_origin, &attribute) ?:
				       dwarf_attr(&function, DW_AT_specification, &attribute),
				       &function))
			break;
	count = dwarf_getscopes_die(&function, &scopes);
	for (int i = count - 2; i > 0; i--) {
		const char *scope = dwarf_diename(&scopes[i]);
		size_t used = strlen(name);

		if (!scope && dwarf_tag(&scopes[i]) == DW_TAG_namespace)
			scope = "(anonymous namespace)";
		if (scope)
			snprintf(name + used, NAME_SIZE - used, "%s::", scope);
	}
	free(scopes);
}

static void put_function(char *name, Dwarf_Die *function, bool is_go)
{
	const char *symbol = symbol_of(function), *plain = text_of(function, DW_AT_name);
	size_t used;

	*name = '\0';
	/* In C, a linkage name is only an alias, such as __GI_read. */
	if (symbol && (after(symbol, "_Z") || after(symbol, "_R") || !plain)) {
		put_readable(name, symbol, is_go);
	} else if (plain) {
		put_scopes(name, *function);
		used = strlen(name);
		snprintf(name + used, NAME_SIZE - used, "%s", plain);
	}
}

static void put_call_site(struct level *level, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(unit, &files, NULL) || !dwarf_hasattr(inlined, DW_AT_call_file))
		return;
	copy_text(level->file,
		  dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL) ?: "");
	level->line = (unsigned int)number_of(inlined, DW_AT_call_line);
}

/*
 * Adds a level to @answer for each function at @address, innermost first. Adds none if the debug
 * information does not cover the address.
 */
void describe_by_dwarf(struct object *object, __u64 address, struct answer *answer)
{
	struct chain chain = {};
	struct unit_range *range;
	Dwarf_Line *row;
	int line;

	if (!object->ranges)
		load_ranges(object);
	range = object->ranges->len ? bsearch(&address, object->ranges->data, object->ranges->len,
					      sizeof(*range), holds) : NULL;
	if (!range)
		return;
	descend(&range->unit, address, &chain, 0);
	row = dwarf_getsrc_die(&range->unit, address);
	/*
	 * Use the line only if its function is known. Otherwise it might belong to an inlined
	 * function, and yet be shown with the name of the enclosing symbol.
	 */
	if (row && chain.count && !dwarf_lineno(row, &line)) {
		copy_text(answer->levels[0].file, dwarf_linesrc(row, NULL, NULL) ?: "");
		answer->levels[0].line = line;
	}
	for (size_t i = chain.count; i--;) {
		struct level *level = &answer->levels[answer->nr_levels];

		if (answer->nr_levels) {
			*level = (struct level){};
			put_call_site(level, &range->unit, &chain.functions[i + 1]);
		}
		put_function(level->function, &chain.functions[i], object->go_table);
		/* If the levels run out, reserve the last one for the outermost function. */
		if (answer->nr_levels < LEVELS_MAX - 1 || !i)
			answer->nr_levels++;
	}
}

static bool has_inlined(Dwarf_Die *parent, const char *pattern, bool is_go, int depth)
{
	char name[NAME_SIZE];
	Dwarf_Die child;
	bool has_more;

	for_each_child(&child, parent, has_more) {
		int tag = dwarf_tag(&child);
		const char *plain = tag == DW_TAG_subprogram && number_of(&child, DW_AT_inline) ?
				    text_of(&child, DW_AT_name) : NULL;

		if (plain && (strpbrk(pattern, "*?[") || strstr(plain, pattern) ||
			      memmem(pattern, strlen(pattern), plain, strcspn(plain, "<")))) {
			put_function(name, &child, is_go);
			if (name_matches(pattern, name))
				return true;
		}
		if (depth < NESTING_MAX && tag != DW_TAG_subprogram && may_hold_functions(tag) &&
		    has_inlined(&child, pattern, is_go, depth + 1))
			return true;
	}
	return false;
}

bool is_inlined_somewhere(struct object *object, const char *pattern)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(object->module, &bias);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		if (has_inlined(&die, pattern, object->go_table, 0))
			return true;
	return false;
}
