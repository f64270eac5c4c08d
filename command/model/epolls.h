/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which fd a living process has registered with epoll under which data. ready.c reports what its
 * calls say, and /proc is asked for the rest. What is kept is bounded by the fds that it has.
 */
#ifndef EPOLLS_H
#define EPOLLS_H

#include "processes.h"

void epolls_add(struct process *process, int epfd, const struct file_use *file, const char *text,
		__u64 data);
void epolls_remove(struct process *process, int epfd, int fd);
void epolls_read(struct process *process, int epfd);
const char *epolls_find(struct process *process, int epfd, __u64 data, __u64 time, bool *is_guess);
void epolls_destroy(struct epolls *epolls);

#endif
