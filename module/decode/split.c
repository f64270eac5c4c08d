// SPDX-License-Identifier: GPL-2.0
/* 64-bit arguments of 32-bit calls. A row gives the second register no entry. */
#include "values.h"

static u64 other_half(const struct sb_printer *p)
{
	return sb_slot_value(&p->view, p->view.slot + 1);
}

void sb_print_split(struct sb_printer *p, const struct sb_type *type, u64 low)
{
	sb_print(p, type->target, other_half(p) << 32 | low);
}

static void print_high_first(struct sb_printer *p, const struct sb_type *type, u64 high)
{
	sb_put_signed(&p->out, high << 32 | other_half(p));
}

const struct sb_type sb_split_s64 = { SB_SPLIT(sb_s64) };
const struct sb_type sb_split_s64_high_first = { SB_SIZE(u32), .print = print_high_first };
