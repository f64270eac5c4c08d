/* SPDX-License-Identifier: GPL-2.0 */
/* Whether an entry of the symbols parameter means a function. Both sides of the helper ask that. */
#ifndef MATCH_H
#define MATCH_H

#include "base/base.h"

bool symbol_matches(const char *pattern, const char *symbol);
bool name_matches(const char *pattern, const char *name);

#endif
