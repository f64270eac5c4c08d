/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_MMAN_H
#define SB_MMAN_H

#include "type.h"

extern const struct sb_type sb_advice, sb_move_flags, sb_nodes_from_second;

#endif
