/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_MOUNT_H
#define SB_MOUNT_H

#include "decode/type.h"

extern const struct sb_type sb_mount_flags, sb_umount_flags, sb_swap_flags;
extern const struct sb_type sb_open_tree_flags, sb_move_mount_flags, sb_fsopen_flags;
extern const struct sb_type sb_fspick_flags, sb_fsmount_flags, sb_mount_attr_flags, sb_mount_attr;
extern const struct sb_type sb_fsconfig_cmd, sb_fsconfig_key, sb_fsconfig_value;
extern const struct sb_type sb_fsconfig_aux;

#endif
