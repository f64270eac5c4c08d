// SPDX-License-Identifier: GPL-2.0
/* The rings of all CPUs together: their size, their counts and copies of them. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/ktime.h>

#include "base/memory.h"
#include "ring.h"

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(&container_of(work, struct sb_buffer, wake_readers)->read_wait);
}

/* @buffer is zeroed. It has no room until it is resized. */
int sb_buffer_init(struct sb_buffer *buffer)
{
	int cpu;

	init_waitqueue_head(&buffer->read_wait);
	init_irq_work(&buffer->wake_readers, wake_readers);
	mutex_init(&buffer->lock);
	buffer->cleared_at = ktime_get_ns();
	buffer->rings = alloc_percpu(struct sb_ring);
	if (!buffer->rings)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct sb_ring *ring = sb_ring_of(buffer, cpu);

		seqcount_init(&ring->seq);
		ring->cpu = cpu;
		ring->buffer = buffer;
	}
	return 0;
}

/* Call when no probe can write to it any more; also after a failed init. */
void sb_buffer_exit(struct sb_buffer *buffer)
{
	int cpu;

	if (!buffer->rings)
		return;
	irq_work_sync(&buffer->wake_readers);
	for_each_possible_cpu(cpu)
		kvfree(sb_ring_of(buffer, cpu)->data);
	free_percpu(buffer->rings);
}

/* The writer is paused: it counts drops, and touches nothing else that we do. */
static void move_into(struct sb_ring *ring, struct sb_ring *fresh)
{
	struct sb_marks marks;

	sb_ring_marks(ring, &marks);
	sb_ring_copy(fresh, ring, &marks, U64_MAX);
	swap(ring->data, fresh->data);
	ring->size = fresh->size;
	ring->head_offset = marks.head.pos % ring->size;
	ring->wake_at = 0;
	ring->tail = fresh->tail;
	ring->evicted = fresh->evicted;
	/* A drop during the pause is newer than anything that did not fit. */
	cmpxchg(&ring->last_loss, marks.last_loss, fresh->last_loss);
	/* Pairs with sb_ring_write(). */
	smp_store_release(&ring->paused, false);
}

int sb_buffer_resize(struct sb_buffer *buffer, unsigned int kb)
{
	size_t size = (size_t)kb * SZ_1K, bytes = size + SB_RECORD_MAX;
	struct sb_ring *fresh;
	int cpu, err = -ENOMEM;

	if (size == sb_ring_of(buffer, 0)->size)
		return 0;
	if (!sb_memory_available(bytes * num_possible_cpus()))
		return -ENOMEM;
	fresh = sb_alloc(array_size(nr_cpu_ids, sizeof(*fresh)));
	if (!fresh)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		fresh[cpu].size = size;
		fresh[cpu].data = kvmalloc_node(bytes,
						GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN,
						cpu_to_node(cpu));
		if (!fresh[cpu].data)
			goto out;
	}

	mutex_lock(&buffer->lock);
	for_each_possible_cpu(cpu)
		WRITE_ONCE(sb_ring_of(buffer, cpu)->paused, true);
	/* Calls are dropped until we are done, so hurry. */
	synchronize_rcu_expedited();
	for_each_possible_cpu(cpu)
		move_into(sb_ring_of(buffer, cpu), &fresh[cpu]);
	mutex_unlock(&buffer->lock);
	err = 0;
out:
	for_each_possible_cpu(cpu)
		kvfree(fresh[cpu].data);
	sb_free(fresh);
	return err;
}

/* Clearing moves the readers' cursors to the head, so the writers never notice. */
void sb_buffer_clear(struct sb_buffer *buffer)
{
	struct sb_marks marks;
	int cpu;

	mutex_lock(&buffer->lock);
	for_each_possible_cpu(cpu) {
		struct sb_ring *ring = sb_ring_of(buffer, cpu);

		sb_ring_marks(ring, &marks);
		ring->cleared = marks.head;
		ring->consumed = marks.head;
		ring->shown = 0;
		ring->filtered = 0;
		ring->skipped = 0;
	}
	buffer->cleared_at = ktime_get_ns();
	buffer->epoch++;
	mutex_unlock(&buffer->lock);
}

/* Is there a record or a loss that trace_pipe has not delivered? Needs no lock. */
bool sb_buffer_has_news(const struct sb_buffer *buffer)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct sb_ring *ring = sb_ring_of(buffer, cpu);

		if (READ_ONCE(ring->head.seq) != READ_ONCE(ring->consumed.seq) ||
		    READ_ONCE(ring->head.dropped) != READ_ONCE(ring->consumed.dropped))
			return true;
	}
	return false;
}

/*
 * The newest end time in any ring. A thread stores one record before it times
 * the next. So marks taken after this cover, for every record up to the
 * horizon, all that its thread stored before it, on whichever CPU.
 */
u64 sb_buffer_horizon(const struct sb_buffer *buffer)
{
	struct sb_marks marks;
	u64 horizon = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		sb_ring_marks(sb_ring_of(buffer, cpu), &marks);
		horizon = max(horizon, marks.latest);
	}
	return horizon;
}

/* Count in @snapshot, or in the live rings if it is NULL. */
void sb_buffer_count(struct sb_buffer *buffer, const struct sb_ring *snapshot,
		     struct sb_counts *counts)
{
	struct sb_marks marks;
	int cpu;

	lockdep_assert_held(&buffer->lock);
	*counts = (struct sb_counts){ .complete_since = buffer->cleared_at };
	for_each_possible_cpu(cpu) {
		const struct sb_ring *live = sb_ring_of(buffer, cpu);
		u64 oldest, dropped;

		sb_ring_marks(snapshot ? &snapshot[cpu] : live, &marks);
		oldest = max(marks.evicted, live->consumed.seq);
		dropped = marks.head.dropped - live->cleared.dropped;

		counts->calls += marks.head.seq - live->cleared.seq + dropped;
		counts->buffered += marks.head.seq - oldest;
		counts->consumed += live->shown;
		counts->filtered += live->filtered;
		/* The gaps that trace_pipe has reported, and the one that it has yet to. */
		counts->overwritten += live->skipped + oldest - live->consumed.seq;
		counts->dropped += dropped;
		counts->complete_since = max(counts->complete_since, marks.last_loss);
		counts->bytes += live->size + SB_RECORD_MAX;
	}
}

/* A private copy of every ring as of one moment, indexed by CPU. */
struct sb_ring *sb_buffer_snapshot(struct sb_buffer *buffer)
{
	struct sb_ring *snapshot = sb_alloc(array_size(nr_cpu_ids, sizeof(*snapshot)));
	struct sb_marks marks;
	u64 horizon;
	int cpu;

	lockdep_assert_held(&buffer->lock);
	if (!snapshot)
		goto fail;

	/*
	 * Allocating is slow and the writers go on, so it comes before the
	 * marks that count, and leaves room for what arrives meanwhile.
	 */
	for_each_possible_cpu(cpu) {
		const struct sb_ring *ring = sb_ring_of(buffer, cpu);
		u64 held = READ_ONCE(ring->head.pos) - ring->consumed.pos;

		snapshot[cpu].size = min_t(u64, ring->size, 2 * held + SZ_64K);
		snapshot[cpu].data = sb_alloc(snapshot[cpu].size + SB_RECORD_MAX);
		if (!snapshot[cpu].data)
			goto fail;
	}
	horizon = sb_buffer_horizon(buffer);
	for_each_possible_cpu(cpu) {
		const struct sb_ring *ring = sb_ring_of(buffer, cpu);

		sb_ring_marks(ring, &marks);
		sb_ring_copy(&snapshot[cpu], ring, &marks, horizon);
	}
	return snapshot;
fail:
	sb_buffer_free_snapshot(snapshot);
	return NULL;
}

void sb_buffer_free_snapshot(struct sb_ring *snapshot)
{
	int cpu;

	if (!snapshot)
		return;
	for_each_possible_cpu(cpu)
		sb_free(snapshot[cpu].data);
	sb_free(snapshot);
}
