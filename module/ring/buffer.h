/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_BUFFER_H
#define SB_BUFFER_H

#include <linux/mutex.h>

#include "ring.h"

#define SB_BUFFER_KB_MAX	SZ_1M

struct sb_counts {
	u64 calls;
	u64 buffered;
	u64 consumed;
	u64 overwritten;
	u64 dropped;
	u64 filtered;
	u64 complete_since;
	u64 bytes;
};

/* Held to read the rings' data or to move their cursors. Probes never take it. */
extern struct mutex sb_rings_lock;
/* Changes with every clear, which voids the cursors that readers keep. */
extern unsigned long sb_buffer_epoch;

void sb_buffer_init(void);
void sb_buffer_exit(void);
int sb_buffer_resize(unsigned int kb);
void sb_buffer_clear(void);
bool sb_buffer_has_news(void);
u64 sb_buffer_horizon(void);
void sb_buffer_count(struct sb_counts *counts, const struct sb_ring *snapshot);
struct sb_ring *sb_buffer_snapshot(void);
void sb_buffer_free_snapshot(struct sb_ring *snapshot);

#endif
