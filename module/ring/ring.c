// SPDX-License-Identifier: GPL-2.0
/*
 * One CPU's byte ring. Its one writer is a probe with preemption off, and
 * never waits. A reader copies a record, then checks that it was still there.
 *
 * A position's byte is at data[position % size]. No record is split: one that
 * crosses the end runs on into SB_RECORD_MAX spare bytes, and leaves as many
 * unused at the start.
 */
#include "ring.h"

/* Evicting in batches gives a reader that was overtaken a tail that holds still. */
#define EVICT_DIVISOR	16
#define EVICT_MAX	SZ_16K

static struct sb_record *record_at(const struct sb_ring *ring, u64 pos)
{
	return ring->data + pos % ring->size;
}

noinline bool sb_ring_make_room(struct sb_ring *ring, u32 size)
{
	u64 unread = READ_ONCE(ring->consumed.pos), head = ring->head.pos;
	u64 tail = ring->tail, evicted = ring->evicted, last_loss = ring->last_loss;
	u64 limit = READ_ONCE(ring->buffer->overwrite) ? head : unread;
	u32 wanted = size + min_t(u32, ring->size / EVICT_DIVISOR, EVICT_MAX);
	u32 offset;

	if (size > ring->size || head + size > max(limit, tail) + ring->size)
		return false;

	/* What has been consumed goes in one step, and its records need not be touched. */
	if (unread > tail) {
		tail = unread;
		evicted = tail == head ? ring->head.seq : record_at(ring, tail)->seq;
	}
	for (offset = tail % ring->size; tail < limit && head + wanted > tail + ring->size;) {
		const struct sb_record *record = ring->data + offset;

		last_loss = max(last_loss, record->end);
		evicted++;
		tail += record->size;
		offset += record->size;
		if (offset >= ring->size)
			offset -= ring->size;
	}

	raw_write_seqcount_begin(&ring->seq);
	WRITE_ONCE(ring->tail, tail);
	ring->evicted = evicted;
	ring->last_loss = last_loss;
	raw_write_seqcount_end(&ring->seq);
	/* The tail moves before the bytes change; pairs with still_there(). */
	smp_wmb();
	return true;
}

noinline void sb_ring_drop(struct sb_ring *ring, u64 end)
{
	raw_write_seqcount_begin(&ring->seq);
	ring->head.dropped++;
	ring->last_loss = end;
	raw_write_seqcount_end(&ring->seq);
}

/* On @ring's CPU. Returns the end time that the record got: times never fall within a ring. */
u64 sb_ring_write(struct sb_ring *ring, const struct sb_call *call, const void *facts,
		  u32 facts_size, u64 end)
{
	u32 size = sizeof(struct sb_record) + facts_size;
	struct sb_record *record;

	end = max(end, ring->latest);
	if (unlikely(size > SB_RECORD_MAX)) {
		sb_ring_drop(ring, end);
		return end;
	}
	if (unlikely(!sb_ring_claim(ring, size, end, &record)))
		return end;
	record->call = *call;
	if (facts_size)
		memcpy(record->facts, facts, facts_size);
	sb_ring_publish(ring, size, end);
	return end;
}

void sb_ring_marks(const struct sb_ring *ring, struct sb_marks *marks)
{
	unsigned int seq;

	do {
		seq = raw_read_seqcount_begin(&ring->seq);
		marks->head = ring->head;
		marks->tail = ring->tail;
		marks->evicted = ring->evicted;
		marks->latest = ring->latest;
		marks->last_loss = ring->last_loss;
	} while (read_seqcount_retry(&ring->seq, seq));
}

static bool still_there(const struct sb_ring *ring, u64 pos)
{
	/* Had we read any newer byte, we see the newer tail; see sb_ring_make_room(). */
	smp_rmb();
	return READ_ONCE(ring->tail) <= pos;
}

/* Move @pos on to the first record that survives before @limit, and get its end time. */
bool sb_ring_peek(const struct sb_ring *ring, u64 *pos, u64 limit, u64 *end)
{
	sb_ring_assert_locked(ring);
	do {
		*pos = max_t(u64, *pos, READ_ONCE(ring->tail));
		if (*pos >= limit)
			return false;
		*end = READ_ONCE(record_at(ring, *pos)->end);
	} while (!still_there(ring, *pos));
	return true;
}

/* Copy the record at @pos into SB_RECORD_MAX bytes; false if it was overwritten. */
bool sb_ring_read(const struct sb_ring *ring, u64 pos, struct sb_record *record)
{
	const struct sb_record *source = record_at(ring, pos);
	u32 facts_size = READ_ONCE(source->size) - sizeof(*record);

	sb_ring_assert_locked(ring);
	*record = *source;
	if (facts_size)
		memcpy(record->facts, source->facts, min_t(u32, facts_size, SB_FACTS_MAX));
	return still_there(ring, pos);
}

/*
 * Fill @to, which has a buffer and no users, with the newest unconsumed records
 * that fit and that ended by @horizon. They keep their positions, so a cursor
 * is good in either ring.
 */
void sb_ring_copy(struct sb_ring *to, const struct sb_ring *from, const struct sb_marks *marks,
		  u64 horizon)
{
	u64 pos = max(marks->tail, from->consumed.pos), next = pos, end;

	sb_ring_assert_locked(from);
	to->head = marks->head;
	to->last_loss = marks->last_loss;
	to->consumed = from->consumed;
	to->tail = pos;
	to->evicted = max(marks->evicted, from->consumed.seq);

	while (sb_ring_peek(from, &pos, to->head.pos, &end)) {
		struct sb_record header = *record_at(from, pos);

		if (!still_there(from, pos))
			continue;
		if (pos != next) {
			/* The writer overtook us, and a ring has no holes. */
			to->tail = pos;
			to->evicted = header.seq;
			to->last_loss = max(to->last_loss, end);
			next = pos;
		}
		if (end > horizon) {
			to->head = (struct sb_cursor){ pos, header.seq, header.dropped };
			break;
		}
		if (to->head.pos - pos > to->size) {
			to->tail = pos + header.size;
			to->evicted = header.seq + 1;
			to->last_loss = max(to->last_loss, end);
		} else if (!sb_ring_read(from, pos, record_at(to, pos))) {
			continue;
		}
		pos += header.size;
		next = pos;
		cond_resched();
	}
	if (next != to->head.pos) {
		to->tail = to->head.pos;
		to->evicted = to->head.seq;
		to->last_loss = max(to->last_loss, marks->latest);
	}
}
