/* SPDX-License-Identifier: GPL-2.0 */
#ifndef EXPLAIN_H
#define EXPLAIN_H

#include "critical/slowest.h"

/* explain_text.c: prints paths as trees that together fit one screen. */
void print_paths(const struct explained *explained);

#endif
