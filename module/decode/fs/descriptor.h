/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_DESCRIPTOR_H
#define SB_DESCRIPTOR_H

#include "decode/type.h"

extern const struct sb_type sb_fd_pair, sb_pipe_flags, sb_dup_flags, sb_close_range_flags;
/* A number among descriptors that stands for no open file. */
extern const struct sb_type sb_fd_bound;
extern const struct sb_type sb_eventfd_flags, sb_memfd_flags, sb_memfd_secret_flags;
extern const struct sb_type sb_userfaultfd_flags;

#endif
