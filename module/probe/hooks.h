/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of probes that are attached together. This header is private to probe/. */
#ifndef SB_HOOKS_H
#define SB_HOOKS_H

#include <linux/tracepoint.h>

struct sb_hook {
	const char *name;
	void *probe;
	bool is_optional;
	struct tracepoint *tracepoint;
};

/* The expression fails to compile unless the probe has the tracepoint's type. */
#define SB_HOOK(event, ...)								\
	{ #event, sizeof((check_trace_callback_type_##event(on_##event), 0)) ? on_##event : NULL, \
	  __VA_ARGS__ }

/* The probes are attached in the order of @hooks, and detached in reverse. */
struct sb_hook_set {
	struct sb_hook *hooks;
	unsigned int nr_attached;
};

int sb_attach_up_to(struct sb_hook_set *set, unsigned int count);
void sb_detach_all(struct sb_hook_set *set);

#endif
