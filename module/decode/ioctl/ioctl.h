/* SPDX-License-Identifier: GPL-2.0 */
/* ioctl(): which command a number is, and what it takes. */
#ifndef SB_IOCTL_H
#define SB_IOCTL_H

#include "decode/common/common.h"

extern const struct sb_row sb_ioctl_rows[];

/* command.c */
extern const struct sb_type sb_ioctl_cmd, sb_ioctl_arg;

/* Every known command has an index below sb_nr_ioctls, which is what an unknown one gets. */
extern const unsigned int sb_nr_ioctls;

void sb_ioctl_init(void);
unsigned int sb_ioctl_index(struct sb_view *view);
const char *sb_ioctl_name(unsigned int index);

/* termios.c */
extern const struct sb_type sb_termios, sb_termios2, sb_winsize;
extern const struct sb_type sb_tty_flow, sb_tty_queue, sb_tty_modem_lines;

#endif
