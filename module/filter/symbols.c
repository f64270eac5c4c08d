// SPDX-License-Identifier: GPL-2.0
/* The symbols and addr_range parameters. */
#include <linux/ctype.h>

#include "filter.h"
#include "symbols/place.h"

/* A crafted name may be megabytes long. No entry is this long, and no glob gets to see one. */
#define NAME_LIMIT	SZ_4K

struct wanted {
	struct sb_entry name;
	const char *file;	/* NULL for the program, and for a name in any file */
	u64 number;
	bool is_number;
};

/* A reader judges a call by the values in force when it was made, so the last few are kept. */
#define NR_KEPT		16

static struct sb_symbols kept[NR_KEPT];
static u32 serial;
static unsigned int addr_range;

/* Call with preemption off. NULL if it has been replaced too often since. */
const struct sb_symbols *sb_symbols_find(u32 wanted)
{
	const struct sb_symbols *symbols = &kept[wanted % NR_KEPT];

	/* Pairs with publish(). */
	return smp_load_acquire(&symbols->serial) == wanted ? symbols : NULL;
}

static void publish(struct sb_list *list)
{
	const struct sb_entry *entry;
	struct sb_symbols *symbols;

	serial = serial + 1 ?: 1;
	symbols = &kept[serial % NR_KEPT];
	if (symbols->list) {
		WRITE_ONCE(symbols->serial, 0);
		synchronize_rcu();
		sb_list_free(symbols->list);
	}
	list->more_users++;
	symbols->list = list;
	symbols->range = addr_range;
	symbols->has_globs = false;
	sb_for_each_entry(entry, list)
		symbols->has_globs |= entry->is_glob;
	/* Whole before sb_symbols_find() can return it. */
	smp_store_release(&symbols->serial, serial);
	rcu_assign_pointer(sb_filter.symbols, symbols);
}

void sb_symbols_exit(void)
{
	unsigned int i;

	for (i = 0; i < NR_KEPT; i++)
		sb_list_free(kept[i].list);
}

int sb_filter_set_addr_range(unsigned int bytes)
{
	const struct sb_symbols *symbols = rcu_dereference_protected(sb_filter.symbols, true);

	addr_range = bytes;
	if (symbols)
		publish(symbols->list);
	return 0;
}

static int compile(const struct sb_entry *entry, struct wanted *wanted)
{
	char *colon = strrchr(entry->word, ':');
	const char *name = colon ? colon + 1 : entry->word;
	int err = isxdigit(*name) ? kstrtou64(name, 16, &wanted->number) : -EINVAL;

	if (!*name || colon == entry->word)
		return sb_refuse(entry->word, "not FILE:NAME or FILE:ADDRESS");
	if (strstr(entry->word, "::"))
		return sb_refuse(entry->word, "C++ names go in the mangled form that nm prints");
	if (err && isdigit(*name) && !colon)
		return sb_refuse(entry->word, "neither a name nor a hexadecimal address");
	if (!err && wanted->number >= TASK_SIZE_MAX)
		return sb_refuse(entry->word, "a kernel address, and no call is made from one");
	wanted->is_number = !err;
	wanted->name = (struct sb_entry){ name, entry->negated, strpbrk(name, "*?[\\") };
	if (colon) {
		*colon = '\0';
		wanted->file = kbasename(entry->word);
	}
	return 0;
}

int sb_filter_set_symbols(struct sb_list *list)
{
	struct wanted *wanted = sb_list_alloc_rule(list, list->count * sizeof(*wanted));
	unsigned int i;
	int err;

	if (!wanted)
		return -ENOMEM;
	for (i = 0; i < list->count; i++) {
		err = compile(&list->entries[i], &wanted[i]);
		if (err)
			return err;
	}
	if (list->count)
		publish(list);
	else
		RCU_INIT_POINTER(sb_filter.symbols, NULL);
	return 0;
}

/* So f stands for f.cold and f.isra.0 too, and libfoo.so.1 for the libfoo.so.1.2 that it is. */
static bool is_or_extends(const char *name, const char *stem)
{
	size_t len = str_has_prefix(name, stem);

	return len && (!name[len] || name[len] == '.' || name[len] == '@');
}

static bool names(const struct sb_entry *entry, const char *name)
{
	return is_or_extends(name, entry->word) ||
	       (entry->is_glob && strnlen(name, NAME_LIMIT) < NAME_LIMIT &&
		sb_entry_matches(entry, name));
}

static bool covers(const struct wanted *wanted, u32 range, u64 address, u64 into_symbol)
{
	return wanted->number == address - into_symbol || wanted->number == address ||
	       address - wanted->number < range;
}

static bool matches(const struct wanted *wanted, u32 range, const struct sb_place *place,
		    const struct sb_symbol *symbol)
{
	const struct sb_image *image = place->file ? &place->file->image : NULL;
	u64 into_symbol = symbol ? place->file_address - symbol->address : 0;

	if (wanted->file && !(image && is_or_extends(place->file->name, wanted->file)))
		return false;
	if (symbol && names(&wanted->name, image->names + symbol->name))
		return true;
	if (!wanted->is_number || (image && sb_image_has_hex_name(image, wanted->name.word)))
		return false;
	if (!wanted->file && covers(wanted, range, place->address, into_symbol))
		return true;
	return (wanted->file || place->is_main) &&
	       covers(wanted, range, place->file_address, into_symbol);
}

/*
 * Once for each alias of the symbol that holds the place, or once if none does.
 * Returns how many bytes of names the globs were tried on.
 */
size_t sb_symbols_judge(const struct sb_symbols *symbols, const struct sb_place *place,
			struct sb_verdict *verdict)
{
	const struct wanted *wanted = symbols->list->rule;
	const struct sb_symbol *symbol = NULL;
	size_t globbed = 0;
	bool first = true;
	unsigned int i;

	do {
		if (place->file)
			symbol = sb_image_next_symbol(&place->file->image,
						      place->file_address - place->is_code, symbol);
		for (i = 0; i < symbols->list->count && (symbol || first); i++)
			if (matches(&wanted[i], symbols->range, place, symbol))
				sb_verdict_add(verdict, &wanted[i].name);
		if (symbol && symbols->has_globs)
			globbed += strnlen(place->file->image.names + symbol->name, NAME_LIMIT);
		first = false;
	} while (symbol);
	return globbed;
}
