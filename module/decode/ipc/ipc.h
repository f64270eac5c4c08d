/* SPDX-License-Identifier: GPL-2.0 */
/* System V IPC and POSIX message queues. */
#ifndef SB_IPC_H
#define SB_IPC_H

#include "decode/common/common.h"

extern const struct sb_row sb_ipc_rows[];

/* mqueue.c */
extern const struct sb_type sb_mq_attr_in, sb_mq_attr_out, sb_mq_notification;
/* It shows only if the flags in the second argument create a queue. */
extern const struct sb_type sb_mq_open_attr;

/* sysv.c */
extern const struct sb_type sb_ipc_key, sb_ipc_get_flags, sb_shmget_flags, sb_shmat_flags;
extern const struct sb_type sb_msgbuf_in, sb_msgbuf_out, sb_msg_queue_flags, sb_sembufs;

/* sysv_ctl.c */
extern const struct sb_type sb_msgctl_cmd, sb_msgctl_buf, sb_shmctl_cmd, sb_shmctl_buf;
extern const struct sb_type sb_semctl_num, sb_semctl_cmd, sb_semctl_arg, sb_semctl_result;

#endif
