// SPDX-License-Identifier: GPL-2.0
#include <linux/limits.h>

#include "values.h"

void sb_capture_text(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	sb_capture_string(cap, address, PATH_MAX);
}

void sb_print_string(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	const struct sb_fact *fact = sb_fact(&p->view, SB_FACT_STRING, address);

	if (fact)
		sb_put_quoted(&p->out, fact->data, fact->len, fact->cut);
	else
		sb_put_address(&p->out, address);
}

static void print_chars(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_put_quoted(&p->out, mem.data, strnlen(mem.data, mem.len), mem.cut);
}

const struct sb_type sb_string = { .capture = sb_capture_text, .print = sb_print_string, SB_WORD };
const struct sb_type sb_chars = { .print_mem = print_chars };

static void capture_filled(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (sb_succeeded(cap->view.call))
		sb_capture_text(cap, type, address);
}

void sb_print_filled_string(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	p->view.slot |= SB_OUTPUT;
	sb_print_string(p, type, address);
	p->view.slot &= ~SB_OUTPUT;
}

const struct sb_type sb_filled_string = {
	.capture_out = capture_filled, .print = sb_print_filled_string, SB_WORD,
};

static const struct sb_type path_chars = { SB_SIZE(char[PATH_MAX]), .print_mem = print_chars };

const struct sb_type sb_filled_chars = { SB_OUT(path_chars), SB_BYTES(SB_RESULT) };
