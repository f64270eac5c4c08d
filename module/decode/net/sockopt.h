/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SOCKOPT_H
#define SB_SOCKOPT_H

#include "decode/type.h"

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

#endif
