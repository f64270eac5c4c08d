// SPDX-License-Identifier: GPL-2.0
/* Plain numbers. */
#include "values.h"

void sb_print_signed(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_put_signed(&p->out, value);
}

void sb_print_unsigned(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_put_unsigned(&p->out, value);
}

void sb_print_hex(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_put_hex(&p->out, value);
}

void sb_print_address(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_put_address(&p->out, value);
}

static void print_mode(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_printf(&p->out, "%#03llo", value);
}

/* -1 means "leave it as it is" to every call that takes an id. */
static void print_uid(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_put_signed(&p->out, value == U32_MAX ? -1 : value);
}

const struct sb_type sb_int = { .print = sb_print_signed, SB_SIZE(int), .flags = SB_SIGNED };
const struct sb_type sb_long = { .print = sb_print_signed, SB_WORD, .flags = SB_SIGNED };
const struct sb_type sb_s64 = { .print = sb_print_signed, SB_SIZE(s64), .flags = SB_SIGNED };
const struct sb_type sb_u8 = { SB_SIZE(u8), .print = sb_print_unsigned };
const struct sb_type sb_u16 = { SB_SIZE(u16), .print = sb_print_unsigned };
const struct sb_type sb_uint = { SB_SIZE(u32), .print = sb_print_unsigned };
const struct sb_type sb_ulong = { .print = sb_print_unsigned, SB_WORD };
const struct sb_type sb_u64 = { SB_SIZE(u64), .print = sb_print_unsigned };
const struct sb_type sb_hex = { .print = sb_print_hex, SB_WORD };
const struct sb_type sb_hex32 = { SB_SIZE(u32), .print = sb_print_hex };
const struct sb_type sb_hex64 = { SB_SIZE(u64), .print = sb_print_hex };
const struct sb_type sb_address = { .print = sb_print_address, SB_WORD };
const struct sb_type sb_address64 = { SB_SIZE(u64), .print = sb_print_address };
const struct sb_type sb_mode = { SB_SIZE(umode_t), .print = print_mode };
const struct sb_type sb_uid = { SB_SIZE(uid_t), .print = print_uid };
const struct sb_type sb_int_in = { SB_IN(sb_int) };
const struct sb_type sb_int_out = { SB_OUT(sb_int) };

static const struct sb_name no_names[] = { {} };

const struct sb_type sb_no_flags = { SB_FLAGS(no_names, u32) };
const struct sb_type sb_no_long_flags = { SB_FLAGS(no_names, u64) };
