/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Netlink
 *
 * Messages as text, in a reader. A family is a table of messages, and a message is a
 * layout: a struct, then attributes. One engine walks them, and trusts no length.
 *
 * The tables are also the list of what may be shown. Bytes that no table gives a type can be
 * a key, so they print as their length unless string_size asks for more.
 *
 * scripts/fuzz.sh builds this folder in user space.
 */
#ifndef SB_NETLINK_H
#define SB_NETLINK_H

#include "decode/net/net.h"

/* What earlier parts of a message say of later ones. A nest's changes end with it. */
struct sb_nl_scope {
	struct sb_bytes kinds[2];	/* of a link or a qdisc; of a link's master */
	u16 flags;			/* nlmsg_flags */
	u8 af;				/* the first byte after the header, mostly an AF_ number */
	u8 depth;
};

/* The printer that this folder's types are given is always part of one of these. */
struct sb_nl_walk {
	struct sb_printer p;
	const struct sb_messages *messages;
	const struct sb_nl_family *family;
	struct sb_nl_scope scope;
};

static inline struct sb_nl_walk *sb_nl_walk_of(struct sb_printer *p)
{
	return container_of(p, struct sb_nl_walk, p);
}

static inline const struct sb_nl_scope *sb_nl_scope_of(struct sb_view *view)
{
	return &container_of(view, struct sb_nl_walk, p.view)->scope;
}

/* What is left of @mem after @len bytes. */
static inline struct sb_bytes sb_nl_after(struct sb_bytes mem, u64 len)
{
	len = min_t(u64, len, mem.len);
	return (struct sb_bytes){ mem.data + len, mem.len - len, mem.cut };
}

/* The first @len bytes of @mem. They are cut if it has fewer. */
static inline struct sb_bytes sb_nl_first(struct sb_bytes mem, u64 len)
{
	return (struct sb_bytes){ mem.data, min_t(u64, len, mem.len), len > mem.len };
}

/*
 * layout.c. There are over a thousand members and attributes, and a pointer costs 32 bytes in
 * the module's file. So names lie in the tables, and a plain number needs no type.
 */
struct sb_nl_member {
	char name[32];
	const struct sb_type *type;
	u16 offset;
	u16 size;
	u8 shift;		/* with @bits, a bit-field */
	u8 bits;
};

#define SB_NL_PLACE(ctype, member) \
	.offset = offsetof(ctype, member), .size = sizeof_field(ctype, member)

#define SB_NL_MEMBER(ctype, member, type)	{ #member, &(type), SB_NL_PLACE(ctype, member) }
/* An unsigned number. */
#define SB_NL_PLAIN(ctype, member)		{ #member, SB_NL_PLACE(ctype, member) }
/* For one that the oldest supported kernel's headers lack, or a bit-field. */
#define SB_NL_MEMBER_AT(at, ctype, member, type, ...) \
	{ #member, &(type), (at), sizeof(ctype), __VA_ARGS__ }

/* A table of attributes is indexed by their numbers. */
struct sb_nl_attr {
	char name[48];
	const struct sb_type *type;
};

extern const struct sb_type sb_nl_opaque;

#define SB_NL_ATTR(attr, kind) \
	[attr] = { #attr, &(kind) }
/* An unsigned number of any width. */
#define SB_NL_NUMBER(attr) \
	[attr] = { #attr }
/* It has a name, and nothing vouches for its bytes. */
#define SB_NL_OPAQUE(attr) \
	[attr] = { #attr, &sb_nl_opaque }
/* For one that the oldest supported kernel's headers lack. */
#define SB_NL_ATTR_AS(attr, number, kind) \
	[number] = { #attr, &(kind) }

/**
 * struct sb_nl_layout - a struct, attributes, or the one and then the others
 * @type: with the struct's size
 * @members: in the order of their places. A struct with none is opaque.
 * @rest: prints the fields after the struct. If NULL, what follows is opaque.
 * @attrs: those with names
 * @each: in a list, the type of all the others.
 * @nr_members: how many of those there are
 * @nr_attrs: one more than the highest number in @attrs
 */
struct sb_nl_layout {
	struct sb_type type;
	const struct sb_nl_member *members;
	void (*rest)(struct sb_printer *p, const struct sb_nl_layout *layout, struct sb_bytes mem);
	const struct sb_nl_attr *attrs;
	const struct sb_type *each;
	u16 nr_members;
	u16 nr_attrs;
};

/* A layout begins with one of these three. */
#define SB_NL_STRUCT(ctype, table) \
	SB_NL_SKIP(ctype, ctype), .members = (table), .nr_members = ARRAY_SIZE(table)
#define SB_NL_SKIP(native, compat) \
	.type = { .print_mem = sb_nl_print_layout, SB_SIZES(native, compat) }
#define SB_NL_NO_STRUCT		.type = { .print_mem = sb_nl_print_layout }
/* One of these may follow. */
#define SB_NL_NUMBERED		.rest = sb_nl_put_attrs
#define SB_NL_ATTRS(table)	SB_NL_NUMBERED, .attrs = (table), .nr_attrs = ARRAY_SIZE(table)

/* Layouts with no name of their own, as types. */
#define SB_NL_TYPE(...)			(((const struct sb_nl_layout){ __VA_ARGS__ }).type)
#define SB_NL_FIXED(ctype, table)	SB_NL_TYPE(SB_NL_STRUCT(ctype, table))
#define SB_NL_NEST(table)		SB_NL_TYPE(SB_NL_NO_STRUCT, SB_NL_ATTRS(table))
#define SB_NL_LIST(element) \
	SB_NL_TYPE(SB_NL_NO_STRUCT, SB_NL_NUMBERED, .each = &(element))

/* Likely attributes, of which nothing is known; and bytes of which nothing is. */
extern const struct sb_nl_layout sb_nl_unknown_nest, sb_nl_unknown;

void sb_nl_begin_field(struct sb_printer *p);
void sb_nl_put_key(struct sb_printer *p, const char *name);
void sb_nl_put_attr_name(struct sb_printer *p, const struct sb_nl_layout *layout, u32 number);
void sb_nl_put_opaque(struct sb_printer *p, struct sb_bytes mem);
void sb_nl_put_rest(struct sb_printer *p, struct sb_bytes mem);
void sb_nl_put_attrs(struct sb_printer *p, const struct sb_nl_layout *layout, struct sb_bytes mem);
void sb_nl_put_fields(struct sb_printer *p, const struct sb_type *layout, struct sb_bytes mem);
void sb_nl_print_layout(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem);
void sb_nl_print_chain(struct sb_printer *p, const struct sb_type *layout, struct sb_bytes mem,
		       size_t len_offset, size_t len_size);
void sb_nl_print_value(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem);

/* values.c: A plain number may be narrower than its type, so sb_u64 serves for all widths. */
extern const struct sb_type sb_nl_flag, sb_nl_hardware, sb_nl_numbers, sb_nl_big_endian;
/* By the message's address family. */
extern const struct sb_type sb_nl_address;
/* A string, which also chooses for the SB_NL_BY_KIND() types after it. */
extern const struct sb_type sb_nl_kind, sb_nl_master_kind;

/* A layout for an array, whose places have the names of @table from the number @first on. */
#define SB_NL_NAMED(table, element, first)						\
	.type = { .print_mem = sb_nl_print_named, .target = &(element), .limit = (first) },	\
	.attrs = (table), .nr_attrs = ARRAY_SIZE(table)

/* Over a table of SB_WHEN(). With no match it is opaque, unless .otherwise is given. */
#define SB_NL_BY_AF(table)	.select = sb_nl_choose_by_af, .choices = (table)
/* One type in a request, and another in a reply. */
#define SB_NL_BY_ROLE(request, reply) \
	.select = sb_nl_choose_by_role, .target = &(request), .otherwise = &(reply)
/* Over a table of kinds and their types, which ends with {}. */
#define SB_NL_BY_KIND(which, table) \
	SB_NL_TYPE(.type = { .select = sb_nl_choose_by_kind, .key_slot = (which) }, \
		   .attrs = (table))

u64 sb_nl_load_big_endian(struct sb_bytes mem);
void sb_nl_print_named(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem);
const struct sb_type *sb_nl_choose_by_af(struct sb_view *view, const struct sb_type *type);
const struct sb_type *sb_nl_choose_by_role(struct sb_view *view, const struct sb_type *type);
const struct sb_type *sb_nl_choose_by_kind(struct sb_view *view, const struct sb_type *type);

/* message.c: What the upper bits of nlmsg_flags mean. */
enum sb_nl_verb { SB_NL_OTHER, SB_NL_GET, SB_NL_NEW, SB_NL_DEL, SB_NL_ACK, SB_NL_MAY_DUMP };

struct sb_nl_message {
	char name[29];
	u8 verb;
	u16 number;
	const struct sb_type *body;	/* a layout, or a choice of them. If NULL, it is opaque */
};

#define SB_NL_MESSAGE(name, verb, body)		{ #name, SB_NL_##verb, (name), &(body) }
#define SB_NL_OPAQUE_MESSAGE(name, verb)	{ #name, SB_NL_##verb, (name) }

/**
 * struct sb_nl_family - one netlink protocol
 * @messages: it ends with {}
 * @other: stands for the messages that are not in it
 * @print_unframed: prints a datagram that is no row of messages, or returns false
 */
struct sb_nl_family {
	const struct sb_nl_message *messages;
	struct sb_nl_message other;
	bool (*print_unframed)(struct sb_printer *p, struct sb_bytes datagram);
};

void sb_nl_print_message(struct sb_printer *p, struct sb_bytes message);
void sb_print_netlink(struct sb_printer *p, const struct sb_messages *messages);

/* The families, each in the file of its name, or else in generic.c. */
extern const struct sb_nl_family sb_nl_route, sb_nl_sock_diag, sb_nl_audit, sb_nl_uevent;
extern const struct sb_nl_family sb_nl_generic, sb_nl_netfilter, sb_nl_xfrm;

/* What the files of a family have in common. */
extern const struct sb_nl_layout sb_nl_policy;

extern const struct sb_nl_layout sb_nl_link, sb_nl_link_info, sb_nl_bridge_port;
extern const struct sb_nl_layout sb_nl_fib_route, sb_nl_fib_rule, sb_nl_fib_nexthop;
extern const struct sb_nl_layout sb_nl_neighbour, sb_nl_neighbour_table, sb_nl_tc, sb_nl_actions;
extern const struct sb_type sb_nl_link_stats, sb_nl_af_spec, sb_nl_protocol_info;
extern const struct sb_type sb_nl_route_af, sb_nl_route_scope, sb_nl_route_type;
extern const struct sb_type sb_nl_route_protocol;

extern const struct sb_nl_layout sb_nl_inet_request, sb_nl_inet_old_request, sb_nl_inet_reply;
extern const struct sb_type sb_nl_socket_state, sb_nl_socket_states;
extern const struct sb_nl_layout sb_nl_socket_memory;

#endif
