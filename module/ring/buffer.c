// SPDX-License-Identifier: GPL-2.0
/* The rings of all CPUs together: their size, their counts and copies of them. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/ktime.h>

#include "base/memory.h"
#include "buffer.h"

DEFINE_MUTEX(sb_rings_lock);	/* see buffer.h */
unsigned long sb_buffer_epoch;
static u64 cleared_at;

void sb_buffer_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct sb_ring *ring = per_cpu_ptr(&sb_rings, cpu);

		seqcount_init(&ring->seq);
		ring->cpu = cpu;
	}
	cleared_at = ktime_get_ns();
}

void sb_buffer_exit(void)
{
	int cpu;

	sb_ring_sync();
	for_each_possible_cpu(cpu)
		kvfree(per_cpu_ptr(&sb_rings, cpu)->data);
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

int sb_buffer_resize(unsigned int kb)
{
	size_t size = (size_t)kb * SZ_1K, bytes = size + SB_RECORD_MAX;
	struct sb_ring *fresh;
	int cpu, err = -ENOMEM;

	if (size == per_cpu_ptr(&sb_rings, 0)->size)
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

	mutex_lock(&sb_rings_lock);
	for_each_possible_cpu(cpu)
		WRITE_ONCE(per_cpu_ptr(&sb_rings, cpu)->paused, true);
	/* Calls are dropped until we are done, so hurry. */
	synchronize_rcu_expedited();
	for_each_possible_cpu(cpu)
		move_into(per_cpu_ptr(&sb_rings, cpu), &fresh[cpu]);
	mutex_unlock(&sb_rings_lock);
	err = 0;
out:
	for_each_possible_cpu(cpu)
		kvfree(fresh[cpu].data);
	sb_free(fresh);
	return err;
}

/* Clearing moves the readers' cursors to the head, so the writers never notice. */
void sb_buffer_clear(void)
{
	struct sb_marks marks;
	int cpu;

	mutex_lock(&sb_rings_lock);
	for_each_possible_cpu(cpu) {
		struct sb_ring *ring = per_cpu_ptr(&sb_rings, cpu);

		sb_ring_marks(ring, &marks);
		ring->cleared = marks.head;
		ring->consumed = marks.head;
		ring->shown = 0;
		ring->filtered = 0;
		ring->skipped = 0;
		ring->settled = marks.head.pos;
	}
	cleared_at = ktime_get_ns();
	sb_buffer_epoch++;
	mutex_unlock(&sb_rings_lock);
}

/* Is there a record or a loss that trace_pipe has not delivered? Needs no lock. */
bool sb_buffer_has_news(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct sb_ring *ring = per_cpu_ptr(&sb_rings, cpu);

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
u64 sb_buffer_horizon(void)
{
	struct sb_marks marks;
	u64 horizon = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		sb_ring_marks(per_cpu_ptr(&sb_rings, cpu), &marks);
		horizon = max(horizon, marks.latest);
	}
	return horizon;
}

/* Count in @snapshot, or in the live rings if it is NULL. */
void sb_buffer_count(struct sb_counts *counts, const struct sb_ring *snapshot)
{
	struct sb_marks marks;
	int cpu;

	lockdep_assert_held(&sb_rings_lock);
	*counts = (struct sb_counts){ .complete_since = cleared_at };
	for_each_possible_cpu(cpu) {
		const struct sb_ring *live = per_cpu_ptr(&sb_rings, cpu);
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
struct sb_ring *sb_buffer_snapshot(void)
{
	struct sb_ring *snapshot = sb_alloc(array_size(nr_cpu_ids, sizeof(*snapshot)));
	struct sb_marks marks;
	u64 horizon;
	int cpu;

	lockdep_assert_held(&sb_rings_lock);
	if (!snapshot)
		goto fail;

	/*
	 * Allocating is slow and the writers go on, so it comes before the
	 * marks that count, and leaves room for what arrives meanwhile.
	 */
	for_each_possible_cpu(cpu) {
		const struct sb_ring *ring = per_cpu_ptr(&sb_rings, cpu);
		u64 held = READ_ONCE(ring->head.pos) - ring->consumed.pos;

		snapshot[cpu].size = min_t(u64, ring->size, 2 * held + SZ_64K);
		snapshot[cpu].data = sb_alloc(snapshot[cpu].size + SB_RECORD_MAX);
		if (!snapshot[cpu].data)
			goto fail;
	}
	horizon = sb_buffer_horizon();
	for_each_possible_cpu(cpu) {
		const struct sb_ring *ring = per_cpu_ptr(&sb_rings, cpu);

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
