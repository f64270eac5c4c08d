// SPDX-License-Identifier: GPL-2.0
/* Addresses that have a name. symbols/ finds the names. */
#include "values.h"

void sb_put_symbol(struct sb_out *out, const struct sb_fact *addr)
{
	const struct sb_named_addr *named = (const void *)addr->data;

	sb_put_escaped(out, named->symbol, named->symbol_len, SB_ESCAPE_NAME);
	if (addr->cut)
		sb_puts(out, "...");
}

void sb_put_named_addr(struct sb_out *out, const struct sb_fact *addr)
{
	const struct sb_named_addr *named = (const void *)addr->data;

	if (!named->symbol_len) {
		sb_put_hex(out, named->address);
		return;
	}
	sb_put_symbol(out, addr);
	if (named->offset) {
		sb_putc(out, '+');
		sb_put_hex(out, named->offset);
	}
}

void sb_print_named_address(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	const struct sb_fact *addr = sb_fact_in(&p->view, SB_NOTES, SB_FACT_SYMBOL, address);

	sb_put_address(&p->out, address);
	if (addr) {
		sb_putc(&p->out, '<');
		sb_put_named_addr(&p->out, addr);
		sb_putc(&p->out, '>');
	}
}
