/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SYMBOL_H
#define SB_SYMBOL_H

#include "type.h"

/* An SB_FACT_FRAME or an SB_FACT_SYMBOL. The fact is cut if the symbol's name was. */
struct sb_named_place {
	u64 address;		/* from the symbol's start, else in the file, else in memory */
	u16 symbol_len;
	u16 file_len;
	bool is_last;		/* no frame that was asked for is missing after this one */
	bool is_too_large;	/* its file's names or rules do not fit in the cache */
	char names[];
};

void sb_put_place(struct sb_out *out, const struct sb_fact *place);
void sb_put_file_of(struct sb_out *out, const struct sb_fact *frame);
void sb_put_frame(struct sb_out *out, const struct sb_fact *frame);
void sb_print_named_address(struct sb_printer *p, const struct sb_type *type, u64 address);

#endif
