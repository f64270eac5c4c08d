/* SPDX-License-Identifier: GPL-2.0 */
/* What makes catch save a recording, and its other options. */
#ifndef TRIGGERS_H
#define TRIGGERS_H

#include "base/base.h"

enum trigger {
	TRIGGER_SLOW, TRIGGER_REQUEST, TRIGGER_CRASH, TRIGGER_ERROR, TRIGGER_DEADLOCK, NR_TRIGGERS
};

extern const char *const trigger_names[NR_TRIGGERS];

/* Times are in nanoseconds. */
struct catch_options {
	const char *first_given;	/* the name of an option, or NULL if there was none */
	unsigned int triggers;		/* a bit for each enum trigger */
	bool has_filter;
	__u64 slow, request;
	char *errors;			/* a value for the parameter of that name */
	__u64 keep;
	__u64 max_size;
	__u64 count;			/* 0 for no limit */
};

extern struct catch_options catch_options;

void take_triggers(const char *list);
void take_keep(const char *text);
void take_max_size(const char *text);
void take_count(const char *text);

static inline bool wants_trigger(enum trigger trigger)
{
	return catch_options.triggers & 1U << trigger;
}

#endif
