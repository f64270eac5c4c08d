/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SYSV_CTL_H
#define SB_SYSV_CTL_H

#include "decode/type.h"

extern const struct sb_type sb_msgctl_cmd, sb_msgctl_buf, sb_shmctl_cmd, sb_shmctl_buf;
extern const struct sb_type sb_semctl_num, sb_semctl_cmd, sb_semctl_arg, sb_semctl_result;

#endif
