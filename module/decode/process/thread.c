// SPDX-License-Identifier: GPL-2.0
/* How a thread runs: its personality, barriers, segments and processor features. */
#include <linux/personality.h>
#include <uapi/linux/membarrier.h>
#include <uapi/linux/rseq.h>

#include "process.h"

/* Most kinds imply some flags. */
#define KIND(name)	{ (name), PER_MASK | (name), SB_TEXT(#name) }

static const struct sb_name personalities[] = {
	KIND(PER_LINUX),
	KIND(PER_SVR4),
	KIND(PER_SVR3),
	KIND(PER_OSR5),
	KIND(PER_WYSEV386),
	KIND(PER_ISCR4),
	KIND(PER_BSD),
	KIND(PER_XENIX),
	KIND(PER_LINUX32),
	KIND(PER_IRIX32),
	KIND(PER_IRIXN32),
	KIND(PER_IRIX64),
	KIND(PER_RISCOS),
	KIND(PER_SOLARIS),
	KIND(PER_UW7),
	KIND(PER_OSF4),
	{ 0x10, PER_MASK, SB_TEXT("PER_HPUX") },
	SB_NAME(UNAME26),
	SB_NAME(ADDR_NO_RANDOMIZE),
	SB_NAME(FDPIC_FUNCPTRS),
	SB_NAME(MMAP_PAGE_ZERO),
	SB_NAME(ADDR_COMPAT_LAYOUT),
	SB_NAME(READ_IMPLIES_EXEC),
	SB_NAME(ADDR_LIMIT_32BIT),
	SB_NAME(SHORT_INODE),
	SB_NAME(WHOLE_SECONDS),
	SB_NAME(STICKY_TIMEOUTS),
	SB_NAME(ADDR_LIMIT_3GB),
	{}
};

/* All ones only asks. */
static void print_personality(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	if (value == U32_MAX)
		sb_put_hex(&p->out, value);
	else
		sb_print_flags(p, type, value);
}

const struct sb_type sb_personality = {
	.print = print_personality, .names = personalities, SB_SIZE(u32),
};

static const struct sb_name rseq_flags[] = {
	SB_NAME(RSEQ_FLAG_UNREGISTER),
	SB_NAME_AS(RSEQ_FLAG_SLICE_EXT_DEFAULT_ON, BIT(1)),
	{}
};

const struct sb_type sb_rseq_flags = { SB_FLAGS(rseq_flags, u32), .prefix = "RSEQ_FLAG_" };

static const struct sb_name barriers[] = {
	SB_NAME(MEMBARRIER_CMD_QUERY),
	SB_NAME(MEMBARRIER_CMD_GLOBAL),
	SB_NAME(MEMBARRIER_CMD_GLOBAL_EXPEDITED),
	SB_NAME(MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED),
	SB_NAME(MEMBARRIER_CMD_PRIVATE_EXPEDITED),
	SB_NAME(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED),
	SB_NAME(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE),
	SB_NAME(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE),
	SB_NAME(MEMBARRIER_CMD_PRIVATE_EXPEDITED_RSEQ),
	SB_NAME(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_RSEQ),
	SB_NAME_AS(MEMBARRIER_CMD_GET_REGISTRATIONS, BIT(9)),
	{}
};

static const struct sb_name barrier_flags[] = {
	SB_NAME(MEMBARRIER_CMD_FLAG_CPU),
	{}
};

static const struct sb_choice barrier_cpus[] = {
	SB_WHEN(MEMBARRIER_CMD_FLAG_CPU, sb_int),
	{}
};

static const struct sb_choice barrier_results[] = {
	SB_WHEN(MEMBARRIER_CMD_QUERY,
		SB_TYPE(SB_FLAGS(barriers, u32), .prefix = "MEMBARRIER_CMD_")),
	{}
};

const struct sb_type sb_membarrier_cmd = { SB_ENUM(barriers, int), .prefix = "MEMBARRIER_CMD_" };
const struct sb_type sb_membarrier_flags = {
	SB_FLAGS(barrier_flags, u32), .prefix = "MEMBARRIER_CMD_",
};

const struct sb_type sb_membarrier_cpu = { SB_CHOOSE(1, barrier_cpus), .flags = SB_NO_FACTS };
const struct sb_type sb_membarrier_result = {
	SB_CHOOSE(0, barrier_results), .otherwise = &sb_long, .flags = SB_NO_FACTS,
};

static const struct sb_name shadow_stack_names[] = {
	SB_NAME_AS(ARCH_SHSTK_SHSTK, BIT(0)),
	SB_NAME_AS(ARCH_SHSTK_WRSS, BIT(1)),
	{}
};

static const struct sb_type shadow_stack = { SB_FLAGS(shadow_stack_names, u64), .prefix = "ARCH_" };
static const struct sb_type shadow_stack_out = { SB_OUT(shadow_stack) };
static const struct sb_type address_out = { SB_OUT(sb_address) };
static const struct sb_type mask_out = { SB_OUT(sb_hex64) };
static const struct sb_type count_out = { SB_OUT(sb_ulong) };

static const struct sb_operation arch_options[] = {
	{ SB_NAME_AS(ARCH_SET_GS, 0x1001), { &sb_address } },
	{ SB_NAME_AS(ARCH_SET_FS, 0x1002), { &sb_address } },
	{ SB_NAME_AS(ARCH_GET_FS, 0x1003), { &address_out } },
	{ SB_NAME_AS(ARCH_GET_GS, 0x1004), { &address_out } },
	{ SB_NAME_AS(ARCH_GET_CPUID, 0x1011) },
	{ SB_NAME_AS(ARCH_SET_CPUID, 0x1012), { &sb_ulong } },
	{ SB_NAME_AS(ARCH_GET_XCOMP_SUPP, 0x1021), { &mask_out } },
	{ SB_NAME_AS(ARCH_GET_XCOMP_PERM, 0x1022), { &mask_out } },
	{ SB_NAME_AS(ARCH_REQ_XCOMP_PERM, 0x1023), { &sb_ulong } },
	{ SB_NAME_AS(ARCH_GET_XCOMP_GUEST_PERM, 0x1024), { &mask_out } },
	{ SB_NAME_AS(ARCH_REQ_XCOMP_GUEST_PERM, 0x1025), { &sb_ulong } },
	{ SB_NAME_AS(ARCH_MAP_VDSO_X32, 0x2001), { &sb_address } },
	{ SB_NAME_AS(ARCH_MAP_VDSO_32, 0x2002), { &sb_address } },
	{ SB_NAME_AS(ARCH_MAP_VDSO_64, 0x2003), { &sb_address } },
	{ SB_NAME_AS(ARCH_GET_UNTAG_MASK, 0x4001), { &mask_out } },
	{ SB_NAME_AS(ARCH_ENABLE_TAGGED_ADDR, 0x4002), { &sb_ulong } },
	{ SB_NAME_AS(ARCH_GET_MAX_TAG_BITS, 0x4003), { &count_out } },
	{ SB_NAME_AS(ARCH_FORCE_TAGGED_SVA, 0x4004) },
	{ SB_NAME_AS(ARCH_SHSTK_ENABLE, 0x5001), { &shadow_stack } },
	{ SB_NAME_AS(ARCH_SHSTK_DISABLE, 0x5002), { &shadow_stack } },
	{ SB_NAME_AS(ARCH_SHSTK_LOCK, 0x5003), { &shadow_stack } },
	{ SB_NAME_AS(ARCH_SHSTK_UNLOCK, 0x5004), { &shadow_stack } },
	{ SB_NAME_AS(ARCH_SHSTK_STATUS, 0x5005), { &shadow_stack_out } },
	{}
};

SB_DEFINE_OPERATIONS(sb_arch_prctl_option, sb_arch_prctl_operand, arch_options, "ARCH_");

#define DESC_BITS(member, first, count) \
	SB_MEMBER_AT(12, u32, member, sb_uint, .shift = (first), .bits = (count), .optional = true)

static const struct sb_member desc_members[] = {
	SB_MEMBER_AT(0, u32, entry_number, sb_int),
	SB_MEMBER_AT(4, u32, base_addr, sb_hex32),
	SB_MEMBER_AT(8, u32, limit, sb_hex32),
	DESC_BITS(seg_32bit, 0, 1),
	DESC_BITS(contents, 1, 2),
	DESC_BITS(read_exec_only, 3, 1),
	DESC_BITS(limit_in_pages, 4, 1),
	DESC_BITS(seg_not_present, 5, 1),
	DESC_BITS(usable, 6, 1),
	{}
};

const struct sb_type sb_user_desc = { SB_STRUCT(u32[4], desc_members) };

static const struct sb_type desc_in = { SB_IN(sb_user_desc) };

/* The two functions of modify_ldt() that write. */
static const struct sb_choice ldt_entries[] = {
	SB_WHEN(0x01, desc_in),
	SB_WHEN(0x11, desc_in),
	{}
};

const struct sb_type sb_ldt_entry = { SB_CHOOSE(0, ldt_entries), .otherwise = &sb_address };
