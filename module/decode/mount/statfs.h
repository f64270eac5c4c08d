/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_STATFS_H
#define SB_STATFS_H

#include "decode/type.h"

extern const struct sb_type sb_fs_magic, sb_statfs, sb_statfs64, sb_ustat;
extern const struct sb_type sb_sysfs_arg1, sb_sysfs_arg2;

#endif
