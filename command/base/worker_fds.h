/* SPDX-License-Identifier: GPL-2.0 */
/* The only fds that a forked worker keeps. */
#ifndef WORKER_FDS_H
#define WORKER_FDS_H

#define CHANNEL		3
#define OPENER		4

void keep_only(int socket, int opener);

#endif
