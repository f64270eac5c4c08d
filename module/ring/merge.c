// SPDX-License-Identifier: GPL-2.0
/*
 * The rings of all CPUs as one stream, by end time, with each loss in its
 * place. On the live rings, the caller holds the buffer's lock.
 */
#include <linux/overflow.h>
#include <linux/rbtree.h>

#include "base/compat.h"
#include "base/memory.h"
#include "ring.h"

struct lane {
	struct rb_node node;
	struct sb_ring *ring;
	struct sb_cursor cursor;
	struct sb_cursor head;	/* as of the last refill */
	u64 pos;		/* of the next surviving record; the head's or more if none */
	u64 end;		/* that record's end time */
	u64 shown;
	u64 filtered;
	u64 skipped;
	int cpu;
};

struct sb_merge {
	struct rb_root_cached ready;
	u64 horizon;
	u8 record[SB_READER_RECORD_MAX] __aligned(8);
	struct lane lanes[];
};

static struct lane *lane_of(const struct rb_node *node)
{
	return rb_entry(node, struct lane, node);
}

static bool ends_earlier(struct rb_node *a, const struct rb_node *b)
{
	return lane_of(a)->end < lane_of(b)->end;
}

static u64 offered_before(const struct sb_cursor *cursor)
{
	return cursor->seq + cursor->dropped;
}

/* Find the lane's next item. A closing loss keeps the time of the record before it. */
static bool look_ahead(const struct sb_merge *merge, struct lane *lane)
{
	lane->pos = lane->cursor.pos;
	if (sb_ring_peek(lane->ring, &lane->pos, lane->head.pos, &lane->end))
		return lane->end <= merge->horizon;
	return offered_before(&lane->head) > offered_before(&lane->cursor);
}

static void requeue_first(struct sb_merge *merge, struct lane *lane)
{
	bool ready = look_ahead(merge, lane);
	struct rb_node *next = rb_next(&lane->node);

	if (ready && (!next || !ends_earlier(next, &lane->node)))
		return;
	rb_erase_cached(&lane->node, &merge->ready);
	if (ready)
		rb_add_cached(&lane->node, &merge->ready, ends_earlier);
}

/* Over @snapshot, or over the live rings if it is NULL. Release it with sb_free(). */
struct sb_merge *sb_merge_create(struct sb_buffer *buffer, struct sb_ring *snapshot)
{
	struct sb_merge *merge = sb_alloc(struct_size(merge, lanes, nr_cpu_ids));
	int cpu;

	if (!merge)
		return NULL;
	for_each_possible_cpu(cpu) {
		merge->lanes[cpu].ring = snapshot ? &snapshot[cpu] : sb_ring_of(buffer, cpu);
		merge->lanes[cpu].cpu = cpu;
	}
	sb_merge_rewind(merge);
	return merge;
}

/* Go back to the first item that nobody has consumed. Nothing is ready until a refill. */
void sb_merge_rewind(struct sb_merge *merge)
{
	int cpu;

	merge->ready = RB_ROOT_CACHED;
	for_each_possible_cpu(cpu) {
		struct lane *lane = &merge->lanes[cpu];

		sb_ring_assert_locked(lane->ring);
		lane->cursor = lane->ring->consumed;
		lane->end = 0;
		lane->shown = 0;
		lane->filtered = 0;
		lane->skipped = 0;
	}
}

/* Make ready all that ended by @horizon. */
void sb_merge_refill(struct sb_merge *merge, u64 horizon)
{
	struct sb_marks marks;
	int cpu;

	merge->ready = RB_ROOT_CACHED;
	merge->horizon = horizon;
	for_each_possible_cpu(cpu) {
		struct lane *lane = &merge->lanes[cpu];

		sb_ring_marks(lane->ring, &marks);
		lane->head = marks.head;
		if (look_ahead(merge, lane))
			rb_add_cached(&lane->node, &merge->ready, ends_earlier);
	}
}

/* The item's record is the caller's to use until the next peek. */
bool sb_merge_peek(struct sb_merge *merge, struct sb_item *item)
{
	struct sb_record *record = (struct sb_record *)merge->record;
	struct rb_node *first;

	while ((first = rb_first_cached(&merge->ready))) {
		struct lane *lane = lane_of(first);
		u64 offered = offered_before(&lane->head);

		item->record = NULL;
		if (lane->pos < lane->head.pos) {
			if (!sb_ring_read(lane->ring, lane->pos, record)) {
				requeue_first(merge, lane);
				continue;
			}
			item->record = record;
			item->pos = lane->pos;
			item->size = record->size;
			offered = record->seq + record->dropped;
		}
		item->lost = offered - offered_before(&lane->cursor);
		item->cpu = lane->cpu;
		return true;
	}
	return false;
}

/* Step over the item just peeked. */
void sb_merge_advance(struct sb_merge *merge, const struct sb_item *item, bool shown)
{
	const struct sb_record *record = item->record;
	struct lane *lane = &merge->lanes[item->cpu];

	if (item->lost)
		lane->skipped += item->lost - ((record ? record->dropped : lane->head.dropped) -
					       lane->cursor.dropped);
	if (record)
		lane->cursor = (struct sb_cursor){ lane->pos, record->seq, record->dropped };
	else
		lane->cursor = lane->head;
	if (record && !item->lost) {
		lane->cursor.pos += item->size;
		lane->cursor.seq++;
		if (shown)
			lane->shown++;
		else
			lane->filtered++;
	}
	requeue_first(merge, lane);
}

/* Give up for good all that was stepped over. */
void sb_merge_consume(struct sb_merge *merge)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct lane *lane = &merge->lanes[cpu];
		struct sb_ring *ring = lane->ring;

		sb_ring_assert_locked(ring);
		WRITE_ONCE(ring->consumed.pos, lane->cursor.pos);
		WRITE_ONCE(ring->consumed.seq, lane->cursor.seq);
		WRITE_ONCE(ring->consumed.dropped, lane->cursor.dropped);
		ring->shown += lane->shown;
		ring->filtered += lane->filtered;
		ring->skipped += lane->skipped;
		lane->shown = 0;
		lane->filtered = 0;
		lane->skipped = 0;
	}
}
