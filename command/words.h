/* SPDX-License-Identifier: GPL-2.0 */
/* The words that a user may type. A set of them is a string, with spaces between. */
#ifndef WORDS_H
#define WORDS_H

#include "base/base.h"

struct parameter {
	const char *name;
	const char *help;
	const char *choices;
};

/* It ends with a NULL name. */
extern const struct parameter parameters[];
extern const char version[], syscall_names[], short_names[];

const char *parameter_names(void);
const char *values_of(const char *parameter);
bool is_among(const char *word, const char *words);
bool is_in_class(const char *call, const char *class);
const char *suggestion_for(const char *word, const char *words);

#endif
