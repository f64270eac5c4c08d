// SPDX-License-Identifier: GPL-2.0
/* Pointers to input and output. What could not be read, or was not filled, is its address. */
#include "type.h"

bool sb_result_positive(struct sb_view *view)
{
	return view->call->ret > 0;
}

static bool is_array(const struct sb_type *type)
{
	return type->limit;
}

static u64 count_of(struct sb_view *view, const struct sb_type *type)
{
	/* No call takes more than 32 bits' worth, and many ignore the top half. */
	return type->count ? type->count(view) : (u32)sb_slot_value(view, type->count_slot - 1);
}

static struct sb_fact *copy_target(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	size_t size = sb_sizeof(&cap->view, type->target);
	struct sb_fact *fact;
	u64 count;

	if (!type->count_slot)
		return sb_capture_memory(cap, address, size);
	count = count_of(&cap->view, type);
	if (!is_array(type))
		return count ? sb_capture_extensible(cap, address, count, size) : NULL;

	fact = sb_capture_memory(cap, address, min_t(u64, count, type->limit) * size);
	if (fact)
		fact->cut = count > type->limit;
	return fact;
}

static bool was_filled(struct sb_view *view, const struct sb_type *type)
{
	return type->filled ? type->filled(view) : sb_succeeded(view->call);
}

void sb_capture_pointer(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	const struct sb_fact *fact;

	if (!address || (cap->returning && !was_filled(&cap->view, type)))
		return;
	fact = copy_target(cap, type, address);
	if (fact && is_array(type))
		sb_capture_elements(cap, type->target, sb_bytes_of(fact));
	else if (fact)
		sb_capture_contents(cap, type->target, sb_bytes_of(fact));
}

void sb_capture_through(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	const struct sb_fact *fact;

	fact = sb_fact_in(&cap->view, cap->view.slot & ~SB_OUTPUT, SB_FACT_MEMORY, address);
	if (fact && is_array(type))
		sb_capture_array(cap, type, sb_bytes_of(fact));
	else if (fact)
		sb_capture_mem(cap, type->target, sb_bytes_of(fact));
}

static void print_target(struct sb_printer *p, const struct sb_type *type,
			 const struct sb_fact *fact)
{
	u8 slot = p->view.slot;

	p->view.slot = fact->slot;
	if (is_array(type)) {
		sb_print_array(p, type, sb_bytes_of(fact));
	} else if (type->target->print_mem) {
		sb_print_mem(p, type->target, sb_bytes_of(fact));
	} else {
		sb_putc(&p->out, '[');
		sb_print_mem(p, type->target, sb_bytes_of(fact));
		sb_putc(&p->out, ']');
	}
	p->view.slot = slot;
}

void sb_print_pointer(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	const struct sb_fact *in = NULL, *out = NULL;

	if (address && type->capture)
		in = sb_fact(&p->view, SB_FACT_MEMORY, address);
	if (address && type->capture_out == sb_capture_pointer)
		out = sb_fact_in(&p->view, p->view.slot | SB_OUTPUT, SB_FACT_MEMORY, address);
	if (in && out && in->len == out->len && !memcmp(in->data, out->data, in->len))
		out = NULL;

	if (in)
		print_target(p, type, in);
	else if (!out || type->capture)
		sb_put_address(&p->out, address);
	if (out && type->capture)
		sb_puts(&p->out, " => ");
	if (out)
		print_target(p, type, out);
}
