// SPDX-License-Identifier: GPL-2.0
/* Lookups in a parsed image. */
#include "image.h"

/* How far back an alias, or a symbol that encloses others, is looked for. */
#define MAX_OVERLAP	16

/*
 * Finds the address, as nm shows it, of a mapping that begins at @offset in the file. Returns
 * false if no segment matches. Two segments can have a page of the file in common, so the
 * permission in @flag chooses between them. Of two writable segments the later wins, because the
 * earlier has since been made read-only.
 */
bool sb_image_address(const struct sb_image *image, u64 offset, u32 flag, u64 page_size,
		      u64 *address)
{
	u32 i = image->nr_segments;

	while (i--) {
		const struct sb_segment *segment = &image->segments[i];

		if (segment->flags & flag && offset >= (segment->offset & -page_size) &&
		    offset < segment->offset + segment->size) {
			*address = segment->address + (offset - segment->offset);
			return true;
		}
	}
	return false;
}

static u32 symbols_up_to(const struct sb_image *image, u64 address)
{
	u32 low = 0, high = image->nr_symbols;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (image->symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Iterates over the symbols that contain @address. Start with a NULL @after; NULL ends it. */
const struct sb_symbol *sb_image_next_symbol(const struct sb_image *image, u64 address,
					     const struct sb_symbol *after)
{
	u32 end = symbols_up_to(image, address), first = end - min_t(u32, end, MAX_OVERLAP);
	u32 i = after ? after - image->symbols : end;

	while (i-- > first)
		if (address - image->symbols[i].address < image->symbols[i].size)
			return &image->symbols[i];
	return NULL;
}

/*
 * Returns true if @a is the better name. The innermost symbol wins, and among aliases the one that
 * a program would use, such as read rather than __read.
 */
static bool is_better(const struct sb_image *image, const struct sb_symbol *a,
		      const struct sb_symbol *b)
{
	const char *name_a = image->names + a->name, *name_b = image->names + b->name;

	if (a->size != b->size)
		return a->size < b->size;
	if ((*name_a == '_') != (*name_b == '_'))
		return *name_b == '_';
	return strnlen(name_a, 64) < strnlen(name_b, 64);
}

/* Returns the best symbol for @address, or NULL. Adds the number of candidates to *@aliases. */
const struct sb_symbol *sb_image_symbol(const struct sb_image *image, u64 address, u32 *aliases)
{
	const struct sb_symbol *symbol = NULL, *best = NULL;

	while ((symbol = sb_image_next_symbol(image, address, symbol))) {
		if (!best || is_better(image, symbol, best))
			best = symbol;
		++*aliases;
	}
	return best;
}

bool sb_image_has_hex_name(const struct sb_image *image, const char *name)
{
	u32 i;

	for (i = 0; i < image->nr_hex_names; i++)
		if (!strcmp(image->names + image->hex_names[i], name))
			return true;
	return false;
}

/* Returns the unwind rule for @address, or NULL if there is none that we can follow. */
const struct sb_rule *sb_image_rule(const struct sb_image *image, u64 address)
{
	u32 low = 0, high = image->nr_rules;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (image->rules[middle].address <= address - image->code_base)
			low = middle + 1;
		else
			high = middle;
	}
	return low && image->rules[low - 1].base ? &image->rules[low - 1] : NULL;
}
