// SPDX-License-Identifier: GPL-2.0
/*
 * Captures and prints any struct that has a layout. The struct is one fact, and a flexible
 * array after it another. A hidden member is wiped from those, and is a data fact of its own
 * if string_size asks, so it reaches no other instance.
 */
#include "layout.h"

#define STRUCT_MAX	SZ_4K
#define STEP_COST	160

/* The arms of a union have one address. */
static u64 data_key(const struct sb_ioctl_part *part)
{
	return part->address ^ part->size << 48;
}

static bool is_flexible(const struct sb_ioctl_field *field)
{
	return !field->size;
}

static struct sb_ioctl_walk walk_of(const struct sb_view *view, unsigned int first,
				    const struct sb_ioctl_part *whole)
{
	return (struct sb_ioctl_walk){
		.next = &sb_ioctl_fields[first], .whole = *whole,
		.is_output = view->slot & SB_OUTPUT,
	};
}

static void capture_part(struct sb_capture *cap, const struct sb_ioctl_field *field,
			 struct sb_ioctl_part *part);

static void capture_members(struct sb_capture *cap, unsigned int first,
			    const struct sb_ioctl_part *whole)
{
	struct sb_ioctl_walk walk = walk_of(&cap->view, first, whole);
	const struct sb_ioctl_field *field;
	struct sb_ioctl_part member;

	while ((field = sb_ioctl_next_member(&walk, &member)))
		capture_part(cap, field, &member);
}

static void capture_hidden(struct sb_capture *cap, const struct sb_ioctl_part *part)
{
	if (part->size)
		sb_capture_data_as(cap, data_key(part), part->address, part->size);
	memset((void *)part->mem.data, 0, part->mem.len);
}

static void capture_array(struct sb_capture *cap, const struct sb_ioctl_field *field,
			  struct sb_ioctl_part *array)
{
	const struct sb_ioctl_field *element = &sb_ioctl_fields[field->target];
	u32 most = SB_ARRAY_LIMIT * element->size, at;

	if (is_flexible(field) && array->size) {
		const struct sb_fact *fact;

		fact = sb_capture_part(cap, array->address, array->address, array->size, most);
		if (!fact)
			return;
		array->mem = sb_bytes_of(fact);
	}
	if (element->flags & SB_FIELD_PLAIN)
		return;
	for (at = 0; at < min(array->mem.len, most); at += element->size) {
		struct sb_ioctl_part part = sb_ioctl_part_of(array, at, element->size);

		capture_part(cap, element, &part);
	}
}

/* The generator bounds how deep this goes, and counts its steps. */
static void capture_part(struct sb_capture *cap, const struct sb_ioctl_field *field,
			 struct sb_ioctl_part *part)
{
	if (field->flags & SB_FIELD_PLAIN)
		return;
	if (field->flags & SB_FIELD_HIDDEN)
		capture_hidden(cap, part);
	else if (field->kind == SB_FIELD_STRUCT)
		capture_members(cap, field->target, part);
	else if (field->kind == SB_FIELD_ARRAY)
		capture_array(cap, field, part);
	else if (!part->mem.cut)
		sb_capture_contents(cap, sb_ioctl_types[field->target], part->mem);
}

static void print_part(struct sb_printer *p, const struct sb_ioctl_field *field,
		       struct sb_ioctl_part *part);

static bool is_number(const struct sb_ioctl_field *field)
{
	return field->kind == SB_FIELD_VALUE && !sb_ioctl_types[field->target]->print_mem;
}

static bool is_missing(const struct sb_ioctl_field *field, const struct sb_ioctl_part *part)
{
	if (!part->is_revealed && (field->flags & SB_FIELD_HIDDEN || is_flexible(field)))
		return false;
	return part->mem.cut && (!part->mem.len || is_number(field));
}

static void print_members(struct sb_printer *p, unsigned int first,
			  const struct sb_ioctl_part *whole)
{
	struct sb_ioctl_walk walk = walk_of(&p->view, first, whole);
	const struct sb_ioctl_field *field;
	struct sb_ioctl_part member;
	const char *separator = " ";

	sb_putc(&p->out, '{');
	while ((field = sb_ioctl_next_member(&walk, &member)) && !is_missing(field, &member)) {
		sb_puts(&p->out, separator);
		separator = ", ";
		sb_puts(&p->out, &sb_ioctl_member_names[field->name]);
		sb_puts(&p->out, ": ");
		print_part(p, field, &member);
	}
	if (field || walk.is_cut || walk.has_arms != walk.has_arm || whole->mem.cut)
		sb_printf(&p->out, "%s...", separator);
	sb_puts(&p->out, " }");
}

static void print_array(struct sb_printer *p, const struct sb_ioctl_field *field,
			struct sb_ioctl_part *array)
{
	const struct sb_ioctl_field *element = &sb_ioctl_fields[field->target];
	u32 at;

	if (is_flexible(field) && !array->is_revealed) {
		const struct sb_fact *fact = sb_fact(&p->view, SB_FACT_MEMORY, array->address);

		array->mem = fact ? sb_bytes_of(fact) : (struct sb_bytes){};
	}
	sb_putc(&p->out, '[');
	for (at = 0; at < array->mem.len && at < SB_ARRAY_LIMIT * element->size;
	     at += element->size) {
		struct sb_ioctl_part part = sb_ioctl_part_of(array, at, element->size);

		if (is_missing(element, &part))
			break;
		if (at)
			sb_puts(&p->out, ", ");
		print_part(p, element, &part);
	}
	if (at < array->size)
		sb_puts(&p->out, at ? ", ..." : "...");
	sb_putc(&p->out, ']');
}

/* Gives a hidden member its bytes, if string_size kept them. */
static bool reveal(struct sb_view *view, const struct sb_ioctl_field *field,
		   struct sb_ioctl_part *part)
{
	const struct sb_fact *fact = sb_fact(view, SB_FACT_DATA, data_key(part));

	if (!fact || (fact->cut && is_number(field)))
		return false;
	part->mem = sb_bytes_of(fact);
	part->is_revealed = true;
	return true;
}

static void print_part(struct sb_printer *p, const struct sb_ioctl_field *field,
		       struct sb_ioctl_part *part)
{
	if (is_flexible(field) && !(field->flags & SB_FIELD_COUNTED))
		sb_puts(&p->out, "[...]");
	else if (field->flags & SB_FIELD_HIDDEN && !part->is_revealed &&
		 !reveal(&p->view, field, part))
		sb_printf(&p->out, "<%llu bytes>", part->size);
	else if (field->kind == SB_FIELD_STRUCT)
		print_members(p, field->target, part);
	else if (field->kind == SB_FIELD_ARRAY)
		print_array(p, field, part);
	else if (is_number(field))
		sb_print(p, sb_ioctl_types[field->target], sb_ioctl_number(field, part->mem));
	else
		sb_print_mem(p, sb_ioctl_types[field->target], part->mem);
}

/* The call's layout, and how many bytes of it the program passes. */
static const struct sb_ioctl_layout *layout_of(struct sb_view *view, u32 *size)
{
	const struct sb_ioctl *command = sb_ioctl_if_sure(view);
	const struct sb_ioctl_layout *layout;
	u32 given = _IOC_SIZE(sb_ioctl_cmd_of(view));

	if (!command)
		return sb_ioctl_layouts;
	layout = &sb_ioctl_layouts[command->layout[view->is_32bit]];
	*size = layout->size;
	if (given == _IOC_SIZE(command->number[view->is_32bit]))
		return layout;
	*size = given;
	/* DRM's structs grow at their ends. Elsewhere, another size is another struct. */
	return command->flags & SB_IOCTL_RESIZABLE && given ? layout : sb_ioctl_layouts;
}

static void capture_struct(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	u32 size = 0;
	const struct sb_ioctl_layout *layout = layout_of(&cap->view, &size);
	u32 most = min_t(u32, layout->size, STRUCT_MAX);
	const struct sb_fact *fact;

	if (!address || !most || (cap->returning && !sb_succeeded(cap->view.call)))
		return;
	if (sb_ioctl_is_foreign(cap, sb_ioctl_if_sure(&cap->view)))
		return;
	/* The walk is paid for first: one that stopped halfway would leave secrets behind. */
	if (layout->steps && !sb_capture_afford(cap, layout->steps * STEP_COST + 2 * most))
		return;
	fact = sb_capture_part(cap, address, address, size, most);
	if (fact && layout->steps)
		capture_members(cap, layout->first,
				&(struct sb_ioctl_part){ sb_bytes_of(fact), address, size });
}

static void print_fact(struct sb_printer *p, const struct sb_fact *fact)
{
	u32 size = 0;
	const struct sb_ioctl_layout *layout = layout_of(&p->view, &size);
	struct sb_ioctl_part whole = { sb_bytes_of(fact), fact->key, size };
	u8 slot = p->view.slot;

	whole.mem.cut = size > layout->size;
	p->view.slot = fact->slot;
	print_members(p, layout->first, &whole);
	p->view.slot = slot;
}

static void print_struct(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	const struct sb_fact *in = sb_fact(&p->view, SB_FACT_MEMORY, address), *out;
	char *before = p->out.pos, *arrow, *after;

	out = sb_fact_in(&p->view, p->view.slot | SB_OUTPUT, SB_FACT_MEMORY, address);
	if (in || (out && !type->capture))
		print_fact(p, in ?: out);
	else
		sb_put_address(&p->out, address);
	if (!out || !type->capture)
		return;

	/* What changed may be in any of several facts, or not be shown, so the texts decide. */
	arrow = p->out.pos;
	sb_puts(&p->out, " => ");
	after = p->out.pos;
	print_fact(p, out);
	if (p->out.pos < p->out.end && p->out.pos - after == arrow - before &&
	    !memcmp(before, after, arrow - before))
		p->out.pos = arrow;
}

static const struct sb_type *select_direction(struct sb_view *view, const struct sb_type *type)
{
	static const struct sb_type by_direction[] = {
		[SB_IOCTL_NO_LAYOUT] = { .print = sb_print_hex, SB_WORD },
		[SB_IOCTL_IN] = { .print = print_struct, .capture = capture_struct, SB_WORD },
		[SB_IOCTL_OUT] = { .print = print_struct, .capture_out = capture_struct, SB_WORD },
		[SB_IOCTL_INOUT] = {
			.print = print_struct, .capture = capture_struct,
			.capture_out = capture_struct, SB_WORD, .flags = SB_NO_RETRY,
		},
	};
	u32 size;

	return &by_direction[layout_of(view, &size)->direction];
}

const struct sb_type sb_ioctl_struct = { .select = select_direction };
