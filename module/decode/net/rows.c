// SPDX-License-Identifier: GPL-2.0
/* Sockets. */
#include <linux/net.h>
#include <linux/nospec.h>

#include "net.h"

/* The rows begin with socketcall()'s calls, in the order of their numbers. */
#define ROW_OF(call)	((call) - SYS_SOCKET)

static const struct sb_name call_names[] = {
	SB_NAME(SYS_SOCKET),
	SB_NAME(SYS_BIND),
	SB_NAME(SYS_CONNECT),
	SB_NAME(SYS_LISTEN),
	SB_NAME(SYS_ACCEPT),
	SB_NAME(SYS_GETSOCKNAME),
	SB_NAME(SYS_GETPEERNAME),
	SB_NAME(SYS_SOCKETPAIR),
	SB_NAME(SYS_SEND),
	SB_NAME(SYS_RECV),
	SB_NAME(SYS_SENDTO),
	SB_NAME(SYS_RECVFROM),
	SB_NAME(SYS_SHUTDOWN),
	SB_NAME(SYS_SETSOCKOPT),
	SB_NAME(SYS_GETSOCKOPT),
	SB_NAME(SYS_SENDMSG),
	SB_NAME(SYS_RECVMSG),
	SB_NAME(SYS_ACCEPT4),
	SB_NAME(SYS_RECVMMSG),
	SB_NAME(SYS_SENDMMSG),
	{}
};

static const struct sb_choice results[] = {
	SB_WHEN(SYS_SOCKET, sb_fd),
	SB_WHEN(SYS_ACCEPT, sb_fd),
	SB_WHEN(SYS_ACCEPT4, sb_fd),
	{}
};

static struct sb_subcall find_subcall(const struct sb_call *call)
{
	u32 row = ROW_OF(call->args[0]), rows = ROW_OF(SYS_SENDMMSG) + 1;

	return (struct sb_subcall){
		row < rows ? &sb_net_rows[array_index_nospec(row, rows)] : NULL,
		{ SB_FETCHED(0), SB_FETCHED(1), SB_FETCHED(2), SB_FETCHED(3), SB_FETCHED(4),
		  SB_FETCHED(5) },
	};
}

static const struct sb_type subcall_name = { SB_ENUM(call_names, int), .prefix = "SYS_" };
static const struct sb_multiplexer subcall = { SB_MULTIPLEXER(find_subcall) };
static const struct sb_type subcall_result = { SB_CHOOSE(0, results), .otherwise = &sb_long };
static const struct sb_type time_left = { SB_INOUT(sb_timespec) };
static const struct sb_type time64_left = { SB_INOUT(sb_timespec64) };

#define CALL(call, name, result, ...) \
	[ROW_OF(call)] = SB_ROW(name, 0, result, __VA_ARGS__)

const struct sb_row sb_net_rows[] = {
	CALL(SYS_SOCKET, socket, sb_fd,
	     SB_ARG(family, sb_socket_family), SB_ARG(type, sb_socket_type),
	     SB_ARG_IF_SET(protocol, sb_socket_protocol)),
	CALL(SYS_BIND, bind, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(umyaddr, sb_sockaddr_in), SB_MINOR_ARG(addrlen, sb_int)),
	CALL(SYS_CONNECT, connect, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(uservaddr, sb_sockaddr_in), SB_MINOR_ARG(addrlen, sb_int)),
	CALL(SYS_LISTEN, listen, sb_long, SB_ARG(fd, sb_fd), SB_ARG(backlog, sb_int)),
	CALL(SYS_ACCEPT, accept, sb_fd,
	     SB_ARG(fd, sb_fd), SB_ARG(upeer_sockaddr, sb_sockaddr_out),
	     SB_MINOR_ARG(upeer_addrlen, sb_socket_length)),
	CALL(SYS_GETSOCKNAME, getsockname, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(usockaddr, sb_sockaddr_out),
	     SB_MINOR_ARG(usockaddr_len, sb_socket_length)),
	CALL(SYS_GETPEERNAME, getpeername, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(usockaddr, sb_sockaddr_out),
	     SB_MINOR_ARG(usockaddr_len, sb_socket_length)),
	CALL(SYS_SOCKETPAIR, socketpair, sb_long,
	     SB_ARG(family, sb_socket_family), SB_ARG(type, sb_socket_type),
	     SB_ARG_IF_SET(protocol, sb_socket_protocol), SB_ARG(usockvec, sb_socket_pair)),
	CALL(SYS_SEND, send, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(buff, sb_fd_data_in), SB_ARG(len, sb_ulong),
	     SB_ARG(flags, sb_message_flags)),
	CALL(SYS_RECV, recv, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(ubuf, sb_socket_data_out), SB_ARG(size, sb_ulong),
	     SB_ARG(flags, sb_message_flags)),
	CALL(SYS_SENDTO, sendto, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(buff, sb_fd_data_in), SB_ARG(len, sb_ulong),
	     SB_ARG(flags, sb_message_flags), SB_ARG(addr, sb_sockaddr_in),
	     SB_MINOR_ARG(addr_len, sb_int)),
	CALL(SYS_RECVFROM, recvfrom, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(ubuf, sb_socket_data_out), SB_ARG(size, sb_ulong),
	     SB_ARG(flags, sb_message_flags), SB_ARG(addr, sb_sockaddr_out),
	     SB_MINOR_ARG(addr_len, sb_socket_length)),
	CALL(SYS_SHUTDOWN, shutdown, sb_long, SB_ARG(fd, sb_fd), SB_ARG(how, sb_socket_how)),
	CALL(SYS_SETSOCKOPT, setsockopt, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(level, sb_socket_level), SB_ARG(optname, sb_sockopt_name),
	     SB_ARG(optval, sb_sockopt_in), SB_MINOR_ARG(optlen, sb_int)),
	CALL(SYS_GETSOCKOPT, getsockopt, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(level, sb_socket_level), SB_ARG(optname, sb_getsockopt_name),
	     SB_ARG(optval, sb_sockopt_out), SB_MINOR_ARG(optlen, sb_socket_length)),
	CALL(SYS_SENDMSG, sendmsg, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(msg, sb_msghdr_sent), SB_ARG(flags, sb_message_flags)),
	CALL(SYS_RECVMSG, recvmsg, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(msg, sb_msghdr_received), SB_ARG(flags, sb_message_flags)),
	CALL(SYS_ACCEPT4, accept4, sb_fd,
	     SB_ARG(fd, sb_fd), SB_ARG(upeer_sockaddr, sb_sockaddr_out),
	     SB_MINOR_ARG(upeer_addrlen, sb_socket_length), SB_ARG(flags, sb_socket_flags)),
	CALL(SYS_RECVMMSG, recvmmsg, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(mmsg, sb_mmsghdrs_received), SB_ARG(vlen, sb_uint),
	     SB_ARG(flags, sb_message_flags), SB_ARG(timeout, time_left)),
	CALL(SYS_SENDMMSG, sendmmsg, sb_long,
	     SB_ARG(fd, sb_fd), SB_ARG(mmsg, sb_mmsghdrs_sent), SB_ARG(vlen, sb_uint),
	     SB_ARG(flags, sb_message_flags)),

	SB_ROW(recvmmsg_time64, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(mmsg, sb_mmsghdrs_received), SB_ARG(vlen, sb_uint),
	       SB_ARG(flags, sb_message_flags), SB_ARG(timeout, time64_left)),
	SB_ROW(socketcall, 0, subcall_result,
	       SB_ARG(call, subcall_name), SB_ARG(args, subcall.type)),
	/* Reserved for STREAMS, and never implemented. */
	SB_ROW(getpmsg, 0, sb_long),
	SB_ROW(putpmsg, 0, sb_long),
	{}
};
