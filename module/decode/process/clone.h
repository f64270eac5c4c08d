/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_CLONE_H
#define SB_CLONE_H

#include "decode/type.h"

extern const struct sb_type sb_clone_flags, sb_clone_parent_tid, sb_clone_args;
/* The same flags with no exit signal among them, for unshare() and setns(). */
extern const struct sb_type sb_namespace_flags, sb_unshare_flags, sb_pidfd_flags;

#endif
