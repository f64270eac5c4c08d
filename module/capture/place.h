/* SPDX-License-Identifier: GPL-2.0 */
/* A place is a number that identifies a struct path to user space, and reveals no address. */
#ifndef SB_PLACE_H
#define SB_PLACE_H

#include <linux/path.h>
#include <linux/types.h>

void sb_places_init(void);
u64 sb_place_of(const struct path *path);

#endif
