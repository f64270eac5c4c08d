/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names of calls, operations and errors. Each exists once and is never freed, so two can be
 * compared by their addresses. The module knows a few thousand, whatever a traced program does.
 */
#ifndef NAME_H
#define NAME_H

#include "config/calls.h"

struct name {
	const char *text;
	enum call_id id;
	unsigned int classes;	/* of enum sb_class */
	unsigned int index;	/* counts from 1, in the order in which names were first met */
};

const struct name *name_of(const char *text);

#endif
