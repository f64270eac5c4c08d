/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_TERMIOS_H
#define SB_TERMIOS_H

#include "decode/type.h"

extern const struct sb_type sb_termios, sb_termios2, sb_winsize;
extern const struct sb_type sb_tty_flow, sb_tty_queue, sb_tty_modem_lines;

#endif
