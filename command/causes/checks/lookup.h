/* SPDX-License-Identifier: GPL-2.0 */
/* What several lists of rules ask about a call's paths. */
#ifndef CAUSES_LOOKUP_H
#define CAUSES_LOOKUP_H

#include "inquiry.h"

/* lookup.c */
const struct walk *walk_that_ends(struct inquiry *inquiry, enum walk_end end);
bool makes_a_name(const struct inquiry *inquiry, unsigned int index);
const struct node *changed_directory(struct inquiry *inquiry, unsigned int index);
const struct node *nearest_file(struct inquiry *inquiry);

/* exec.c */
bool say_not_executable(struct inquiry *inquiry, const struct node *file);

#endif
