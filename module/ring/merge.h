/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_MERGE_H
#define SB_MERGE_H

#include "ring.h"

struct sb_merge;

/* What comes next: @lost records of @cpu, or else @record. */
struct sb_item {
	struct sb_record *record;
	u64 lost;
	u64 pos;		/* of the record in the ring */
	u32 size;		/* there; a reader may add to its copy */
	int cpu;
};

struct sb_merge *sb_merge_create(struct sb_ring *snapshot);
void sb_merge_rewind(struct sb_merge *merge);
void sb_merge_refill(struct sb_merge *merge, u64 horizon);
bool sb_merge_peek(struct sb_merge *merge, struct sb_item *item);
void sb_merge_advance(struct sb_merge *merge, const struct sb_item *item, bool shown);
void sb_merge_consume(struct sb_merge *merge);

#endif
