// SPDX-License-Identifier: GPL-2.0
/*
 * The finishing of deferred records. A probe leaves to a reader the addresses in files that are
 * not in the cache, and what a type can get only where it may sleep. Such a record is
 * unfinished. If the symbols filter waits for those addresses, it is also undecided, and is in
 * no counter yet.
 *
 * Any reader finishes its own copy. The first to do so on the live rings also counts it:
 * instance->settled has, for each ring, the position up to which that has been done.
 */
#include <linux/sched/signal.h>

#include "base/memory.h"
#include "reports.h"

/* In a probe: the call's addresses, which @wish asked for, are left to the instance's reader. */
void sb_defer(struct sb_instance_masks *masks, const struct sb_instance *instance,
	      const struct sb_wish *wish)
{
	masks->deferred |= sb_bit_of(instance);
	if (wish->symbols)
		masks->undecided |= sb_bit_of(instance);
}

/* In a probe, once an undecided record is in the ring. */
void sb_count_deferred(struct sb_instance *instance)
{
	/* A reader who has seen the count can also find the record; pairs with sb_settle(). */
	smp_mb__before_atomic();
	atomic64_inc(&instance->losses.deferred);
}

/* Walk the record, loading each file that the walk stops at. Returns 0 or -ERESTARTSYS. */
static int finish_user_addrs(const struct sb_instance *instance, struct sb_capture *cap,
			     struct sb_finding *finding)
{
	const struct sb_fact *fact = sb_first_fact(&cap->view, SB_FACT_REQUEST);
	bool is_undecided = sb_is_undecided(cap->view.call);
	unsigned int loads;

	/* A record that had to shrink can have lost its request. */
	*finding = (struct sb_finding){
		.kept = !is_undecided, .unresolved = is_undecided, .unjudged = is_undecided,
	};
	for (loads = 0; fact; loads++) {
		const struct sb_request *request = (const struct sb_request *)fact->data;
		struct sb_space space = { .view = &cap->view };
		bool walked;
		int err;

		cap->view.work = -SB_READER_WORK;
		rcu_read_lock();
		space.symbols = sb_symbols_find(&instance->filter.symbols_history, request->filter);
		walked = sb_walk_user_addrs(cap, &space, request, finding);
		rcu_read_unlock();
		if (walked)
			break;
		/* Files that do not fit in the cache together would evict each other for ever. */
		err = loads < SB_MAPPINGS_MAX ? sb_load_file(space.missing) : -ENOSPC;
		if (err && fatal_signal_pending(current))
			return -ERESTARTSYS;
		space.missing->gave_up = err;
	}
	return 0;
}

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

static int finish(const struct sb_instance *instance, struct sb_record *record,
		  struct sb_finding *finding)
{
	struct sb_capture cap = sb_reopen(record);
	int err = finish_user_addrs(instance, &cap, finding);
	bool has_line = finding->kept && !(record->call.flags & SB_CALL_NO_LINE);

	if (err)
		return err;
	if (has_line && !sb_is_of_watch(&record->call))
		finish_types(&cap);
	record->size = sizeof(*record) + cap.view.size;
	return has_line;
}

/* For a copy that is not of the live rings, and so counts for nothing. */
int sb_finish(struct sb_instance *instance, struct sb_record *record)
{
	struct sb_finding finding;

	return sb_is_unfinished(record) ? finish(instance, record, &finding) : 1;
}

static void count(struct sb_instance *instance, struct sb_record *record, struct sb_finding finding)
{
	struct sb_capture cap = sb_reopen(record);

	lockdep_assert_held(&instance->buffer.lock);
	if (finding.unresolved)
		sb_count_unresolved(&instance->losses, sb_first_fact(&cap.view, SB_FACT_UNSURE),
				    finding.unjudged);
	if (!sb_is_undecided(&record->call))
		return;
	atomic64_inc(&instance->losses.decided);
	if (finding.kept) {
		preempt_disable();
		sb_summary_count(&instance->summary, &record->call, cap.buffer, cap.view.size,
				 record->end);
		sb_locks_count(instance->locks, &cap, record->end);
		preempt_enable();
	}
}

/* What a clear has dropped needs no counting. */
static u64 *settled_of(struct sb_instance *instance, int cpu)
{
	u64 *settled = &instance->settled[cpu];

	lockdep_assert_held(&instance->buffer.lock);
	*settled = max(*settled, sb_ring_of(&instance->buffer, cpu)->cleared.pos);
	return settled;
}

/* For an unfinished record of the live rings, whose earlier ones have all been through here. */
int sb_finish_item(struct sb_instance *instance, const struct sb_item *item)
{
	struct sb_finding finding;
	int has_line = finish(instance, item->record, &finding);
	u64 *settled;

	if (has_line < 0)
		return has_line;
	mutex_lock(&instance->buffer.lock);
	settled = settled_of(instance, item->cpu);
	if (item->pos >= *settled) {
		*settled = item->pos + item->size;
		count(instance, item->record, finding);
	}
	mutex_unlock(&instance->buffer.lock);
	return has_line;
}

static bool copy_unsettled(struct sb_instance *instance, struct sb_item *item, u64 limit)
{
	const struct sb_ring *ring = sb_ring_of(&instance->buffer, item->cpu);
	bool found = false;
	u64 *settled, end;

	mutex_lock(&instance->buffer.lock);
	settled = settled_of(instance, item->cpu);
	while (!found && sb_ring_peek(ring, settled, limit, &end)) {
		if (!sb_ring_read(ring, *settled, item->record))
			continue;
		item->pos = *settled;
		item->size = item->record->size;
		found = sb_is_unfinished(item->record);
		if (!found)
			*settled += item->size;
		cond_resched();
	}
	mutex_unlock(&instance->buffer.lock);
	return found;
}

/**
 * sb_settle() - count all that waits in the live rings
 * @instance: whose rings
 * @lost: is set to how many undecided calls left them before any reader came
 *
 * Return: 0 or an error.
 */
int sb_settle(struct sb_instance *instance, u64 *lost)
{
	struct sb_item item = { .record = sb_alloc(SB_READER_RECORD_MAX) };
	/* Each of these is in a ring by now, or lost; pairs with sb_count_deferred(). */
	u64 deferred = atomic64_read_acquire(&instance->losses.deferred);
	struct sb_marks marks;
	int err = 0;

	if (!item.record)
		return -ENOMEM;
	for_each_possible_cpu(item.cpu) {
		sb_ring_marks(sb_ring_of(&instance->buffer, item.cpu), &marks);
		while (err >= 0 && copy_unsettled(instance, &item, marks.head.pos))
			err = fatal_signal_pending(current) ? -ERESTARTSYS :
							      sb_finish_item(instance, &item);
	}
	sb_free(item.record);
	*lost = sb_undecided_of(&instance->losses, deferred);
	return min(err, 0);
}
