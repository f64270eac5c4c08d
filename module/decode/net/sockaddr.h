/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SOCKADDR_H
#define SB_SOCKADDR_H

#include "decode/type.h"

/* As long as the memory that it is given. */
extern const struct sb_type sb_sockaddr;
/* The next argument is its length, or an sb_socket_length. */
extern const struct sb_type sb_sockaddr_in, sb_sockaddr_out;
extern const struct sb_type sb_in_addr, sb_in6_addr;

void sb_put_unix_name(struct sb_out *out, const char *name, size_t len, enum sb_escape where);

#endif
