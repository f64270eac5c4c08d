// SPDX-License-Identifier: GPL-2.0
/* Socket addresses. */
#include <linux/if_arp.h>
#include <linux/if_packet.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/netlink.h>
#include <linux/un.h>

#include "net.h"

static void print_in_addr(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_printf(&p->out, "%pI4", mem.data);
}

static void print_in6_addr(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_printf(&p->out, "%pI6c", mem.data);
}

static void print_port(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_put_unsigned(&p->out, ntohs((__force __be16)value));
}

static void print_flowinfo(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	sb_put_unsigned(&p->out, ntohl((__force __be32)value));
}

static void print_unix_name(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_put_unix_name(&p->out, mem.data, mem.len, SB_ESCAPE_STRING);
}

/* @mem is sll_halen and the bytes that it counts. */
static void print_link_addr(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	const u8 *halen = mem.data;
	int len = min_t(int, *halen, mem.len - 1);

	sb_printf(&p->out, "[%*phC%s]", len, halen + 1, len < *halen ? "..." : "");
}

static void print_raw(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_put_quoted(&p->out, mem.data, mem.len, false);
}

const struct sb_type sb_in_addr = { SB_SIZE(struct in_addr), .print_mem = print_in_addr };
const struct sb_type sb_in6_addr = { SB_SIZE(struct in6_addr), .print_mem = print_in6_addr };
const struct sb_type sb_port = { SB_SIZE(u16), .print = print_port };

static const struct sb_type flowinfo = { SB_SIZE(u32), .print = print_flowinfo };
static const struct sb_type unix_name = { .print_mem = print_unix_name };
static const struct sb_type link_addr = { .print_mem = print_link_addr };
static const struct sb_type raw = { .print_mem = print_raw };

static const struct sb_name hardware_names[] = {
	SB_NAME(ARPHRD_NETROM),
	SB_NAME(ARPHRD_ETHER),
	SB_NAME(ARPHRD_INFINIBAND),
	SB_NAME(ARPHRD_CAN),
	SB_NAME(ARPHRD_PPP),
	SB_NAME(ARPHRD_RAWIP),
	SB_NAME(ARPHRD_TUNNEL),
	SB_NAME(ARPHRD_TUNNEL6),
	SB_NAME(ARPHRD_LOOPBACK),
	SB_NAME(ARPHRD_SIT),
	SB_NAME(ARPHRD_IPGRE),
	SB_NAME(ARPHRD_IEEE80211),
	SB_NAME(ARPHRD_IEEE80211_RADIOTAP),
	SB_NAME(ARPHRD_IEEE802154),
	SB_NAME(ARPHRD_IP6GRE),
	SB_NAME(ARPHRD_NETLINK),
	SB_NAME(ARPHRD_6LOWPAN),
	SB_NAME(ARPHRD_NONE),
	SB_NAME(ARPHRD_VOID),
	{}
};

static const struct sb_name packet_names[] = {
	SB_NAME(PACKET_HOST),
	SB_NAME(PACKET_BROADCAST),
	SB_NAME(PACKET_MULTICAST),
	SB_NAME(PACKET_OTHERHOST),
	SB_NAME(PACKET_OUTGOING),
	SB_NAME(PACKET_LOOPBACK),
	SB_NAME(PACKET_USER),
	SB_NAME(PACKET_KERNEL),
	{}
};

const struct sb_type sb_hardware_type = { SB_ENUM(hardware_names, u16), .prefix = "ARPHRD_" };

static const struct sb_type packet_type = { SB_ENUM(packet_names, u8), .prefix = "PACKET_" };

/* The family, and all that follows it. */
#define FAMILY(name)	SB_MEMBER_AT(0, sa_family_t, name, sb_socket_family, .brief = SB_BARE)
#define REST(name, at, kind, ...) \
	SB_MEMBER_AT(at, struct sockaddr_storage, name, kind, __VA_ARGS__)

static const struct sb_member unix_members[] = {
	FAMILY(sun_family),
	REST(sun_path, offsetof(struct sockaddr_un, sun_path), unix_name, .brief = SB_BARE),
	{}
};

static const struct sb_member inet_members[] = {
	FAMILY(sin_family),
	SB_MEMBER(struct sockaddr_in, sin_port, sb_port),
	SB_MEMBER(struct sockaddr_in, sin_addr, sb_in_addr, .brief = SB_BARE),
	{}
};

static const struct sb_member inet6_members[] = {
	FAMILY(sin6_family),
	SB_MEMBER(struct sockaddr_in6, sin6_port, sb_port),
	SB_MEMBER(struct sockaddr_in6, sin6_flowinfo, flowinfo, .optional = true),
	SB_MEMBER(struct sockaddr_in6, sin6_addr, sb_in6_addr, .brief = SB_BARE),
	SB_MEMBER(struct sockaddr_in6, sin6_scope_id, sb_uint, .optional = true),
	{}
};

static const struct sb_member netlink_members[] = {
	FAMILY(nl_family),
	SB_MEMBER(struct sockaddr_nl, nl_pid, sb_uint),
	SB_MEMBER(struct sockaddr_nl, nl_groups, sb_hex32),
	{}
};

static const struct sb_member packet_members[] = {
	FAMILY(sll_family),
	SB_MEMBER(struct sockaddr_ll, sll_protocol, sb_ethernet_protocol),
	SB_MEMBER(struct sockaddr_ll, sll_ifindex, sb_int),
	SB_MEMBER(struct sockaddr_ll, sll_hatype, sb_hardware_type),
	SB_MEMBER(struct sockaddr_ll, sll_pkttype, packet_type),
	SB_MEMBER(struct sockaddr_ll, sll_halen, sb_u8),
	REST(sll_addr, offsetof(struct sockaddr_ll, sll_halen), link_addr),
	{}
};

static const struct sb_member other_members[] = {
	FAMILY(sa_family),
	REST(sa_data, sizeof(sa_family_t), raw),
	{}
};

static const struct sb_member *members_of(sa_family_t family)
{
	switch (family) {
	case AF_UNIX:
		return unix_members;
	case AF_INET:
		return inet_members;
	case AF_INET6:
		return inet6_members;
	case AF_NETLINK:
		return netlink_members;
	case AF_PACKET:
		return packet_members;
	default:
		return other_members;
	}
}

static void print_sockaddr(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sa_family_t family = sb_load(mem, 0, sizeof(family));
	const struct sb_type layout = { .members = members_of(family) };
	const struct sb_member *member;

	/* Part of a port or of an address would read as another one. */
	for (member = layout.members; member->name.len; member++) {
		u32 start = member->offset[0], size = member->size[0];

		if (start < mem.len && mem.len < start + size && sb_sizeof(&p->view, member->type))
			mem = (struct sb_bytes){ mem.data, start, true };
	}
	sb_print_struct(p, &layout, mem);
}

/* A fact of its own kind, so that the paths filter finds it however deep in an argument it lay. */
static void capture_sockaddr(struct sb_capture *cap, const struct sb_type *type,
			     struct sb_bytes mem)
{
	sa_family_t family = sb_load(mem, 0, sizeof(family));
	char first = sb_load(mem, offsetof(struct sockaddr_un, sun_path), sizeof(first));

	if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
		return;
	sb_capture_bytes(cap, SB_FACT_SOCKADDR, mem.data - cap->view.facts, mem.data, mem.len);
	/* In output, a relative name is from the directory of whoever bound it. */
	if (family == AF_UNIX && first && first != '/' && !(cap->view.slot & SB_OUTPUT) &&
	    !sb_first_fact(&cap->view, SB_FACT_CWD))
		sb_capture_cwd_note(cap, 0);
}

const struct sb_type sb_sockaddr = {
	SB_SIZE(struct sockaddr_storage), .print_mem = print_sockaddr,
	.capture_mem = capture_sockaddr,
};

const struct sb_type sb_sockaddr_in = {
	SB_IN(sb_sockaddr), SB_BYTES(0), .count = sb_socket_length_given,
};

const struct sb_type sb_sockaddr_out = {
	SB_OUT(sb_sockaddr), SB_BYTES(0), .count = sb_socket_length_filled,
};
