// SPDX-License-Identifier: GPL-2.0
/* Memory: mappings, advice and placement. */
#include <linux/mman.h>
#include <uapi/linux/mempolicy.h>

#include "base/arch.h"
#include "mm.h"

#define HUGE_SIZE	((u32)MAP_HUGE_MASK << MAP_HUGE_SHIFT)
#define POLICY		GENMASK(7, 0)

static const struct sb_name prot[] = {
	SB_NAME(PROT_NONE),
	SB_NAME(PROT_READ),
	SB_NAME(PROT_WRITE),
	SB_NAME(PROT_EXEC),
	SB_NAME(PROT_SEM),
	SB_IF_ARM64(SB_NAME(PROT_BTI), SB_NAME(PROT_MTE))
	SB_NAME(PROT_GROWSDOWN),
	SB_NAME(PROT_GROWSUP),
	{}
};

const struct sb_type sb_prot = { SB_FLAGS(prot, u64), .prefix = "PROT_" };

static const struct sb_name map_flags[] = {
	SB_NAME_IN(MAP_TYPE, MAP_FILE),
	SB_NAME_IN(MAP_TYPE, MAP_SHARED),
	SB_NAME_IN(MAP_TYPE, MAP_PRIVATE),
	SB_NAME_IN(MAP_TYPE, MAP_SHARED_VALIDATE),
	{ 0x8, MAP_TYPE, SB_TEXT("MAP_DROPPABLE") },
	SB_NAME(MAP_FIXED),
	SB_NAME(MAP_ANONYMOUS),
	SB_IF_X86(SB_NAME(MAP_32BIT), SB_NAME_AS(MAP_ABOVE4G, 0x80))
	SB_NAME(MAP_GROWSDOWN),
	SB_NAME(MAP_DENYWRITE),
	SB_NAME(MAP_EXECUTABLE),
	SB_NAME(MAP_LOCKED),
	SB_NAME(MAP_NORESERVE),
	SB_NAME(MAP_POPULATE),
	SB_NAME(MAP_NONBLOCK),
	SB_NAME(MAP_STACK),
	SB_NAME(MAP_HUGETLB),
	SB_NAME(MAP_SYNC),
	SB_NAME(MAP_FIXED_NOREPLACE),
	SB_NAME_IN(HUGE_SIZE, MAP_UNINITIALIZED),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_16KB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_64KB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_512KB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_1MB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_2MB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_8MB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_16MB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_32MB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_256MB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_512MB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_1GB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_2GB),
	SB_NAME_IN(HUGE_SIZE, MAP_HUGE_16GB),
	{}
};

const struct sb_type sb_map_flags = { SB_FLAGS(map_flags, u64), .prefix = "MAP_" };

/* An anonymous mapping has nothing to do with the file that its fd may happen to name. */
static const struct sb_choice map_fds[] = {
	SB_WHEN(0, sb_fd),
	SB_WHEN(MAP_ANONYMOUS, sb_int),
	{}
};

const struct sb_type sb_map_fd = { SB_CHOOSE_MASKED(3, MAP_ANONYMOUS, map_fds) };

struct i386_mmap_args {
	u32 addr, len, prot, flags, fd, offset;
};

static const struct sb_type *select_old_fd(struct sb_view *view, struct sb_bytes args)
{
	u32 flags = sb_load_member(args, struct i386_mmap_args, flags);

	return flags & MAP_ANONYMOUS ? &sb_int : &sb_fd;
}

static const struct sb_member old_mmap_members[] = {
	SB_MEMBER(struct i386_mmap_args, addr, sb_address),
	SB_MEMBER(struct i386_mmap_args, len, sb_uint),
	SB_MEMBER(struct i386_mmap_args, prot, sb_prot),
	SB_MEMBER(struct i386_mmap_args, flags, sb_map_flags),
	SB_MEMBER(struct i386_mmap_args, fd, sb_fd, .select = select_old_fd),
	SB_MEMBER(struct i386_mmap_args, offset, sb_uint),
	{}
};

static const struct sb_type old_mmap_args = { SB_STRUCT(struct i386_mmap_args, old_mmap_members) };

const struct sb_type sb_old_mmap_args = { SB_IN(old_mmap_args) };

static const struct sb_name mremap_flags[] = {
	SB_NAME(MREMAP_MAYMOVE),
	SB_NAME(MREMAP_FIXED),
	SB_NAME(MREMAP_DONTUNMAP),
	{}
};

const struct sb_type sb_mremap_flags = { SB_FLAGS(mremap_flags, u64), .prefix = "MREMAP_" };

static const struct sb_choice new_addresses[] = {
	SB_HIDE_WHEN(0),
	{}
};

const struct sb_type sb_mremap_address = {
	SB_CHOOSE_MASKED(3, MREMAP_FIXED | MREMAP_DONTUNMAP, new_addresses),
	.otherwise = &sb_address, .flags = SB_NO_FACTS,
};

static const struct sb_name msync_flags[] = {
	SB_NAME(MS_ASYNC),
	SB_NAME(MS_INVALIDATE),
	SB_NAME(MS_SYNC),
	{}
};

const struct sb_type sb_msync_flags = { SB_FLAGS(msync_flags, u32), .prefix = "MS_" };

static const struct sb_name mlock_flags[] = {
	SB_NAME(MLOCK_ONFAULT),
	{}
};

const struct sb_type sb_mlock_flags = { SB_FLAGS(mlock_flags, u32), .prefix = "MLOCK_" };

static const struct sb_name mlockall_flags[] = {
	SB_NAME(MCL_CURRENT),
	SB_NAME(MCL_FUTURE),
	SB_NAME(MCL_ONFAULT),
	{}
};

const struct sb_type sb_mlockall_flags = { SB_FLAGS(mlockall_flags, u32), .prefix = "MCL_" };

static const struct sb_name pkey_rights[] = {
	SB_NAME(PKEY_DISABLE_ACCESS),
	SB_NAME(PKEY_DISABLE_WRITE),
	SB_IF_ARM64(SB_NAME_AS(PKEY_DISABLE_EXECUTE, 0x4), SB_NAME_AS(PKEY_DISABLE_READ, 0x8))
	{}
};

const struct sb_type sb_pkey_rights = { SB_FLAGS(pkey_rights, u64), .prefix = "PKEY_" };

static const struct sb_name shadow_stack_flags[] = {
	SB_NAME_AS(SHADOW_STACK_SET_TOKEN, 0x1),
	SB_NAME_AS(SHADOW_STACK_SET_MARKER, 0x2),
	{}
};

const struct sb_type sb_shadow_stack_flags = {
	SB_FLAGS(shadow_stack_flags, u32), .prefix = "SHADOW_STACK_",
};

static u64 pages_asked(struct sb_view *view)
{
	return DIV_ROUND_UP(view->call->args[1], PAGE_SIZE);
}

const struct sb_type sb_mincore_pages = { SB_OUT(sb_u8), SB_ELEMENTS(1), .count = pages_asked };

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

const struct sb_type sb_advice = { SB_ENUM(advice, int), .prefix = "MADV_" };

static const struct sb_name move_flags[] = {
	SB_NAME(MPOL_MF_STRICT),
	SB_NAME(MPOL_MF_MOVE),
	SB_NAME(MPOL_MF_MOVE_ALL),
	{}
};

const struct sb_type sb_move_flags = { SB_FLAGS(move_flags, u32), .prefix = "MPOL_MF_" };

static const struct sb_name mempolicy[] = {
	SB_NAME_IN(POLICY, MPOL_DEFAULT),
	SB_NAME_IN(POLICY, MPOL_PREFERRED),
	SB_NAME_IN(POLICY, MPOL_BIND),
	SB_NAME_IN(POLICY, MPOL_INTERLEAVE),
	SB_NAME_IN(POLICY, MPOL_LOCAL),
	SB_NAME_IN(POLICY, MPOL_PREFERRED_MANY),
	{ 6, POLICY, SB_TEXT("MPOL_WEIGHTED_INTERLEAVE") },
	SB_NAME(MPOL_F_NUMA_BALANCING),
	SB_NAME(MPOL_F_RELATIVE_NODES),
	SB_NAME(MPOL_F_STATIC_NODES),
	{}
};

const struct sb_type sb_mempolicy = { SB_FLAGS(mempolicy, u32), .prefix = "MPOL_" };

static const struct sb_name mempolicy_query[] = {
	SB_NAME(MPOL_F_NODE),
	SB_NAME(MPOL_F_ADDR),
	SB_NAME(MPOL_F_MEMS_ALLOWED),
	{}
};

const struct sb_type sb_mempolicy_query = { SB_FLAGS(mempolicy_query, u64), .prefix = "MPOL_F_" };

static const struct sb_choice policy_answers[] = {
	SB_WHEN(0, SB_TYPE(SB_OUT(sb_mempolicy))),
	{}
};

const struct sb_type sb_mempolicy_out = {
	SB_CHOOSE_MASKED(4, MPOL_F_NODE | MPOL_F_MEMS_ALLOWED, policy_answers),
	.otherwise = &sb_int_out,
};

/* maxnode counts one bit more than the kernel reads. */
static u64 node_bytes(u64 maxnode)
{
	return maxnode ? BITS_TO_BYTES(maxnode - 1) : 0;
}

static u64 by_second(struct sb_view *view)
{
	return node_bytes(view->call->args[1]);
}

static u64 by_next(struct sb_view *view)
{
	return node_bytes(sb_next_argument(view));
}

const struct sb_type sb_nodes_from_second = { SB_IN(sb_bitmap), SB_BYTES(1), .count = by_second };
const struct sb_type sb_nodes_in = { SB_IN(sb_bitmap), SB_BYTES(0), .count = by_next };
const struct sb_type sb_nodes_out = { SB_OUT(sb_bitmap), SB_BYTES(0), .count = by_next };
