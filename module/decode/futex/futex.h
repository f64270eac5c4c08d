/* SPDX-License-Identifier: GPL-2.0 */
/* futex() and its successors. */
#ifndef SB_FUTEX_H
#define SB_FUTEX_H

#include <uapi/linux/futex.h>

#include "decode/common/common.h"

extern const struct sb_row sb_futex_rows[];

/* futex.c */
#define SB_NR_FUTEX_OPS		(FUTEX_LOCK_PI2 + 1)
#define SB_FUTEX_OP_NUMBER	(FUTEX_PRIVATE_FLAG - 1)

extern const struct sb_name sb_futex_ops[];

extern const struct sb_type sb_futex_address, sb_futex_op, sb_futex_val, sb_futex_utime;
extern const struct sb_type sb_futex_utime64, sb_futex_uaddr2, sb_futex_val3;
extern const struct sb_type sb_futex2_word, sb_futex2_mask, sb_futex2_flags;
extern const struct sb_type sb_futex_waiters, sb_futex_pair;

/* The operation of a futex() call, or SB_NR_FUTEX_OPS if it is unknown or has unknown bits. */
static inline unsigned int sb_futex_op_of(const struct sb_call *call)
{
	return min_t(u32, call->args[1] & ~(FUTEX_PRIVATE_FLAG | FUTEX_CLOCK_REALTIME),
		     SB_NR_FUTEX_OPS);
}

/* The same, whatever bits go with it. */
static inline unsigned int sb_futex_op_number(const struct sb_call *call, unsigned int unknown)
{
	unsigned int op = call->args[1] & SB_FUTEX_OP_NUMBER;

	return op < SB_NR_FUTEX_OPS ? op : unknown;
}

#endif
