/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SUBCALL_H
#define SB_SUBCALL_H

#include "row.h"

/* An argument that is word @n behind the multiplexer's pointer. */
#define SB_FETCHED(n)		(SB_NR_ARGS + (n))

struct sb_subcall {
	const struct sb_row *row;	/* NULL if the call is unknown */
	u8 from[SB_NR_ARGS];		/* each argument's register, or SB_FETCHED() */
};

/* The pointer argument of a 32-bit multiplexer. It shows all the arguments of the sub-call. */
struct sb_multiplexer {
	struct sb_type type;
	struct sb_subcall (*find)(const struct sb_call *call);
};

#define SB_MULTIPLEXER(finder)	.find = (finder), .type = { .capture = sb_capture_subcall, \
	.capture_out = sb_capture_subcall, .print = sb_print_subcall, SB_WORD, SB_LABEL(args) }

void sb_capture_subcall(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_print_subcall(struct sb_printer *p, const struct sb_type *type, u64 address);

#endif
