/* SPDX-License-Identifier: GPL-2.0 */
/* The calls of io_uring. */
#ifndef SB_IO_URING_H
#define SB_IO_URING_H

#include "decode/common/common.h"

extern const struct sb_row sb_io_uring_rows[];

/* io_uring.c */
extern const struct sb_type sb_uring_params, sb_uring_setup_result;
extern const struct sb_type sb_uring_enter_fd, sb_uring_enter_flags, sb_uring_enter_arg;
extern const struct sb_type sb_uring_register_fd, sb_uring_register_op, sb_uring_register_arg;

#endif
