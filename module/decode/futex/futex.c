// SPDX-License-Identifier: GPL-2.0
/* futex() and its successors. Only the arguments that an operation reads are shown. */
#include <linux/bitfield.h>
#include <linux/nospec.h>

#include "base/compat.h"
#include "decode/text_cache.h"
#include "futex.h"

/* FUTEX_WAKE_OP's val3, as FUTEX_OP() packs it. */
#define WAKE_OP_SHIFT	BIT(31)
#define WAKE_OP_OP	GENMASK(30, 28)
#define WAKE_OP_CMP	GENMASK(27, 24)
#define WAKE_OP_OPARG	GENMASK(23, 12)
#define WAKE_OP_CMPARG	GENMASK(11, 0)

#define FUTEX_OPERATION(name) \
	[name] = { name, name, SB_TEXT(#name) },

const struct sb_name sb_futex_ops[SB_NR_FUTEX_OPS + 1] = {
#include "shared/futex_ops.def"
};

static const struct sb_name op_flags[] = {
	SB_NAME(FUTEX_PRIVATE_FLAG),
	SB_NAME(FUTEX_CLOCK_REALTIME),
	SB_IF_ROBUST_UNLOCK(SB_NAME(FUTEX_ROBUST_UNLOCK), SB_NAME(FUTEX_ROBUST_LIST32))
	{}
};

static void format_op(struct sb_printer *p, const struct sb_type *type, u64 op)
{
	if ((op & SB_FUTEX_OP_NUMBER) < SB_NR_FUTEX_OPS)
		sb_print_name(p, &sb_futex_ops[op & SB_FUTEX_OP_NUMBER], type->prefix);
	else
		sb_put_hex(&p->out, op & SB_FUTEX_OP_NUMBER);
	sb_print_more_flags(p, type, op & ~SB_FUTEX_OP_NUMBER);
}

static void print_op(struct sb_printer *p, const struct sb_type *type, u64 op)
{
	sb_print_cached(p, type, op, format_op);
}

static void print_word(struct sb_printer *p, const struct sb_type *type, u64 word)
{
	sb_puts(&p->out, "0x");
	sb_put_hex_digits(&p->out, word, word > U32_MAX ? 16 : 8);
}

static void print_bitset(struct sb_printer *p, const struct sb_type *type, u64 bitset)
{
	static const struct sb_name any = SB_NAME(FUTEX_BITSET_MATCH_ANY);

	if (bitset == any.value)
		sb_print_name(p, &any, "FUTEX_");
	else
		sb_put_hex(&p->out, bitset);
}

static const struct sb_name wake_op_ops[] = {
	SB_NAME(FUTEX_OP_SET),
	SB_NAME(FUTEX_OP_ADD),
	SB_NAME(FUTEX_OP_OR),
	SB_NAME(FUTEX_OP_ANDN),
	SB_NAME(FUTEX_OP_XOR),
	{}
};

static const struct sb_name wake_op_cmps[] = {
	SB_NAME(FUTEX_OP_CMP_EQ),
	SB_NAME(FUTEX_OP_CMP_NE),
	SB_NAME(FUTEX_OP_CMP_LT),
	SB_NAME(FUTEX_OP_CMP_LE),
	SB_NAME(FUTEX_OP_CMP_GT),
	SB_NAME(FUTEX_OP_CMP_GE),
	{}
};

static void print_wake_op(struct sb_printer *p, const struct sb_type *type, u64 val3)
{
	static const struct sb_type op = { SB_ENUM(wake_op_ops, u32), .prefix = "FUTEX_OP_" };
	static const struct sb_type cmp = { SB_ENUM(wake_op_cmps, u32), .prefix = "FUTEX_OP_CMP_" };
	static const struct sb_name shift = SB_NAME(FUTEX_OP_OPARG_SHIFT);

	sb_puts(&p->out, "{ op: ");
	sb_print(p, &op, FIELD_GET(WAKE_OP_OP, val3));
	if (val3 & WAKE_OP_SHIFT) {
		sb_putc(&p->out, '|');
		sb_print_name(p, &shift, "FUTEX_OP_");
	}
	sb_puts(&p->out, ", oparg: ");
	sb_put_signed(&p->out, sign_extend32(FIELD_GET(WAKE_OP_OPARG, val3), 11));
	sb_puts(&p->out, ", cmp: ");
	sb_print(p, &cmp, FIELD_GET(WAKE_OP_CMP, val3));
	sb_puts(&p->out, ", cmparg: ");
	sb_put_signed(&p->out, sign_extend32(FIELD_GET(WAKE_OP_CMPARG, val3), 11));
	sb_puts(&p->out, " }");
}

const struct sb_type sb_futex_address = { .print = sb_print_named_address, SB_WORD };
const struct sb_type sb_futex_op = {
	.print = print_op, .names = op_flags, .prefix = "FUTEX_", SB_SIZE(u32),
};

static const struct sb_type word = { SB_SIZE(u32), .print = print_word };
static const struct sb_type bitset = { SB_SIZE(u32), .print = print_bitset };
static const struct sb_type wake_op = { SB_SIZE(u32), .print = print_wake_op };
static const struct sb_type val2 = {
	.print = sb_print_signed, SB_SIZE(int), .flags = SB_SIGNED, SB_LABEL(val2),
};

/* val, utime, uaddr2 and val3 */
static const struct sb_type *const operands[SB_NR_FUTEX_OPS + 1][4] = {
	[FUTEX_WAIT]		= { &word, &sb_timespec_in },
	[FUTEX_WAKE]		= { &sb_int },
	[FUTEX_FD]		= { &sb_int },
	[FUTEX_REQUEUE]		= { &sb_int, &val2, &sb_futex_address },
	[FUTEX_CMP_REQUEUE]	= { &sb_int, &val2, &sb_futex_address, &word },
	[FUTEX_WAKE_OP]		= { &sb_int, &val2, &sb_futex_address, &wake_op },
	[FUTEX_LOCK_PI]		= { NULL, &sb_timespec_in },
	[FUTEX_WAIT_BITSET]	= { &word, &sb_timespec_in, NULL, &bitset },
	[FUTEX_WAKE_BITSET]	= { &sb_int, NULL, NULL, &bitset },
	[FUTEX_WAIT_REQUEUE_PI]	= { &word, &sb_timespec_in, &sb_futex_address },
	[FUTEX_CMP_REQUEUE_PI]	= { &sb_int, &val2, &sb_futex_address, &word },
	[FUTEX_LOCK_PI2]	= { NULL, &sb_timespec_in },
	[SB_NR_FUTEX_OPS]	= { &sb_hex32, &sb_hex, &sb_hex, &sb_hex32 },
};

static const struct sb_type *select_operand(struct sb_view *view, const struct sb_type *type)
{
	unsigned int op = array_index_nospec(sb_futex_op_of(view->call), ARRAY_SIZE(operands));

	return operands[op][type->key_slot - 2];
}

static const struct sb_type *select_utime64(struct sb_view *view, const struct sb_type *type)
{
	type = select_operand(view, type);
	return type == &sb_timespec_in ? &sb_timespec64_in : type;
}

#define OPERAND(slot)	.select = select_operand, .key_slot = (slot)

const struct sb_type sb_futex_val = { OPERAND(2), .flags = SB_NO_FACTS };
const struct sb_type sb_futex_utime = { OPERAND(3), .flags = SB_OFTEN_NULL };
const struct sb_type sb_futex_utime64 = {
	.select = select_utime64, .key_slot = 3, .flags = SB_OFTEN_NULL,
};

const struct sb_type sb_futex_uaddr2 = { OPERAND(4), .flags = SB_NO_FACTS };
const struct sb_type sb_futex_val3 = { OPERAND(5), .flags = SB_NO_FACTS };

#define FUTEX2_SIZE(name, value)	{ value, 0x3, SB_TEXT(#name) }

static const struct sb_name futex2_flags[] = {
	FUTEX2_SIZE(FUTEX2_SIZE_U8, 0),
	FUTEX2_SIZE(FUTEX2_SIZE_U16, 1),
	FUTEX2_SIZE(FUTEX2_SIZE_U32, 2),
	FUTEX2_SIZE(FUTEX2_SIZE_U64, 3),
	SB_NAME_AS(FUTEX2_NUMA, 0x4),
	SB_NAME_AS(FUTEX2_MPOL, 0x8),
	SB_NAME_AS(FUTEX2_PRIVATE, FUTEX_PRIVATE_FLAG),
	{}
};

const struct sb_type sb_futex2_flags = { SB_FLAGS(futex2_flags, u32), .prefix = "FUTEX2_" };
const struct sb_type sb_futex2_word = { .print = print_word, SB_WORD };
const struct sb_type sb_futex2_mask = { .print = print_bitset, SB_WORD };

static const struct sb_member waiter_members[] = {
	SB_MEMBER(struct futex_waitv, val, SB_TYPE(.print = print_word, SB_SIZE(u64))),
	SB_MEMBER(struct futex_waitv, uaddr, sb_futex_address),
	SB_MEMBER(struct futex_waitv, flags, sb_futex2_flags),
	SB_MEMBER(struct futex_waitv, __reserved, sb_hex32, .optional = true),
	{}
};

static const struct sb_type waiter = { SB_STRUCT(struct futex_waitv, waiter_members) };
static const struct sb_type pair = { SB_ARRAY(waiter), SB_SIZE(struct futex_waitv[2]) };

const struct sb_type sb_futex_waiters = { SB_IN(waiter), SB_COUNTED(1, FUTEX_WAITV_MAX) };
const struct sb_type sb_futex_pair = { SB_IN(pair) };
