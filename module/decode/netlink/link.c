// SPDX-License-Identifier: GPL-2.0
/* NETLINK_ROUTE: links. */
#include <linux/if.h>
#include <uapi/linux/rtnetlink.h>

#include "netlink.h"

static const struct sb_name flags_names[] = {
	SB_NAME(IFF_UP),
	SB_NAME(IFF_BROADCAST),
	SB_NAME(IFF_DEBUG),
	SB_NAME(IFF_LOOPBACK),
	SB_NAME(IFF_POINTOPOINT),
	SB_NAME(IFF_NOTRAILERS),
	SB_NAME(IFF_RUNNING),
	SB_NAME(IFF_NOARP),
	SB_NAME(IFF_PROMISC),
	SB_NAME(IFF_ALLMULTI),
	SB_NAME(IFF_MASTER),
	SB_NAME(IFF_SLAVE),
	SB_NAME(IFF_MULTICAST),
	SB_NAME(IFF_PORTSEL),
	SB_NAME(IFF_AUTOMEDIA),
	SB_NAME(IFF_DYNAMIC),
	SB_NAME(IFF_LOWER_UP),
	SB_NAME(IFF_DORMANT),
	SB_NAME(IFF_ECHO),
	{}
};

static const struct sb_type flags = { SB_FLAGS(flags_names, u32) };

static const struct sb_name state_names[] = {
	SB_NAME(IF_OPER_UNKNOWN),
	SB_NAME(IF_OPER_NOTPRESENT),
	SB_NAME(IF_OPER_DOWN),
	SB_NAME(IF_OPER_LOWERLAYERDOWN),
	SB_NAME(IF_OPER_TESTING),
	SB_NAME(IF_OPER_DORMANT),
	SB_NAME(IF_OPER_UP),
	{}
};

static const struct sb_type state = { SB_ENUM(state_names, u8) };

static const struct sb_name mode_names[] = {
	SB_NAME(IF_LINK_MODE_DEFAULT),
	SB_NAME(IF_LINK_MODE_DORMANT),
	SB_NAME(IF_LINK_MODE_TESTING),
	{}
};

static const struct sb_type mode = { SB_ENUM(mode_names, u8) };

static const struct sb_name filter_names[] = {
	SB_NAME(RTEXT_FILTER_VF),
	SB_NAME(RTEXT_FILTER_BRVLAN),
	SB_NAME(RTEXT_FILTER_BRVLAN_COMPRESSED),
	SB_NAME(RTEXT_FILTER_SKIP_STATS),
	SB_NAME(RTEXT_FILTER_MRP),
	SB_NAME(RTEXT_FILTER_CFM_CONFIG),
	SB_NAME(RTEXT_FILTER_CFM_STATUS),
	SB_NAME(RTEXT_FILTER_MST),
	{}
};

static const struct sb_type filter = { SB_FLAGS(filter_names, u32) };

static const struct sb_name event_names[] = {
	SB_NAME(IFLA_EVENT_NONE),
	SB_NAME(IFLA_EVENT_REBOOT),
	SB_NAME(IFLA_EVENT_FEATURES),
	SB_NAME(IFLA_EVENT_BONDING_FAILOVER),
	SB_NAME(IFLA_EVENT_NOTIFY_PEERS),
	SB_NAME(IFLA_EVENT_IGMP_RESEND),
	SB_NAME(IFLA_EVENT_BONDING_OPTIONS),
	{}
};

static const struct sb_type event = { SB_ENUM(event_names, u32) };

static const struct sb_name xdp_flags_names[] = {
	SB_NAME(XDP_FLAGS_UPDATE_IF_NOEXIST),
	SB_NAME(XDP_FLAGS_SKB_MODE),
	SB_NAME(XDP_FLAGS_DRV_MODE),
	SB_NAME(XDP_FLAGS_HW_MODE),
	SB_NAME(XDP_FLAGS_REPLACE),
	{}
};

static const struct sb_type xdp_flags = { SB_FLAGS(xdp_flags_names, u32) };

static const struct sb_name xdp_mode_names[] = {
	SB_NAME(XDP_ATTACHED_NONE),
	SB_NAME(XDP_ATTACHED_DRV),
	SB_NAME(XDP_ATTACHED_SKB),
	SB_NAME(XDP_ATTACHED_HW),
	SB_NAME(XDP_ATTACHED_MULTI),
	{}
};

static const struct sb_type xdp_mode = { SB_ENUM(xdp_mode_names, u8) };

static const struct sb_nl_attr xdp_attrs[] = {
	SB_NL_ATTR(IFLA_XDP_FD, sb_s64),
	SB_NL_ATTR(IFLA_XDP_ATTACHED, xdp_mode),
	SB_NL_ATTR(IFLA_XDP_FLAGS, xdp_flags),
	SB_NL_NUMBER(IFLA_XDP_PROG_ID),
	SB_NL_NUMBER(IFLA_XDP_DRV_PROG_ID),
	SB_NL_NUMBER(IFLA_XDP_SKB_PROG_ID),
	SB_NL_NUMBER(IFLA_XDP_HW_PROG_ID),
	SB_NL_ATTR(IFLA_XDP_EXPECTED_FD, sb_s64),
};

#define COUNTERS(ctype, ...) {				\
	SB_NL_PLAIN(ctype, rx_packets),			\
	SB_NL_PLAIN(ctype, tx_packets),			\
	SB_NL_PLAIN(ctype, rx_bytes),			\
	SB_NL_PLAIN(ctype, tx_bytes),			\
	SB_NL_PLAIN(ctype, rx_errors),			\
	SB_NL_PLAIN(ctype, tx_errors),			\
	SB_NL_PLAIN(ctype, rx_dropped),			\
	SB_NL_PLAIN(ctype, tx_dropped),			\
	SB_NL_PLAIN(ctype, multicast),			\
	SB_NL_PLAIN(ctype, collisions),			\
	SB_NL_PLAIN(ctype, rx_length_errors),		\
	SB_NL_PLAIN(ctype, rx_over_errors),		\
	SB_NL_PLAIN(ctype, rx_crc_errors),		\
	SB_NL_PLAIN(ctype, rx_frame_errors),		\
	SB_NL_PLAIN(ctype, rx_fifo_errors),		\
	SB_NL_PLAIN(ctype, rx_missed_errors),		\
	SB_NL_PLAIN(ctype, tx_aborted_errors),		\
	SB_NL_PLAIN(ctype, tx_carrier_errors),		\
	SB_NL_PLAIN(ctype, tx_fifo_errors),		\
	SB_NL_PLAIN(ctype, tx_heartbeat_errors),	\
	SB_NL_PLAIN(ctype, tx_window_errors),		\
	SB_NL_PLAIN(ctype, rx_compressed),		\
	SB_NL_PLAIN(ctype, tx_compressed),		\
	SB_NL_PLAIN(ctype, rx_nohandler),		\
	__VA_ARGS__					\
}

static const struct sb_nl_member rtnl_link_stats_members[] = COUNTERS(struct rtnl_link_stats);
static const struct sb_nl_member rtnl_link_stats64_members[] =
	COUNTERS(struct rtnl_link_stats64,
		 SB_NL_MEMBER_AT(192, u64, rx_otherhost_dropped, sb_u64));

static const struct sb_nl_layout counters = { SB_NL_STRUCT(u64[25], rtnl_link_stats64_members) };

static const struct sb_nl_member rtnl_link_ifmap_members[] = {
	SB_NL_MEMBER(struct rtnl_link_ifmap, mem_start, sb_hex64),
	SB_NL_MEMBER(struct rtnl_link_ifmap, mem_end, sb_hex64),
	SB_NL_MEMBER(struct rtnl_link_ifmap, base_addr, sb_hex64),
	SB_NL_PLAIN(struct rtnl_link_ifmap, irq),
	SB_NL_PLAIN(struct rtnl_link_ifmap, dma),
	SB_NL_PLAIN(struct rtnl_link_ifmap, port),
};

static const struct sb_nl_attr properties[] = {
	SB_NL_ATTR(IFLA_ALT_IFNAME, sb_chars),
};

static const struct sb_nl_attr down_reasons[] = {
	SB_NL_ATTR(IFLA_PROTO_DOWN_REASON_MASK, sb_hex64),
	SB_NL_ATTR(IFLA_PROTO_DOWN_REASON_VALUE, sb_hex64),
};

static const struct sb_nl_member ifla_vf_mac_members[] = {
	SB_NL_PLAIN(struct ifla_vf_mac, vf),
	SB_NL_MEMBER(struct ifla_vf_mac, mac, sb_nl_hardware),
};

static const struct sb_nl_member ifla_vf_vlan_members[] = {
	SB_NL_PLAIN(struct ifla_vf_vlan, vf),
	SB_NL_PLAIN(struct ifla_vf_vlan, vlan),
	SB_NL_PLAIN(struct ifla_vf_vlan, qos),
};

static const struct sb_nl_member ifla_vf_tx_rate_members[] = {
	SB_NL_PLAIN(struct ifla_vf_tx_rate, vf),
	SB_NL_PLAIN(struct ifla_vf_tx_rate, rate),
};

static const struct sb_nl_member ifla_vf_rate_members[] = {
	SB_NL_PLAIN(struct ifla_vf_rate, vf),
	SB_NL_PLAIN(struct ifla_vf_rate, min_tx_rate),
	SB_NL_PLAIN(struct ifla_vf_rate, max_tx_rate),
};

static const struct sb_nl_member ifla_vf_link_state_members[] = {
	SB_NL_PLAIN(struct ifla_vf_link_state, vf),
	SB_NL_PLAIN(struct ifla_vf_link_state, link_state),
};

/* Several settings have this layout. */
static const struct sb_nl_member ifla_vf_trust_members[] = {
	SB_NL_PLAIN(struct ifla_vf_trust, vf),
	SB_NL_MEMBER(struct ifla_vf_trust, setting, sb_s64),
};

static const struct sb_nl_layout setting = {
	SB_NL_STRUCT(struct ifla_vf_trust, ifla_vf_trust_members),
};

static const struct sb_nl_attr vf_counters[] = {
	SB_NL_NUMBER(IFLA_VF_STATS_RX_PACKETS),
	SB_NL_NUMBER(IFLA_VF_STATS_TX_PACKETS),
	SB_NL_NUMBER(IFLA_VF_STATS_RX_BYTES),
	SB_NL_NUMBER(IFLA_VF_STATS_TX_BYTES),
	SB_NL_NUMBER(IFLA_VF_STATS_BROADCAST),
	SB_NL_NUMBER(IFLA_VF_STATS_MULTICAST),
	SB_NL_OPAQUE(IFLA_VF_STATS_PAD),
	SB_NL_NUMBER(IFLA_VF_STATS_RX_DROPPED),
	SB_NL_NUMBER(IFLA_VF_STATS_TX_DROPPED),
};

static const struct sb_nl_attr vf_attrs[] = {
	SB_NL_ATTR(IFLA_VF_MAC, SB_NL_FIXED(struct ifla_vf_mac, ifla_vf_mac_members)),
	SB_NL_ATTR(IFLA_VF_VLAN, SB_NL_FIXED(struct ifla_vf_vlan, ifla_vf_vlan_members)),
	SB_NL_ATTR(IFLA_VF_TX_RATE, SB_NL_FIXED(struct ifla_vf_tx_rate, ifla_vf_tx_rate_members)),
	SB_NL_ATTR(IFLA_VF_SPOOFCHK, setting.type),
	SB_NL_ATTR(IFLA_VF_LINK_STATE,
		   SB_NL_FIXED(struct ifla_vf_link_state, ifla_vf_link_state_members)),
	SB_NL_ATTR(IFLA_VF_RATE, SB_NL_FIXED(struct ifla_vf_rate, ifla_vf_rate_members)),
	SB_NL_ATTR(IFLA_VF_RSS_QUERY_EN, setting.type),
	SB_NL_ATTR(IFLA_VF_STATS, SB_NL_NEST(vf_counters)),
	SB_NL_ATTR(IFLA_VF_TRUST, setting.type),
	SB_NL_OPAQUE(IFLA_VF_IB_NODE_GUID),
	SB_NL_OPAQUE(IFLA_VF_IB_PORT_GUID),
	SB_NL_OPAQUE(IFLA_VF_VLAN_LIST),
	SB_NL_ATTR(IFLA_VF_BROADCAST, sb_nl_hardware),
};

static const struct sb_nl_attr vf_list[] = {
	SB_NL_ATTR(IFLA_VF_INFO, SB_NL_NEST(vf_attrs)),
};

static const struct sb_nl_attr link_attrs[] = {
	SB_NL_ATTR(IFLA_ADDRESS, sb_nl_hardware),
	SB_NL_ATTR(IFLA_BROADCAST, sb_nl_hardware),
	SB_NL_ATTR(IFLA_IFNAME, sb_chars),
	SB_NL_NUMBER(IFLA_MTU),
	SB_NL_NUMBER(IFLA_LINK),
	SB_NL_ATTR(IFLA_QDISC, sb_chars),
	SB_NL_ATTR(IFLA_STATS, SB_NL_FIXED(struct rtnl_link_stats, rtnl_link_stats_members)),
	SB_NL_OPAQUE(IFLA_COST),
	SB_NL_OPAQUE(IFLA_PRIORITY),
	SB_NL_NUMBER(IFLA_MASTER),
	SB_NL_OPAQUE(IFLA_WIRELESS),
	SB_NL_ATTR(IFLA_PROTINFO, sb_nl_protocol_info),
	SB_NL_NUMBER(IFLA_TXQLEN),
	SB_NL_ATTR(IFLA_MAP, SB_NL_FIXED(struct rtnl_link_ifmap, rtnl_link_ifmap_members)),
	SB_NL_NUMBER(IFLA_WEIGHT),
	SB_NL_ATTR(IFLA_OPERSTATE, state),
	SB_NL_ATTR(IFLA_LINKMODE, mode),
	SB_NL_ATTR(IFLA_LINKINFO, sb_nl_link_info.type),
	SB_NL_NUMBER(IFLA_NET_NS_PID),
	SB_NL_ATTR(IFLA_IFALIAS, sb_chars),
	SB_NL_NUMBER(IFLA_NUM_VF),
	SB_NL_ATTR(IFLA_VFINFO_LIST, SB_NL_NEST(vf_list)),
	SB_NL_ATTR(IFLA_STATS64, counters.type),
	SB_NL_ATTR(IFLA_VF_PORTS, sb_nl_unknown_nest.type),
	SB_NL_ATTR(IFLA_PORT_SELF, sb_nl_unknown_nest.type),
	SB_NL_ATTR(IFLA_AF_SPEC, sb_nl_af_spec),
	SB_NL_NUMBER(IFLA_GROUP),
	SB_NL_ATTR(IFLA_NET_NS_FD, sb_s64),
	SB_NL_ATTR(IFLA_EXT_MASK, filter),
	SB_NL_NUMBER(IFLA_PROMISCUITY),
	SB_NL_NUMBER(IFLA_NUM_TX_QUEUES),
	SB_NL_NUMBER(IFLA_NUM_RX_QUEUES),
	SB_NL_NUMBER(IFLA_CARRIER),
	SB_NL_ATTR(IFLA_PHYS_PORT_ID, sb_nl_hardware),
	SB_NL_NUMBER(IFLA_CARRIER_CHANGES),
	SB_NL_ATTR(IFLA_PHYS_SWITCH_ID, sb_nl_hardware),
	SB_NL_ATTR(IFLA_LINK_NETNSID, sb_s64),
	SB_NL_ATTR(IFLA_PHYS_PORT_NAME, sb_chars),
	SB_NL_NUMBER(IFLA_PROTO_DOWN),
	SB_NL_NUMBER(IFLA_GSO_MAX_SEGS),
	SB_NL_NUMBER(IFLA_GSO_MAX_SIZE),
	SB_NL_OPAQUE(IFLA_PAD),
	SB_NL_ATTR(IFLA_XDP, SB_NL_NEST(xdp_attrs)),
	SB_NL_ATTR(IFLA_EVENT, event),
	SB_NL_ATTR(IFLA_NEW_NETNSID, sb_s64),
	SB_NL_ATTR(IFLA_TARGET_NETNSID, sb_s64),
	SB_NL_NUMBER(IFLA_CARRIER_UP_COUNT),
	SB_NL_NUMBER(IFLA_CARRIER_DOWN_COUNT),
	SB_NL_ATTR(IFLA_NEW_IFINDEX, sb_s64),
	SB_NL_NUMBER(IFLA_MIN_MTU),
	SB_NL_NUMBER(IFLA_MAX_MTU),
	SB_NL_ATTR(IFLA_PROP_LIST, SB_NL_NEST(properties)),
	SB_NL_ATTR(IFLA_ALT_IFNAME, sb_chars),
	SB_NL_ATTR(IFLA_PERM_ADDRESS, sb_nl_hardware),
	SB_NL_ATTR(IFLA_PROTO_DOWN_REASON, SB_NL_NEST(down_reasons)),
	SB_NL_ATTR(IFLA_PARENT_DEV_NAME, sb_chars),
	SB_NL_ATTR(IFLA_PARENT_DEV_BUS_NAME, sb_chars),
	SB_NL_NUMBER(IFLA_GRO_MAX_SIZE),
	SB_NL_NUMBER(IFLA_TSO_MAX_SIZE),
	SB_NL_NUMBER(IFLA_TSO_MAX_SEGS),
	SB_NL_NUMBER(IFLA_ALLMULTI),
	SB_NL_ATTR_AS(IFLA_DEVLINK_PORT, 62, sb_nl_unknown_nest.type),
	SB_NL_ATTR_AS(IFLA_GSO_IPV4_MAX_SIZE, 63, sb_u64),
	SB_NL_ATTR_AS(IFLA_GRO_IPV4_MAX_SIZE, 64, sb_u64),
	SB_NL_ATTR_AS(IFLA_DPLL_PIN, 65, sb_nl_unknown_nest.type),
};

static const struct sb_nl_member ifinfomsg_members[] = {
	SB_NL_MEMBER(struct ifinfomsg, ifi_family, sb_socket_family),
	SB_NL_MEMBER(struct ifinfomsg, ifi_type, sb_hardware_type),
	SB_NL_MEMBER(struct ifinfomsg, ifi_index, sb_s64),
	SB_NL_MEMBER(struct ifinfomsg, ifi_flags, flags),
	SB_NL_MEMBER(struct ifinfomsg, ifi_change, sb_hex64),
};

const struct sb_nl_layout sb_nl_link = {
	SB_NL_STRUCT(struct ifinfomsg, ifinfomsg_members), SB_NL_ATTRS(link_attrs),
};

static const struct sb_nl_member if_stats_msg_members[] = {
	SB_NL_MEMBER(struct if_stats_msg, family, sb_socket_family),
	SB_NL_PLAIN(struct if_stats_msg, ifindex),
	SB_NL_MEMBER(struct if_stats_msg, filter_mask, sb_hex64),
};

static const struct sb_nl_attr stats_attrs[] = {
	SB_NL_ATTR(IFLA_STATS_LINK_64, counters.type),
	SB_NL_ATTR(IFLA_STATS_LINK_XSTATS, sb_nl_unknown_nest.type),
	SB_NL_ATTR(IFLA_STATS_LINK_XSTATS_SLAVE, sb_nl_unknown_nest.type),
	SB_NL_ATTR(IFLA_STATS_LINK_OFFLOAD_XSTATS, sb_nl_unknown_nest.type),
	SB_NL_ATTR(IFLA_STATS_AF_SPEC, sb_nl_unknown_nest.type),
};

/* A request's attributes are another set. */
const struct sb_type sb_nl_link_stats = {
	SB_NL_BY_ROLE(SB_NL_TYPE(SB_NL_STRUCT(struct if_stats_msg, if_stats_msg_members),
				 SB_NL_NUMBERED),
		      SB_NL_TYPE(SB_NL_STRUCT(struct if_stats_msg, if_stats_msg_members),
				 SB_NL_ATTRS(stats_attrs))),
};
