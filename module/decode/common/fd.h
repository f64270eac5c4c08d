/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_FD_H
#define SB_FD_H

#include "file.h"

/* sb_dirfd takes AT_FDCWD too, and stands just before the path that is relative to it. */
extern const struct sb_type sb_fd, sb_dirfd;
/* In output, one that was in the argument's input too, as in poll(). It is named only once. */
extern const struct sb_type sb_fd_again;
extern const struct sb_type sb_fd_out;

#endif
