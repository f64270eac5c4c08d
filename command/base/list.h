/* SPDX-License-Identifier: GPL-2.0 */
/* The lists of docs/parameters.md. */
#ifndef LIST_H
#define LIST_H

#include "base.h"

struct list_entry {
	char *word;
	bool is_negated;
};

struct list {
	struct list_entry *entries;
	size_t count;
	size_t nr_plain;
};

#define list_for_each(entry, list) \
	for (size_t at_##entry = 0; \
	     at_##entry < (list)->count && ((entry) = &(list)->entries[at_##entry]); at_##entry++)

struct list list_parse(const char *text);
void list_free(struct list *list);

#endif
