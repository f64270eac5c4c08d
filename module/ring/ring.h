/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Rings
 *
 * A ring holds one CPU's records. Its one writer is a probe, which never waits. A buffer
 * is an instance's rings together, and a merge reads them as one stream, by end time, with
 * each loss in its place.
 */
#ifndef SB_RING_H
#define SB_RING_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/seqlock.h>
#include <linux/wait.h>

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
	struct sb_buffer *buffer;
	void *data;
	u32 size;
	bool paused;

	/* Written by readers, under the buffer's lock. */
	struct sb_cursor consumed ____cacheline_aligned;
	struct sb_cursor cleared;
	u64 shown;		/* records that trace_pipe delivered since @cleared */
	u64 filtered;		/* and that it left out */
	u64 skipped;		/* and that it found overwritten */
};

struct sb_buffer {
	struct sb_ring __percpu *rings;
	bool overwrite;			/* the parameter */
	bool wakes_for_each;		/* record, and not only when a ring is filling up */
	struct wait_queue_head read_wait;
	struct irq_work wake_readers;	/* a probe may run under the scheduler's locks */

	/* Held to read the rings' data or to move their cursors. Probes never take it. */
	struct mutex lock;
	/* Changes with every clear, which voids the cursors that readers keep. */
	unsigned long epoch;
	u64 cleared_at;
};

static inline struct sb_ring *sb_ring_of(const struct sb_buffer *buffer, int cpu)
{
	return per_cpu_ptr(buffer->rings, cpu);
}

/* A live ring is read under its buffer's lock. A snapshot belongs to no buffer, and needs none. */
static inline void sb_ring_assert_locked(const struct sb_ring *ring)
{
	if (ring->buffer)
		lockdep_assert_held(&ring->buffer->lock);
}

/* ring.c */
bool sb_ring_make_room(struct sb_ring *ring, u32 size);
void sb_ring_drop(struct sb_ring *ring, u64 end);
u64 sb_ring_write(struct sb_ring *ring, const struct sb_call *call, const void *facts,
		  u32 facts_size, u64 end);
void sb_ring_marks(const struct sb_ring *ring, struct sb_marks *marks);
bool sb_ring_peek(const struct sb_ring *ring, u64 *pos, u64 limit, u64 *end);
bool sb_ring_read(const struct sb_ring *ring, u64 pos, struct sb_record *record);
void sb_ring_copy(struct sb_ring *to, const struct sb_ring *from, const struct sb_marks *marks,
		  u64 horizon);

/* buffer.c */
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

int sb_buffer_init(struct sb_buffer *buffer);
void sb_buffer_exit(struct sb_buffer *buffer);
int sb_buffer_resize(struct sb_buffer *buffer, unsigned int kb);
void sb_buffer_clear(struct sb_buffer *buffer);
bool sb_buffer_has_news(const struct sb_buffer *buffer);
u64 sb_buffer_horizon(const struct sb_buffer *buffer);
void sb_buffer_count(struct sb_buffer *buffer, const struct sb_ring *snapshot,
		     struct sb_counts *counts);
struct sb_ring *sb_buffer_snapshot(struct sb_buffer *buffer);
void sb_buffer_free_snapshot(struct sb_ring *snapshot);

/* merge.c */
struct sb_merge;

/* What comes next: @lost records of @cpu, or else @record. */
struct sb_item {
	struct sb_record *record;
	u64 lost;
	u64 pos;		/* of the record in the ring */
	u32 size;		/* there; a reader may add to its copy */
	int cpu;
};

struct sb_merge *sb_merge_create(struct sb_buffer *buffer, struct sb_ring *snapshot);
void sb_merge_rewind(struct sb_merge *merge);
void sb_merge_refill(struct sb_merge *merge, u64 horizon);
bool sb_merge_peek(struct sb_merge *merge, struct sb_item *item);
void sb_merge_advance(struct sb_merge *merge, const struct sb_item *item, bool shown);
void sb_merge_consume(struct sb_merge *merge);

#define SB_WAKE_DIVISOR	4

/*
 * On @ring's CPU, begins a record of @size bytes, whose call and facts the caller then fills in.
 * @end must not be below @ring->latest. Returns false if the record has been counted as lost.
 */
static __always_inline bool sb_ring_claim(struct sb_ring *ring, u32 size, u64 end,
					  struct sb_record **claimed)
{
	struct sb_record *record;

	lockdep_assert_preemption_disabled();
	/* Acquire the buffer that a resize put in place during the pause. */
	if (unlikely(smp_load_acquire(&ring->paused)) ||
	    (unlikely(ring->head.pos + size > ring->tail + ring->size) &&
	     !sb_ring_make_room(ring, size))) {
		sb_ring_drop(ring, end);
		return false;
	}

	record = ring->data + ring->head_offset;
	record->seq = ring->head.seq;
	record->dropped = ring->head.dropped;
	record->end = end;
	record->size = size;
	record->cpu = ring->cpu;
	*claimed = record;
	return true;
}

/* Lets readers see the record that was claimed with the same arguments. */
static __always_inline void sb_ring_publish(struct sb_ring *ring, u32 size, u64 end)
{
	ring->head_offset += size;
	if (unlikely(ring->head_offset >= ring->size))
		ring->head_offset -= ring->size;

	/* This also orders the record before the head that announces it. */
	raw_write_seqcount_begin(&ring->seq);
	ring->head.pos += size;
	ring->head.seq++;
	ring->latest = end;
	raw_write_seqcount_end(&ring->seq);

	if (unlikely(ring->head.pos >= ring->wake_at)) {
		if (!READ_ONCE(ring->buffer->wakes_for_each))
			ring->wake_at = ring->head.pos + ring->size / SB_WAKE_DIVISOR;
		/* A missed wake-up is made good by trace_pipe's tick. */
		if (waitqueue_active(&ring->buffer->read_wait))
			irq_work_queue(&ring->buffer->wake_readers);
	}
}

#endif
