/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_FCNTL_H
#define SB_FCNTL_H

#include "decode/type.h"

extern const struct sb_type sb_fcntl_cmd, sb_fcntl_arg, sb_fcntl_result, sb_flock_cmd;

#endif
