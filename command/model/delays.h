/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The latest times at which each thread was ready to run but had no CPU. They come straight from
 * its sleeps, with no classifying, so they are known as soon as the thread's next call is.
 */
#ifndef DELAYS_H
#define DELAYS_H

#include "events/event.h"

struct delay {
	__u64 start, end;
	char *limit;		/* a shared text for the cgroup that throttled it, or else NULL */
};

/* How much of some time a thread was delayed. */
struct delayed {
	__u64 runnable, throttled;
	char *limit;		/* a shared text for a cgroup that throttled it, or NULL */
};

struct delays *delays_create(void);
void delays_destroy(struct delays *delays);
void delays_take(struct delays *delays, const struct event *event);
GArray *delays_within(const struct delays *delays, pid_t tid, __u64 from, __u64 to);
void add_delays(struct delayed *sum, const GArray *delays, __u64 from, __u64 to, __u64 times);

#endif
