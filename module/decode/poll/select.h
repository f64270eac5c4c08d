/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SELECT_H
#define SB_SELECT_H

#include "decode/type.h"

extern const struct sb_type sb_fd_set, sb_old_select_args;
/* Timeouts that the call replaces with the time left. */
extern const struct sb_type sb_select_timeval, sb_select_timespec, sb_select_timespec64;
/* The signal mask to wait with: by itself, and in a struct with its size. */
extern const struct sb_type sb_wait_sigmask, sb_wait_sigmask_pack;

#endif
