/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SOCKET_H
#define SB_SOCKET_H

#include "decode/type.h"

extern const struct sb_type sb_socket_family, sb_socket_type, sb_socket_flags;
/* By the family in the first argument. */
extern const struct sb_type sb_socket_protocol;
extern const struct sb_type sb_netlink_protocol, sb_ethernet_protocol;
extern const struct sb_type sb_socket_pair, sb_socket_how, sb_message_flags;
/* The room in the buffer just before it, which the call replaces with the length of its value. */
extern const struct sb_type sb_socket_length;
/* The buffer of recv() and recvfrom(). */
extern const struct sb_type sb_socket_data_out;

/* The length of the buffer in the viewed slot: as given, and as far as the call filled it. */
u64 sb_socket_length_given(struct sb_view *view);
u64 sb_socket_length_filled(struct sb_view *view);

#endif
