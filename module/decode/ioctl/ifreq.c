// SPDX-License-Identifier: GPL-2.0
/*
 * struct ifreq: an interface's name, and a union whose member goes by the command.
 * Only that member is read, and up to its end 32-bit callers have the same layout.
 */
#include <linux/if.h>
#include <linux/if_arp.h>
#include <linux/if_tun.h>
#include <linux/in.h>
#include <linux/net.h>
#include <net/sock.h>

#include "base/compat.h"
#include "table.h"

static const struct sb_name interface_flags[] = {
	SB_NAME(IFF_UP), SB_NAME(IFF_BROADCAST), SB_NAME(IFF_DEBUG), SB_NAME(IFF_LOOPBACK),
	SB_NAME(IFF_POINTOPOINT), SB_NAME(IFF_NOTRAILERS), SB_NAME(IFF_RUNNING),
	SB_NAME(IFF_NOARP), SB_NAME(IFF_PROMISC), SB_NAME(IFF_ALLMULTI), SB_NAME(IFF_MASTER),
	SB_NAME(IFF_SLAVE), SB_NAME(IFF_MULTICAST), SB_NAME(IFF_PORTSEL),
	SB_NAME(IFF_AUTOMEDIA), SB_NAME(IFF_DYNAMIC),
	{}
};

static const struct sb_name tun_flags[] = {
	SB_NAME(IFF_TUN), SB_NAME(IFF_TAP), SB_NAME(IFF_NAPI), SB_NAME(IFF_NAPI_FRAGS),
	SB_NAME(IFF_NO_CARRIER), SB_NAME(IFF_MULTI_QUEUE), SB_NAME(IFF_ATTACH_QUEUE),
	SB_NAME(IFF_DETACH_QUEUE), SB_NAME(IFF_PERSIST), SB_NAME(IFF_NO_PI),
	SB_NAME(IFF_ONE_QUEUE), SB_NAME(IFF_VNET_HDR), SB_NAME(IFF_TUN_EXCL),
	{}
};

static const struct sb_name hardware_types[] = {
	SB_NAME(ARPHRD_ETHER), SB_NAME(ARPHRD_INFINIBAND), SB_NAME(ARPHRD_CAN),
	SB_NAME(ARPHRD_PPP), SB_NAME(ARPHRD_TUNNEL), SB_NAME(ARPHRD_TUNNEL6),
	SB_NAME(ARPHRD_LOOPBACK), SB_NAME(ARPHRD_SIT), SB_NAME(ARPHRD_IPGRE),
	SB_NAME(ARPHRD_NONE), SB_NAME(ARPHRD_VOID),
	{}
};

static void print_address(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	const struct sockaddr_in *address = mem.data;

	if (address->sin_family == AF_INET)
		sb_printf(&p->out, "{ sa_family: AF_INET, sin_addr: %pI4 }", &address->sin_addr);
	else
		sb_printf(&p->out, "{ sa_family: %u, ... }", address->sin_family);
}

static void print_hardware(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	static const struct sb_type hardware_type = { SB_ENUM(hardware_types, u16) };
	u16 family = sb_load(mem, 0, sizeof(family));

	sb_puts(&p->out, "{ sa_family: ");
	sb_print(p, &hardware_type, family);
	/* The struct does not say how long an address is. */
	if (family == ARPHRD_ETHER || family == ARPHRD_LOOPBACK)
		sb_printf(&p->out, ", sa_data: %pM }", mem.data + sizeof(family));
	else
		sb_puts(&p->out, ", ... }");
}

static const struct sb_type address = { .print_mem = print_address };
static const struct sb_type hardware = { .print_mem = print_hardware };
static const struct sb_type flags = { SB_FLAGS(interface_flags, u16) };
static const struct sb_type tun = { SB_FLAGS(tun_flags, u16) };

/* In a query, the union holds nothing until the call returns. */
static void capture_name(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	sb_capture_memory(cap, address, IFNAMSIZ);
}

static long family_of(struct sb_capture *cap, struct file *file, void *unused)
{
	const struct socket *socket = sb_socket_of(file);

	return socket && socket->sk ? socket->sk->sk_family : AF_UNSPEC;
}

/* Other families have structs of their own for setting an address, such as in6_ifreq. */
static void capture_if_inet(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (sb_look_at_file(cap, cap->view.call->args[0], family_of, NULL) == AF_INET)
		sb_capture_pointer(cap, type, address);
}

/* SIOCGIFNAME goes the other way: from the index to the name. */
static void capture_index(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	sb_capture_memory(cap, address, offsetofend(struct ifreq, ifr_ifindex));
}

static const struct sb_type *name_if_output(struct sb_view *view, struct sb_bytes whole)
{
	return view->slot & SB_OUTPUT ? &sb_chars : NULL;
}

static const struct sb_member by_index_members[] = {
	SB_MEMBER(struct ifreq, ifr_name, sb_chars, .select = name_if_output),
	SB_MEMBER(struct ifreq, ifr_ifindex, sb_int),
	{}
};

static const struct sb_type by_index = { SB_STRUCT(char[IFNAMSIZ], by_index_members) };

struct ifconf32 {
	s32 ifc_len;
	u32 ifc_ifcu;
};

static const struct sb_member ifconf_members[] = {
	SB_MEMBER2(struct ifconf, struct ifconf32, ifc_len, sb_int),
	SB_MEMBER2(struct ifconf, struct ifconf32, ifc_ifcu,
		   SB_TYPE(.print = sb_print_address, SB_WORD, SB_LABEL(ifc_buf))),
	{}
};

static const struct sb_type ifconf = { SB_STRUCT2(struct ifconf, struct ifconf32, ifconf_members) };

/* The members' names are macros, so they must be quoted before they are passed on. */
#define IFREQ(id, member, kind)								\
	static const struct sb_member id##_members[] = {				\
		SB_MEMBER(struct ifreq, ifr_name, sb_chars),				\
		{ SB_TEXT(#member), SB_PLACE(struct ifreq, struct ifreq, member), &(kind) }, \
		{}									\
	};										\
	static const struct sb_type id = {						\
		SB_STRUCT(char[offsetofend(struct ifreq, member)], id##_members)	\
	}

IFREQ(with_addr, ifr_addr, address);
IFREQ(with_broadaddr, ifr_broadaddr, address);
IFREQ(with_dstaddr, ifr_dstaddr, address);
IFREQ(with_netmask, ifr_netmask, address);
IFREQ(with_hwaddr, ifr_hwaddr, hardware);
IFREQ(with_flags, ifr_flags, flags);
IFREQ(with_tun_flags, ifr_flags, tun);
IFREQ(with_ifindex, ifr_ifindex, sb_int);
IFREQ(with_metric, ifr_metric, sb_int);
IFREQ(with_mtu, ifr_mtu, sb_int);
IFREQ(with_qlen, ifr_qlen, sb_int);
IFREQ(with_newname, ifr_newname, sb_chars);
IFREQ(with_slave, ifr_slave, sb_chars);

static const struct sb_member with_data_members[] = {
	SB_MEMBER(struct ifreq, ifr_name, sb_chars),
	{ SB_TEXT("ifr_data"), .offset = { IFNAMSIZ, IFNAMSIZ }, SB_WORD, &sb_address },
	{}
};

static const struct sb_type with_data = {
	SB_STRUCT2(char[IFNAMSIZ + sizeof(long)], char[IFNAMSIZ + sizeof(u32)], with_data_members)
};

#define GET(ifreq)	(&SB_TYPE(SB_OUT(ifreq), .capture = capture_name))
#define SET(ifreq)	(&SB_TYPE(SB_IN(ifreq)))
#define SET_INET(ifreq)	(&SB_TYPE(.print = sb_print_pointer, .capture = capture_if_inet, \
				  .target = &(ifreq), SB_WORD))

const struct sb_ioctl_argument sb_ifreq_arguments[] = {
	{ "SIOCGIFADDR", GET(with_addr) },
	{ "SIOCSIFADDR", SET_INET(with_addr) },
	{ "SIOCGIFBRDADDR", GET(with_broadaddr) },
	{ "SIOCSIFBRDADDR", SET(with_broadaddr) },
	{ "SIOCGIFDSTADDR", GET(with_dstaddr) },
	{ "SIOCSIFDSTADDR", SET_INET(with_dstaddr) },
	{ "SIOCGIFNETMASK", GET(with_netmask) },
	{ "SIOCSIFNETMASK", SET(with_netmask) },
	{ "SIOCGIFHWADDR", GET(with_hwaddr) },
	{ "SIOCSIFHW*", SET(with_hwaddr) },
	{ "SIOCGIFFLAGS", GET(with_flags) },
	{ "SIOCSIFFLAGS", SET(with_flags) },
	{ "SIOCGIFINDEX", GET(with_ifindex) },
	{ "SIOCBR???IF", SET(with_ifindex) },
	{ "SIOCGIFMETRIC", GET(with_metric) },
	{ "SIOCSIFMETRIC", SET(with_metric) },
	{ "SIOCGIFMTU", GET(with_mtu) },
	{ "SIOCSIFMTU", SET(with_mtu) },
	{ "SIOCGIFTXQLEN", GET(with_qlen) },
	{ "SIOCSIFTXQLEN", SET(with_qlen) },
	{ "SIOCGIFNAME", &SB_TYPE(SB_OUT(by_index), .capture = capture_index) },
	{ "SIOCSIFNAME", SET(with_newname) },
	{ "SIOCBONDENSLAVE", SET(with_slave) },
	{ "SIOCBONDRELEASE", SET(with_slave) },
	{ "SIOCETHTOOL", SET(with_data) },
	{ "SIOC[GS]HWTSTAMP", SET(with_data) },
	{ "SIOCGIFCONF", &SB_TYPE(SB_INOUT(ifconf)) },
	{ "TUNGETIFF", &SB_TYPE(SB_OUT(with_tun_flags)) },
	{ "TUNSETIFF", &SB_TYPE(SB_INOUT(with_tun_flags)) },
	{}
};
