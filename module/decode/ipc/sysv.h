/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SYSV_H
#define SB_SYSV_H

#include "decode/type.h"

extern const struct sb_type sb_ipc_key, sb_ipc_get_flags, sb_shmget_flags, sb_shmat_flags;
extern const struct sb_type sb_msgbuf_in, sb_msgbuf_out, sb_msg_queue_flags, sb_sembufs;

#endif
