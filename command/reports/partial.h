/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Calls of which the run saw only a part, since they began before it or had not returned at its
 * end. They have no duration to count, but they are often where the time went.
 */
#ifndef PARTIAL_H
#define PARTIAL_H

#include "report.h"

struct partials *partials_create(void);
void partials_destroy(struct partials *partials);
void partials_add(struct partials *partials, const struct name *name, bool is_still_running,
		  __u64 count, __u64 ns);
void tell_partials(const struct partials *partials, tell_t *tell, void *context);
void put_partials(const struct partials *partials);

static inline bool is_partial(const struct event *event)
{
	return event->type == EVENT_CALL && (is_running(&event->call) || began_earlier(event));
}

/* It ignores any event that is not such a call. */
static inline void partials_take(struct partials *partials, const struct event *event)
{
	if (is_partial(event))
		partials_add(partials, event->call.name, is_running(&event->call), 1,
			     time_seen(event));
}

#endif
