/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_NOTIFY_H
#define SB_NOTIFY_H

#include "decode/type.h"

extern const struct sb_type sb_inotify_flags, sb_inotify_mask;
extern const struct sb_type sb_fanotify_flags, sb_fanotify_mark_flags;
extern const struct sb_type sb_fanotify_mask, sb_fanotify_split_mask;

#endif
