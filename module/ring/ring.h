/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_RING_H
#define SB_RING_H

#include <linux/percpu.h>
#include <linux/seqlock.h>

#include "capture/record.h"

/* A place in the stream of one CPU's records. All three only ever grow. */
struct sb_cursor {
	u64 pos;		/* bytes stored before it */
	u64 seq;		/* records stored before it */
	u64 dropped;		/* records dropped before it */
};

/* A consistent copy of what a ring's writer has published. */
struct sb_marks {
	struct sb_cursor head;
	u64 tail;
	u64 evicted;
	u64 latest;
	u64 last_loss;
};

struct sb_ring {
	/* Written for every record, so readers look here once a batch. */
	seqcount_t seq;
	struct sb_cursor head;
	u64 latest;		/* the newest record's end */
	u64 wake_at;
	u32 head_offset;
	u32 cpu;

	/* Written rarely, so readers can check @tail for every record. */
	u64 tail ____cacheline_aligned;
	u64 evicted;
	u64 last_loss;		/* the end of the newest record that was lost */
	void *data;
	u32 size;
	bool paused;

	/* Written by readers, under sb_rings_lock. */
	struct sb_cursor consumed ____cacheline_aligned;
	struct sb_cursor cleared;
	u64 shown;		/* records that trace_pipe delivered since @cleared */
	u64 filtered;		/* and that it left out */
	u64 skipped;		/* and that it found overwritten */
	u64 settled;		/* records before this position are counted; see finish.c */
};

DECLARE_PER_CPU_ALIGNED(struct sb_ring, sb_rings);
extern bool sb_overwrite;
extern struct wait_queue_head sb_ring_readers;

u64 sb_ring_write(const struct sb_call *call, const void *facts, u32 facts_size, u64 end);
void sb_ring_marks(const struct sb_ring *ring, struct sb_marks *marks);
bool sb_ring_peek(const struct sb_ring *ring, u64 *pos, u64 limit, u64 *end);
bool sb_ring_read(const struct sb_ring *ring, u64 pos, struct sb_record *record);
void sb_ring_copy(struct sb_ring *to, const struct sb_ring *from, const struct sb_marks *marks,
		  u64 horizon);
void sb_ring_sync(void);

#endif
