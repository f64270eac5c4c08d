/* SPDX-License-Identifier: GPL-2.0 */
/* Sockets, their addresses, messages and options. */
#ifndef SB_NET_H
#define SB_NET_H

#include "decode/common/common.h"

extern const struct sb_row sb_net_rows[];

/* cmsg.c: How much of a buffer of control messages is shown. */
#define SB_CONTROL_MAX		SZ_2K

void sb_capture_control(struct sb_capture *cap, struct sb_bytes control);
void sb_print_control(struct sb_printer *p, struct sb_bytes control, u64 address);

/* msghdr.c: The second argument of sendmsg(), recvmsg(), sendmmsg() and recvmmsg(). */
extern const struct sb_type sb_msghdr_sent, sb_msghdr_received;
extern const struct sb_type sb_mmsghdrs_sent, sb_mmsghdrs_received;

/* sockaddr.c: As long as the memory that it is given. */
extern const struct sb_type sb_sockaddr;
/* The next argument is its length, or an sb_socket_length. */
extern const struct sb_type sb_sockaddr_in, sb_sockaddr_out;
extern const struct sb_type sb_in_addr, sb_in6_addr, sb_port, sb_hardware_type;

/* socket.c */
extern const struct sb_type sb_socket_family, sb_socket_type, sb_socket_flags;
/* By the family in the first argument. */
extern const struct sb_type sb_socket_protocol;
extern const struct sb_type sb_ethernet_protocol, sb_ip_protocol;
extern const struct sb_type sb_socket_pair, sb_socket_how, sb_message_flags;
/* The room in the buffer just before it, which the call replaces with the length of its value. */
extern const struct sb_type sb_socket_length;
/* The buffer of recv() and recvfrom(). */
extern const struct sb_type sb_socket_data_out;

/* The length of the buffer in the viewed slot: as given, and as far as the call filled it. */
u64 sb_socket_length_given(struct sb_view *view);
u64 sb_socket_length_filled(struct sb_view *view);

/* sockopt.c */
/* The level and the name are the second and third arguments, and the length follows the value. */
extern const struct sb_type sb_sockopt_in, sb_sockopt_out, sb_getsockopt_name;
extern const struct sb_type sb_ucred, sb_sock_timeval;

/* What an option or a control message holds. The longest layout is first; a table ends with {}. */
struct sb_socket_value {
	int level;
	int name;
	const struct sb_type *type;
};

const struct sb_type *sb_socket_value_type(const struct sb_view *view,
					   const struct sb_socket_value *values, int level,
					   int name, size_t len);
void sb_print_socket_value(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem);

/* sockopt_names.c */
extern const struct sb_type sb_socket_level;
/* By the level in the second argument. */
extern const struct sb_type sb_sockopt_name;

const struct sb_type *sb_sockopt_names_of(int level);

#endif
