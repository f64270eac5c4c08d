/* SPDX-License-Identifier: GPL-2.0 */
/* How long requests usually take, for each address, and for its servers and its clients apart. */
#ifndef USUAL_H
#define USUAL_H

#include "connections.h"

struct usual *usual_create(void);
void usual_destroy(struct usual *usual);
void usual_add(struct usual *usual, const struct end *end, __u64 duration);
__u64 usual_median(const struct usual *usual, const struct end *end, __u64 *count);

#endif
