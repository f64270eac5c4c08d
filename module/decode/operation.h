/* SPDX-License-Identifier: GPL-2.0 */
/* Calls whose first argument is an operation, which decides what the rest are. */
#ifndef SB_OPERATION_H
#define SB_OPERATION_H

#include "type.h"

#define SB_NR_OPERANDS	4

/* A table ends with {}. */
struct sb_operation {
	struct sb_name name;
	/* From the second argument on. NULL hides one. */
	const struct sb_type *operands[SB_NR_OPERANDS];
	/* If NULL, a plain number. */
	const struct sb_type *result;
	/* The kernel wants the hidden arguments zero, so one that is not shows after all. */
	bool strict;
};

/* Defines the type of the first argument, and the one type of all the others and the result. */
#define SB_DEFINE_OPERATIONS(operation, operand, table, family)				\
static void table##_print(struct sb_printer *p, const struct sb_type *type, u64 value)	\
{											\
	sb_print_operation(p, table, family, value);					\
}											\
											\
static const struct sb_type *table##_select(struct sb_view *view,			\
					    const struct sb_type *type)			\
{											\
	return sb_select_operand(view, table, view->call->args[0]);			\
}											\
											\
const struct sb_type operation = { SB_SIZE(u32), .print = table##_print };		\
const struct sb_type operand = { .select = table##_select }

void sb_print_operation(struct sb_printer *p, const struct sb_operation *table, const char *prefix,
			u32 value);
const struct sb_type *sb_select_operand(struct sb_view *view, const struct sb_operation *table,
					u32 value);

/* An argument that the call never reads, and one that shows only if it is not zero. */
extern const struct sb_type sb_unused, sb_reserved;

#endif
