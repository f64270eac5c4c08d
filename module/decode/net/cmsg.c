// SPDX-License-Identifier: GPL-2.0
/* Control messages. */
#include <linux/errqueue.h>
#include <linux/in.h>
#include <linux/ipv6.h>
#include <linux/socket.h>

#include "base/compat.h"
#include "decode/signal/signal.h"
#include "net.h"

#define MESSAGE_COST	400

struct message {
	u64 len;
	int level;
	int name;
	const struct sb_type *type;	/* of @data, or NULL if it is unknown */
	struct sb_bytes data;
};

static const struct sb_name socket_messages[] = {
	SB_NAME(SCM_RIGHTS),
	SB_NAME(SCM_CREDENTIALS),
	SB_NAME(SCM_SECURITY),
	SB_NAME_AS(SCM_PIDFD, 4),
	SB_NAME(SCM_TIMESTAMPING_OPT_STATS),
	SB_NAME(SCM_TIMESTAMPING_PKTINFO),
	SB_NAME(SCM_TXTIME),
	SB_NAME_AS(SCM_TS_OPT_ID, 81),
	{}
};

static const struct sb_member pktinfo_members[] = {
	SB_MEMBER(struct in_pktinfo, ipi_ifindex, sb_int),
	SB_MEMBER(struct in_pktinfo, ipi_spec_dst, sb_in_addr),
	SB_MEMBER(struct in_pktinfo, ipi_addr, sb_in_addr),
	{}
};

static const struct sb_member pktinfo6_members[] = {
	SB_MEMBER(struct in6_pktinfo, ipi6_addr, sb_in6_addr),
	SB_MEMBER(struct in6_pktinfo, ipi6_ifindex, sb_int),
	{}
};

static const struct sb_member error_members[] = {
	SB_MEMBER(struct sock_extended_err, ee_errno, sb_errno),
	SB_MEMBER(struct sock_extended_err, ee_origin, sb_u8),
	SB_MEMBER(struct sock_extended_err, ee_type, sb_u8),
	SB_MEMBER(struct sock_extended_err, ee_code, sb_u8),
	SB_MEMBER(struct sock_extended_err, ee_info, sb_uint),
	SB_MEMBER(struct sock_extended_err, ee_data, sb_uint),
	{}
};

static const struct sb_type socket_message = { SB_ENUM(socket_messages, int), .prefix = "SCM_" };
static const struct sb_type fds = { SB_ARRAY(sb_fd) };
static const struct sb_type pktinfo = { SB_STRUCT(struct in_pktinfo, pktinfo_members) };
static const struct sb_type pktinfo6 = { SB_STRUCT(struct in6_pktinfo, pktinfo6_members) };
static const struct sb_type error = { SB_STRUCT(struct sock_extended_err, error_members) };

static const struct sb_socket_value values[] = {
	{ SOL_SOCKET, SCM_RIGHTS, &fds },
	{ SOL_SOCKET, SCM_CREDENTIALS, &sb_ucred },
	SB_IF_SOCKET_PIDFD({ SOL_SOCKET, SCM_PIDFD, &sb_fd })
	{ SOL_SOCKET, SO_TIMESTAMP_OLD, &sb_timeval },
	{ SOL_SOCKET, SO_TIMESTAMP_NEW, &sb_sock_timeval },
	{ SOL_SOCKET, SO_TIMESTAMPNS_OLD, &sb_timespec },
	{ SOL_SOCKET, SO_TIMESTAMPNS_NEW, &sb_timespec64 },
	{ SOL_IP, IP_PKTINFO, &pktinfo },
	{ SOL_IP, IP_RECVERR, &error },
	{ SOL_IPV6, IPV6_PKTINFO, &pktinfo6 },
	{ SOL_IPV6, IPV6_RECVERR, &error },
	{}
};

/* A header is a word and two ints, and each begins at a whole word. */
static size_t header_size(const struct sb_view *view)
{
	return sb_sizeof(view, &sb_ulong) + 2 * sizeof(int);
}

/* Reads the message at *@at and moves on. One whose length is impossible is the last. */
static bool next_message(const struct sb_view *view, struct sb_bytes control, u32 *at,
			 struct message *message)
{
	size_t word = sb_sizeof(view, &sb_ulong), header = header_size(view);
	struct sb_bytes *data = &message->data;
	u32 size;

	if (*at + header > control.len)
		return false;
	*message = (struct message){
		.len = sb_load(control, *at, word),
		.level = sb_load(control, *at + word, sizeof(int)),
		.name = sb_load(control, *at + word + sizeof(int), sizeof(int)),
	};
	if (message->len < header || message->len > control.len - *at) {
		*at = control.len;
		return true;
	}
	*data = (struct sb_bytes){ control.data + *at + header, message->len - header };
	*at += ALIGN(message->len, word);

	message->type = sb_socket_value_type(view, values, message->level, message->name,
					     data->len);
	if (message->type) {
		size = sb_sizeof(view, message->type);
		data->cut = !size && data->len > SB_ARRAY_LIMIT * sizeof(int);
		data->len = size ?: min_t(u32, data->len, SB_ARRAY_LIMIT * sizeof(int));
	}
	return true;
}

void sb_capture_control(struct sb_capture *cap, struct sb_bytes control)
{
	struct message message;
	u32 at = 0;

	while (next_message(&cap->view, control, &at, &message) &&
	       sb_capture_afford(cap, MESSAGE_COST))
		if (message.type)
			sb_capture_contents(cap, message.type, message.data);
}

/* Most messages go by the name of the option that asks for them. */
static const struct sb_type *names_of(const struct message *message)
{
	if (message->level == SOL_SOCKET && sb_find_name(socket_messages, message->name))
		return &socket_message;
	return sb_sockopt_names_of(message->level);
}

void sb_print_control(struct sb_printer *p, struct sb_bytes control, u64 address)
{
	struct message message;
	u32 at = 0, start;

	sb_putc(&p->out, '[');
	for (start = 0; next_message(&p->view, control, &at, &message); start = at) {
		if (start)
			sb_puts(&p->out, ", ");
		sb_puts(&p->out, "{ cmsg_len: ");
		sb_put_unsigned(&p->out, message.len);
		sb_puts(&p->out, ", cmsg_level: ");
		sb_print(p, &sb_socket_level, message.level);
		sb_puts(&p->out, ", cmsg_type: ");
		sb_print(p, names_of(&message), message.name);
		sb_puts(&p->out, ", cmsg_data: ");
		if (message.type)
			sb_print_socket_value(p, message.type, message.data);
		else
			sb_put_address(&p->out, address + start + header_size(&p->view));
		sb_puts(&p->out, " }");
	}
	if (control.cut)
		sb_puts(&p->out, ", ...");
	sb_putc(&p->out, ']');
}
