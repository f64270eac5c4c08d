// SPDX-License-Identifier: GPL-2.0
/*
 * What a probe left to a reader: places in files that were not in the cache,
 * and settings that only /proc/sys has. Any reader finishes its own copy of a
 * record, and the first to do so on the live rings also counts it.
 */
#include "base/memory.h"
#include "counters/locks.h"
#include "counters/losses.h"
#include "counters/summary.h"
#include "finish.h"
#include "ring/buffer.h"
#include "symbols/place.h"
#include "syscalls/table.h"

static void finish_types(struct sb_capture *cap)
{
	unsigned int slot;

	for (slot = 0; slot < SB_NR_ARGS; slot++) {
		const struct sb_type *type;

		type = sb_open_slot(&cap->view, sb_syscalls[cap->view.call->id].row, slot);
		if (type && type->finish)
			type->finish(cap);
	}
}

static int finish(struct sb_record *record, struct sb_finding *finding)
{
	struct sb_capture cap = sb_reopen(record);
	int err = sb_resolve_places(&cap, finding);

	if (err)
		return err;
	/* The files that this opens close only when the reader returns with a line. */
	if (finding->kept && !(record->call.flags & SB_CALL_NO_LINE))
		finish_types(&cap);
	record->size = sizeof(*record) + cap.view.size;
	return finding->kept;
}

static int has_line(const struct sb_record *record, int kept)
{
	return kept > 0 ? !(record->call.flags & SB_CALL_NO_LINE) : kept;
}

int sb_finish(struct sb_record *record)
{
	struct sb_finding finding;

	return record->call.flags & SB_CALL_UNFINISHED ?
	       has_line(record, finish(record, &finding)) : 1;
}

static void count(struct sb_record *record, struct sb_finding finding)
{
	struct sb_capture cap = sb_reopen(record);

	if (finding.unresolved)
		sb_count_unresolved(finding.unjudged);
	if (!(record->call.flags & SB_CALL_UNDECIDED))
		return;
	atomic64_inc(&sb_losses.decided);
	if (finding.kept) {
		preempt_disable();
		sb_summary_count(&record->call, cap.buffer, cap.view.size, record->end);
		sb_locks_count(&cap, record->end);
		preempt_enable();
	}
}

/* For an unfinished record of the live rings, whose earlier ones have all been through here. */
int sb_finish_and_count(const struct sb_item *item)
{
	struct sb_ring *ring = per_cpu_ptr(&sb_rings, item->cpu);
	struct sb_finding finding;
	int kept = finish(item->record, &finding);

	if (kept < 0)
		return kept;
	mutex_lock(&sb_rings_lock);
	if (item->pos >= ring->settled) {
		ring->settled = item->pos + item->size;
		count(item->record, finding);
	}
	mutex_unlock(&sb_rings_lock);
	return has_line(item->record, kept);
}

static bool copy_unsettled(struct sb_item *item, u64 limit)
{
	struct sb_ring *ring = per_cpu_ptr(&sb_rings, item->cpu);
	bool found = false;
	u64 end;

	mutex_lock(&sb_rings_lock);
	while (!found && sb_ring_peek(ring, &ring->settled, limit, &end)) {
		if (!sb_ring_read(ring, ring->settled, item->record))
			continue;
		item->pos = ring->settled;
		item->size = item->record->size;
		found = item->record->call.flags & SB_CALL_UNFINISHED;
		if (!found)
			ring->settled += item->size;
		cond_resched();
	}
	mutex_unlock(&sb_rings_lock);
	return found;
}

int sb_settle(u64 *lost)
{
	struct sb_item item = { .record = sb_alloc(SB_READER_RECORD_MAX) };
	/* Each of these is in a ring by now, or lost; pairs with submit(). */
	u64 deferred = atomic64_read_acquire(&sb_losses.deferred);
	struct sb_marks marks;
	int err = 0;

	if (!item.record)
		return -ENOMEM;
	for_each_possible_cpu(item.cpu) {
		sb_ring_marks(per_cpu_ptr(&sb_rings, item.cpu), &marks);
		while (err >= 0 && copy_unsettled(&item, marks.head.pos))
			err = sb_finish_and_count(&item);
	}
	sb_free(item.record);
	*lost = sb_undecided_of(deferred);
	return min(err, 0);
}
