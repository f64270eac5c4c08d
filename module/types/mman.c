// SPDX-License-Identifier: GPL-2.0
/* Memory: advice and placement. */
#include <linux/mman.h>
#include <uapi/linux/mempolicy.h>

#include "mman.h"
#include "sched.h"

static const struct sb_name advice[] = {
	SB_NAME(MADV_NORMAL),
	SB_NAME(MADV_RANDOM),
	SB_NAME(MADV_SEQUENTIAL),
	SB_NAME(MADV_WILLNEED),
	SB_NAME(MADV_DONTNEED),
	SB_NAME(MADV_FREE),
	SB_NAME(MADV_REMOVE),
	SB_NAME(MADV_DONTFORK),
	SB_NAME(MADV_DOFORK),
	SB_NAME(MADV_MERGEABLE),
	SB_NAME(MADV_UNMERGEABLE),
	SB_NAME(MADV_HUGEPAGE),
	SB_NAME(MADV_NOHUGEPAGE),
	SB_NAME(MADV_DONTDUMP),
	SB_NAME(MADV_DODUMP),
	SB_NAME(MADV_WIPEONFORK),
	SB_NAME(MADV_KEEPONFORK),
	SB_NAME(MADV_COLD),
	SB_NAME(MADV_PAGEOUT),
	SB_NAME(MADV_POPULATE_READ),
	SB_NAME(MADV_POPULATE_WRITE),
	SB_NAME(MADV_DONTNEED_LOCKED),
	SB_NAME(MADV_COLLAPSE),
	SB_NAME(MADV_HWPOISON),
	SB_NAME(MADV_SOFT_OFFLINE),
	SB_NAME_AS(MADV_GUARD_INSTALL, 102),
	SB_NAME_AS(MADV_GUARD_REMOVE, 103),
	{}
};

static const struct sb_name move_flags[] = {
	SB_NAME(MPOL_MF_STRICT),
	SB_NAME(MPOL_MF_MOVE),
	SB_NAME(MPOL_MF_MOVE_ALL),
	{}
};

const struct sb_type sb_advice = { SB_ENUM(advice, int), .prefix = "MADV_" };
const struct sb_type sb_move_flags = { SB_FLAGS(move_flags, u32), .prefix = "MPOL_MF_" };

/* maxnode counts one bit more than the kernel reads. */
static u64 node_bytes(struct sb_view *view)
{
	u64 maxnode = view->call->args[1];

	return maxnode ? BITS_TO_BYTES(maxnode - 1) : 0;
}

const struct sb_type sb_nodes_from_second = { SB_IN(sb_bitmap), SB_BYTES(1), .count = node_bytes };
