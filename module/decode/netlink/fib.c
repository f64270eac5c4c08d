// SPDX-License-Identifier: GPL-2.0
/* NETLINK_ROUTE: routes, rules and next hops. */
#include <linux/fib_rules.h>
#include <linux/lwtunnel.h>
#include <linux/nexthop.h>
#include <uapi/linux/rtnetlink.h>

#include "netlink.h"

static const struct sb_name multicast_families[] = {
	SB_NAME(RTNL_FAMILY_IPMR),
	SB_NAME(RTNL_FAMILY_IP6MR),
	{}
};

static void print_af(struct sb_printer *p, const struct sb_type *type, u64 af)
{
	sb_print_enum(p, sb_find_name(type->names, af) ? type : &sb_socket_family, af);
}

const struct sb_type sb_nl_route_af = {
	.print = print_af, .names = multicast_families, SB_SIZE(u8),
};

static const struct sb_name scope_names[] = {
	SB_NAME(RT_SCOPE_UNIVERSE),
	SB_NAME(RT_SCOPE_SITE),
	SB_NAME(RT_SCOPE_LINK),
	SB_NAME(RT_SCOPE_HOST),
	SB_NAME(RT_SCOPE_NOWHERE),
	{}
};

const struct sb_type sb_nl_route_scope = { SB_ENUM(scope_names, u8) };

static const struct sb_name table_names[] = {
	SB_NAME(RT_TABLE_UNSPEC),
	SB_NAME(RT_TABLE_COMPAT),
	SB_NAME(RT_TABLE_DEFAULT),
	SB_NAME(RT_TABLE_MAIN),
	SB_NAME(RT_TABLE_LOCAL),
	{}
};

static const struct sb_type table = { SB_ENUM(table_names, u32) };

static const struct sb_name route_protocol_names[] = {
	SB_NAME(RTPROT_UNSPEC),
	SB_NAME(RTPROT_REDIRECT),
	SB_NAME(RTPROT_KERNEL),
	SB_NAME(RTPROT_BOOT),
	SB_NAME(RTPROT_STATIC),
	SB_NAME(RTPROT_GATED),
	SB_NAME(RTPROT_RA),
	SB_NAME(RTPROT_MRT),
	SB_NAME(RTPROT_ZEBRA),
	SB_NAME(RTPROT_BIRD),
	SB_NAME(RTPROT_DNROUTED),
	SB_NAME(RTPROT_XORP),
	SB_NAME(RTPROT_NTK),
	SB_NAME(RTPROT_DHCP),
	SB_NAME(RTPROT_MROUTED),
	SB_NAME(RTPROT_KEEPALIVED),
	SB_NAME(RTPROT_BABEL),
	SB_NAME(RTPROT_OPENR),
	SB_NAME(RTPROT_BGP),
	SB_NAME(RTPROT_ISIS),
	SB_NAME(RTPROT_OSPF),
	SB_NAME(RTPROT_RIP),
	SB_NAME(RTPROT_EIGRP),
	{}
};

const struct sb_type sb_nl_route_protocol = { SB_ENUM(route_protocol_names, u8) };

static const struct sb_name route_type_names[] = {
	SB_NAME(RTN_UNSPEC),
	SB_NAME(RTN_UNICAST),
	SB_NAME(RTN_LOCAL),
	SB_NAME(RTN_BROADCAST),
	SB_NAME(RTN_ANYCAST),
	SB_NAME(RTN_MULTICAST),
	SB_NAME(RTN_BLACKHOLE),
	SB_NAME(RTN_UNREACHABLE),
	SB_NAME(RTN_PROHIBIT),
	SB_NAME(RTN_THROW),
	SB_NAME(RTN_NAT),
	SB_NAME(RTN_XRESOLVE),
	{}
};

const struct sb_type sb_nl_route_type = { SB_ENUM(route_type_names, u8) };

/* A route with one next hop has that hop's flags too. */
static const struct sb_name route_flags_names[] = {
	SB_NAME(RTNH_F_DEAD),
	SB_NAME(RTNH_F_PERVASIVE),
	SB_NAME(RTNH_F_ONLINK),
	SB_NAME(RTNH_F_OFFLOAD),
	SB_NAME(RTNH_F_LINKDOWN),
	SB_NAME(RTNH_F_UNRESOLVED),
	SB_NAME(RTNH_F_TRAP),
	SB_NAME(RTM_F_NOTIFY),
	SB_NAME(RTM_F_CLONED),
	SB_NAME(RTM_F_EQUALIZE),
	SB_NAME(RTM_F_PREFIX),
	SB_NAME(RTM_F_LOOKUP_TABLE),
	SB_NAME(RTM_F_FIB_MATCH),
	SB_NAME(RTM_F_OFFLOAD),
	SB_NAME(RTM_F_TRAP),
	SB_NAME(RTM_F_OFFLOAD_FAILED),
	{}
};

static const struct sb_type route_flags = { SB_FLAGS(route_flags_names, u32) };

static const struct sb_name encapsulation_names[] = {
	SB_NAME(LWTUNNEL_ENCAP_NONE),
	SB_NAME(LWTUNNEL_ENCAP_MPLS),
	SB_NAME(LWTUNNEL_ENCAP_IP),
	SB_NAME(LWTUNNEL_ENCAP_ILA),
	SB_NAME(LWTUNNEL_ENCAP_IP6),
	SB_NAME(LWTUNNEL_ENCAP_SEG6),
	SB_NAME(LWTUNNEL_ENCAP_BPF),
	SB_NAME(LWTUNNEL_ENCAP_SEG6_LOCAL),
	SB_NAME(LWTUNNEL_ENCAP_RPL),
	SB_NAME(LWTUNNEL_ENCAP_IOAM6),
	SB_NAME(LWTUNNEL_ENCAP_XFRM),
	{}
};

static const struct sb_type encapsulation = { SB_ENUM(encapsulation_names, u16) };

static const struct sb_nl_member rtmsg_members[] = {
	SB_NL_MEMBER(struct rtmsg, rtm_family, sb_nl_route_af),
	SB_NL_PLAIN(struct rtmsg, rtm_dst_len),
	SB_NL_PLAIN(struct rtmsg, rtm_src_len),
	SB_NL_MEMBER(struct rtmsg, rtm_tos, sb_hex64),
	SB_NL_MEMBER(struct rtmsg, rtm_table, table),
	SB_NL_MEMBER(struct rtmsg, rtm_protocol, sb_nl_route_protocol),
	SB_NL_MEMBER(struct rtmsg, rtm_scope, sb_nl_route_scope),
	SB_NL_MEMBER(struct rtmsg, rtm_type, sb_nl_route_type),
	SB_NL_MEMBER(struct rtmsg, rtm_flags, route_flags),
};

static const struct sb_nl_member rta_cacheinfo_members[] = {
	SB_NL_PLAIN(struct rta_cacheinfo, rta_clntref),
	SB_NL_PLAIN(struct rta_cacheinfo, rta_lastuse),
	SB_NL_MEMBER(struct rta_cacheinfo, rta_expires, sb_s64),
	SB_NL_MEMBER(struct rta_cacheinfo, rta_error, sb_s64),
	SB_NL_PLAIN(struct rta_cacheinfo, rta_used),
	SB_NL_PLAIN(struct rta_cacheinfo, rta_id),
	SB_NL_PLAIN(struct rta_cacheinfo, rta_ts),
	SB_NL_PLAIN(struct rta_cacheinfo, rta_tsage),
};

static const struct sb_nl_member rta_mfc_stats_members[] = {
	SB_NL_PLAIN(struct rta_mfc_stats, mfcs_packets),
	SB_NL_PLAIN(struct rta_mfc_stats, mfcs_bytes),
	SB_NL_PLAIN(struct rta_mfc_stats, mfcs_wrong_if),
};

static const struct sb_nl_attr metrics[] = {
	SB_NL_ATTR(RTAX_LOCK, sb_hex64),
	SB_NL_NUMBER(RTAX_MTU),
	SB_NL_NUMBER(RTAX_WINDOW),
	SB_NL_NUMBER(RTAX_RTT),
	SB_NL_NUMBER(RTAX_RTTVAR),
	SB_NL_NUMBER(RTAX_SSTHRESH),
	SB_NL_NUMBER(RTAX_CWND),
	SB_NL_NUMBER(RTAX_ADVMSS),
	SB_NL_NUMBER(RTAX_REORDERING),
	SB_NL_NUMBER(RTAX_HOPLIMIT),
	SB_NL_NUMBER(RTAX_INITCWND),
	SB_NL_ATTR(RTAX_FEATURES, sb_hex64),
	SB_NL_NUMBER(RTAX_RTO_MIN),
	SB_NL_NUMBER(RTAX_INITRWND),
	SB_NL_NUMBER(RTAX_QUICKACK),
	SB_NL_ATTR(RTAX_CC_ALGO, sb_chars),
	SB_NL_NUMBER(RTAX_FASTOPEN_NO_COOKIE),
};

static const struct sb_nl_member rtvia_members[] = {
	SB_NL_MEMBER(struct rtvia, rtvia_family, sb_socket_family),
};

/* The gateway's family need not be the route's. */
static void print_via(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	static const struct sb_nl_layout head = { SB_NL_STRUCT(struct rtvia, rtvia_members) };
	struct sb_nl_scope *here = &sb_nl_walk_of(p)->scope;
	u8 af = here->af;

	sb_putc(&p->out, '{');
	sb_nl_put_fields(p, &head.type, sb_nl_first(mem, sizeof(struct rtvia)));
	sb_nl_put_key(p, "rtvia_addr");
	here->af = sb_load_member(mem, struct rtvia, rtvia_family);
	sb_nl_print_value(p, &sb_nl_address, sb_nl_after(mem, sizeof(struct rtvia)));
	here->af = af;
	sb_puts(&p->out, " }");
}

static const struct sb_type via = { .print_mem = print_via };
static const struct sb_type hops;

static const struct sb_nl_attr route_attrs[] = {
	SB_NL_ATTR(RTA_DST, sb_nl_address),
	SB_NL_ATTR(RTA_SRC, sb_nl_address),
	SB_NL_NUMBER(RTA_IIF),
	SB_NL_NUMBER(RTA_OIF),
	SB_NL_ATTR(RTA_GATEWAY, sb_nl_address),
	SB_NL_NUMBER(RTA_PRIORITY),
	SB_NL_ATTR(RTA_PREFSRC, sb_nl_address),
	SB_NL_ATTR(RTA_METRICS, SB_NL_NEST(metrics)),
	SB_NL_ATTR(RTA_MULTIPATH, hops),
	SB_NL_OPAQUE(RTA_PROTOINFO),
	SB_NL_NUMBER(RTA_FLOW),
	SB_NL_ATTR(RTA_CACHEINFO, SB_NL_FIXED(struct rta_cacheinfo, rta_cacheinfo_members)),
	SB_NL_OPAQUE(RTA_SESSION),
	SB_NL_NUMBER(RTA_MP_ALGO),
	SB_NL_ATTR(RTA_TABLE, table),
	SB_NL_ATTR(RTA_MARK, sb_hex64),
	SB_NL_ATTR(RTA_MFC_STATS, SB_NL_FIXED(struct rta_mfc_stats, rta_mfc_stats_members)),
	SB_NL_ATTR(RTA_VIA, via),
	SB_NL_ATTR(RTA_NEWDST, sb_nl_address),
	SB_NL_NUMBER(RTA_PREF),
	SB_NL_ATTR(RTA_ENCAP_TYPE, encapsulation),
	SB_NL_ATTR(RTA_ENCAP, sb_nl_unknown_nest.type),
	SB_NL_NUMBER(RTA_EXPIRES),
	SB_NL_OPAQUE(RTA_PAD),
	SB_NL_ATTR(RTA_UID, sb_uid),
	SB_NL_NUMBER(RTA_TTL_PROPAGATE),
	SB_NL_ATTR(RTA_IP_PROTO, sb_ip_protocol),
	SB_NL_ATTR(RTA_SPORT, sb_port),
	SB_NL_ATTR(RTA_DPORT, sb_port),
	SB_NL_NUMBER(RTA_NH_ID),
};

const struct sb_nl_layout sb_nl_fib_route = {
	SB_NL_STRUCT(struct rtmsg, rtmsg_members), SB_NL_ATTRS(route_attrs),
};

static const struct sb_nl_member rtnexthop_members[] = {
	SB_NL_PLAIN(struct rtnexthop, rtnh_len),
	SB_NL_MEMBER(struct rtnexthop, rtnh_flags, route_flags),
	SB_NL_PLAIN(struct rtnexthop, rtnh_hops),
	SB_NL_MEMBER(struct rtnexthop, rtnh_ifindex, sb_s64),
};

static void print_hops(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	static const struct sb_nl_layout hop = {
		SB_NL_STRUCT(struct rtnexthop, rtnexthop_members), SB_NL_ATTRS(route_attrs),
	};

	sb_nl_print_chain(p, &hop.type, mem, offsetof(struct rtnexthop, rtnh_len), sizeof(u16));
}

static const struct sb_type hops = { .print_mem = print_hops };

static const struct sb_name rule_action_names[] = {
	SB_NAME(FR_ACT_UNSPEC),
	SB_NAME(FR_ACT_TO_TBL),
	SB_NAME(FR_ACT_GOTO),
	SB_NAME(FR_ACT_NOP),
	SB_NAME(FR_ACT_BLACKHOLE),
	SB_NAME(FR_ACT_UNREACHABLE),
	SB_NAME(FR_ACT_PROHIBIT),
	{}
};

static const struct sb_type rule_action = { SB_ENUM(rule_action_names, u8) };

static const struct sb_name rule_flags_names[] = {
	SB_NAME(FIB_RULE_PERMANENT),
	SB_NAME(FIB_RULE_INVERT),
	SB_NAME(FIB_RULE_UNRESOLVED),
	SB_NAME(FIB_RULE_IIF_DETACHED),
	SB_NAME(FIB_RULE_OIF_DETACHED),
	SB_NAME(FIB_RULE_FIND_SADDR),
	{}
};

static const struct sb_type rule_flags = { SB_FLAGS(rule_flags_names, u32) };

static const struct sb_nl_member fib_rule_hdr_members[] = {
	SB_NL_MEMBER(struct fib_rule_hdr, family, sb_nl_route_af),
	SB_NL_PLAIN(struct fib_rule_hdr, dst_len),
	SB_NL_PLAIN(struct fib_rule_hdr, src_len),
	SB_NL_MEMBER(struct fib_rule_hdr, tos, sb_hex64),
	SB_NL_MEMBER(struct fib_rule_hdr, table, table),
	SB_NL_MEMBER(struct fib_rule_hdr, action, rule_action),
	SB_NL_MEMBER(struct fib_rule_hdr, flags, rule_flags),
};

static const struct sb_nl_member fib_rule_uid_range_members[] = {
	SB_NL_PLAIN(struct fib_rule_uid_range, start),
	SB_NL_PLAIN(struct fib_rule_uid_range, end),
};

static const struct sb_nl_member fib_rule_port_range_members[] = {
	SB_NL_PLAIN(struct fib_rule_port_range, start),
	SB_NL_PLAIN(struct fib_rule_port_range, end),
};

static const struct sb_nl_attr rule_attrs[] = {
	SB_NL_ATTR(FRA_DST, sb_nl_address),
	SB_NL_ATTR(FRA_SRC, sb_nl_address),
	SB_NL_ATTR(FRA_IIFNAME, sb_chars),
	SB_NL_NUMBER(FRA_GOTO),
	SB_NL_NUMBER(FRA_PRIORITY),
	SB_NL_ATTR(FRA_FWMARK, sb_hex64),
	SB_NL_NUMBER(FRA_FLOW),
	SB_NL_ATTR(FRA_TUN_ID, sb_nl_big_endian),
	SB_NL_ATTR(FRA_SUPPRESS_IFGROUP, sb_s64),
	SB_NL_ATTR(FRA_SUPPRESS_PREFIXLEN, sb_s64),
	SB_NL_ATTR(FRA_TABLE, table),
	SB_NL_ATTR(FRA_FWMASK, sb_hex64),
	SB_NL_ATTR(FRA_OIFNAME, sb_chars),
	SB_NL_OPAQUE(FRA_PAD),
	SB_NL_NUMBER(FRA_L3MDEV),
	SB_NL_ATTR(FRA_UID_RANGE,
		   SB_NL_FIXED(struct fib_rule_uid_range, fib_rule_uid_range_members)),
	SB_NL_ATTR(FRA_PROTOCOL, sb_nl_route_protocol),
	SB_NL_ATTR(FRA_IP_PROTO, sb_ip_protocol),
	SB_NL_ATTR(FRA_SPORT_RANGE,
		   SB_NL_FIXED(struct fib_rule_port_range, fib_rule_port_range_members)),
	SB_NL_ATTR(FRA_DPORT_RANGE,
		   SB_NL_FIXED(struct fib_rule_port_range, fib_rule_port_range_members)),
	SB_NL_ATTR_AS(FRA_DSCP, 25, sb_u64),
};

const struct sb_nl_layout sb_nl_fib_rule = {
	SB_NL_STRUCT(struct fib_rule_hdr, fib_rule_hdr_members), SB_NL_ATTRS(rule_attrs),
};

static const struct sb_nl_member nhmsg_members[] = {
	SB_NL_MEMBER(struct nhmsg, nh_family, sb_socket_family),
	SB_NL_MEMBER(struct nhmsg, nh_scope, sb_nl_route_scope),
	SB_NL_MEMBER(struct nhmsg, nh_protocol, sb_nl_route_protocol),
	SB_NL_MEMBER(struct nhmsg, nh_flags, route_flags),
};

static const struct sb_nl_member nexthop_grp_members[] = {
	SB_NL_PLAIN(struct nexthop_grp, id),
	SB_NL_PLAIN(struct nexthop_grp, weight),
};

static const struct sb_type group = {
	SB_ARRAY(SB_NL_FIXED(struct nexthop_grp, nexthop_grp_members)),
};

static const struct sb_nl_attr nexthop_attrs[] = {
	SB_NL_NUMBER(NHA_ID),
	SB_NL_ATTR(NHA_GROUP, group),
	SB_NL_NUMBER(NHA_GROUP_TYPE),
	SB_NL_ATTR(NHA_BLACKHOLE, sb_nl_flag),
	SB_NL_NUMBER(NHA_OIF),
	SB_NL_ATTR(NHA_GATEWAY, sb_nl_address),
	SB_NL_ATTR(NHA_ENCAP_TYPE, encapsulation),
	SB_NL_ATTR(NHA_ENCAP, sb_nl_unknown_nest.type),
	SB_NL_ATTR(NHA_GROUPS, sb_nl_flag),
	SB_NL_NUMBER(NHA_MASTER),
	SB_NL_ATTR(NHA_FDB, sb_nl_flag),
	SB_NL_OPAQUE(NHA_RES_GROUP),
	SB_NL_OPAQUE(NHA_RES_BUCKET),
	SB_NL_ATTR_AS(NHA_OP_FLAGS, 14, sb_hex64),
};

const struct sb_nl_layout sb_nl_fib_nexthop = {
	SB_NL_STRUCT(struct nhmsg, nhmsg_members), SB_NL_ATTRS(nexthop_attrs),
};
