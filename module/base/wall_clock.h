/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_WALL_CLOCK_H
#define SB_WALL_CLOCK_H

#include <linux/ktime.h>

int sb_wall_clock_init(void);
void sb_wall_clock_exit(void);
ktime_t sb_wall_time_at(u64 monotonic);

#endif
