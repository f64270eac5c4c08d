/* SPDX-License-Identifier: GPL-2.0 */
/* A syscall is one row. Rows go by name; the kernel's headers give the numbers. */
#ifndef SB_ROW_H
#define SB_ROW_H

#include "shared/classes.h"
#include "type.h"

enum {
#define CALL(name, classes)	__PASTE(SB_CLASSES_OF_, name = (classes)),
#include "shared/calls.def"
#undef CALL
	SB_CLASSES_OF_undecoded = 0,
};

/* A row's flags are these and its classes, which take the bits below. */
enum sb_row_flag {
	SB_ONLY_32BIT		= BIT(16),	/* wins over a row of the same name there */
	SB_FUTEX_OPS		= BIT(17),	/* the ops parameter applies */
	SB_IOCTL_OPS		= BIT(18),
	SB_FORKS		= BIT(19),	/* the child returns too */
	SB_EXECS		= BIT(20),	/* success replaces memory and registers */
	SB_SIGRETURNS		= BIT(21),	/* its number is gone at exit */
	SB_NEVER_RETURNS	= BIT(22),
	SB_RESUMES		= BIT(23),	/* restart_syscall */
	SB_WAITS		= BIT(24),	/* on futexes, whatever its arguments */
	SB_WAKES		= BIT(25),
	SB_EVENT		= BIT(26),	/* no call: a signal, or the end of a process */
	SB_ZERO_IS_TIMEOUT	= BIT(27),	/* a result of 0 says that its time ran out */
	SB_EPOLL		= BIT(28),	/* it changes an epoll, or waits on one */
};

/* Rows that may wait on a futex or wake one, and rows whose counts go by their facts. */
#define SB_MAY_WAIT		(SB_FUTEX | SB_RESUMES)
#define SB_COUNTED_BY_FACTS	(SB_FUTEX | SB_IOCTL_OPS)

/* The rows of io_uring's operations: one for each opcode, and a last one for all others. */
#define SB_NR_URING_ROWS	66

struct sb_arg {
	struct sb_text name;
	const struct sb_type *type;
	u8 brief;		/* SB_MINOR or SB_IF_SET */
};

struct sb_row {
	const char *name;
	u32 flags;
	const struct sb_type *result;
	/* One for each register, in order. A NULL type skips its register. */
	struct sb_arg args[SB_NR_ARGS];
};

#define SB_ARG(name, type)			{ SB_TEXT(#name), &(type) }
#define SB_MINOR_ARG(name, type)		{ SB_TEXT(#name), &(type), SB_MINOR }
#define SB_ARG_IF_SET(name, type)		{ SB_TEXT(#name), &(type), SB_IF_SET }
#define SB_ROW(name, flags, result, ...) \
	{ #name, SB_CLASSES_OF_##name | (flags), &(result), { __VA_ARGS__ } }

static inline const struct sb_type *sb_slot_type(const struct sb_row *row, unsigned int slot)
{
	return slot < SB_NR_ARGS ? row->args[slot].type : row->result;
}

/* The type in force for @slot of the viewed call, or NULL if it is hidden. */
static inline const struct sb_type *sb_open_slot(struct sb_view *view, const struct sb_row *row,
						 unsigned int slot)
{
	view->row = row;
	view->slot = slot;
	return sb_resolve(view, sb_slot_type(row, slot));
}

/* subcall.c: a call within socketcall() or ipc(). */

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
