// SPDX-License-Identifier: GPL-2.0
/* Sets of CPUs or of memory nodes. */
#include "common.h"

static bool bit_is_set(struct sb_bytes mem, unsigned int bit)
{
	return sb_load(mem, bit / BITS_PER_BYTE, 1) & BIT(bit % BITS_PER_BYTE);
}

static void print_bitmap(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	const char *separator = "";
	unsigned int bit, first;

	sb_putc(&p->out, '[');
	for (bit = 0; bit < mem.len * BITS_PER_BYTE; bit++) {
		if (!bit_is_set(mem, bit))
			continue;
		for (first = bit; bit_is_set(mem, bit + 1);)
			bit++;
		sb_puts(&p->out, separator);
		separator = ", ";
		sb_put_unsigned(&p->out, first);
		if (bit > first) {
			sb_putc(&p->out, '-');
			sb_put_unsigned(&p->out, bit);
		}
	}
	if (mem.cut)
		sb_printf(&p->out, "%s...", separator);
	sb_putc(&p->out, ']');
}

const struct sb_type sb_bitmap = { .print_mem = print_bitmap, SB_SIZE(u8[128]) };
