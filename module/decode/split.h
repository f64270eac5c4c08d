/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SPLIT_H
#define SB_SPLIT_H

#include "type.h"

/* A 64-bit value that a 32-bit call passes in two registers, the low half first. */
#define SB_SPLIT(whole)		.print = sb_print_split, .target = &(whole), SB_SIZE(u32)

extern const struct sb_type sb_split_s64, sb_split_s64_high_first;

void sb_print_split(struct sb_printer *p, const struct sb_type *type, u64 low);

#endif
