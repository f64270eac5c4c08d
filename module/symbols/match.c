// SPDX-License-Identifier: GPL-2.0
/* Compiles the symbols parameter, keeps its recent values, and matches addresses against them. */
#include <linux/ctype.h>

#include "base/compat.h"
#include "symbols.h"

/*
 * A crafted symbol may be megabytes long. No entry is longer than this, and no glob is tried on a
 * name that reaches it.
 */
#define NAME_LIMIT	SZ_4K

#define SEARCH_COST	400
#define WANTED_COST	90
#define HEX_NAME_COST	120

struct wanted {
	struct sb_entry name;
	const char *file;	/* NULL means any file for a name, the program for a number */
	u64 number;
	bool is_number;
};

/*
 * Returns the value that has @serial, or NULL if that has dropped out of the history. It is valid
 * while RCU is held or preemption is off.
 */
const struct sb_symbols *sb_symbols_find(const struct sb_symbols_history *history, u32 serial)
{
	const struct sb_symbols *symbols = &history->kept[serial % ARRAY_SIZE(history->kept)];

	sb_assert_in_rcu();
	/* Pairs with sb_symbols_add(). */
	return serial && smp_load_acquire(&symbols->serial) == serial ? symbols : NULL;
}

/* Adds @list, which has been compiled, as the newest value. It replaces the oldest one. */
const struct sb_symbols *sb_symbols_add(struct sb_symbols_history *history, struct sb_list *list,
					u32 range)
{
	struct sb_symbols *symbols;

	sb_assert_settings_locked();
	history->serial = history->serial + 1 ?: 1;
	symbols = &history->kept[history->serial % ARRAY_SIZE(history->kept)];
	list->more_users++;
	if (symbols->list) {
		WRITE_ONCE(symbols->serial, 0);
		synchronize_rcu();
		sb_list_free(symbols->list);
	}
	symbols->list = list;
	symbols->range = range;
	/* The value must be complete before sb_symbols_find() can return it. */
	smp_store_release(&symbols->serial, history->serial);
	return symbols;
}

void sb_symbols_forget(struct sb_symbols_history *history)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(history->kept); i++)
		sb_list_free(history->kept[i].list);
}

static int compile(const struct sb_entry *entry, struct wanted *wanted)
{
	char *colon = strrchr(entry->word, ':');
	const char *name = colon ? colon + 1 : entry->word;
	int err = isxdigit(*name) ? kstrtou64(name, 16, &wanted->number) : -EINVAL;

	if (!*name || colon == entry->word)
		return sb_refuse(entry->word, "not FILE:NAME or FILE:ADDRESS");
	if (strstr(entry->word, "::"))
		return sb_refuse(entry->word,
				 "give the mangled form that nm prints, or use the command");
	if (err && isdigit(*name) && !colon)
		return sb_refuse(entry->word, "neither a name nor a hexadecimal address");
	if (!err && wanted->number >= TASK_SIZE_MAX)
		return sb_refuse(entry->word, "a kernel address, and no call is made from one");
	wanted->is_number = !err;
	sb_entry_init(&wanted->name, name, entry->negated);
	if (colon) {
		*colon = '\0';
		wanted->file = kbasename(entry->word);
	}
	return 0;
}

int sb_symbols_compile(struct sb_list *list)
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
	return 0;
}

/*
 * Returns true if @name is @stem, or continues it after a "." or "@". So f also matches f.cold and
 * f.isra.0, and libfoo.so.1 matches the libfoo.so.1.2 that it links to.
 */
static bool is_or_extends(const char *name, const char *stem, int *work)
{
	size_t len;

	for (len = 0; stem[len] && name[len] == stem[len]; len++)
		;
	*work += 8 * len;
	return !stem[len] && (!name[len] || name[len] == '.' || name[len] == '@');
}

static bool covers(const struct wanted *wanted, u32 range, u64 address, u64 into_symbol)
{
	return wanted->number == address - into_symbol || wanted->number == address ||
	       address - wanted->number < range;
}

static bool is_at(const struct wanted *wanted, u32 range, const struct sb_user_addr *addr,
		  const struct sb_symbol *symbol)
{
	u64 into_symbol = symbol ? addr->file_address - symbol->address : 0;

	if (addr->file && sb_image_has_hex_name(&addr->file->image, wanted->name.word))
		return false;
	if (!wanted->file && covers(wanted, range, addr->address, into_symbol))
		return true;
	return (wanted->file || addr->is_main) &&
	       covers(wanted, range, addr->file_address, into_symbol);
}

/*
 * Matches one entry against @addr. @name is the name of @symbol, and its length is computed only
 * if a glob needs it.
 */
static void match_entry(const struct wanted *wanted, u32 range, const struct sb_user_addr *addr,
			const struct sb_symbol *symbol, struct sb_subject *name,
			struct sb_verdict *verdict)
{
	if (wanted->file &&
	    !(addr->file && is_or_extends(addr->file->name, wanted->file, name->work)))
		return;
	if (wanted->is_number && addr->file)
		*name->work += addr->file->image.nr_hex_names * HEX_NAME_COST;
	if ((symbol && is_or_extends(name->text, wanted->name.word, name->work)) ||
	    (wanted->is_number && is_at(wanted, range, addr, symbol))) {
		sb_verdict_add(verdict, &wanted->name);
	} else if (symbol && wanted->name.is_glob) {
		if (!name->len) {
			name->len = strnlen(name->text, NAME_LIMIT);
			*name->work += 6 * name->len;
		}
		if (name->len < NAME_LIMIT)
			sb_entry_try(&wanted->name, name, verdict);
		else
			verdict->unsure = true;
	}
}

/*
 * Adds the matches of @addr to @verdict. Every entry is tried once for each alias of the symbol
 * that contains the address, or just once if no symbol does.
 */
void sb_symbols_judge(const struct sb_symbols *symbols, const struct sb_user_addr *addr, int *work,
		      struct sb_verdict *verdict)
{
	const struct sb_image *image = addr->file ? &addr->file->image : NULL;
	const struct wanted *wanted = symbols->list->rule;
	u64 inside = addr->file_address - addr->is_return;
	const struct sb_symbol *symbol;
	unsigned int i;

	symbol = image ? sb_image_next_symbol(image, inside, NULL) : NULL;
	do {
		struct sb_subject name = {
			symbol ? image->names + symbol->name : "", 0, work, SB_UNTIL_WALK,
		};

		*work += SEARCH_COST;
		for (i = 0; i < symbols->list->count; i++) {
			if (!sb_afford(work, WANTED_COST, SB_UNTIL_WALK)) {
				verdict->unsure = true;
				return;
			}
			match_entry(&wanted[i], symbols->range, addr, symbol, &name, verdict);
		}
		if (symbol)
			symbol = sb_image_next_symbol(image, inside, symbol);
	} while (symbol);
}
