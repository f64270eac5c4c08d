/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one stage that puts events in order. Sources give calls as they end, so a thread that was
 * woken can come before the call that woke it. After this stage a call comes at the last moment at
 * which it is known to have run again, and so after its waker, unless that went on to sleep.
 *
 * The queue is bounded. An event that is later than that is passed on out of order.
 */
#ifndef ORDER_H
#define ORDER_H

#include "events/event.h"

struct order *order_create(void (*deliver)(void *context, struct event *event), void *context);
void order_take(struct order *order, const struct event *event);
void order_finish(struct order *order);

#endif
