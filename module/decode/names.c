// SPDX-License-Identifier: GPL-2.0
/* Constants and flags by name. What has no name stays a number. */
#include "text_cache.h"

const struct sb_name *sb_find_name(const struct sb_name *names, u64 value)
{
	for (; names->text.len; names++)
		if (names->value == value)
			return names;
	return NULL;
}

/* Writes the part of a name that show_prefix=N leaves out. */
void sb_print_prefix(struct sb_printer *p, const char *prefix, size_t len)
{
	if (!len || !p->options.show_prefix)
		return;
	sb_mark(p, SYSBEAUTY_MARK_PREFIX);
	sb_put(&p->out, prefix, len);
	sb_mark(p, SYSBEAUTY_MARK_END);
}

void sb_print_name(struct sb_printer *p, const struct sb_name *name, const char *prefix)
{
	size_t skip = 0;

	if (prefix && (!p->options.show_prefix || p->options.marks)) {
		skip = str_has_prefix(name->text.chars, prefix);
		sb_print_prefix(p, prefix, skip);
	}
	sb_put(&p->out, name->text.chars + skip, name->text.len - skip);
}

static void format_enum(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	const struct sb_name *name = sb_find_name(type->names, value);

	if (name)
		sb_print_name(p, name, type->prefix);
	else if (type->flags & SB_SIGNED)
		sb_put_signed(&p->out, value);
	else
		sb_put_unsigned(&p->out, value);
}

void sb_print_enum(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_print_cached(p, type, value, format_enum);
}

/* Returns whether it printed anything. */
static bool print_bits(struct sb_printer *p, const struct sb_type *type, u64 value, bool joined)
{
	const struct sb_name *name;
	u64 named = 0, starts = 0;
	/* Each name's index, by its lowest bit: the order differs between architectures. */
	u8 found[64];

	for (name = type->names; name->text.len; name++) {
		/* An int constant with its top bit set arrives sign-extended. */
		u64 mask = sb_narrow(&p->view, type, name->mask);

		if (!mask || mask & named || (value ^ name->value) & mask)
			continue;
		named |= mask;
		starts |= mask & -mask;
		found[__ffs64(mask)] = name - type->names;
	}
	for (; starts; starts &= starts - 1, joined = true) {
		if (joined)
			sb_putc(&p->out, '|');
		sb_print_name(p, &type->names[found[__ffs64(starts)]], type->prefix);
	}
	if (value & ~named) {
		if (joined)
			sb_putc(&p->out, '|');
		sb_put_hex(&p->out, value & ~named);
		return true;
	}
	return joined;
}

static void format_flags(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	const struct sb_name *none;

	if (print_bits(p, type, value, false))
		return;
	none = sb_find_name(type->names, 0);
	if (none)
		sb_print_name(p, none, type->prefix);
	else
		sb_putc(&p->out, '0');
}

void sb_print_flags(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_print_cached(p, type, value, format_flags);
}

/* Flags that follow something which the caller printed, each after a bar. */
void sb_print_more_flags(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	if (value)
		print_bits(p, type, value, true);
}
