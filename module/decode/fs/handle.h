/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_HANDLE_H
#define SB_HANDLE_H

#include "decode/type.h"

extern const struct sb_type sb_handle_in, sb_handle_out, sb_handle_mount_id, sb_handle_flags;

#endif
