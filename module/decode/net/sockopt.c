// SPDX-License-Identifier: GPL-2.0
/* The values of socket options. One that has no type here may be a key, and counts as data. */
#include <linux/filter.h>
#include <linux/if_packet.h>
#include <linux/in.h>
#include <linux/ipv6.h>
#include <linux/socket.h>
#include <linux/tcp.h>

#include "base/compat.h"
#include "decode/signal/signal.h"
#include "net.h"

#define TEXT_MAX	256

struct sock_fprog32 {
	u16 len;
	u32 filter;
};

static const struct sb_member linger_members[] = {
	SB_MEMBER(struct linger, l_onoff, sb_int),
	SB_MEMBER(struct linger, l_linger, sb_int),
	{}
};

static const struct sb_member ucred_members[] = {
	SB_MEMBER(struct ucred, pid, sb_pid),
	SB_MEMBER(struct ucred, uid, sb_uid),
	SB_MEMBER(struct ucred, gid, sb_uid),
	{}
};

static const struct sb_member timeval_members[] = {
	SB_MEMBER(struct __kernel_sock_timeval, tv_sec, sb_s64),
	SB_MEMBER(struct __kernel_sock_timeval, tv_usec, sb_s64),
	{}
};

static const struct sb_member fprog_members[] = {
	SB_MEMBER2(struct sock_fprog, struct sock_fprog32, len, sb_u16),
	SB_MEMBER2(struct sock_fprog, struct sock_fprog32, filter, sb_address),
	{}
};

static const struct sb_member mreq_members[] = {
	SB_MEMBER(struct ip_mreq, imr_multiaddr, sb_in_addr),
	SB_MEMBER(struct ip_mreq, imr_interface, sb_in_addr),
	{}
};

static const struct sb_member mreqn_members[] = {
	SB_MEMBER(struct ip_mreqn, imr_multiaddr, sb_in_addr),
	SB_MEMBER(struct ip_mreqn, imr_address, sb_in_addr),
	SB_MEMBER(struct ip_mreqn, imr_ifindex, sb_int),
	{}
};

static const struct sb_member mreq6_members[] = {
	SB_MEMBER(struct ipv6_mreq, ipv6mr_multiaddr, sb_in6_addr),
	SB_MEMBER(struct ipv6_mreq, ipv6mr_ifindex, sb_int),
	{}
};

const struct sb_type sb_ucred = { SB_STRUCT(struct ucred, ucred_members) };
const struct sb_type sb_sock_timeval = { SB_STRUCT(struct __kernel_sock_timeval, timeval_members) };

static const struct sb_type linger = { SB_STRUCT(struct linger, linger_members) };
static const struct sb_type mreq = { SB_STRUCT(struct ip_mreq, mreq_members) };
static const struct sb_type mreqn = { SB_STRUCT(struct ip_mreqn, mreqn_members) };
static const struct sb_type mreq6 = { SB_STRUCT(struct ipv6_mreq, mreq6_members) };
static const struct sb_type fprog = {
	SB_STRUCT2(struct sock_fprog, struct sock_fprog32, fprog_members),
};

static const struct sb_socket_value options[] = {
	{ SOL_SOCKET, SO_TYPE, &sb_socket_type },
	{ SOL_SOCKET, SO_DOMAIN, &sb_socket_family },
	{ SOL_SOCKET, SO_ERROR, &sb_errno },
	{ SOL_SOCKET, SO_LINGER, &linger },
	{ SOL_SOCKET, SO_PEERCRED, &sb_ucred },
	{ SOL_SOCKET, SO_PEERSEC, &sb_chars },
	{ SOL_SOCKET, SO_RCVTIMEO_OLD, &sb_timeval },
	{ SOL_SOCKET, SO_SNDTIMEO_OLD, &sb_timeval },
	{ SOL_SOCKET, SO_RCVTIMEO_NEW, &sb_sock_timeval },
	{ SOL_SOCKET, SO_SNDTIMEO_NEW, &sb_sock_timeval },
	{ SOL_SOCKET, SO_BINDTODEVICE, &sb_chars },
	{ SOL_SOCKET, SO_ATTACH_FILTER, &fprog },
	{ SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &fprog },
	{ SOL_SOCKET, SO_ATTACH_BPF, &sb_fd },
	{ SOL_SOCKET, SO_ATTACH_REUSEPORT_EBPF, &sb_fd },
	{ SOL_SOCKET, SO_MARK, &sb_uint },
	{ SOL_SOCKET, SO_COOKIE, &sb_u64 },
	{ SOL_SOCKET, SO_NETNS_COOKIE, &sb_u64 },
	SB_IF_SOCKET_PIDFD({ SOL_SOCKET, SO_PEERPIDFD, &sb_fd })
	{ SOL_IP, IP_ADD_MEMBERSHIP, &mreqn },
	{ SOL_IP, IP_ADD_MEMBERSHIP, &mreq },
	{ SOL_IP, IP_DROP_MEMBERSHIP, &mreqn },
	{ SOL_IP, IP_DROP_MEMBERSHIP, &mreq },
	{ SOL_IP, IP_MULTICAST_IF, &mreqn },
	{ SOL_IP, IP_MULTICAST_IF, &mreq },
	{ SOL_IP, IP_MULTICAST_IF, &sb_in_addr },
	{ SOL_IPV6, IPV6_ADD_MEMBERSHIP, &mreq6 },
	{ SOL_IPV6, IPV6_DROP_MEMBERSHIP, &mreq6 },
	{ SOL_TCP, TCP_CONGESTION, &sb_chars },
	{ SOL_TCP, TCP_ULP, &sb_chars },
	{}
};

/* The type of a value of @len bytes, or NULL. */
const struct sb_type *sb_socket_value_type(const struct sb_view *view,
					   const struct sb_socket_value *values, int level,
					   int name, size_t len)
{
	for (; values->type; values++)
		if (values->level == level && values->name == name &&
		    len >= sb_sizeof(view, values->type))
			return values->type;
	/* All else that is this short is a number, except a key. */
	if (level == SOL_ALG)
		return NULL;
	if (len == sizeof(u8))
		return &sb_u8;
	return len == sizeof(int) ? &sb_int : NULL;
}

void sb_print_socket_value(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	if (!type->print_mem)
		sb_putc(&p->out, '[');
	sb_print_mem(p, type, mem);
	if (!type->print_mem)
		sb_putc(&p->out, ']');
}

static const struct sb_type *option_type(const struct sb_view *view, size_t len)
{
	return sb_socket_value_type(view, options, view->call->args[1], view->call->args[2], len);
}

static void capture_option(struct sb_capture *cap, u64 address, u64 len)
{
	const struct sb_type *type = option_type(&cap->view, len);
	const struct sb_fact *fact;

	if (!type || (!sb_sizeof(&cap->view, type) && len > TEXT_MAX)) {
		sb_capture_data(cap, address, len);
		return;
	}
	fact = sb_capture_memory(cap, address, sb_sizeof(&cap->view, type) ?: len);
	if (fact)
		sb_capture_contents(cap, type, sb_bytes_of(fact));
}

static void capture_given(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	capture_option(cap, address, sb_socket_length_given(&cap->view));
}

static void capture_filled(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	u64 len = sb_succeeded(cap->view.call) ? sb_socket_length_filled(&cap->view) : 0;

	if (len)
		capture_option(cap, address, len);
}

static void print_option(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	const struct sb_type *value = NULL;
	const struct sb_fact *fact;
	u8 slot = p->view.slot;

	if (type->capture_out)
		p->view.slot |= SB_OUTPUT;
	fact = sb_fact(&p->view, SB_FACT_MEMORY, address);
	if (fact && !fact->cut)
		value = option_type(&p->view, fact->len);
	if (value)
		sb_print_socket_value(p, value, sb_bytes_of(fact));
	else
		sb_print_data(p, type, address);
	p->view.slot = slot;
}

/* It shares SO_ATTACH_FILTER's number, and its length counts instructions. */
static const struct sb_name get_filter[] = {
	SB_NAME(SO_GET_FILTER),
	{}
};

static bool gets_filter(const struct sb_view *view)
{
	return (int)view->call->args[1] == SOL_SOCKET && (int)view->call->args[2] == SO_GET_FILTER;
}

static const struct sb_type *select_name(struct sb_view *view, const struct sb_type *type)
{
	static const struct sb_type filter = { SB_ENUM(get_filter, int), .prefix = "SO_" };

	return gets_filter(view) ? &filter : &sb_sockopt_name;
}

static const struct sb_type *select_output(struct sb_view *view, const struct sb_type *type)
{
	static const struct sb_type output = {
		.capture_out = capture_filled, .print = print_option, SB_WORD,
	};

	return gets_filter(view) ? &sb_address : &output;
}

const struct sb_type sb_sockopt_in = { .capture = capture_given, .print = print_option, SB_WORD };
const struct sb_type sb_sockopt_out = { .select = select_output };
const struct sb_type sb_getsockopt_name = { .select = select_name, .flags = SB_NO_FACTS };
