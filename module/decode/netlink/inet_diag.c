// SPDX-License-Identifier: GPL-2.0
/* NETLINK_SOCK_DIAG: TCP, UDP and the other sockets of IP. */
#include <uapi/linux/inet_diag.h>
#include <uapi/linux/tcp.h>

#include "netlink.h"

/* The kernel keeps these from programs, whose C library has them. */
#define STATES(each) {			\
	each(ESTABLISHED, 1),		\
	each(SYN_SENT, 2),		\
	each(SYN_RECV, 3),		\
	each(FIN_WAIT1, 4),		\
	each(FIN_WAIT2, 5),		\
	each(TIME_WAIT, 6),		\
	each(CLOSE, 7),			\
	each(CLOSE_WAIT, 8),		\
	each(LAST_ACK, 9),		\
	each(LISTEN, 10),		\
	each(CLOSING, 11),		\
	each(NEW_SYN_RECV, 12),		\
	each(BOUND_INACTIVE, 13),	\
	{}				\
}

#define STATE(name, value)	SB_NAME_AS(TCP_##name, value)
#define STATE_BIT(name, value)	{ BIT(value), BIT(value), SB_TEXT("1<<TCP_" #name) }

static const struct sb_name state_names[] = STATES(STATE);
static const struct sb_name state_bits[] = STATES(STATE_BIT);

const struct sb_type sb_nl_socket_state = { SB_ENUM(state_names, u8) };
const struct sb_type sb_nl_socket_states = { SB_FLAGS(state_bits, u32) };

#define EXTENSION(name)	{ BIT((name) - 1), BIT((name) - 1), SB_TEXT("1<<(" #name "-1)") }

static const struct sb_name extension_names[] = {
	EXTENSION(INET_DIAG_MEMINFO),
	EXTENSION(INET_DIAG_INFO),
	EXTENSION(INET_DIAG_VEGASINFO),
	EXTENSION(INET_DIAG_CONG),
	EXTENSION(INET_DIAG_TOS),
	EXTENSION(INET_DIAG_TCLASS),
	EXTENSION(INET_DIAG_SKMEMINFO),
	EXTENSION(INET_DIAG_SHUTDOWN),
	{}
};

static const struct sb_type extensions = { SB_FLAGS(extension_names, u8) };

/* It has room for either version. */
static void print_end(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	bool is_short = sb_nl_walk_of(p)->scope.af == AF_INET;

	sb_nl_print_value(p, &sb_nl_address, is_short ? sb_nl_first(mem, sizeof(u32)) : mem);
}

static const struct sb_type end = { .print_mem = print_end };

static const struct sb_nl_member inet_diag_sockid_members[] = {
	SB_NL_MEMBER(struct inet_diag_sockid, idiag_sport, sb_port),
	SB_NL_MEMBER(struct inet_diag_sockid, idiag_dport, sb_port),
	SB_NL_MEMBER(struct inet_diag_sockid, idiag_src, end),
	SB_NL_MEMBER(struct inet_diag_sockid, idiag_dst, end),
	SB_NL_PLAIN(struct inet_diag_sockid, idiag_if),
	SB_NL_MEMBER(struct inet_diag_sockid, idiag_cookie, sb_nl_numbers),
};

static const struct sb_nl_layout id = {
	SB_NL_STRUCT(struct inet_diag_sockid, inet_diag_sockid_members),
};

static const struct sb_name code_names[] = {
	SB_NAME(INET_DIAG_BC_NOP),
	SB_NAME(INET_DIAG_BC_JMP),
	SB_NAME(INET_DIAG_BC_S_GE),
	SB_NAME(INET_DIAG_BC_S_LE),
	SB_NAME(INET_DIAG_BC_D_GE),
	SB_NAME(INET_DIAG_BC_D_LE),
	SB_NAME(INET_DIAG_BC_AUTO),
	SB_NAME(INET_DIAG_BC_S_COND),
	SB_NAME(INET_DIAG_BC_D_COND),
	SB_NAME(INET_DIAG_BC_DEV_COND),
	SB_NAME(INET_DIAG_BC_MARK_COND),
	SB_NAME(INET_DIAG_BC_S_EQ),
	SB_NAME(INET_DIAG_BC_D_EQ),
	SB_NAME(INET_DIAG_BC_CGROUP_COND),
	{}
};

static const struct sb_type code = { SB_ENUM(code_names, u8) };

static const struct sb_nl_member inet_diag_bc_op_members[] = {
	SB_NL_MEMBER(struct inet_diag_bc_op, code, code),
	SB_NL_PLAIN(struct inet_diag_bc_op, yes),
	SB_NL_PLAIN(struct inet_diag_bc_op, no),
};

static const struct sb_nl_member inet_diag_hostcond_members[] = {
	SB_NL_MEMBER(struct inet_diag_hostcond, family, sb_socket_family),
	SB_NL_PLAIN(struct inet_diag_hostcond, prefix_len),
	SB_NL_MEMBER(struct inet_diag_hostcond, port, sb_s64),
};

static const struct sb_nl_member inet_diag_markcond_members[] = {
	SB_NL_MEMBER(struct inet_diag_markcond, mark, sb_hex64),
	SB_NL_MEMBER(struct inet_diag_markcond, mask, sb_hex64),
};

static void put_host(struct sb_printer *p, const struct sb_nl_layout *layout, struct sb_bytes mem)
{
	if (!mem.len)
		return;
	sb_nl_put_key(p, "addr");
	sb_nl_print_value(p, &sb_nl_address, mem);
}

/* What an operation of a filter compares with. */
static void put_operand(struct sb_printer *p, const struct sb_nl_layout *layout,
			struct sb_bytes mem)
{
	static const struct sb_nl_layout host = {
		SB_NL_STRUCT(struct inet_diag_hostcond, inet_diag_hostcond_members),
		.rest = put_host,
	};
	static const struct sb_nl_layout mark = {
		SB_NL_STRUCT(struct inet_diag_markcond, inet_diag_markcond_members),
	};

	if (!mem.len)
		return;
	/* The operation is whole, and just before it. */
	switch (((const struct inet_diag_bc_op *)mem.data)[-1].code) {
	case INET_DIAG_BC_S_COND:
	case INET_DIAG_BC_D_COND:
		sb_nl_put_fields(p, &host.type, mem);
		break;
	case INET_DIAG_BC_MARK_COND:
		sb_nl_put_fields(p, &mark.type, mem);
		break;
	case INET_DIAG_BC_S_GE ... INET_DIAG_BC_D_LE:
	case INET_DIAG_BC_S_EQ:
	case INET_DIAG_BC_D_EQ:
		sb_nl_put_key(p, "port");
		sb_nl_print_value(p, &sb_u16,
				  sb_nl_after(mem, offsetof(struct inet_diag_bc_op, no)));
		break;
	case INET_DIAG_BC_DEV_COND:
	case INET_DIAG_BC_CGROUP_COND:
		sb_nl_put_key(p, "value");
		sb_nl_print_value(p, &sb_u64, mem);
		break;
	default:
		sb_nl_put_rest(p, mem);
	}
}

static void print_filter(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	static const struct sb_nl_layout op = {
		SB_NL_STRUCT(struct inet_diag_bc_op, inet_diag_bc_op_members), .rest = put_operand,
	};

	sb_nl_print_chain(p, &op.type, mem, offsetof(struct inet_diag_bc_op, yes), sizeof(u8));
}

static const struct sb_nl_attr request_attrs[] = {
	SB_NL_ATTR(INET_DIAG_REQ_BYTECODE, SB_TYPE(.print_mem = print_filter)),
	SB_NL_OPAQUE(INET_DIAG_REQ_SK_BPF_STORAGES),
	SB_NL_ATTR(INET_DIAG_REQ_PROTOCOL, sb_ip_protocol),
};

static const struct sb_nl_member inet_diag_req_members[] = {
	SB_NL_MEMBER(struct inet_diag_req, idiag_family, sb_socket_family),
	SB_NL_PLAIN(struct inet_diag_req, idiag_src_len),
	SB_NL_PLAIN(struct inet_diag_req, idiag_dst_len),
	SB_NL_MEMBER(struct inet_diag_req, idiag_ext, extensions),
	SB_NL_MEMBER(struct inet_diag_req, id, id.type),
	SB_NL_MEMBER(struct inet_diag_req, idiag_states, sb_nl_socket_states),
	SB_NL_PLAIN(struct inet_diag_req, idiag_dbs),
};

const struct sb_nl_layout sb_nl_inet_old_request = {
	SB_NL_STRUCT(struct inet_diag_req, inet_diag_req_members), SB_NL_ATTRS(request_attrs),
};

static const struct sb_nl_member inet_diag_req_v2_members[] = {
	SB_NL_MEMBER(struct inet_diag_req_v2, sdiag_family, sb_socket_family),
	SB_NL_MEMBER(struct inet_diag_req_v2, sdiag_protocol, sb_ip_protocol),
	SB_NL_MEMBER(struct inet_diag_req_v2, idiag_ext, extensions),
	SB_NL_MEMBER(struct inet_diag_req_v2, idiag_states, sb_nl_socket_states),
	SB_NL_MEMBER(struct inet_diag_req_v2, id, id.type),
};

const struct sb_nl_layout sb_nl_inet_request = {
	SB_NL_STRUCT(struct inet_diag_req_v2, inet_diag_req_v2_members), SB_NL_ATTRS(request_attrs),
};

static const struct sb_name congestion_state_names[] = {
	SB_NAME(TCP_CA_Open),
	SB_NAME(TCP_CA_Disorder),
	SB_NAME(TCP_CA_CWR),
	SB_NAME(TCP_CA_Recovery),
	SB_NAME(TCP_CA_Loss),
	{}
};

static const struct sb_type congestion_state = { SB_ENUM(congestion_state_names, u8) };

static const struct sb_name options_names[] = {
	SB_NAME(TCPI_OPT_TIMESTAMPS),
	SB_NAME(TCPI_OPT_SACK),
	SB_NAME(TCPI_OPT_WSCALE),
	SB_NAME(TCPI_OPT_ECN),
	SB_NAME(TCPI_OPT_ECN_SEEN),
	SB_NAME(TCPI_OPT_SYN_DATA),
	SB_NAME_AS(TCPI_OPT_USEC_TS, 0x40),
	{}
};

static const struct sb_type options = { SB_FLAGS(options_names, u8) };

#define BITS(at, member, from, count) \
	SB_NL_MEMBER_AT(at, u8, member, sb_u8, .shift = (from), .bits = (count))

static const struct sb_nl_member tcp_info_members[] = {
	SB_NL_MEMBER(struct tcp_info, tcpi_state, sb_nl_socket_state),
	SB_NL_MEMBER(struct tcp_info, tcpi_ca_state, congestion_state),
	SB_NL_PLAIN(struct tcp_info, tcpi_retransmits),
	SB_NL_PLAIN(struct tcp_info, tcpi_probes),
	SB_NL_PLAIN(struct tcp_info, tcpi_backoff),
	SB_NL_MEMBER(struct tcp_info, tcpi_options, options),
	BITS(6, tcpi_snd_wscale, 0, 4),
	BITS(6, tcpi_rcv_wscale, 4, 4),
	BITS(7, tcpi_delivery_rate_app_limited, 0, 1),
	BITS(7, tcpi_fastopen_client_fail, 1, 2),
	SB_NL_PLAIN(struct tcp_info, tcpi_rto),
	SB_NL_PLAIN(struct tcp_info, tcpi_ato),
	SB_NL_PLAIN(struct tcp_info, tcpi_snd_mss),
	SB_NL_PLAIN(struct tcp_info, tcpi_rcv_mss),
	SB_NL_PLAIN(struct tcp_info, tcpi_unacked),
	SB_NL_PLAIN(struct tcp_info, tcpi_sacked),
	SB_NL_PLAIN(struct tcp_info, tcpi_lost),
	SB_NL_PLAIN(struct tcp_info, tcpi_retrans),
	SB_NL_PLAIN(struct tcp_info, tcpi_fackets),
	SB_NL_PLAIN(struct tcp_info, tcpi_last_data_sent),
	SB_NL_PLAIN(struct tcp_info, tcpi_last_ack_sent),
	SB_NL_PLAIN(struct tcp_info, tcpi_last_data_recv),
	SB_NL_PLAIN(struct tcp_info, tcpi_last_ack_recv),
	SB_NL_PLAIN(struct tcp_info, tcpi_pmtu),
	SB_NL_PLAIN(struct tcp_info, tcpi_rcv_ssthresh),
	SB_NL_PLAIN(struct tcp_info, tcpi_rtt),
	SB_NL_PLAIN(struct tcp_info, tcpi_rttvar),
	SB_NL_PLAIN(struct tcp_info, tcpi_snd_ssthresh),
	SB_NL_PLAIN(struct tcp_info, tcpi_snd_cwnd),
	SB_NL_PLAIN(struct tcp_info, tcpi_advmss),
	SB_NL_PLAIN(struct tcp_info, tcpi_reordering),
	SB_NL_PLAIN(struct tcp_info, tcpi_rcv_rtt),
	SB_NL_PLAIN(struct tcp_info, tcpi_rcv_space),
	SB_NL_PLAIN(struct tcp_info, tcpi_total_retrans),
	SB_NL_PLAIN(struct tcp_info, tcpi_pacing_rate),
	SB_NL_PLAIN(struct tcp_info, tcpi_max_pacing_rate),
	SB_NL_PLAIN(struct tcp_info, tcpi_bytes_acked),
	SB_NL_PLAIN(struct tcp_info, tcpi_bytes_received),
	SB_NL_PLAIN(struct tcp_info, tcpi_segs_out),
	SB_NL_PLAIN(struct tcp_info, tcpi_segs_in),
	SB_NL_PLAIN(struct tcp_info, tcpi_notsent_bytes),
	SB_NL_PLAIN(struct tcp_info, tcpi_min_rtt),
	SB_NL_PLAIN(struct tcp_info, tcpi_data_segs_in),
	SB_NL_PLAIN(struct tcp_info, tcpi_data_segs_out),
	SB_NL_PLAIN(struct tcp_info, tcpi_delivery_rate),
	SB_NL_PLAIN(struct tcp_info, tcpi_busy_time),
	SB_NL_PLAIN(struct tcp_info, tcpi_rwnd_limited),
	SB_NL_PLAIN(struct tcp_info, tcpi_sndbuf_limited),
	SB_NL_PLAIN(struct tcp_info, tcpi_delivered),
	SB_NL_PLAIN(struct tcp_info, tcpi_delivered_ce),
	SB_NL_PLAIN(struct tcp_info, tcpi_bytes_sent),
	SB_NL_PLAIN(struct tcp_info, tcpi_bytes_retrans),
	SB_NL_PLAIN(struct tcp_info, tcpi_dsack_dups),
	SB_NL_PLAIN(struct tcp_info, tcpi_reord_seen),
	SB_NL_PLAIN(struct tcp_info, tcpi_rcv_ooopack),
	SB_NL_PLAIN(struct tcp_info, tcpi_snd_wnd),
	SB_NL_MEMBER_AT(232, u32, tcpi_rcv_wnd, sb_u64),
	SB_NL_MEMBER_AT(236, u32, tcpi_rehash, sb_u64),
	SB_NL_MEMBER_AT(240, u16, tcpi_total_rto, sb_u64),
	SB_NL_MEMBER_AT(242, u16, tcpi_total_rto_recoveries, sb_u64),
	SB_NL_MEMBER_AT(244, u32, tcpi_total_rto_time, sb_u64),
};

/* A reply does not say its protocol. MPTCP's info is shorter than this, and SCTP's is longer. */
#define TCP_INFO_MIN	offsetofend(struct tcp_info, tcpi_snd_wnd)
#define TCP_INFO_MAX	352

static void print_info(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	static const struct sb_nl_layout tcp = { SB_NL_STRUCT(u8[248], tcp_info_members) };
	bool is_tcp = mem.len >= TCP_INFO_MIN && mem.len <= TCP_INFO_MAX;

	sb_nl_print_value(p, is_tcp ? &tcp.type : NULL, mem);
}

static const struct sb_nl_member inet_diag_meminfo_members[] = {
	SB_NL_PLAIN(struct inet_diag_meminfo, idiag_rmem),
	SB_NL_PLAIN(struct inet_diag_meminfo, idiag_wmem),
	SB_NL_PLAIN(struct inet_diag_meminfo, idiag_fmem),
	SB_NL_PLAIN(struct inet_diag_meminfo, idiag_tmem),
};

static const struct sb_nl_member tcpvegas_info_members[] = {
	SB_NL_PLAIN(struct tcpvegas_info, tcpv_enabled),
	SB_NL_PLAIN(struct tcpvegas_info, tcpv_rttcnt),
	SB_NL_PLAIN(struct tcpvegas_info, tcpv_rtt),
	SB_NL_PLAIN(struct tcpvegas_info, tcpv_minrtt),
};

static const struct sb_nl_member tcp_dctcp_info_members[] = {
	SB_NL_PLAIN(struct tcp_dctcp_info, dctcp_enabled),
	SB_NL_PLAIN(struct tcp_dctcp_info, dctcp_ce_state),
	SB_NL_PLAIN(struct tcp_dctcp_info, dctcp_alpha),
	SB_NL_PLAIN(struct tcp_dctcp_info, dctcp_ab_ecn),
	SB_NL_PLAIN(struct tcp_dctcp_info, dctcp_ab_tot),
};

static const struct sb_nl_member tcp_bbr_info_members[] = {
	SB_NL_PLAIN(struct tcp_bbr_info, bbr_bw_lo),
	SB_NL_PLAIN(struct tcp_bbr_info, bbr_bw_hi),
	SB_NL_PLAIN(struct tcp_bbr_info, bbr_min_rtt),
	SB_NL_PLAIN(struct tcp_bbr_info, bbr_pacing_gain),
	SB_NL_PLAIN(struct tcp_bbr_info, bbr_cwnd_gain),
};

static const struct sb_nl_attr upper_attrs[] = {
	SB_NL_ATTR(INET_ULP_INFO_NAME, sb_chars),
	SB_NL_ATTR(INET_ULP_INFO_TLS, sb_nl_unknown_nest.type),
	SB_NL_ATTR(INET_ULP_INFO_MPTCP, sb_nl_unknown_nest.type),
};

/* INET_DIAG_MD5SIG holds keys. */
static const struct sb_nl_attr reply_attrs[] = {
	SB_NL_ATTR(INET_DIAG_MEMINFO,
		   SB_NL_FIXED(struct inet_diag_meminfo, inet_diag_meminfo_members)),
	SB_NL_ATTR(INET_DIAG_INFO, SB_TYPE(.print_mem = print_info)),
	SB_NL_ATTR(INET_DIAG_VEGASINFO, SB_NL_FIXED(struct tcpvegas_info, tcpvegas_info_members)),
	SB_NL_ATTR(INET_DIAG_CONG, sb_chars),
	SB_NL_ATTR(INET_DIAG_TOS, sb_hex64),
	SB_NL_ATTR(INET_DIAG_TCLASS, sb_hex64),
	SB_NL_ATTR(INET_DIAG_SKMEMINFO, sb_nl_socket_memory.type),
	SB_NL_NUMBER(INET_DIAG_SHUTDOWN),
	SB_NL_ATTR(INET_DIAG_DCTCPINFO, SB_NL_FIXED(struct tcp_dctcp_info, tcp_dctcp_info_members)),
	SB_NL_ATTR(INET_DIAG_PROTOCOL, sb_ip_protocol),
	SB_NL_NUMBER(INET_DIAG_SKV6ONLY),
	SB_NL_ATTR(INET_DIAG_LOCALS, SB_TYPE(SB_ARRAY(sb_sockaddr))),
	SB_NL_ATTR(INET_DIAG_PEERS, SB_TYPE(SB_ARRAY(sb_sockaddr))),
	SB_NL_OPAQUE(INET_DIAG_PAD),
	SB_NL_ATTR(INET_DIAG_MARK, sb_hex64),
	SB_NL_ATTR(INET_DIAG_BBRINFO, SB_NL_FIXED(struct tcp_bbr_info, tcp_bbr_info_members)),
	SB_NL_NUMBER(INET_DIAG_CLASS_ID),
	SB_NL_OPAQUE(INET_DIAG_MD5SIG),
	SB_NL_ATTR(INET_DIAG_ULP_INFO, SB_NL_NEST(upper_attrs)),
	SB_NL_OPAQUE(INET_DIAG_SK_BPF_STORAGES),
	SB_NL_NUMBER(INET_DIAG_CGROUP_ID),
	SB_NL_ATTR(INET_DIAG_SOCKOPT, sb_hex64),
};

static const struct sb_nl_member inet_diag_msg_members[] = {
	SB_NL_MEMBER(struct inet_diag_msg, idiag_family, sb_socket_family),
	SB_NL_MEMBER(struct inet_diag_msg, idiag_state, sb_nl_socket_state),
	SB_NL_PLAIN(struct inet_diag_msg, idiag_timer),
	SB_NL_PLAIN(struct inet_diag_msg, idiag_retrans),
	SB_NL_MEMBER(struct inet_diag_msg, id, id.type),
	SB_NL_PLAIN(struct inet_diag_msg, idiag_expires),
	SB_NL_PLAIN(struct inet_diag_msg, idiag_rqueue),
	SB_NL_PLAIN(struct inet_diag_msg, idiag_wqueue),
	SB_NL_MEMBER(struct inet_diag_msg, idiag_uid, sb_uid),
	SB_NL_PLAIN(struct inet_diag_msg, idiag_inode),
};

const struct sb_nl_layout sb_nl_inet_reply = {
	SB_NL_STRUCT(struct inet_diag_msg, inet_diag_msg_members), SB_NL_ATTRS(reply_attrs),
};
