// SPDX-License-Identifier: GPL-2.0
#include "calls.h"

const struct call_info known_calls[] = {
#define CALL(name, classes)	{ #name, CALL_##name, classes },
#include "shared/calls.def"
#define URING_OP(name)		{ "io_uring:" #name, CALL_UNKNOWN, SB_IO_URING },
#include "shared/uring_ops.def"
	{ "delivered", CALL_UNKNOWN, SB_SIGNAL },
	{ "exited", CALL_UNKNOWN, SB_PROCESS },
};

const char *const class_names[] = SB_CLASS_NAMES;
const size_t nr_known_calls = ARRAY_SIZE(known_calls), nr_classes = ARRAY_SIZE(class_names);

/*
 * Returns the entry for the call @name. A recording from a later release can have names that are
 * not in the table, and those get the id CALL_UNKNOWN.
 */
struct call_info call_named(const char *name)
{
	for (size_t i = 0; i < nr_known_calls; i++)
		if (is(name, known_calls[i].name))
			return known_calls[i];
	return (struct call_info){ name, CALL_UNKNOWN, after(name, "io_uring:") ? SB_IO_URING : 0 };
}

/* Returns the bit of a class such as %file, or 0. */
unsigned int class_named(const char *name)
{
	/* strace accepts %net as another name for %network. */
	if (is(name, "%net"))
		return SB_NETWORK;
	for (size_t i = 0; i < nr_classes; i++)
		if (is(name, class_names[i]))
			return 1U << i;
	return 0;
}
