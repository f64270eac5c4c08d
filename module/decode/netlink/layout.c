// SPDX-License-Identifier: GPL-2.0
/* The engine: a struct's members and the attributes after it, as the fields of one { }. */
#include <linux/nospec.h>
#include <uapi/linux/netlink.h>

#include "netlink.h"

/* It bounds the stack. The settings of a veth's peer, echoed in an error, take 7. */
#define DEPTH_MAX	10

const struct sb_nl_layout sb_nl_unknown_nest = { SB_NL_NO_STRUCT, SB_NL_NUMBERED };
const struct sb_nl_layout sb_nl_unknown = { SB_NL_NO_STRUCT };

void sb_nl_begin_field(struct sb_printer *p)
{
	if (p->out.pos[-1] != '{')
		sb_putc(&p->out, ',');
	sb_putc(&p->out, ' ');
}

void sb_nl_put_key(struct sb_printer *p, const char *name)
{
	sb_nl_begin_field(p);
	sb_puts(&p->out, name);
	sb_puts(&p->out, ": ");
}

/* The one way in which bytes that no table vouches for reach a line. */
void sb_nl_put_opaque(struct sb_printer *p, struct sb_bytes mem)
{
	u32 shown = sb_nl_walk_of(p)->messages->shown;

	if (shown) {
		sb_put_quoted(&p->out, mem.data, min(mem.len, shown), mem.cut || mem.len > shown);
	} else if (mem.cut) {
		sb_puts(&p->out, "...");
	} else {
		sb_putc(&p->out, '<');
		sb_put_unsigned(&p->out, mem.len);
		sb_puts(&p->out, mem.len == 1 ? " byte>" : " bytes>");
	}
}

static void print_opaque(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_nl_put_opaque(p, mem);
}

const struct sb_type sb_nl_opaque = { .print_mem = print_opaque };

/* What is left over, if anything is, as a field with no name. */
void sb_nl_put_rest(struct sb_printer *p, struct sb_bytes mem)
{
	if (!mem.len && !mem.cut)
		return;
	sb_nl_begin_field(p);
	if (mem.len)
		sb_nl_put_opaque(p, mem);
	else
		sb_puts(&p->out, "...");
}

static bool is_layout(const struct sb_type *type)
{
	return type->print_mem == sb_nl_print_layout;
}

/* Bytes of another size than the table's are something else, which it does not vouch for. */
static bool fits(const struct sb_view *view, const struct sb_type *type, struct sb_bytes mem)
{
	u32 size = sb_sizeof(view, type);

	if (is_layout(type))
		return true;
	if (mem.cut)
		return false;
	if (!type->print_mem)
		return mem.len && mem.len <= size && !(mem.len & (mem.len - 1));
	if (type->target)
		return !(mem.len % sb_sizeof(view, type->target));
	return !size || mem.len == size;
}

/* @type may be NULL. */
void sb_nl_print_value(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	type = sb_resolve(&p->view, type);
	if (type && fits(&p->view, type, mem))
		sb_print_mem(p, type, mem);
	else
		sb_nl_put_opaque(p, mem);
}

/* The size of the attribute that @mem begins with, or 0 if it begins with none. */
static u32 attr_size(struct sb_bytes mem)
{
	u32 size = sb_load_member(mem, struct nlattr, nla_len);

	return mem.len >= NLA_HDRLEN && size >= NLA_HDRLEN && (size <= mem.len || mem.cut) ?
	       size : 0;
}

/* Where it is only a guess that there are attributes, they have to add up. */
static bool is_all_attrs(struct sb_bytes mem)
{
	while (attr_size(mem))
		mem = sb_nl_after(mem, NLA_ALIGN(attr_size(mem)));
	return mem.len < (mem.cut ? NLA_HDRLEN : 1);
}

static const struct sb_nl_attr *find_attr(const struct sb_nl_layout *layout, u32 number)
{
	const struct sb_nl_attr *attr;

	if (number >= layout->nr_attrs)
		return NULL;
	attr = &layout->attrs[array_index_nospec(number, layout->nr_attrs)];
	return *attr->name ? attr : NULL;
}

void sb_nl_put_attr_name(struct sb_printer *p, const struct sb_nl_layout *layout, u32 number)
{
	const struct sb_nl_attr *attr = find_attr(layout, number);

	if (attr)
		sb_puts(&p->out, attr->name);
	else
		sb_put_unsigned(&p->out, number);
	sb_puts(&p->out, ": ");
}

static void put_attr(struct sb_printer *p, const struct sb_nl_layout *layout, u16 nla_type,
		     struct sb_bytes value)
{
	const struct sb_nl_attr *attr = find_attr(layout, nla_type & NLA_TYPE_MASK);
	const struct sb_type *type = attr ? attr->type ?: &sb_u64 : layout->each ?: &sb_nl_opaque;

	if (type == &sb_nl_opaque && nla_type & NLA_F_NESTED)
		type = &sb_nl_unknown_nest.type;

	sb_nl_begin_field(p);
	if (nla_type & NLA_F_NESTED)
		sb_puts(&p->out, "NLA_F_NESTED|");
	if (nla_type & NLA_F_NET_BYTEORDER)
		sb_puts(&p->out, "NLA_F_NET_BYTEORDER|");
	sb_nl_put_attr_name(p, layout, nla_type & NLA_TYPE_MASK);
	sb_nl_print_value(p, type, value);
}

void sb_nl_put_attrs(struct sb_printer *p, const struct sb_nl_layout *layout, struct sb_bytes mem)
{
	bool are_attrs = layout->attrs || layout->each || is_all_attrs(mem);
	u32 size;

	while (are_attrs && (size = attr_size(mem))) {
		put_attr(p, layout, sb_load_member(mem, struct nlattr, nla_type),
			 sb_nl_after(sb_nl_first(mem, size), NLA_HDRLEN));
		if (size > mem.len)
			return;
		mem = sb_nl_after(mem, NLA_ALIGN(size));
	}
	sb_nl_put_rest(p, mem);
}

/*
 * Kernels and programs of other ages have shorter structs, so only whole members show.
 * Returns where the last of those ends, or @size if none is missing.
 */
static u32 put_members(struct sb_printer *p, const struct sb_nl_layout *layout,
		       struct sb_bytes whole, u32 size)
{
	u32 end = 0, i;

	for (i = 0; i < layout->nr_members; i++) {
		const struct sb_nl_member *member = &layout->members[i];
		struct sb_bytes mem = sb_nl_first(sb_nl_after(whole, member->offset), member->size);
		u8 bits;

		if (mem.cut)
			return end;
		end = member->offset + member->size;
		if (member->bits) {
			bits = sb_load(mem, 0, 1) >> member->shift & (BIT(member->bits) - 1);
			mem.data = &bits;
		}
		sb_nl_put_key(p, member->name);
		sb_nl_print_value(p, member->type ?: &sb_u64, mem);
	}
	return size;
}

/* Into a { } that is open. @type is a layout's. */
void sb_nl_put_fields(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	const struct sb_nl_layout *layout = container_of(type, struct sb_nl_layout, type);
	u32 size = sb_sizeof(&p->view, type), end = 0;

	if (layout->members) {
		end = put_members(p, layout, mem, size);
	} else if (size <= mem.len) {
		sb_nl_put_rest(p, sb_nl_first(mem, size));
		end = size;
	}
	if (end == size && layout->rest)
		layout->rest(p, layout, sb_nl_after(mem, NLMSG_ALIGN(size)));
	else
		sb_nl_put_rest(p, sb_nl_after(mem, end));
}

void sb_nl_print_layout(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	struct sb_nl_scope *scope = &sb_nl_walk_of(p)->scope, outer = *scope;

	if (scope->depth == DEPTH_MAX) {
		sb_nl_put_opaque(p, mem);
		return;
	}
	scope->depth++;
	sb_putc(&p->out, '{');
	sb_nl_put_fields(p, type, mem);
	sb_puts(&p->out, " }");
	*scope = outer;
}

/* A list of one layout, whose struct has the length of each at @len_offset. */
void sb_nl_print_chain(struct sb_printer *p, const struct sb_type *layout, struct sb_bytes mem,
		       size_t len_offset, size_t len_size)
{
	sb_putc(&p->out, '[');
	while (mem.len) {
		u32 len = sb_load(mem, len_offset, len_size);

		if (len < sb_sizeof(&p->view, layout) || len > mem.len) {
			sb_nl_put_opaque(p, mem);
			break;
		}
		sb_nl_print_layout(p, layout, sb_nl_first(mem, len));
		mem = sb_nl_after(mem, NLA_ALIGN(len));
		if (mem.len)
			sb_puts(&p->out, ", ");
	}
	sb_putc(&p->out, ']');
}
