// SPDX-License-Identifier: GPL-2.0
/* Addresses that have a name. symbols/ finds the names. */
#include "values.h"

void sb_put_symbol(struct sb_out *out, const struct sb_fact *place)
{
	const struct sb_named_place *named = (const void *)place->data;

	sb_put_escaped(out, named->symbol, named->symbol_len, SB_ESCAPE_NAME);
	if (place->cut)
		sb_puts(out, "...");
}

void sb_put_place(struct sb_out *out, const struct sb_fact *place)
{
	const struct sb_named_place *named = (const void *)place->data;

	if (!named->symbol_len) {
		sb_put_hex(out, named->address);
		return;
	}
	sb_put_symbol(out, place);
	if (named->offset) {
		sb_putc(out, '+');
		sb_put_hex(out, named->offset);
	}
}

void sb_print_named_address(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	const struct sb_fact *place = sb_fact_in(&p->view, SB_NOTES, SB_FACT_SYMBOL, address);

	sb_put_address(&p->out, address);
	if (place) {
		sb_putc(&p->out, '<');
		sb_put_place(&p->out, place);
		sb_putc(&p->out, '>');
	}
}
