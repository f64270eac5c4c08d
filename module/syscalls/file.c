// SPDX-License-Identifier: GPL-2.0
/* Files and descriptors. */
#include "row.h"
#include "types/fd.h"
#include "types/ioctl.h"
#include "types/open.h"
#include "types/scalar.h"
#include "types/string.h"

const struct sb_row sb_file_rows[] = {
	SB_ROW(open, SB_FILE | SB_DESC, sb_fd,
	       SB_ARG(filename, sb_path), SB_ARG(flags, sb_open_flags), SB_ARG(mode, sb_open_mode)),
	SB_ROW(openat, SB_FILE | SB_DESC, sb_fd,
	       SB_ARG(dfd, sb_dirfd), SB_ARG(filename, sb_path), SB_ARG(flags, sb_open_flags),
	       SB_ARG(mode, sb_open_mode)),
	SB_ROW(close, SB_DESC, sb_long, SB_ARG(fd, sb_fd)),
	SB_ROW(ioctl, SB_DESC | SB_IOCTL_OPS, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(cmd, sb_ioctl_cmd), SB_ARG(arg, sb_ioctl_arg)),
	{}
};
