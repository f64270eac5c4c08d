/* SPDX-License-Identifier: GPL-2.0 */
/* What only the running machine can tell about a sleep. Recordings keep it with the event. */
#ifndef LIVE_FACTS_H
#define LIVE_FACTS_H

#include "events/event.h"

void add_live_facts(struct event *event);
void add_ancestors(struct event *event);

#endif
