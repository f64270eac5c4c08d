// SPDX-License-Identifier: GPL-2.0
/* NETLINK_SOCK_DIAG: its messages, and the layouts of unix, netlink and packet sockets. */
#include <linux/netlink_diag.h>
#include <linux/packet_diag.h>
#include <linux/unix_diag.h>
#include <uapi/linux/inet_diag.h>
#include <uapi/linux/netlink.h>
#include <uapi/linux/sock_diag.h>

#include "netlink.h"

static const struct sb_nl_attr memory_names[] = {
	SB_NL_NUMBER(SK_MEMINFO_RMEM_ALLOC),
	SB_NL_NUMBER(SK_MEMINFO_RCVBUF),
	SB_NL_NUMBER(SK_MEMINFO_WMEM_ALLOC),
	SB_NL_NUMBER(SK_MEMINFO_SNDBUF),
	SB_NL_NUMBER(SK_MEMINFO_FWD_ALLOC),
	SB_NL_NUMBER(SK_MEMINFO_WMEM_QUEUED),
	SB_NL_NUMBER(SK_MEMINFO_OPTMEM),
	SB_NL_NUMBER(SK_MEMINFO_BACKLOG),
	SB_NL_NUMBER(SK_MEMINFO_DROPS),
};

const struct sb_nl_layout sb_nl_socket_memory = { SB_NL_NAMED(memory_names, sb_uint, 0) };

static const struct sb_name unix_show_names[] = {
	SB_NAME(UDIAG_SHOW_NAME),
	SB_NAME(UDIAG_SHOW_VFS),
	SB_NAME(UDIAG_SHOW_PEER),
	SB_NAME(UDIAG_SHOW_ICONS),
	SB_NAME(UDIAG_SHOW_RQLEN),
	SB_NAME(UDIAG_SHOW_MEMINFO),
	SB_NAME(UDIAG_SHOW_UID),
	{}
};

static const struct sb_type unix_show = { SB_FLAGS(unix_show_names, u32) };

static const struct sb_nl_member unix_diag_req_members[] = {
	SB_NL_MEMBER(struct unix_diag_req, sdiag_family, sb_socket_family),
	SB_NL_PLAIN(struct unix_diag_req, sdiag_protocol),
	SB_NL_MEMBER(struct unix_diag_req, udiag_states, sb_nl_socket_states),
	SB_NL_PLAIN(struct unix_diag_req, udiag_ino),
	SB_NL_MEMBER(struct unix_diag_req, udiag_show, unix_show),
	SB_NL_MEMBER(struct unix_diag_req, udiag_cookie, sb_nl_numbers),
};

static const struct sb_nl_member unix_diag_msg_members[] = {
	SB_NL_MEMBER(struct unix_diag_msg, udiag_family, sb_socket_family),
	SB_NL_MEMBER(struct unix_diag_msg, udiag_type, sb_socket_type),
	SB_NL_MEMBER(struct unix_diag_msg, udiag_state, sb_nl_socket_state),
	SB_NL_PLAIN(struct unix_diag_msg, udiag_ino),
	SB_NL_MEMBER(struct unix_diag_msg, udiag_cookie, sb_nl_numbers),
};

static const struct sb_nl_member unix_diag_vfs_members[] = {
	SB_NL_PLAIN(struct unix_diag_vfs, udiag_vfs_ino),
	SB_NL_MEMBER(struct unix_diag_vfs, udiag_vfs_dev, sb_hex64),
};

static const struct sb_nl_member unix_diag_rqlen_members[] = {
	SB_NL_PLAIN(struct unix_diag_rqlen, udiag_rqueue),
	SB_NL_PLAIN(struct unix_diag_rqlen, udiag_wqueue),
};

static void print_unix_name(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	if (mem.len)
		sb_put_unix_name(&p->out, mem.data, mem.len, SB_ESCAPE_STRING);
	else
		sb_nl_put_opaque(p, mem);
}

static const struct sb_nl_attr unix_attrs[] = {
	SB_NL_ATTR(UNIX_DIAG_NAME, SB_TYPE(.print_mem = print_unix_name)),
	SB_NL_ATTR(UNIX_DIAG_VFS, SB_NL_FIXED(struct unix_diag_vfs, unix_diag_vfs_members)),
	SB_NL_NUMBER(UNIX_DIAG_PEER),
	SB_NL_ATTR(UNIX_DIAG_ICONS, sb_nl_numbers),
	SB_NL_ATTR(UNIX_DIAG_RQLEN, SB_NL_FIXED(struct unix_diag_rqlen, unix_diag_rqlen_members)),
	SB_NL_ATTR(UNIX_DIAG_MEMINFO, sb_nl_socket_memory.type),
	SB_NL_NUMBER(UNIX_DIAG_SHUTDOWN),
	SB_NL_ATTR(UNIX_DIAG_UID, sb_uid),
};

static const struct sb_name netlink_show_names[] = {
	SB_NAME(NDIAG_SHOW_MEMINFO),
	SB_NAME(NDIAG_SHOW_GROUPS),
	SB_NAME_AS(NDIAG_SHOW_RING_CFG, 0x4),
	SB_NAME(NDIAG_SHOW_FLAGS),
	{}
};

static const struct sb_type netlink_show = { SB_FLAGS(netlink_show_names, u32) };

static const struct sb_name netlink_flags_names[] = {
	SB_NAME(NDIAG_FLAG_CB_RUNNING),
	SB_NAME(NDIAG_FLAG_PKTINFO),
	SB_NAME(NDIAG_FLAG_BROADCAST_ERROR),
	SB_NAME(NDIAG_FLAG_NO_ENOBUFS),
	SB_NAME(NDIAG_FLAG_LISTEN_ALL_NSID),
	SB_NAME(NDIAG_FLAG_CAP_ACK),
	{}
};

static const struct sb_type netlink_flags = { SB_FLAGS(netlink_flags_names, u32) };

static const struct sb_name netlink_state_names[] = {
	SB_NAME(NETLINK_UNCONNECTED),
	SB_NAME(NETLINK_CONNECTED),
	/* As every socket begins. */
	SB_NAME_AS(TCP_CLOSE, 7),
	{}
};

static const struct sb_type netlink_state = { SB_ENUM(netlink_state_names, u8) };

static void print_protocol(struct sb_printer *p, const struct sb_type *type, u64 protocol)
{
	if (protocol == NDIAG_PROTO_ALL)
		sb_puts(&p->out, "NDIAG_PROTO_ALL");
	else
		sb_print(p, &sb_netlink_protocol, protocol);
}

static const struct sb_type protocol_or_all = { SB_SIZE(u8), .print = print_protocol };

static const struct sb_nl_member netlink_diag_req_members[] = {
	SB_NL_MEMBER(struct netlink_diag_req, sdiag_family, sb_socket_family),
	SB_NL_MEMBER(struct netlink_diag_req, sdiag_protocol, protocol_or_all),
	SB_NL_PLAIN(struct netlink_diag_req, ndiag_ino),
	SB_NL_MEMBER(struct netlink_diag_req, ndiag_show, netlink_show),
	SB_NL_MEMBER(struct netlink_diag_req, ndiag_cookie, sb_nl_numbers),
};

static const struct sb_nl_member netlink_diag_msg_members[] = {
	SB_NL_MEMBER(struct netlink_diag_msg, ndiag_family, sb_socket_family),
	SB_NL_MEMBER(struct netlink_diag_msg, ndiag_type, sb_socket_type),
	SB_NL_MEMBER(struct netlink_diag_msg, ndiag_protocol, sb_netlink_protocol),
	SB_NL_MEMBER(struct netlink_diag_msg, ndiag_state, netlink_state),
	SB_NL_PLAIN(struct netlink_diag_msg, ndiag_portid),
	SB_NL_PLAIN(struct netlink_diag_msg, ndiag_dst_portid),
	SB_NL_PLAIN(struct netlink_diag_msg, ndiag_dst_group),
	SB_NL_PLAIN(struct netlink_diag_msg, ndiag_ino),
	SB_NL_MEMBER(struct netlink_diag_msg, ndiag_cookie, sb_nl_numbers),
};

static const struct sb_nl_attr netlink_attrs[] = {
	SB_NL_ATTR(NETLINK_DIAG_MEMINFO, sb_nl_socket_memory.type),
	SB_NL_ATTR(NETLINK_DIAG_GROUPS, SB_TYPE(SB_ARRAY(sb_hex32))),
	SB_NL_OPAQUE(NETLINK_DIAG_RX_RING),
	SB_NL_OPAQUE(NETLINK_DIAG_TX_RING),
	SB_NL_ATTR(NETLINK_DIAG_FLAGS, netlink_flags),
};

static const struct sb_name packet_show_names[] = {
	SB_NAME(PACKET_SHOW_INFO),
	SB_NAME(PACKET_SHOW_MCLIST),
	SB_NAME(PACKET_SHOW_RING_CFG),
	SB_NAME(PACKET_SHOW_FANOUT),
	SB_NAME(PACKET_SHOW_MEMINFO),
	SB_NAME(PACKET_SHOW_FILTER),
	{}
};

static const struct sb_type packet_show = { SB_FLAGS(packet_show_names, u32) };

static const struct sb_name packet_flags_names[] = {
	SB_NAME(PDI_RUNNING),
	SB_NAME(PDI_AUXDATA),
	SB_NAME(PDI_ORIGDEV),
	SB_NAME(PDI_VNETHDR),
	SB_NAME(PDI_LOSS),
	{}
};

static const struct sb_type packet_flags = { SB_FLAGS(packet_flags_names, u32) };

static const struct sb_nl_member packet_diag_req_members[] = {
	SB_NL_MEMBER(struct packet_diag_req, sdiag_family, sb_socket_family),
	SB_NL_PLAIN(struct packet_diag_req, sdiag_protocol),
	SB_NL_PLAIN(struct packet_diag_req, pdiag_ino),
	SB_NL_MEMBER(struct packet_diag_req, pdiag_show, packet_show),
	SB_NL_MEMBER(struct packet_diag_req, pdiag_cookie, sb_nl_numbers),
};

static const struct sb_nl_member packet_diag_msg_members[] = {
	SB_NL_MEMBER(struct packet_diag_msg, pdiag_family, sb_socket_family),
	SB_NL_MEMBER(struct packet_diag_msg, pdiag_type, sb_socket_type),
	SB_NL_MEMBER(struct packet_diag_msg, pdiag_num, sb_hex64),
	SB_NL_PLAIN(struct packet_diag_msg, pdiag_ino),
	SB_NL_MEMBER(struct packet_diag_msg, pdiag_cookie, sb_nl_numbers),
};

static const struct sb_nl_member packet_diag_info_members[] = {
	SB_NL_PLAIN(struct packet_diag_info, pdi_index),
	SB_NL_PLAIN(struct packet_diag_info, pdi_version),
	SB_NL_PLAIN(struct packet_diag_info, pdi_reserve),
	SB_NL_PLAIN(struct packet_diag_info, pdi_copy_thresh),
	SB_NL_PLAIN(struct packet_diag_info, pdi_tstamp),
	SB_NL_MEMBER(struct packet_diag_info, pdi_flags, packet_flags),
};

static const struct sb_nl_member packet_diag_mclist_members[] = {
	SB_NL_PLAIN(struct packet_diag_mclist, pdmc_index),
	SB_NL_PLAIN(struct packet_diag_mclist, pdmc_count),
	SB_NL_PLAIN(struct packet_diag_mclist, pdmc_type),
	SB_NL_PLAIN(struct packet_diag_mclist, pdmc_alen),
	SB_NL_MEMBER(struct packet_diag_mclist, pdmc_addr, sb_nl_hardware),
};

static const struct sb_nl_member packet_diag_ring_members[] = {
	SB_NL_PLAIN(struct packet_diag_ring, pdr_block_size),
	SB_NL_PLAIN(struct packet_diag_ring, pdr_block_nr),
	SB_NL_PLAIN(struct packet_diag_ring, pdr_frame_size),
	SB_NL_PLAIN(struct packet_diag_ring, pdr_frame_nr),
	SB_NL_PLAIN(struct packet_diag_ring, pdr_retire_tmo),
	SB_NL_PLAIN(struct packet_diag_ring, pdr_sizeof_priv),
	SB_NL_MEMBER(struct packet_diag_ring, pdr_features, sb_hex64),
};

static const struct sb_type memberships = {
	SB_ARRAY(SB_NL_FIXED(struct packet_diag_mclist, packet_diag_mclist_members)),
};

static const struct sb_nl_attr packet_attrs[] = {
	SB_NL_ATTR(PACKET_DIAG_INFO,
		   SB_NL_FIXED(struct packet_diag_info, packet_diag_info_members)),
	SB_NL_ATTR(PACKET_DIAG_MCLIST, memberships),
	SB_NL_ATTR(PACKET_DIAG_RX_RING,
		   SB_NL_FIXED(struct packet_diag_ring, packet_diag_ring_members)),
	SB_NL_ATTR(PACKET_DIAG_TX_RING,
		   SB_NL_FIXED(struct packet_diag_ring, packet_diag_ring_members)),
	SB_NL_ATTR(PACKET_DIAG_FANOUT, sb_hex64),
	SB_NL_ATTR(PACKET_DIAG_UID, sb_uid),
	SB_NL_ATTR(PACKET_DIAG_MEMINFO, sb_nl_socket_memory.type),
	SB_NL_OPAQUE(PACKET_DIAG_FILTER),
};

static const struct sb_nl_member sock_diag_req_members[] = {
	SB_NL_MEMBER(struct sock_diag_req, sdiag_family, sb_socket_family),
	SB_NL_PLAIN(struct sock_diag_req, sdiag_protocol),
};

static const struct sb_choice requests[] = {
	SB_WHEN(AF_INET, sb_nl_inet_request.type),
	SB_WHEN(AF_INET6, sb_nl_inet_request.type),
	SB_WHEN(AF_UNIX, SB_NL_FIXED(struct unix_diag_req, unix_diag_req_members)),
	SB_WHEN(AF_NETLINK, SB_NL_FIXED(struct netlink_diag_req, netlink_diag_req_members)),
	SB_WHEN(AF_PACKET, SB_NL_FIXED(struct packet_diag_req, packet_diag_req_members)),
	{}
};

#define REPLY(name, table) \
	SB_NL_TYPE(SB_NL_STRUCT(struct name, name##_members), SB_NL_ATTRS(table))

static const struct sb_choice replies[] = {
	SB_WHEN(AF_INET, sb_nl_inet_reply.type),
	SB_WHEN(AF_INET6, sb_nl_inet_reply.type),
	SB_WHEN(AF_UNIX, REPLY(unix_diag_msg, unix_attrs)),
	SB_WHEN(AF_NETLINK, REPLY(netlink_diag_msg, netlink_attrs)),
	SB_WHEN(AF_PACKET, REPLY(packet_diag_msg, packet_attrs)),
	{}
};

static const struct sb_type request = {
	SB_NL_BY_AF(requests),
	.otherwise = &SB_NL_FIXED(struct sock_diag_req, sock_diag_req_members),
};

static const struct sb_type by_family = { SB_NL_BY_ROLE(request, SB_TYPE(SB_NL_BY_AF(replies))) };

static const struct sb_type inet_only = {
	SB_NL_BY_ROLE(sb_nl_inet_old_request.type, sb_nl_inet_reply.type),
};

static const struct sb_nl_message messages[] = {
	SB_NL_MESSAGE(SOCK_DIAG_BY_FAMILY, GET, by_family),
	SB_NL_MESSAGE(SOCK_DESTROY, OTHER, by_family),
	SB_NL_MESSAGE(TCPDIAG_GETSOCK, GET, inet_only),
	{ "DCCPDIAG_GETSOCK", SB_NL_GET, 19, &inet_only },
	{}
};

const struct sb_nl_family sb_nl_sock_diag = { messages };
