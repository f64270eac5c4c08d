// SPDX-License-Identifier: GPL-2.0
/* The values that all families have, and types that go by the rest of their message. */
#include <uapi/linux/rtnetlink.h>

#include "netlink.h"

/* MAX_ADDR_LEN */
#define HARDWARE_MAX	32

static void print_flag(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	if (mem.len)
		sb_nl_print_value(p, &sb_u8, mem);
	else
		sb_puts(&p->out, "true");
}

static void print_hardware(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	u32 at;

	if (!mem.len || mem.len > HARDWARE_MAX) {
		sb_nl_put_opaque(p, mem);
		return;
	}
	for (at = 0; at < mem.len; at++) {
		if (at)
			sb_putc(&p->out, ':');
		sb_put_hex_digits(&p->out, sb_load(mem, at, 1), 2);
	}
}

/* Among the families of IP, the length tells the version: a bridge's entries have either. */
static void print_address(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	u8 af = sb_nl_walk_of(p)->scope.af;
	bool is_ip = af == AF_UNSPEC || af == AF_INET || af == AF_INET6 || af == AF_BRIDGE ||
		     af == RTNL_FAMILY_IPMR || af == RTNL_FAMILY_IP6MR;

	if (is_ip && mem.len == sb_sizeof(&p->view, &sb_in_addr))
		sb_print_mem(p, &sb_in_addr, mem);
	else if (is_ip && mem.len == sb_sizeof(&p->view, &sb_in6_addr))
		sb_print_mem(p, &sb_in6_addr, mem);
	else
		print_hardware(p, type, mem);
}

u64 sb_nl_load_big_endian(struct sb_bytes mem)
{
	u64 value = 0;
	u32 at;

	for (at = 0; at < mem.len; at++)
		value = value << BITS_PER_BYTE | sb_load(mem, at, 1);
	return value;
}

static void print_big_endian(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	if (mem.len && mem.len <= sizeof(u64))
		sb_put_unsigned(&p->out, sb_nl_load_big_endian(mem));
	else
		sb_nl_put_opaque(p, mem);
}

static void print_kind(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_nl_walk_of(p)->scope.kinds[type->key_slot] =
		sb_nl_first(mem, strnlen(mem.data, mem.len));
	sb_print_mem(p, &sb_chars, mem);
}

const struct sb_type sb_nl_flag = { .print_mem = print_flag };
const struct sb_type sb_nl_hardware = { .print_mem = print_hardware };
const struct sb_type sb_nl_address = { .print_mem = print_address };
const struct sb_type sb_nl_numbers = { SB_ARRAY(sb_uint) };
const struct sb_type sb_nl_big_endian = { .print_mem = print_big_endian };
const struct sb_type sb_nl_kind = { .print_mem = print_kind, .key_slot = 0 };
const struct sb_type sb_nl_master_kind = { .print_mem = print_kind, .key_slot = 1 };

void sb_nl_print_named(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	const struct sb_nl_layout *layout = container_of(type, struct sb_nl_layout, type);
	u32 size = sb_sizeof(&p->view, type->target), i;

	sb_putc(&p->out, '{');
	for (i = 0; i < mem.len / size; i++) {
		sb_nl_begin_field(p);
		sb_nl_put_attr_name(p, layout, type->limit + i);
		sb_print_mem(p, type->target, (struct sb_bytes){ mem.data + i * size, size });
	}
	sb_puts(&p->out, " }");
}

const struct sb_type *sb_nl_choose_by_af(struct sb_view *view, const struct sb_type *type)
{
	const struct sb_choice *choice;

	for (choice = type->choices; choice->valid; choice++)
		if (choice->key == sb_nl_scope_of(view)->af)
			return choice->type;
	return type->otherwise;
}

const struct sb_type *sb_nl_choose_by_role(struct sb_view *view, const struct sb_type *type)
{
	return sb_nl_scope_of(view)->flags & NLM_F_REQUEST ? type->target : type->otherwise;
}

const struct sb_type *sb_nl_choose_by_kind(struct sb_view *view, const struct sb_type *type)
{
	const struct sb_nl_attr *choice = container_of(type, struct sb_nl_layout, type)->attrs;
	struct sb_bytes kind = sb_nl_scope_of(view)->kinds[type->key_slot];

	for (; *choice->name; choice++)
		if (strlen(choice->name) == kind.len && !memcmp(choice->name, kind.data, kind.len))
			return choice->type;
	return &sb_nl_unknown_nest.type;
}
