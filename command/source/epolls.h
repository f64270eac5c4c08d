/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which fd each process has registered with epoll under which data. Processes and threads have the
 * ids of lines. ready.c tells what the lines say, and /proc is asked for the rest.
 */
#ifndef EPOLLS_H
#define EPOLLS_H

#include "base/base.h"

void epolls_add(pid_t pid, int epfd, const char *fd, __u64 data);
void epolls_remove(pid_t pid, int epfd, int number);
void epolls_read(pid_t pid, int epfd);
const char *epolls_find(pid_t pid, int epfd, __u64 data, __u64 time, bool *is_guess);
pid_t epolls_process_of(pid_t tid, __u64 time);
void epolls_forget_thread(pid_t tid);
void epolls_forget_process(pid_t pid);
void epolls_forget_all(void);
bool epolls_know_any(void);

#endif
