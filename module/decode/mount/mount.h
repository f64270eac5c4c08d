/* SPDX-License-Identifier: GPL-2.0 */
/* Mounts, file systems and quotas. */
#ifndef SB_MOUNT_H
#define SB_MOUNT_H

#include "decode/common/common.h"

extern const struct sb_row sb_mount_rows[];

/* mount.c */
extern const struct sb_type sb_mount_flags, sb_umount_flags, sb_swap_flags;
extern const struct sb_type sb_open_tree_flags, sb_move_mount_flags, sb_fsopen_flags;
extern const struct sb_type sb_fspick_flags, sb_fsmount_flags, sb_mount_attr_flags, sb_mount_attr;
extern const struct sb_type sb_fsconfig_cmd, sb_fsconfig_key, sb_fsconfig_value;
extern const struct sb_type sb_fsconfig_aux;

/* quota.c */
extern const struct sb_type sb_quota_cmd, sb_quota_id, sb_quota_addr;
extern const struct sb_type sb_quota_fd_id, sb_quota_fd_addr;

/* statfs.c */
extern const struct sb_type sb_fs_magic, sb_statfs, sb_statfs64, sb_ustat;
extern const struct sb_type sb_sysfs_arg1, sb_sysfs_arg2;

/* statmount.c */
extern const struct sb_type sb_statmount_request, sb_statmount, sb_statmount_flags;
extern const struct sb_type sb_listmount_request, sb_listmount_ids, sb_listmount_flags;

#endif
