// SPDX-License-Identifier: GPL-2.0
/* Addresses that have a name. symbols/ finds the names. */
#include "values.h"

void sb_put_place(struct sb_out *out, const struct sb_fact *place)
{
	const struct sb_named_place *named = (const void *)place->data;

	if (named->symbol_len) {
		sb_put_escaped(out, named->names, named->symbol_len, SB_ESCAPE_NAME);
		if (place->cut)
			sb_puts(out, "...");
		if (!named->address)
			return;
		sb_putc(out, '+');
	}
	sb_put_hex(out, named->address);
}

void sb_put_file_of(struct sb_out *out, const struct sb_fact *frame)
{
	const struct sb_named_place *named = (const void *)frame->data;

	sb_put_escaped(out, named->names + named->symbol_len, named->file_len, SB_ESCAPE_NAME);
}

void sb_put_frame(struct sb_out *out, const struct sb_fact *frame)
{
	const struct sb_named_place *named = (const void *)frame->data;

	sb_put_place(out, frame);
	if (named->file_len) {
		sb_puts(out, " (");
		sb_put_file_of(out, frame);
		sb_putc(out, ')');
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
