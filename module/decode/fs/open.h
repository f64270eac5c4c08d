/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_OPEN_H
#define SB_OPEN_H

#include "decode/type.h"

/* The mode stands just after the flags, and shows only if they create a file. */
extern const struct sb_type sb_open_flags, sb_open_mode, sb_open_how;
extern const struct sb_type sb_at_flags, sb_unlink_flags, sb_rename_flags;
extern const struct sb_type sb_access_mode, sb_access_flags;
/* Like sb_dirfd, where no path follows. */
extern const struct sb_type sb_fd_or_cwd;

#endif
