/* SPDX-License-Identifier: GPL-2.0 */
/* The words that a user may type. A set of words is one string, with spaces between them. */
#ifndef WORDS_H
#define WORDS_H

#include "base/base.h"

struct parameter {
	const char *name;
	const char *help;
	const char *choices;	/* "" unless it takes one of a few words */
};

extern const char version[];

const struct parameter *all_parameters(void);
const char *parameter_names(void);
const char *values_of(const char *parameter);
int signal_named(const char *word);
bool is_among(const char *word, const char *words);
const char *suggestion_for(const char *word, const char *words);

#endif
