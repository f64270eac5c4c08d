/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls that the module knows, from the table that it shares with the command. */
#ifndef CALLS_H
#define CALLS_H

#include "base/base.h"
#include "shared/classes.h"

enum call_id {
	CALL_UNKNOWN,	/* also an io_uring operation, and a name that is not a call's */
#define CALL(name, ...)	CALL_##name,
#include "shared/calls.def"
#undef CALL
};

struct call_info {
	const char *name;
	enum call_id id;
	unsigned int classes;	/* of enum sb_class */
};

/* Besides system calls, this lists io_uring operations and the names for signals and exits. */
extern const struct call_info known_calls[];
extern const char *const class_names[];
extern const size_t nr_known_calls, nr_classes;

struct call_info call_named(const char *name);
unsigned int class_named(const char *name);

#endif
