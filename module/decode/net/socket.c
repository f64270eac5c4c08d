// SPDX-License-Identifier: GPL-2.0
/* The plain arguments of socket calls. */
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/net.h>
#include <linux/netlink.h>

#include "net.h"

static const struct sb_name families[] = {
	SB_NAME(AF_UNSPEC),
	SB_NAME(AF_UNIX),
	SB_NAME(AF_INET),
	SB_NAME(AF_AX25),
	SB_NAME(AF_IPX),
	SB_NAME(AF_APPLETALK),
	SB_NAME(AF_NETROM),
	SB_NAME(AF_BRIDGE),
	SB_NAME(AF_ATMPVC),
	SB_NAME(AF_X25),
	SB_NAME(AF_INET6),
	SB_NAME(AF_ROSE),
	SB_NAME(AF_DECnet),
	SB_NAME(AF_NETBEUI),
	SB_NAME(AF_SECURITY),
	SB_NAME(AF_KEY),
	SB_NAME(AF_NETLINK),
	SB_NAME(AF_PACKET),
	SB_NAME(AF_ASH),
	SB_NAME(AF_ECONET),
	SB_NAME(AF_ATMSVC),
	SB_NAME(AF_RDS),
	SB_NAME(AF_SNA),
	SB_NAME(AF_IRDA),
	SB_NAME(AF_PPPOX),
	SB_NAME(AF_WANPIPE),
	SB_NAME(AF_LLC),
	SB_NAME(AF_IB),
	SB_NAME(AF_MPLS),
	SB_NAME(AF_CAN),
	SB_NAME(AF_TIPC),
	SB_NAME(AF_BLUETOOTH),
	SB_NAME(AF_IUCV),
	SB_NAME(AF_RXRPC),
	SB_NAME(AF_ISDN),
	SB_NAME(AF_PHONET),
	SB_NAME(AF_IEEE802154),
	SB_NAME(AF_CAIF),
	SB_NAME(AF_ALG),
	SB_NAME(AF_NFC),
	SB_NAME(AF_VSOCK),
	SB_NAME(AF_KCM),
	SB_NAME(AF_QIPCRTR),
	SB_NAME(AF_SMC),
	SB_NAME(AF_XDP),
	SB_NAME(AF_MCTP),
	{}
};

static const struct sb_name types[] = {
	SB_NAME_IN(SOCK_TYPE_MASK, SOCK_STREAM),
	SB_NAME_IN(SOCK_TYPE_MASK, SOCK_DGRAM),
	SB_NAME_IN(SOCK_TYPE_MASK, SOCK_RAW),
	SB_NAME_IN(SOCK_TYPE_MASK, SOCK_RDM),
	SB_NAME_IN(SOCK_TYPE_MASK, SOCK_SEQPACKET),
	SB_NAME_IN(SOCK_TYPE_MASK, SOCK_DCCP),
	SB_NAME_IN(SOCK_TYPE_MASK, SOCK_PACKET),
	SB_NAME(SOCK_NONBLOCK),
	SB_NAME(SOCK_CLOEXEC),
	{}
};

static const struct sb_name flags[] = {
	SB_NAME(SOCK_NONBLOCK),
	SB_NAME(SOCK_CLOEXEC),
	{}
};

static const struct sb_name ip_protocols[] = {
	SB_NAME(IPPROTO_IP),
	SB_NAME(IPPROTO_ICMP),
	SB_NAME(IPPROTO_IGMP),
	SB_NAME(IPPROTO_IPIP),
	SB_NAME(IPPROTO_TCP),
	SB_NAME(IPPROTO_EGP),
	SB_NAME(IPPROTO_PUP),
	SB_NAME(IPPROTO_UDP),
	SB_NAME(IPPROTO_IDP),
	SB_NAME(IPPROTO_TP),
	SB_NAME(IPPROTO_DCCP),
	SB_NAME(IPPROTO_IPV6),
	SB_NAME(IPPROTO_ROUTING),
	SB_NAME(IPPROTO_FRAGMENT),
	SB_NAME(IPPROTO_RSVP),
	SB_NAME(IPPROTO_GRE),
	SB_NAME(IPPROTO_ESP),
	SB_NAME(IPPROTO_AH),
	SB_NAME(IPPROTO_ICMPV6),
	SB_NAME(IPPROTO_NONE),
	SB_NAME(IPPROTO_DSTOPTS),
	SB_NAME(IPPROTO_MTP),
	SB_NAME(IPPROTO_BEETPH),
	SB_NAME(IPPROTO_ENCAP),
	SB_NAME(IPPROTO_PIM),
	SB_NAME(IPPROTO_COMP),
	SB_NAME(IPPROTO_L2TP),
	SB_NAME(IPPROTO_SCTP),
	SB_NAME(IPPROTO_MH),
	SB_NAME(IPPROTO_UDPLITE),
	SB_NAME(IPPROTO_MPLS),
	SB_NAME(IPPROTO_ETHERNET),
	SB_NAME_AS(IPPROTO_AGGFRAG, 144),
	SB_NAME(IPPROTO_RAW),
	SB_NAME_AS(IPPROTO_SMC, 256),
	SB_NAME(IPPROTO_MPTCP),
	{}
};

static const struct sb_name ethernet_protocols[] = {
	SB_NAME(ETH_P_802_3),
	SB_NAME(ETH_P_ALL),
	SB_NAME(ETH_P_802_2),
	SB_NAME(ETH_P_CAN),
	SB_NAME(ETH_P_CANFD),
	SB_NAME(ETH_P_LOOP),
	SB_NAME(ETH_P_IP),
	SB_NAME(ETH_P_ARP),
	SB_NAME(ETH_P_RARP),
	SB_NAME(ETH_P_8021Q),
	SB_NAME(ETH_P_IPV6),
	SB_NAME(ETH_P_PAUSE),
	SB_NAME(ETH_P_SLOW),
	SB_NAME(ETH_P_MPLS_UC),
	SB_NAME(ETH_P_MPLS_MC),
	SB_NAME(ETH_P_PPP_DISC),
	SB_NAME(ETH_P_PPP_SES),
	SB_NAME(ETH_P_PAE),
	SB_NAME(ETH_P_8021AD),
	SB_NAME(ETH_P_TIPC),
	SB_NAME(ETH_P_LLDP),
	SB_NAME(ETH_P_MACSEC),
	SB_NAME(ETH_P_1588),
	SB_NAME(ETH_P_LOOPBACK),
	{}
};

static const struct sb_name hows[] = {
	SB_NAME(SHUT_RD),
	SB_NAME(SHUT_WR),
	SB_NAME(SHUT_RDWR),
	{}
};

static const struct sb_name message_flags[] = {
	SB_NAME(MSG_OOB),
	SB_NAME(MSG_PEEK),
	SB_NAME(MSG_DONTROUTE),
	SB_NAME(MSG_CTRUNC),
	SB_NAME(MSG_PROBE),
	SB_NAME(MSG_TRUNC),
	SB_NAME(MSG_DONTWAIT),
	SB_NAME(MSG_EOR),
	SB_NAME(MSG_WAITALL),
	SB_NAME(MSG_FIN),
	SB_NAME(MSG_SYN),
	SB_NAME(MSG_CONFIRM),
	SB_NAME(MSG_RST),
	SB_NAME(MSG_ERRQUEUE),
	SB_NAME(MSG_NOSIGNAL),
	SB_NAME(MSG_MORE),
	SB_NAME(MSG_WAITFORONE),
	SB_NAME(MSG_BATCH),
	SB_NAME_AS(MSG_SOCK_DEVMEM, 0x2000000),
	SB_NAME(MSG_ZEROCOPY),
	SB_NAME(MSG_FASTOPEN),
	SB_NAME(MSG_CMSG_CLOEXEC),
	{}
};

/* It is in network order even in a register. */
static void print_ethernet_protocol(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	u16 protocol = ntohs((__force __be16)value);
	const struct sb_name *name = sb_find_name(ethernet_protocols, protocol);

	if (!value || value > U16_MAX) {
		sb_put_unsigned(&p->out, value);
		return;
	}
	sb_puts(&p->out, "htons(");
	if (name)
		sb_print_name(p, name, "ETH_P_");
	else
		sb_put_hex(&p->out, protocol);
	sb_putc(&p->out, ')');
}

const struct sb_type sb_socket_family = { SB_ENUM(families, int), .prefix = "AF_" };
const struct sb_type sb_socket_type = { SB_FLAGS(types, u32), .prefix = "SOCK_" };
const struct sb_type sb_socket_flags = { SB_FLAGS(flags, u32), .prefix = "SOCK_" };
const struct sb_type sb_socket_how = { SB_ENUM(hows, int), .prefix = "SHUT_" };
const struct sb_type sb_message_flags = { SB_FLAGS(message_flags, u32), .prefix = "MSG_" };
const struct sb_type sb_ethernet_protocol = { SB_SIZE(u32), .print = print_ethernet_protocol };
const struct sb_type sb_ip_protocol = { SB_ENUM(ip_protocols, int), .prefix = "IPPROTO_" };

static const struct sb_choice protocols[] = {
	SB_WHEN(AF_INET, sb_ip_protocol),
	SB_WHEN(AF_INET6, sb_ip_protocol),
	SB_WHEN(AF_NETLINK, sb_netlink_protocol),
	SB_WHEN(AF_PACKET, sb_ethernet_protocol),
	{}
};

const struct sb_type sb_socket_protocol = {
	SB_CHOOSE(0, protocols), .otherwise = &sb_int, .flags = SB_NO_FACTS,
};

static const struct sb_type pair = { SB_ARRAY(sb_fd), SB_SIZE(int[2]) };

const struct sb_type sb_socket_pair = { SB_OUT(pair) };
const struct sb_type sb_socket_length = { SB_INOUT(sb_int) };

u64 sb_socket_length_given(struct sb_view *view)
{
	return max_t(int, sb_slot_value(view, view->slot + 1), 0);
}

/* The call reports the whole value's length, however little room there was for it. */
u64 sb_socket_length_filled(struct sb_view *view)
{
	u8 slot = (view->slot & ~SB_OUTPUT) + 1;
	u64 address = sb_slot_value(view, slot);
	const struct sb_fact *room = sb_fact_in(view, slot, SB_FACT_MEMORY, address);
	int len;

	if (!room || view->call->flags & SB_CALL_LATE_INPUT ||
	    copy_from_user_nofault(&len, u64_to_user_ptr(address), sizeof(len)))
		return 0;
	len = min(len, *(const int *)room->data);
	return max(len, 0);
}

static u64 bytes_received(struct sb_view *view)
{
	const struct sb_call *call = view->call;

	return sb_socket_discards(view, call->args[3]) ? 0 : min_t(u64, call->ret, call->args[2]);
}

const struct sb_type sb_socket_data_out = { SB_FD_DATA(capture_out, bytes_received) };
