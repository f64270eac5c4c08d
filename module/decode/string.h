/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_STRING_H
#define SB_STRING_H

#include "type.h"

extern const struct sb_type sb_string;
/* A member that is an array of characters, ended by a NUL or by its size. */
extern const struct sb_type sb_chars;
/* Output: a string, and as many characters as the result says. */
extern const struct sb_type sb_filled_string, sb_filled_chars;

void sb_capture_text(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_print_filled_string(struct sb_printer *p, const struct sb_type *type, u64 address);
void sb_print_string(struct sb_printer *p, const struct sb_type *type, u64 address);

#endif
