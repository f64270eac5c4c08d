/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The note on which fds an epoll_wait() found ready, in a live run. Its events hold only the
 * program's own data, so this follows what the program has registered. If the run's filters hide
 * the calls that tell that, a second instance shows them.
 */
#ifndef READY_H
#define READY_H

#include "events/event.h"

struct ready *ready_create(void);
void ready_destroy(struct ready *ready);
bool ready_has_own_instance(const struct ready *ready);
void ready_catch_up(struct ready *ready, __u64 time);
const char *ready_take(struct ready *ready, const struct event *event);

#endif
