// SPDX-License-Identifier: GPL-2.0
#include "values.h"

static const struct sb_operation *find(const struct sb_operation *table, u32 value)
{
	for (; table->name.text.len; table++)
		if (table->name.value == value)
			return table;
	return NULL;
}

void sb_print_operation(struct sb_printer *p, const struct sb_operation *table, const char *prefix,
			u32 value)
{
	const struct sb_operation *operation = find(table, value);

	if (operation)
		sb_print_name(p, &operation->name, prefix);
	else
		sb_put_signed(&p->out, (int)value);
}

const struct sb_type *sb_select_operand(struct sb_view *view, const struct sb_operation *table,
					u32 value)
{
	const struct sb_operation *operation = find(table, value);

	if (view->slot == SB_RESULT)
		return operation && operation->result ? operation->result : &sb_long;
	if (!operation)
		return &sb_hex;
	return operation->operands[view->slot - 1] ?: operation->strict ? &sb_reserved : NULL;
}

static const struct sb_type *select_none(struct sb_view *view, const struct sb_type *type)
{
	return NULL;
}

static const struct sb_type *select_nonzero(struct sb_view *view, const struct sb_type *type)
{
	return sb_slot_value(view, view->slot) ? &sb_hex : NULL;
}

const struct sb_type sb_unused = { .select = select_none, .flags = SB_NO_FACTS };
const struct sb_type sb_reserved = { .select = select_nonzero, .flags = SB_NO_FACTS };
