/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_STAT_H
#define SB_STAT_H

#include "decode/type.h"

/* A device number is major:minor. mknod's stands just after the mode, and shows for a device. */
extern const struct sb_type sb_file_mode, sb_device, sb_mknod_device;
extern const struct sb_type sb_stat, sb_stat64, sb_old_stat;
extern const struct sb_type sb_statx, sb_statx_flags, sb_statx_mask;

#endif
