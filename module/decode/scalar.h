/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SCALAR_H
#define SB_SCALAR_H

#include "type.h"

/* A member that is narrower than its type is widened by the type's sign. */
extern const struct sb_type sb_int, sb_uint, sb_long, sb_ulong, sb_s64, sb_u64, sb_u8, sb_u16;
extern const struct sb_type sb_hex, sb_hex32, sb_hex64, sb_address, sb_address64;
extern const struct sb_type sb_mode, sb_uid;
/* Flags of which none is defined yet. */
extern const struct sb_type sb_no_flags;
extern const struct sb_type sb_int_in, sb_int_out;

void sb_print_signed(struct sb_printer *p, const struct sb_type *type, u64 value);
void sb_print_unsigned(struct sb_printer *p, const struct sb_type *type, u64 value);
void sb_print_hex(struct sb_printer *p, const struct sb_type *type, u64 value);
void sb_print_address(struct sb_printer *p, const struct sb_type *type, u64 value);

#endif
