// SPDX-License-Identifier: GPL-2.0
/* The calls that set up and drive a ring. */
#include "io_uring.h"

const struct sb_row sb_io_uring_rows[] = {
	SB_ROW(io_uring_setup, 0, sb_uring_setup_result,
	       SB_ARG(entries, sb_uint), SB_ARG(params, sb_uring_params)),
	SB_ROW(io_uring_enter, 0, sb_long,
	       SB_ARG(fd, sb_uring_enter_fd), SB_ARG(to_submit, sb_uint),
	       SB_ARG(min_complete, sb_uint), SB_ARG(flags, sb_uring_enter_flags),
	       SB_ARG(argp, sb_uring_enter_arg), SB_ARG(argsz, sb_ulong)),
	SB_ROW(io_uring_register, 0, sb_long,
	       SB_ARG(fd, sb_uring_register_fd), SB_ARG(opcode, sb_uring_register_op),
	       SB_ARG(arg, sb_uring_register_arg), SB_ARG(nr_args, sb_uint)),
	{}
};
