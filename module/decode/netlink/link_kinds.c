// SPDX-License-Identifier: GPL-2.0
/* NETLINK_ROUTE: the settings of each kind of link, and of the ports of one. */
#include <linux/veth.h>
#include <uapi/linux/if_bridge.h>
#include <uapi/linux/if_link.h>

#include "netlink.h"

#define OPTION(name)	{ BIT(name), BIT(name), SB_TEXT("1<<" #name) }

static const struct sb_name option_names[] = {
	OPTION(BR_BOOLOPT_NO_LL_LEARN),
	OPTION(BR_BOOLOPT_MCAST_VLAN_SNOOPING),
	OPTION(BR_BOOLOPT_MST_ENABLE),
	{}
};

static const struct sb_type options = { SB_FLAGS(option_names, u32) };

static const struct sb_nl_member options_members[] = {
	SB_NL_MEMBER(struct br_boolopt_multi, optval, options),
	SB_NL_MEMBER(struct br_boolopt_multi, optmask, options),
};

static const struct sb_nl_attr bridge_attrs[] = {
	SB_NL_NUMBER(IFLA_BR_FORWARD_DELAY),
	SB_NL_NUMBER(IFLA_BR_HELLO_TIME),
	SB_NL_NUMBER(IFLA_BR_MAX_AGE),
	SB_NL_NUMBER(IFLA_BR_AGEING_TIME),
	SB_NL_NUMBER(IFLA_BR_STP_STATE),
	SB_NL_NUMBER(IFLA_BR_PRIORITY),
	SB_NL_NUMBER(IFLA_BR_VLAN_FILTERING),
	SB_NL_ATTR(IFLA_BR_VLAN_PROTOCOL, sb_ethernet_protocol),
	SB_NL_ATTR(IFLA_BR_GROUP_FWD_MASK, sb_hex64),
	SB_NL_ATTR(IFLA_BR_ROOT_ID, sb_nl_hardware),
	SB_NL_ATTR(IFLA_BR_BRIDGE_ID, sb_nl_hardware),
	SB_NL_NUMBER(IFLA_BR_ROOT_PORT),
	SB_NL_NUMBER(IFLA_BR_ROOT_PATH_COST),
	SB_NL_NUMBER(IFLA_BR_TOPOLOGY_CHANGE),
	SB_NL_NUMBER(IFLA_BR_TOPOLOGY_CHANGE_DETECTED),
	SB_NL_NUMBER(IFLA_BR_HELLO_TIMER),
	SB_NL_NUMBER(IFLA_BR_TCN_TIMER),
	SB_NL_NUMBER(IFLA_BR_TOPOLOGY_CHANGE_TIMER),
	SB_NL_NUMBER(IFLA_BR_GC_TIMER),
	SB_NL_ATTR(IFLA_BR_GROUP_ADDR, sb_nl_hardware),
	SB_NL_ATTR(IFLA_BR_FDB_FLUSH, sb_nl_flag),
	SB_NL_NUMBER(IFLA_BR_MCAST_ROUTER),
	SB_NL_NUMBER(IFLA_BR_MCAST_SNOOPING),
	SB_NL_NUMBER(IFLA_BR_MCAST_QUERY_USE_IFADDR),
	SB_NL_NUMBER(IFLA_BR_MCAST_QUERIER),
	SB_NL_NUMBER(IFLA_BR_MCAST_HASH_ELASTICITY),
	SB_NL_NUMBER(IFLA_BR_MCAST_HASH_MAX),
	SB_NL_NUMBER(IFLA_BR_MCAST_LAST_MEMBER_CNT),
	SB_NL_NUMBER(IFLA_BR_MCAST_STARTUP_QUERY_CNT),
	SB_NL_NUMBER(IFLA_BR_MCAST_LAST_MEMBER_INTVL),
	SB_NL_NUMBER(IFLA_BR_MCAST_MEMBERSHIP_INTVL),
	SB_NL_NUMBER(IFLA_BR_MCAST_QUERIER_INTVL),
	SB_NL_NUMBER(IFLA_BR_MCAST_QUERY_INTVL),
	SB_NL_NUMBER(IFLA_BR_MCAST_QUERY_RESPONSE_INTVL),
	SB_NL_NUMBER(IFLA_BR_MCAST_STARTUP_QUERY_INTVL),
	SB_NL_NUMBER(IFLA_BR_NF_CALL_IPTABLES),
	SB_NL_NUMBER(IFLA_BR_NF_CALL_IP6TABLES),
	SB_NL_NUMBER(IFLA_BR_NF_CALL_ARPTABLES),
	SB_NL_NUMBER(IFLA_BR_VLAN_DEFAULT_PVID),
	SB_NL_OPAQUE(IFLA_BR_PAD),
	SB_NL_NUMBER(IFLA_BR_VLAN_STATS_ENABLED),
	SB_NL_NUMBER(IFLA_BR_MCAST_STATS_ENABLED),
	SB_NL_NUMBER(IFLA_BR_MCAST_IGMP_VERSION),
	SB_NL_NUMBER(IFLA_BR_MCAST_MLD_VERSION),
	SB_NL_NUMBER(IFLA_BR_VLAN_STATS_PER_PORT),
	SB_NL_ATTR(IFLA_BR_MULTI_BOOLOPT, SB_NL_FIXED(struct br_boolopt_multi, options_members)),
	SB_NL_ATTR(IFLA_BR_MCAST_QUERIER_STATE, sb_nl_unknown_nest.type),
	SB_NL_ATTR_AS(IFLA_BR_FDB_N_LEARNED, 48, sb_u64),
	SB_NL_ATTR_AS(IFLA_BR_FDB_MAX_LEARNED, 49, sb_u64),
};

static const struct sb_nl_attr bridge_port_attrs[] = {
	SB_NL_NUMBER(IFLA_BRPORT_STATE),
	SB_NL_NUMBER(IFLA_BRPORT_PRIORITY),
	SB_NL_NUMBER(IFLA_BRPORT_COST),
	SB_NL_NUMBER(IFLA_BRPORT_MODE),
	SB_NL_NUMBER(IFLA_BRPORT_GUARD),
	SB_NL_NUMBER(IFLA_BRPORT_PROTECT),
	SB_NL_NUMBER(IFLA_BRPORT_FAST_LEAVE),
	SB_NL_NUMBER(IFLA_BRPORT_LEARNING),
	SB_NL_NUMBER(IFLA_BRPORT_UNICAST_FLOOD),
	SB_NL_NUMBER(IFLA_BRPORT_PROXYARP),
	SB_NL_NUMBER(IFLA_BRPORT_LEARNING_SYNC),
	SB_NL_NUMBER(IFLA_BRPORT_PROXYARP_WIFI),
	SB_NL_ATTR(IFLA_BRPORT_ROOT_ID, sb_nl_hardware),
	SB_NL_ATTR(IFLA_BRPORT_BRIDGE_ID, sb_nl_hardware),
	SB_NL_NUMBER(IFLA_BRPORT_DESIGNATED_PORT),
	SB_NL_NUMBER(IFLA_BRPORT_DESIGNATED_COST),
	SB_NL_NUMBER(IFLA_BRPORT_ID),
	SB_NL_NUMBER(IFLA_BRPORT_NO),
	SB_NL_NUMBER(IFLA_BRPORT_TOPOLOGY_CHANGE_ACK),
	SB_NL_NUMBER(IFLA_BRPORT_CONFIG_PENDING),
	SB_NL_NUMBER(IFLA_BRPORT_MESSAGE_AGE_TIMER),
	SB_NL_NUMBER(IFLA_BRPORT_FORWARD_DELAY_TIMER),
	SB_NL_NUMBER(IFLA_BRPORT_HOLD_TIMER),
	SB_NL_ATTR(IFLA_BRPORT_FLUSH, sb_nl_flag),
	SB_NL_NUMBER(IFLA_BRPORT_MULTICAST_ROUTER),
	SB_NL_OPAQUE(IFLA_BRPORT_PAD),
	SB_NL_NUMBER(IFLA_BRPORT_MCAST_FLOOD),
	SB_NL_NUMBER(IFLA_BRPORT_MCAST_TO_UCAST),
	SB_NL_NUMBER(IFLA_BRPORT_VLAN_TUNNEL),
	SB_NL_NUMBER(IFLA_BRPORT_BCAST_FLOOD),
	SB_NL_ATTR(IFLA_BRPORT_GROUP_FWD_MASK, sb_hex64),
	SB_NL_NUMBER(IFLA_BRPORT_NEIGH_SUPPRESS),
	SB_NL_NUMBER(IFLA_BRPORT_ISOLATED),
	SB_NL_NUMBER(IFLA_BRPORT_BACKUP_PORT),
	SB_NL_NUMBER(IFLA_BRPORT_MRP_RING_OPEN),
	SB_NL_NUMBER(IFLA_BRPORT_MRP_IN_OPEN),
	SB_NL_NUMBER(IFLA_BRPORT_MCAST_EHT_HOSTS_LIMIT),
	SB_NL_NUMBER(IFLA_BRPORT_MCAST_EHT_HOSTS_CNT),
	SB_NL_NUMBER(IFLA_BRPORT_LOCKED),
	SB_NL_ATTR_AS(IFLA_BRPORT_MAB, 40, sb_u64),
	SB_NL_ATTR_AS(IFLA_BRPORT_MCAST_N_GROUPS, 41, sb_u64),
	SB_NL_ATTR_AS(IFLA_BRPORT_MCAST_MAX_GROUPS, 42, sb_u64),
	SB_NL_ATTR_AS(IFLA_BRPORT_NEIGH_VLAN_SUPPRESS, 43, sb_u64),
	SB_NL_ATTR_AS(IFLA_BRPORT_BACKUP_NHID, 44, sb_u64),
};

const struct sb_nl_layout sb_nl_bridge_port = { SB_NL_NO_STRUCT, SB_NL_ATTRS(bridge_port_attrs) };

static const struct sb_nl_attr veth_attrs[] = {
	SB_NL_ATTR(VETH_INFO_PEER, sb_nl_link.type),
};

static const struct sb_nl_member ifla_vlan_flags_members[] = {
	SB_NL_MEMBER(struct ifla_vlan_flags, flags, sb_hex64),
	SB_NL_MEMBER(struct ifla_vlan_flags, mask, sb_hex64),
};

static const struct sb_nl_member ifla_vlan_qos_mapping_members[] = {
	SB_NL_PLAIN(struct ifla_vlan_qos_mapping, from),
	SB_NL_PLAIN(struct ifla_vlan_qos_mapping, to),
};

static const struct sb_nl_attr qos_attrs[] = {
	SB_NL_ATTR(IFLA_VLAN_QOS_MAPPING,
		   SB_NL_FIXED(struct ifla_vlan_qos_mapping, ifla_vlan_qos_mapping_members)),
};

static const struct sb_nl_attr vlan_attrs[] = {
	SB_NL_NUMBER(IFLA_VLAN_ID),
	SB_NL_ATTR(IFLA_VLAN_FLAGS, SB_NL_FIXED(struct ifla_vlan_flags, ifla_vlan_flags_members)),
	SB_NL_ATTR(IFLA_VLAN_EGRESS_QOS, SB_NL_NEST(qos_attrs)),
	SB_NL_ATTR(IFLA_VLAN_INGRESS_QOS, SB_NL_NEST(qos_attrs)),
	SB_NL_ATTR(IFLA_VLAN_PROTOCOL, sb_ethernet_protocol),
};

static const struct sb_name macvlan_mode_names[] = {
	SB_NAME(MACVLAN_MODE_PRIVATE),
	SB_NAME(MACVLAN_MODE_VEPA),
	SB_NAME(MACVLAN_MODE_BRIDGE),
	SB_NAME(MACVLAN_MODE_PASSTHRU),
	SB_NAME(MACVLAN_MODE_SOURCE),
	{}
};

static const struct sb_type macvlan_mode = { SB_ENUM(macvlan_mode_names, u32) };

static const struct sb_nl_attr macvlan_attrs[] = {
	SB_NL_ATTR(IFLA_MACVLAN_MODE, macvlan_mode),
	SB_NL_ATTR(IFLA_MACVLAN_FLAGS, sb_hex64),
	SB_NL_NUMBER(IFLA_MACVLAN_MACADDR_MODE),
	SB_NL_ATTR(IFLA_MACVLAN_MACADDR, sb_nl_hardware),
	SB_NL_ATTR(IFLA_MACVLAN_MACADDR_DATA, SB_NL_LIST(sb_nl_hardware)),
	SB_NL_NUMBER(IFLA_MACVLAN_MACADDR_COUNT),
	SB_NL_NUMBER(IFLA_MACVLAN_BC_QUEUE_LEN),
	SB_NL_NUMBER(IFLA_MACVLAN_BC_QUEUE_LEN_USED),
	SB_NL_ATTR_AS(IFLA_MACVLAN_BC_CUTOFF, 9, sb_s64),
};

static const struct sb_name ipvlan_mode_names[] = {
	SB_NAME(IPVLAN_MODE_L2),
	SB_NAME(IPVLAN_MODE_L3),
	SB_NAME(IPVLAN_MODE_L3S),
	{}
};

static const struct sb_type ipvlan_mode = { SB_ENUM(ipvlan_mode_names, u16) };

static const struct sb_nl_attr ipvlan_attrs[] = {
	SB_NL_ATTR(IFLA_IPVLAN_MODE, ipvlan_mode),
	SB_NL_ATTR(IFLA_IPVLAN_FLAGS, sb_hex64),
};

static const struct sb_nl_attr vrf_attrs[] = {
	SB_NL_NUMBER(IFLA_VRF_TABLE),
};

static const struct sb_nl_attr vrf_port_attrs[] = {
	SB_NL_NUMBER(IFLA_VRF_PORT_TABLE),
};

static const struct sb_nl_attr tun_attrs[] = {
	SB_NL_ATTR(IFLA_TUN_OWNER, sb_uid),
	SB_NL_ATTR(IFLA_TUN_GROUP, sb_uid),
	SB_NL_NUMBER(IFLA_TUN_TYPE),
	SB_NL_NUMBER(IFLA_TUN_PI),
	SB_NL_NUMBER(IFLA_TUN_VNET_HDR),
	SB_NL_NUMBER(IFLA_TUN_PERSIST),
	SB_NL_NUMBER(IFLA_TUN_MULTI_QUEUE),
	SB_NL_NUMBER(IFLA_TUN_NUM_QUEUES),
	SB_NL_NUMBER(IFLA_TUN_NUM_DISABLED_QUEUES),
};

static const struct sb_nl_member ifla_vxlan_port_range_members[] = {
	SB_NL_MEMBER(struct ifla_vxlan_port_range, low, sb_port),
	SB_NL_MEMBER(struct ifla_vxlan_port_range, high, sb_port),
};

static const struct sb_nl_attr vxlan_attrs[] = {
	SB_NL_NUMBER(IFLA_VXLAN_ID),
	SB_NL_ATTR(IFLA_VXLAN_GROUP, sb_in_addr),
	SB_NL_NUMBER(IFLA_VXLAN_LINK),
	SB_NL_ATTR(IFLA_VXLAN_LOCAL, sb_in_addr),
	SB_NL_NUMBER(IFLA_VXLAN_TTL),
	SB_NL_ATTR(IFLA_VXLAN_TOS, sb_hex64),
	SB_NL_NUMBER(IFLA_VXLAN_LEARNING),
	SB_NL_NUMBER(IFLA_VXLAN_AGEING),
	SB_NL_NUMBER(IFLA_VXLAN_LIMIT),
	SB_NL_ATTR(IFLA_VXLAN_PORT_RANGE,
		   SB_NL_FIXED(struct ifla_vxlan_port_range, ifla_vxlan_port_range_members)),
	SB_NL_NUMBER(IFLA_VXLAN_PROXY),
	SB_NL_NUMBER(IFLA_VXLAN_RSC),
	SB_NL_NUMBER(IFLA_VXLAN_L2MISS),
	SB_NL_NUMBER(IFLA_VXLAN_L3MISS),
	SB_NL_ATTR(IFLA_VXLAN_PORT, sb_port),
	SB_NL_ATTR(IFLA_VXLAN_GROUP6, sb_in6_addr),
	SB_NL_ATTR(IFLA_VXLAN_LOCAL6, sb_in6_addr),
	SB_NL_NUMBER(IFLA_VXLAN_UDP_CSUM),
	SB_NL_NUMBER(IFLA_VXLAN_UDP_ZERO_CSUM6_TX),
	SB_NL_NUMBER(IFLA_VXLAN_UDP_ZERO_CSUM6_RX),
	SB_NL_NUMBER(IFLA_VXLAN_REMCSUM_TX),
	SB_NL_NUMBER(IFLA_VXLAN_REMCSUM_RX),
	SB_NL_ATTR(IFLA_VXLAN_GBP, sb_nl_flag),
	SB_NL_ATTR(IFLA_VXLAN_REMCSUM_NOPARTIAL, sb_nl_flag),
	SB_NL_NUMBER(IFLA_VXLAN_COLLECT_METADATA),
	SB_NL_ATTR(IFLA_VXLAN_LABEL, sb_nl_big_endian),
	SB_NL_ATTR(IFLA_VXLAN_GPE, sb_nl_flag),
	SB_NL_ATTR(IFLA_VXLAN_TTL_INHERIT, sb_nl_flag),
	SB_NL_NUMBER(IFLA_VXLAN_DF),
	SB_NL_NUMBER(IFLA_VXLAN_VNIFILTER),
	SB_NL_ATTR_AS(IFLA_VXLAN_LOCALBYPASS, 31, sb_u64),
	SB_NL_ATTR_AS(IFLA_VXLAN_LABEL_POLICY, 32, sb_u64),
};

static const struct sb_nl_attr kinds[] = {
	{ "bridge", &SB_NL_NEST(bridge_attrs) },
	{ "ipvlan", &SB_NL_NEST(ipvlan_attrs) },
	{ "macvlan", &SB_NL_NEST(macvlan_attrs) },
	{ "macvtap", &SB_NL_NEST(macvlan_attrs) },
	{ "tun", &SB_NL_NEST(tun_attrs) },
	{ "veth", &SB_NL_NEST(veth_attrs) },
	{ "vlan", &SB_NL_NEST(vlan_attrs) },
	{ "vrf", &SB_NL_NEST(vrf_attrs) },
	{ "vxlan", &SB_NL_NEST(vxlan_attrs) },
	{}
};

static const struct sb_nl_attr master_kinds[] = {
	{ "bridge", &sb_nl_bridge_port.type },
	{ "vrf", &SB_NL_NEST(vrf_port_attrs) },
	{}
};

static const struct sb_nl_attr info_attrs[] = {
	SB_NL_ATTR(IFLA_INFO_KIND, sb_nl_kind),
	SB_NL_ATTR(IFLA_INFO_DATA, SB_NL_BY_KIND(0, kinds)),
	SB_NL_OPAQUE(IFLA_INFO_XSTATS),
	SB_NL_ATTR(IFLA_INFO_SLAVE_KIND, sb_nl_master_kind),
	SB_NL_ATTR(IFLA_INFO_SLAVE_DATA, SB_NL_BY_KIND(1, master_kinds)),
};

const struct sb_nl_layout sb_nl_link_info = { SB_NL_NO_STRUCT, SB_NL_ATTRS(info_attrs) };
