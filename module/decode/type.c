// SPDX-License-Identifier: GPL-2.0
/* What every kind of type has in common. */
#include "type.h"

void sb_capture(struct sb_capture *cap, const struct sb_type *type, u64 value)
{
	value = sb_narrow(&cap->view, type, value);
	if (cap->returning && type->capture_out)
		type->capture_out(cap, type, value);
	else if (!cap->returning && type->capture)
		type->capture(cap, type, value);
}

/* A number in @mem. Bytes beyond its end are zero, as they are to copy_struct_from_user(). */
u64 sb_load(struct sb_bytes mem, size_t offset, size_t size)
{
	__le64 value = 0;

	if (offset < mem.len)
		memcpy(&value, mem.data + offset, min3(size, mem.len - offset, sizeof(value)));
	return le64_to_cpu(value);
}

void sb_capture_mem(struct sb_capture *cap, const struct sb_type *type, struct sb_bytes mem)
{
	if (type->capture_mem)
		type->capture_mem(cap, type, mem);
	else if (type->capture || type->capture_out)
		sb_capture(cap, type, sb_load_as(type, mem));
}

/* For memory that was just copied, input or output: the pids and fds in it are looked up now. */
void sb_capture_contents(struct sb_capture *cap, const struct sb_type *type, struct sb_bytes mem)
{
	bool returning = cap->returning;

	cap->returning = false;
	sb_capture_mem(cap, type, mem);
	cap->returning = returning;
}

void sb_print_mem(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	if (type->print_mem)
		type->print_mem(p, type, mem);
	else
		sb_print(p, type, sb_load_as(type, mem));
}

bool sb_fact_number(struct sb_view *view, u64 key, u64 *number)
{
	const struct sb_fact *fact = sb_fact(view, SB_FACT_NUMBER, key);

	if (fact)
		*number = *(const u64 *)fact->data;
	return fact;
}

const struct sb_type *sb_choose(struct sb_view *view, const struct sb_type *type)
{
	u32 key = view->call->args[type->key_slot] & type->key_mask;
	const struct sb_choice *choice;

	for (choice = type->choices; choice->valid; choice++)
		if (choice->key == key)
			return choice->type;
	return type->otherwise;
}

/* Makes a span of text that has been written already. Text that was cut stays as it is. */
void sb_mark_written(struct sb_printer *p, char *start, char *end, enum sysbeauty_mark mark)
{
	if (!p->options.marks || start == end || p->out.end - p->out.pos <= 2)
		return;
	if (end != p->out.pos)
		memmove(end + 2, end, p->out.pos - end);
	memmove(start + 1, start, end - start);
	*start = mark;
	end[1] = SYSBEAUTY_MARK_END;
	p->out.pos += 2;
}
