// SPDX-License-Identifier: GPL-2.0
/* Searches in a parsed image. */
#include "image.h"

/* How far back an alias, or a symbol that encloses others, is looked for. */
#define MAX_OVERLAP	16

/*
 * The address, as nm has it, of a mapping that begins at @offset in the file.
 * Two segments can share a page of the file, so permissions decide; of two
 * writable ones, the first has since been made read-only.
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

/* Each symbol that holds @address, in turn. Begin with a NULL @after. */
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

/* The innermost, and of aliases the one that a program would use: read, not __read. */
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

/* Adds to *@aliases how many symbols it had to choose from. */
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

/* NULL where there is no rule that we can follow. */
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
