/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for fds, for changes to files and for asynchronous I/O. */
#ifndef SB_POLL_H
#define SB_POLL_H

#include "decode/common/common.h"

extern const struct sb_row sb_poll_rows[];

/* aio.c */
extern const struct sb_type sb_aio_context_out, sb_aio_iocb, sb_aio_iocbs, sb_aio_events;

/* events.c: All that one read gives. An eventfd and a timerfd give a counter. */
extern const struct sb_type sb_inotify_events, sb_fanotify_events, sb_counter_events;

/* notify.c */
extern const struct sb_type sb_inotify_flags, sb_inotify_mask;
extern const struct sb_type sb_fanotify_flags, sb_fanotify_mark_flags;
extern const struct sb_type sb_fanotify_mask, sb_fanotify_split_mask;

/* poll.c */
extern const struct sb_type sb_pollfds, sb_epoll_mask;
extern const struct sb_type sb_epoll_flags, sb_epoll_op, sb_epoll_ctl_event, sb_epoll_events;

/* select.c */
extern const struct sb_type sb_fd_set, sb_old_select_args;
/* Timeouts that the call replaces with the time left. */
extern const struct sb_type sb_select_timeval, sb_select_timespec, sb_select_timespec64;
/* The signal mask to wait with: by itself, and in a struct with its size. */
extern const struct sb_type sb_wait_sigmask, sb_wait_sigmask_pack;

#endif
