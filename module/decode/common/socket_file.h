/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SOCKET_FILE_H
#define SB_SOCKET_FILE_H

#include <linux/un.h>

#include "decode/type.h"

enum sb_end { SB_LOCAL, SB_REMOTE };

/* What an fd shows of a socket. Each array has the local end, then the remote one. */
struct sb_socket {
	u64 inode[2];
	u16 family;
	u16 protocol;
	u16 port[2];
	u8 name_len[2];
	char names[];		/* IP addresses or unix names, one after the other */
};

#define SB_SOCKET_MAX		(sizeof(struct sb_socket) + 2 * UNIX_PATH_MAX)

/* Where an end's name begins in @names. */
static inline size_t sb_end_offset(const struct sb_socket *socket, enum sb_end end)
{
	return end == SB_REMOTE ? socket->name_len[SB_LOCAL] : 0;
}

size_t sb_describe_socket(struct file *file, struct sb_socket *socket, struct path *bound);
void sb_print_socket(struct sb_printer *p, const struct sb_socket *socket);
bool sb_socket_discards(struct sb_view *view, u32 flags);

#endif
