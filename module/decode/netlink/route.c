// SPDX-License-Identifier: GPL-2.0
/* NETLINK_ROUTE: its messages, and the layouts of addresses and of the smaller subjects. */
#include <linux/if_addrlabel.h>
#include <linux/net_namespace.h>
#include <linux/netconf.h>
#include <uapi/linux/rtnetlink.h>

#include "netlink.h"

static const struct sb_name address_flags_names[] = {
	SB_NAME(IFA_F_SECONDARY),
	SB_NAME(IFA_F_NODAD),
	SB_NAME(IFA_F_OPTIMISTIC),
	SB_NAME(IFA_F_DADFAILED),
	SB_NAME(IFA_F_HOMEADDRESS),
	SB_NAME(IFA_F_DEPRECATED),
	SB_NAME(IFA_F_TENTATIVE),
	SB_NAME(IFA_F_PERMANENT),
	SB_NAME(IFA_F_MANAGETEMPADDR),
	SB_NAME(IFA_F_NOPREFIXROUTE),
	SB_NAME(IFA_F_MCAUTOJOIN),
	SB_NAME(IFA_F_STABLE_PRIVACY),
	{}
};

static const struct sb_type address_flags = { SB_FLAGS(address_flags_names, u32) };

static const struct sb_name address_protocol_names[] = {
	SB_NAME(IFAPROT_UNSPEC),
	SB_NAME(IFAPROT_KERNEL_LO),
	SB_NAME(IFAPROT_KERNEL_RA),
	SB_NAME(IFAPROT_KERNEL_LL),
	{}
};

static const struct sb_type address_protocol = { SB_ENUM(address_protocol_names, u8) };

static const struct sb_nl_member ifaddrmsg_members[] = {
	SB_NL_MEMBER(struct ifaddrmsg, ifa_family, sb_socket_family),
	SB_NL_PLAIN(struct ifaddrmsg, ifa_prefixlen),
	SB_NL_MEMBER(struct ifaddrmsg, ifa_flags, address_flags),
	SB_NL_MEMBER(struct ifaddrmsg, ifa_scope, sb_nl_route_scope),
	SB_NL_PLAIN(struct ifaddrmsg, ifa_index),
};

static const struct sb_nl_member ifa_cacheinfo_members[] = {
	SB_NL_PLAIN(struct ifa_cacheinfo, ifa_prefered),
	SB_NL_PLAIN(struct ifa_cacheinfo, ifa_valid),
	SB_NL_PLAIN(struct ifa_cacheinfo, cstamp),
	SB_NL_PLAIN(struct ifa_cacheinfo, tstamp),
};

static const struct sb_nl_attr address_attrs[] = {
	SB_NL_ATTR(IFA_ADDRESS, sb_nl_address),
	SB_NL_ATTR(IFA_LOCAL, sb_nl_address),
	SB_NL_ATTR(IFA_LABEL, sb_chars),
	SB_NL_ATTR(IFA_BROADCAST, sb_nl_address),
	SB_NL_ATTR(IFA_ANYCAST, sb_nl_address),
	SB_NL_ATTR(IFA_CACHEINFO, SB_NL_FIXED(struct ifa_cacheinfo, ifa_cacheinfo_members)),
	SB_NL_ATTR(IFA_MULTICAST, sb_nl_address),
	SB_NL_ATTR(IFA_FLAGS, address_flags),
	SB_NL_NUMBER(IFA_RT_PRIORITY),
	SB_NL_ATTR(IFA_TARGET_NETNSID, sb_s64),
	SB_NL_ATTR(IFA_PROTO, address_protocol),
};

static const struct sb_nl_layout address = {
	SB_NL_STRUCT(struct ifaddrmsg, ifaddrmsg_members), SB_NL_ATTRS(address_attrs),
};

static const struct sb_nl_member ifaddrlblmsg_members[] = {
	SB_NL_MEMBER(struct ifaddrlblmsg, ifal_family, sb_socket_family),
	SB_NL_PLAIN(struct ifaddrlblmsg, ifal_prefixlen),
	SB_NL_MEMBER(struct ifaddrlblmsg, ifal_flags, sb_hex64),
	SB_NL_PLAIN(struct ifaddrlblmsg, ifal_index),
	SB_NL_PLAIN(struct ifaddrlblmsg, ifal_seq),
};

static const struct sb_nl_attr label_attrs[] = {
	SB_NL_ATTR(IFAL_ADDRESS, sb_nl_address),
	SB_NL_NUMBER(IFAL_LABEL),
};

static const struct sb_nl_layout label = {
	SB_NL_STRUCT(struct ifaddrlblmsg, ifaddrlblmsg_members), SB_NL_ATTRS(label_attrs),
};

static const struct sb_nl_member netconfmsg_members[] = {
	SB_NL_MEMBER(struct netconfmsg, ncm_family, sb_nl_route_af),
};

static const struct sb_nl_attr netconf_attrs[] = {
	SB_NL_ATTR(NETCONFA_IFINDEX, sb_s64),
	SB_NL_ATTR(NETCONFA_FORWARDING, sb_s64),
	SB_NL_ATTR(NETCONFA_RP_FILTER, sb_s64),
	SB_NL_ATTR(NETCONFA_MC_FORWARDING, sb_s64),
	SB_NL_ATTR(NETCONFA_PROXY_NEIGH, sb_s64),
	SB_NL_ATTR(NETCONFA_IGNORE_ROUTES_WITH_LINKDOWN, sb_s64),
	SB_NL_ATTR(NETCONFA_INPUT, sb_s64),
	SB_NL_ATTR(NETCONFA_BC_FORWARDING, sb_s64),
};

static const struct sb_nl_layout netconf = {
	SB_NL_STRUCT(struct netconfmsg, netconfmsg_members), SB_NL_ATTRS(netconf_attrs),
};

static const struct sb_nl_member rtgenmsg_members[] = {
	SB_NL_MEMBER(struct rtgenmsg, rtgen_family, sb_socket_family),
};

static const struct sb_nl_attr nsid_attrs[] = {
	SB_NL_ATTR(NETNSA_NSID, sb_s64),
	SB_NL_NUMBER(NETNSA_PID),
	SB_NL_ATTR(NETNSA_FD, sb_s64),
	SB_NL_ATTR(NETNSA_TARGET_NSID, sb_s64),
	SB_NL_ATTR(NETNSA_CURRENT_NSID, sb_s64),
};

static const struct sb_nl_layout nsid = {
	SB_NL_STRUCT(struct rtgenmsg, rtgenmsg_members), SB_NL_ATTRS(nsid_attrs),
};

/* struct br_port_msg, br_vlan_msg and tunnel_msg agree in this much. */
static const struct sb_nl_member tunnel_msg_members[] = {
	SB_NL_MEMBER(struct tunnel_msg, family, sb_socket_family),
	SB_NL_PLAIN(struct tunnel_msg, ifindex),
};

static const struct sb_nl_layout port = {
	SB_NL_STRUCT(struct tunnel_msg, tunnel_msg_members), SB_NL_NUMBERED,
};

static const struct sb_nl_message messages[] = {
	SB_NL_MESSAGE(RTM_NEWLINK, NEW, sb_nl_link.type),
	SB_NL_MESSAGE(RTM_DELLINK, DEL, sb_nl_link.type),
	SB_NL_MESSAGE(RTM_GETLINK, GET, sb_nl_link.type),
	SB_NL_MESSAGE(RTM_SETLINK, OTHER, sb_nl_link.type),
	SB_NL_MESSAGE(RTM_NEWLINKPROP, NEW, sb_nl_link.type),
	SB_NL_MESSAGE(RTM_DELLINKPROP, DEL, sb_nl_link.type),
	SB_NL_MESSAGE(RTM_GETLINKPROP, GET, sb_nl_link.type),
	SB_NL_MESSAGE(RTM_NEWADDR, NEW, address.type),
	SB_NL_MESSAGE(RTM_DELADDR, DEL, address.type),
	SB_NL_MESSAGE(RTM_GETADDR, GET, address.type),
	SB_NL_MESSAGE(RTM_GETMULTICAST, GET, address.type),
	SB_NL_MESSAGE(RTM_GETANYCAST, GET, address.type),
	SB_NL_MESSAGE(RTM_NEWROUTE, NEW, sb_nl_fib_route.type),
	SB_NL_MESSAGE(RTM_DELROUTE, DEL, sb_nl_fib_route.type),
	SB_NL_MESSAGE(RTM_GETROUTE, GET, sb_nl_fib_route.type),
	SB_NL_MESSAGE(RTM_NEWNEIGH, NEW, sb_nl_neighbour.type),
	SB_NL_MESSAGE(RTM_DELNEIGH, DEL, sb_nl_neighbour.type),
	SB_NL_MESSAGE(RTM_GETNEIGH, GET, sb_nl_neighbour.type),
	SB_NL_MESSAGE(RTM_NEWRULE, NEW, sb_nl_fib_rule.type),
	SB_NL_MESSAGE(RTM_DELRULE, DEL, sb_nl_fib_rule.type),
	SB_NL_MESSAGE(RTM_GETRULE, GET, sb_nl_fib_rule.type),
	SB_NL_MESSAGE(RTM_NEWQDISC, NEW, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_DELQDISC, DEL, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_GETQDISC, GET, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_NEWTCLASS, NEW, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_DELTCLASS, DEL, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_GETTCLASS, GET, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_NEWTFILTER, NEW, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_DELTFILTER, DEL, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_GETTFILTER, GET, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_NEWCHAIN, NEW, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_DELCHAIN, DEL, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_GETCHAIN, GET, sb_nl_tc.type),
	SB_NL_MESSAGE(RTM_NEWACTION, NEW, sb_nl_actions.type),
	SB_NL_MESSAGE(RTM_DELACTION, DEL, sb_nl_actions.type),
	SB_NL_MESSAGE(RTM_GETACTION, GET, sb_nl_actions.type),
	SB_NL_MESSAGE(RTM_NEWNEIGHTBL, NEW, sb_nl_neighbour_table.type),
	SB_NL_MESSAGE(RTM_GETNEIGHTBL, GET, sb_nl_neighbour_table.type),
	SB_NL_MESSAGE(RTM_SETNEIGHTBL, OTHER, sb_nl_neighbour_table.type),
	SB_NL_MESSAGE(RTM_NEWADDRLABEL, NEW, label.type),
	SB_NL_MESSAGE(RTM_DELADDRLABEL, DEL, label.type),
	SB_NL_MESSAGE(RTM_GETADDRLABEL, GET, label.type),
	SB_NL_MESSAGE(RTM_NEWNETCONF, NEW, netconf.type),
	SB_NL_MESSAGE(RTM_DELNETCONF, DEL, netconf.type),
	SB_NL_MESSAGE(RTM_GETNETCONF, GET, netconf.type),
	SB_NL_MESSAGE(RTM_NEWNSID, NEW, nsid.type),
	SB_NL_MESSAGE(RTM_DELNSID, DEL, nsid.type),
	SB_NL_MESSAGE(RTM_GETNSID, GET, nsid.type),
	SB_NL_MESSAGE(RTM_NEWSTATS, NEW, sb_nl_link_stats),
	SB_NL_MESSAGE(RTM_GETSTATS, GET, sb_nl_link_stats),
	SB_NL_MESSAGE(RTM_SETSTATS, OTHER, sb_nl_link_stats),
	SB_NL_MESSAGE(RTM_NEWNEXTHOP, NEW, sb_nl_fib_nexthop.type),
	SB_NL_MESSAGE(RTM_DELNEXTHOP, DEL, sb_nl_fib_nexthop.type),
	SB_NL_MESSAGE(RTM_GETNEXTHOP, GET, sb_nl_fib_nexthop.type),
	SB_NL_MESSAGE(RTM_NEWNEXTHOPBUCKET, NEW, sb_nl_fib_nexthop.type),
	SB_NL_MESSAGE(RTM_DELNEXTHOPBUCKET, DEL, sb_nl_fib_nexthop.type),
	SB_NL_MESSAGE(RTM_GETNEXTHOPBUCKET, GET, sb_nl_fib_nexthop.type),
	SB_NL_MESSAGE(RTM_NEWMDB, NEW, port.type),
	SB_NL_MESSAGE(RTM_DELMDB, DEL, port.type),
	SB_NL_MESSAGE(RTM_GETMDB, GET, port.type),
	SB_NL_MESSAGE(RTM_NEWVLAN, NEW, port.type),
	SB_NL_MESSAGE(RTM_DELVLAN, DEL, port.type),
	SB_NL_MESSAGE(RTM_GETVLAN, GET, port.type),
	SB_NL_MESSAGE(RTM_NEWTUNNEL, NEW, port.type),
	SB_NL_MESSAGE(RTM_DELTUNNEL, DEL, port.type),
	SB_NL_MESSAGE(RTM_GETTUNNEL, GET, port.type),
	SB_NL_OPAQUE_MESSAGE(RTM_NEWPREFIX, NEW),
	SB_NL_OPAQUE_MESSAGE(RTM_NEWNDUSEROPT, NEW),
	SB_NL_OPAQUE_MESSAGE(RTM_GETDCB, GET),
	SB_NL_OPAQUE_MESSAGE(RTM_SETDCB, OTHER),
	SB_NL_OPAQUE_MESSAGE(RTM_NEWCACHEREPORT, NEW),
	{}
};

const struct sb_nl_family sb_nl_route = { messages };
