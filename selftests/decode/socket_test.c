// SPDX-License-Identifier: GPL-2.0
/* Socket calls, their addresses, options and messages, and what a socket's fd shows. */
#define _FILE_OFFSET_BITS 64
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/netlink.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "abi.h"

#define LOOPBACK	"{ sin_family: AF_INET, sin_port: %d, sin_addr: 127.0.0.1 }"

static unsigned long inode_of(int fd)
{
	struct statx status;

	/* A socket keeps the times of an earlier one, which a 32-bit fstat() may not hold. */
	MUST(statx(fd, "", AT_EMPTY_PATH, STATX_INO, &status));
	return status.stx_ino;
}

static int port_of(int fd)
{
	struct sockaddr_in6 address;
	socklen_t len = sizeof(address);

	MUST(getsockname(fd, &address, &len));
	return ntohs(address.sin6_port);
}

static struct sockaddr_in loopback(int port)
{
	return (struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
}

static int bound(int type)
{
	struct sockaddr_in address = loopback(0);
	int fd = MUST(socket(AF_INET, type, 0));

	MUST(bind(fd, &address, sizeof(address)));
	return fd;
}

static char *udp(int fd)
{
	return text("%d<UDP:[127.0.0.1:%d]>", fd, port_of(fd));
}

static char *paired(int fd, int peer)
{
	return text("%d<UNIX:[%lu %lu]>", fd, inode_of(fd), inode_of(peer));
}

static void start(void)
{
	trace_self("%network");
	set_param("string_size", "8");
}

TEST(tcp_connection)
{
	struct sockaddr_in address = loopback(0);
	char peer[128], data[8] = "stale", *listening, *accepted;
	int server, client, fd, port;
	socklen_t len = sizeof(peer);

	start();
	server = syscall(SYS_socket, AF_INET, SOCK_STREAM | SOCK_CLOEXEC, IPPROTO_TCP);
	EXPECT_ARGS(self,
		    "socket(family: AF_INET, type: SOCK_STREAM|SOCK_CLOEXEC, protocol: IPPROTO_TCP) = %d<TCP:[%lu]>",
		    server, inode_of(server));
	syscall(SYS_bind, server, &address, sizeof(address));
	EXPECT_ARGS(self, "bind(fd: %d<TCP:[%lu]>, umyaddr: " LOOPBACK ", addrlen: 16) = 0", server,
		    inode_of(server), 0);
	port = port_of(server);
	listening = text("%d<TCP:[127.0.0.1:%d]>", server, port);
	syscall(SYS_listen, server, 5);
	EXPECT_ARGS(self, "listen(fd: %s, backlog: 5) = 0", listening);

	client = MUST(socket(AF_INET, SOCK_STREAM, 0));
	address = loopback(port);
	syscall(SYS_connect, client, &address, sizeof(address));
	EXPECT_ARGS(self, "connect(fd: %d<TCP:[%lu]>, uservaddr: " LOOPBACK ", addrlen: 16) = 0",
		    client, inode_of(client), port);
	fd = syscall(SYS_accept4, server, peer, &len, SOCK_CLOEXEC);
	accepted = text("%d<TCP:[127.0.0.1:%d 127.0.0.1:%d]>", fd, port, port_of(client));
	EXPECT_ARGS(self,
		    "accept4(fd: %s, upeer_sockaddr: " LOOPBACK
		    ", upeer_addrlen: [128] => [16], flags: SOCK_CLOEXEC) = %s",
		    listening, port_of(client), accepted);

	len = 6;
	syscall(SYS_getsockname, fd, peer, &len);
	EXPECT_ARGS(self,
		    "getsockname(fd: %s, usockaddr: { sin_family: AF_INET, sin_port: %d, ... }, usockaddr_len: [6] => [16]) = 0",
		    accepted, port);
	syscall(SYS_getpeername, server, peer, &len);
	EXPECT_ARGS(self, "getpeername(fd: %s, usockaddr: %p, usockaddr_len: [16]) = %s", listening,
		    peer, failure(ENOTCONN));

	MUST(write(client, "abc", 3));
	syscall(SYS_recvfrom, fd, data, sizeof(data), MSG_TRUNC, NULL, NULL);
	EXPECT_ARGS(self,
		    "recvfrom(fd: %s, ubuf: %p, size: 8, flags: MSG_TRUNC, addr: NULL, addr_len: NULL) = 3",
		    accepted, data);
	syscall(SYS_shutdown, fd, SHUT_WR);
	EXPECT_ARGS(self, "shutdown(fd: %s, how: SHUT_WR) = 0", accepted);
}

TEST(udp_over_ipv6)
{
	struct sockaddr_in6 address = { AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	int fd = MUST(socket(AF_INET6, SOCK_DGRAM, 0)), port;
	socklen_t len = sizeof(address);
	char data[4], *name;

	start();
	MUST(bind(fd, &address, len));
	port = port_of(fd);
	address.sin6_port = htons(port);
	name = text("{ sin6_family: AF_INET6, sin6_port: %d, sin6_addr: ::1 }", port);
	syscall(SYS_sendto, fd, "a long message", 14, MSG_NOSIGNAL | MSG_DONTWAIT, &address, len);
	EXPECT_ARGS(self,
		    "sendto(fd: %d<UDPv6:[[::1]:%d]>, buff: \"a long m\"..., len: 14, flags: MSG_DONTWAIT|MSG_NOSIGNAL, addr: %s, addr_len: 28) = 14",
		    fd, port, name);
	MUST(connect(fd, &address, len));
	syscall(SYS_recvfrom, fd, data, sizeof(data), MSG_TRUNC, &address, &len);
	EXPECT_ARGS(self,
		    "recvfrom(fd: %d<UDPv6:[[::1]:%d [::1]:%d]>, ubuf: \"a lo\", size: 4, flags: MSG_TRUNC, addr: %s, addr_len: [28]) = 14",
		    fd, port, port, name);
}

TEST(unix_names)
{
	int server = MUST(socket(AF_UNIX, SOCK_STREAM, 0));
	int client = MUST(socket(AF_UNIX, SOCK_STREAM, 0));
	struct sockaddr_un path = { AF_UNIX, "a>b" }, abstract = { AF_UNIX, "\0x\0y" };
	unsigned long inode = inode_of(client);
	int fd;

	start();
	MUST(chdir(scratch_dir()));
	syscall(SYS_bind, server, &path, sizeof(path));
	EXPECT_ARGS(self,
		    "bind(fd: %d<UNIX:[%lu]>, umyaddr: { sun_family: AF_UNIX, sun_path: \"a>b\" }, addrlen: 110) = 0 [cwd %s]",
		    server, inode_of(server), getcwd(NULL, 0));
	syscall(SYS_bind, client, &abstract, 6);
	EXPECT_ARGS(self,
		    "bind(fd: %d<UNIX:[%lu]>, umyaddr: { sun_family: AF_UNIX, sun_path: @\"x\\x00y\" }, addrlen: 6) = 0",
		    client, inode);
	MUST(listen(server, 1));
	MUST(connect(client, &path, sizeof(path)));
	syscall(SYS_shutdown, client, SHUT_RD);
	EXPECT_ARGS(self,
		    "shutdown(fd: %d<UNIX:[%lu:@\"x\\x00y\" ?:\"a\\x3eb\"]>, how: SHUT_RD) = 0",
		    client, inode);
	fd = syscall(SYS_accept4, server, NULL, NULL, 0);
	EXPECT_ARGS(self,
		    "accept4(fd: %d<UNIX:[%lu:\"a\\x3eb\"]>, upeer_sockaddr: NULL, upeer_addrlen: NULL, flags: 0) = %d<UNIX:[%lu:\"a\\x3eb\" %lu:@\"x\\x00y\"]>",
		    server, inode_of(server), fd, inode_of(fd), inode);
}

TEST(other_families)
{
	struct sockaddr_ll link = {
		AF_PACKET, htons(ETH_P_ARP), 1, 1, PACKET_HOST, 2, { 1, 0xab },
	};
	struct sockaddr_nl netlink = { AF_NETLINK, .nl_pid = 4242, .nl_groups = 0x11 };
	struct sockaddr unknown = { 999, "ab" };
	int fd;

	start();
	fd = syscall(SYS_socket, AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
	EXPECT_ARGS(self,
		    "socket(family: AF_NETLINK, type: SOCK_RAW, protocol: NETLINK_ROUTE) = %d<NETLINK:[%lu NETLINK_ROUTE]>",
		    fd, inode_of(fd));
	fd = syscall(SYS_socket, AF_INET, SOCK_RAW, IPPROTO_TCP);
	EXPECT_ARGS(self,
		    "socket(family: AF_INET, type: SOCK_RAW, protocol: IPPROTO_TCP) = %d<socket:[%lu]>",
		    fd, inode_of(fd));
	syscall(SYS_socket, AF_PACKET, SOCK_RAW | 0x100, htons(ETH_P_ALL));
	EXPECT_ARGS(self,
		    "socket(family: AF_PACKET, type: SOCK_RAW|0x100, protocol: htons(ETH_P_ALL)) = %s",
		    failure(EINVAL));

	syscall(SYS_bind, -1, &netlink, sizeof(netlink));
	EXPECT_ARGS(self,
		    "bind(fd: -1, umyaddr: { nl_family: AF_NETLINK, nl_pid: 4242, nl_groups: 0x11 }, addrlen: 12) = %s",
		    failure(EBADF));
	syscall(SYS_bind, -1, &link, sizeof(link));
	EXPECT_ARGS(self,
		    "bind(fd: -1, umyaddr: { sll_family: AF_PACKET, sll_protocol: htons(ETH_P_ARP), sll_ifindex: 1, sll_hatype: ARPHRD_ETHER, sll_pkttype: PACKET_HOST, sll_halen: 2, sll_addr: [01:ab] }, addrlen: 20) = %s",
		    failure(EBADF));
	syscall(SYS_bind, -1, &unknown, 5);
	EXPECT_ARGS(self,
		    "bind(fd: -1, umyaddr: { sa_family: 999, sa_data: \"ab\\x00\" }, addrlen: 5) = %s",
		    failure(EBADF));
	syscall(SYS_bind, -1, &unknown, -1);
	EXPECT_ARGS(self, "bind(fd: -1, umyaddr: %p, addrlen: -1) = %s", &unknown, failure(EBADF));
}

/* The option is set, or got, and its line has @level and then @rest. */
#define EXPECT_SET(fd, level, name, value, len, rest) do {				\
	long result = syscall(SYS_setsockopt, fd, level, name, value, len);		\
	EXPECT_ARGS(self,								\
		    "setsockopt(fd: %d<@@>, level: %s, optname: %s, optlen: %d) = %s",	\
		    fd, #level, rest, (int)(len), outcome(result));			\
} while (0)

#define EXPECT_GET(fd, level, name, rest) do {						\
	socklen_t room = sizeof(buffer);						\
	long result = syscall(SYS_getsockopt, fd, level, name, buffer, &room);		\
	EXPECT_ARGS(self, "getsockopt(fd: %d<@@>, level: %s, optname: %s) = %s",	\
		    fd, #level, rest, outcome(result));					\
} while (0)

TEST(options)
{
	struct ip_mreqn group = { { htonl(0xe0000063) }, { htonl(INADDR_LOOPBACK) }, 1 };
	int tcp = bound(SOCK_STREAM), datagram = bound(SOCK_DGRAM), one = 1, pair[2];
	struct linger linger = { 1, 30 };
	struct timeval timeout = { 2, 500 };
	char buffer[64];

	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	trace_self("%network");
	EXPECT_SET(tcp, SOL_TCP, TCP_NODELAY, &one, 4, "TCP_NODELAY, optval: [1]");
	EXPECT_SET(tcp, SOL_TCP, TCP_CONGESTION, "reno", 4, "TCP_CONGESTION, optval: \"reno\"");
	EXPECT_SET(tcp, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger),
		   "SO_LINGER, optval: { l_onoff: 1, l_linger: 30 }");
	EXPECT_SET(tcp, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout),
		   "SO_RCVTIMEO_OLD, optval: { tv_sec: 2, tv_usec: 500 }");
	EXPECT_SET(datagram, SOL_IP, IP_ADD_MEMBERSHIP, &group, sizeof(group),
		   "IP_ADD_MEMBERSHIP, optval: { imr_multiaddr: 224.0.0.99, imr_address: 127.0.0.1, imr_ifindex: 1 }");
	EXPECT_SET(datagram, SOL_IP, IP_DROP_MEMBERSHIP, &group, sizeof(struct ip_mreq),
		   "IP_DROP_MEMBERSHIP, optval: { imr_multiaddr: 224.0.0.99, imr_interface: 127.0.0.1 }");
	EXPECT_GET(tcp, SOL_SOCKET, SO_TYPE, "SO_TYPE, optval: [SOCK_STREAM], optlen: [64] => [4]");
	EXPECT_GET(tcp, SOL_SOCKET, SO_ERROR, "SO_ERROR, optval: [0], optlen: [64] => [4]");
	EXPECT_GET(tcp, SOL_SOCKET, 999, text("999, optval: %p, optlen: [64]", buffer));
	EXPECT_GET(tcp, SOL_SOCKET, SO_GET_FILTER,
		   text("SO_GET_FILTER, optval: %p, optlen: [64] => [0]", buffer));
	EXPECT_GET(pair[0], SOL_SOCKET, SO_PEERCRED,
		   text("SO_PEERCRED, optval: %s, optlen: [64] => [12]",
			text("{ pid: %d (test), uid: 0, gid: 0 }", self)));

	memcpy(buffer, "a secret key", 12);
	EXPECT_SET(tcp, SOL_TCP, TCP_MD5SIG, buffer, 12, text("TCP_MD5SIG, optval: %p", buffer));
	EXPECT_SET(tcp, SOL_ALG, 1, buffer, 4, text("ALG_SET_KEY, optval: %p", buffer));
	set_param("string_size", "4");
	EXPECT_SET(tcp, SOL_TCP, TCP_MD5SIG, buffer, 12, "TCP_MD5SIG, optval: \"a se\"...");
}

TEST(messages_with_fds_and_credentials)
{
	int pair[2], null = MUST(open("/dev/null", O_RDONLY)), one = 1, received;
	long control[16] = {};
	char data[16];
	struct iovec iov = { "hello", 5 };
	struct msghdr msg = { NULL, 0, &iov, 1, control, CMSG_SPACE(sizeof(int)) };
	struct cmsghdr *first = CMSG_FIRSTHDR(&msg);
	const char *rights = text("{ cmsg_len: %zu, cmsg_level: SOL_SOCKET, cmsg_type: SCM_RIGHTS",
				  CMSG_LEN(sizeof(int)));

	start();
	syscall(SYS_socketpair, AF_UNIX, SOCK_DGRAM, 0, pair);
	EXPECT_ARGS(self,
		    "socketpair(family: AF_UNIX, type: SOCK_DGRAM, protocol: 0, usockvec: [%s, %s]) = 0",
		    paired(pair[0], pair[1]), paired(pair[1], pair[0]));
	MUST(setsockopt(pair[1], SOL_SOCKET, SO_PASSCRED, &one, sizeof(one)));

	*first = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(first), &null, sizeof(null));
	syscall(SYS_sendmsg, pair[0], &msg, 0);
	EXPECT_ARGS(self,
		    "sendmsg(fd: %s, msg: { msg_name: NULL, msg_namelen: 0, msg_iov: [{ iov_base: \"hello\", iov_len: 5 }], msg_iovlen: 1, msg_control: [%s, cmsg_data: [%d</dev/null>] }], msg_controllen: %zu, msg_flags: 0 }, flags: 0) = 5",
		    paired(pair[0], pair[1]), rights, null, msg.msg_controllen);

	first->cmsg_len = 1000;
	syscall(SYS_sendmsg, pair[0], &msg, 0);
	EXPECT_ARGS(self,
		    "sendmsg(@@ msg_control: [{ cmsg_len: 1000, cmsg_level: SOL_SOCKET, cmsg_type: SCM_RIGHTS, cmsg_data: %p }], @@) = %s",
		    CMSG_DATA(first), failure(EINVAL));

	iov = (struct iovec){ data, 3 };
	msg.msg_controllen = sizeof(control);
	syscall(SYS_recvmsg, pair[1], &msg, 0);
	memcpy(&received, CMSG_DATA(CMSG_NXTHDR(&msg, first)), sizeof(received));
	EXPECT_ARGS(self,
		    "recvmsg(fd: %s, msg: { msg_name: NULL, msg_namelen: 0, msg_iov: [{ iov_base: \"hel\", iov_len: 3 }], msg_iovlen: 1, msg_control: [{ cmsg_len: %zu, cmsg_level: SOL_SOCKET, cmsg_type: SCM_CREDENTIALS, cmsg_data: { pid: %d (test), uid: 0, gid: 0 } }, %s, cmsg_data: [%d</dev/null>] }], msg_controllen: %zu => %zu, msg_flags: MSG_TRUNC }, flags: 0) = 3",
		    paired(pair[1], pair[0]), CMSG_LEN(sizeof(struct ucred)), self, rights,
		    received, sizeof(control), msg.msg_controllen);
	syscall(SYS_recvmsg, pair[1], &msg, MSG_DONTWAIT);
	EXPECT_ARGS(self,
		    "recvmsg(fd: %s, msg: { msg_name: NULL, msg_namelen: 0, msg_iov: [{ iov_base: %p, iov_len: 3 }], msg_iovlen: 1, msg_control: %p, msg_controllen: %zu }, flags: MSG_DONTWAIT) = %s",
		    paired(pair[1], pair[0]), data, control, msg.msg_controllen, failure(EAGAIN));
}

TEST(several_messages)
{
	int fd = bound(SOCK_DGRAM), one = 1;
	struct sockaddr_in to = loopback(port_of(fd));
	char from[32], data[8], *name = text(LOOPBACK, port_of(fd));
	struct iovec iov[] = { { "one", 3 }, { "four", 4 } };
	struct mmsghdr all[] = {
		{ { &to, sizeof(to), iov, 1 } }, { { &to, sizeof(to), iov + 1, 1 } },
	};
	long control[16];

	start();
	MUST(setsockopt(fd, SOL_IP, IP_PKTINFO, &one, sizeof(one)));
	syscall(SYS_sendmmsg, fd, all, 2, 0);
	EXPECT_ARGS(self,
		    "sendmmsg(fd: %s, mmsg: [{ msg_hdr: { msg_name: %s, msg_namelen: 16, msg_iov: [{ iov_base: \"one\", iov_len: 3 }], msg_iovlen: 1, msg_control: NULL, msg_controllen: 0, msg_flags: 0 }, msg_len: 3 }, { msg_hdr: { msg_name: %s, msg_namelen: 16, msg_iov: [{ iov_base: \"four\", iov_len: 4 }], msg_iovlen: 1, msg_control: NULL, msg_controllen: 0, msg_flags: 0 }, msg_len: 4 }], vlen: 2, flags: 0) = 2",
		    udp(fd), name, name);

	MUST(read(fd, data, sizeof(data)));
	iov[0] = (struct iovec){ data, sizeof(data) };
	all[0].msg_hdr = (struct msghdr){ from, sizeof(from), iov, 1, control, 64 };
	all[1].msg_hdr = (struct msghdr){ from, sizeof(from), iov, 1 };
	syscall(SYS_recvmmsg, fd, all, 2, MSG_WAITFORONE, NULL);
	EXPECT_ARGS(self,
		    "recvmmsg(fd: %s, mmsg: [{ msg_hdr: { msg_name: %s, msg_namelen: 32 => 16, msg_iov: [{ iov_base: \"four\", iov_len: 8 }], msg_iovlen: 1, msg_control: [{ cmsg_len: %zu, cmsg_level: SOL_IP, cmsg_type: IP_PKTINFO, cmsg_data: { ipi_ifindex: %u, ipi_spec_dst: 127.0.0.1, ipi_addr: 127.0.0.1 } }], msg_controllen: 64 => %zu, msg_flags: 0 }, msg_len: 4 }, { msg_hdr: { msg_name: %p, msg_namelen: 32, msg_iov: [{ iov_base: %p, iov_len: 8 }], msg_iovlen: 1, msg_control: NULL, msg_controllen: 0 } }], vlen: 2, flags: MSG_WAITFORONE, timeout: NULL) = 1",
		    udp(fd), name, CMSG_LEN(sizeof(struct in_pktinfo)), if_nametoindex("lo"),
		    all[0].msg_hdr.msg_controllen, from, data);
}

#ifdef SYS_socketcall
#include <linux/net.h>

TEST(socketcall)
{
	struct sockaddr_in address = loopback(0);
	socklen_t len = sizeof(address);
	long make[] = { AF_INET, SOCK_DGRAM, 0 };
	long name[] = { 0, (long)untouched(&address, len), len };
	int fd;

	start();
	fd = syscall(SYS_socketcall, SYS_SOCKET, at_page_end(make, sizeof(make)));
	EXPECT_ARGS(self,
		    "socketcall(call: SYS_SOCKET, args: { family: AF_INET, type: SOCK_DGRAM, protocol: IPPROTO_IP }) = %d<UDP:[%lu]>",
		    fd, inode_of(fd));
	name[0] = fd;
	syscall(SYS_socketcall, SYS_BIND, name);
	EXPECT_ARGS(self,
		    "socketcall(call: SYS_BIND, args: { fd: %d<UDP:[%lu]>, umyaddr: " LOOPBACK
		    ", addrlen: 16 }) = 0",
		    fd, inode_of(fd), 0);
	name[2] = (long)&len;
	syscall(SYS_socketcall, SYS_GETSOCKNAME, name);
	EXPECT_ARGS(self,
		    "socketcall(call: SYS_GETSOCKNAME, args: { fd: %d<UDP:[127.0.0.1:@@]>, usockaddr: "
		    LOOPBACK
		    ", usockaddr_len: [16] }) = 0",
		    fd, ntohs(((struct sockaddr_in *)name[1])->sin_port));
	syscall(SYS_socketcall, SYS_LISTEN, BAD_ADDRESS);
	EXPECT_ARGS(self, "socketcall(call: SYS_LISTEN, args: 0x1000) = %s", failure(EFAULT));
	syscall(SYS_socketcall, 21, name);
	EXPECT_ARGS(self, "socketcall(call: 21, args: %p) = %s", name, failure(EINVAL));
}
#endif

TEST_HARNESS_MAIN_IN_BOTH_ABIS
