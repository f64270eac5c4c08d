/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Java's frames and locks in a live run. The module cannot copy those, so the command looks at each
 * JVM again and again, and gives a wait what it saw of the thread during that wait.
 *
 * A wait that is too short to be seen gets what was last seen in another short wait of that thread,
 * marked as likely. Looks fall into waits in proportion to their length, so totals come out right.
 */
#ifndef LOOKS_H
#define LOOKS_H

#include "events/event.h"

struct looks *looks_create(void);
void looks_destroy(struct looks *looks);
void looks_add_process(struct looks *looks, pid_t host);
int looks_tick(struct looks *looks);
void looks_notice(struct looks *looks, const struct event *event);
void looks_apply(struct looks *looks, struct event *event);

#endif
