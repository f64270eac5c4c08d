// SPDX-License-Identifier: GPL-2.0
/* ioctl(), whose commands are the rest of this folder. */
#include "ioctl.h"

const struct sb_row sb_ioctl_rows[] = {
	SB_ROW(ioctl, SB_IOCTL_OPS, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(cmd, sb_ioctl_cmd), SB_ARG(arg, sb_ioctl_arg)),
	{}
};
