/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SOCKOPT_NAMES_H
#define SB_SOCKOPT_NAMES_H

#include "decode/type.h"

extern const struct sb_type sb_socket_level;
/* By the level in the second argument. */
extern const struct sb_type sb_sockopt_name;

const struct sb_type *sb_sockopt_names_of(int level);

#endif
