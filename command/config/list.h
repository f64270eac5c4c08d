/* SPDX-License-Identifier: GPL-2.0 */
/* The comma-separated lists of docs/parameters.md, split as the module splits them. */
#ifndef LIST_H
#define LIST_H

#include "base/base.h"

struct list_entry {
	char *word;
	bool is_negated;
};

/* Returns an array of struct list_entry, which owns their words. @text may be NULL. */
GArray *list_parse(const char *text);
bool list_has_plain_entry(const GArray *list);

#endif
