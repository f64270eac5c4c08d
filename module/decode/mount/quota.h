/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_QUOTA_H
#define SB_QUOTA_H

#include "decode/type.h"

extern const struct sb_type sb_quota_cmd, sb_quota_id, sb_quota_addr;
extern const struct sb_type sb_quota_fd_id, sb_quota_fd_addr;

#endif
