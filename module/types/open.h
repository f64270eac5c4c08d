/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_OPEN_H
#define SB_OPEN_H

#include "type.h"

/* The mode stands just after the flags, and shows only if they create a file. */
extern const struct sb_type sb_open_flags, sb_open_mode;
extern const struct sb_type sb_at_flags;

#endif
