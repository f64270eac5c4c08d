/* SPDX-License-Identifier: GPL-2.0 */
/* The tables that breakdown prints as text. Processes of the same name share one. */
#ifndef BREAKDOWN_H
#define BREAKDOWN_H

#include "model/history.h"

struct programs *programs_create(void);
void programs_add(struct programs *programs, const struct life *life, const GPtrArray *parts);
void programs_print(const struct programs *programs);
void programs_destroy(struct programs *programs);

#endif
