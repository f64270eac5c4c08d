/* SPDX-License-Identifier: GPL-2.0 */
/* Matches entries of the symbols parameter against names, for both the command and the helper. */
#ifndef MATCH_H
#define MATCH_H

#include "base/base.h"

bool symbol_matches(const char *pattern, const char *symbol);
bool name_matches(const char *pattern, const char *name);

#endif
