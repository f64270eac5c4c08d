/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_POLL_H
#define SB_POLL_H

#include "decode/type.h"

extern const struct sb_type sb_pollfds;
extern const struct sb_type sb_epoll_flags, sb_epoll_op, sb_epoll_ctl_event, sb_epoll_events;

#endif
