/* SPDX-License-Identifier: GPL-2.0 */
/* What a call does to futexes, whichever of the futex calls it is. */
#ifndef SB_FUTEXES_H
#define SB_FUTEXES_H

#include "decode/futex/futex.h"
#include "table.h"

enum sb_futex_role {
	SB_FUTEX_NONE,
	SB_FUTEX_WAKES,
	SB_FUTEX_WAITS,
	SB_FUTEX_LOCKS,		/* a PI futex, which it may get at once */
};

extern const u8 sb_futex_roles[SB_FUTEX_OP_NUMBER + 1];

/* @flags are the row's, and @op is the second argument. */
static inline enum sb_futex_role sb_futex_role(u32 flags, u64 op)
{
	if (flags & SB_FUTEX_OPS)
		return sb_futex_roles[op & SB_FUTEX_OP_NUMBER];
	if (flags & SB_WAITS)
		return SB_FUTEX_WAITS;
	return flags & SB_WAKES ? SB_FUTEX_WAKES : SB_FUTEX_NONE;
}

enum sb_futex_role sb_futex_role_of(struct sb_view *view);
unsigned int sb_futex_count(struct sb_view *view);
bool sb_futex_address_at(struct sb_view *view, unsigned int index, u64 *address);

#endif
