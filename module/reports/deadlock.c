// SPDX-License-Identifier: GPL-2.0
/* Cycles of waiters and owners. A waiter has one owner, so each is passed once. */
#include "base/memory.h"
#include "capture/capture.h"
#include "reports.h"

static const struct sb_owner *awaited_owner(const struct sb_record *record)
{
	struct sb_view view = sb_view_of_record(record);
	const struct sb_fact *fact = sb_first_fact(&view, SB_FACT_OWNER);
	const struct sb_owner *owner = fact ? (const struct sb_owner *)fact->data : NULL;

	return owner && owner->can_unlock && owner->is_for_ever ? owner : NULL;
}

/* Does nothing for a call that cannot be part of a deadlock. */
int sb_waiters_add(struct xarray *waiters, const struct sb_record *record, unsigned long switches,
		   const char *lock, size_t len)
{
	const struct sb_owner *owner = awaited_owner(record);
	struct sb_waiter *waiter;

	if (!owner)
		return 0;
	waiter = sb_alloc(struct_size(waiter, lock, len + 1));
	if (!waiter || xa_insert(waiters, record->call.tid, waiter, GFP_KERNEL)) {
		sb_free(waiter);
		return -ENOMEM;
	}
	memcpy(waiter->thread.comm, record->call.comm, TASK_COMM_LEN);
	waiter->thread.tid = record->call.tid;
	waiter->thread.pid = record->call.pid;
	waiter->owner = owner->thread.tid;
	waiter->is_guess = owner->is_guess;
	waiter->switches = switches;
	memcpy(waiter->lock, lock, len);
	return 0;
}

static bool still_waits(const struct sb_instance *instance, const struct sb_waiter *waiter,
			struct sb_record *scratch)
{
	struct task_struct *task = sb_get_task(waiter->thread.tid);
	const struct sb_owner *owner = NULL;
	unsigned long switches;

	if (!task)
		return false;
	if (sb_inspect_sleeper(instance, task, scratch, &switches) &&
	    switches == waiter->switches)
		owner = awaited_owner(scratch);
	put_task_struct(task);
	return owner && owner->thread.tid == waiter->owner;
}

/*
 * The threads were seen one after another, and a busy program can show a cycle
 * that never was. Going round twice, the first round reads every owner at a
 * time when, as the second proves, all of them slept.
 */
static bool is_real(const struct sb_instance *instance, struct xarray *waiters,
		    const struct sb_waiter *first, struct sb_record *scratch)
{
	const struct sb_waiter *waiter = first;
	int rounds = 0;

	while (rounds < 2) {
		if (!still_waits(instance, waiter, scratch))
			return false;
		waiter = xa_load(waiters, waiter->owner);
		rounds += waiter == first;
		cond_resched();
	}
	return true;
}

static const struct sb_waiter *lowest_in_cycle(struct xarray *waiters, const struct sb_waiter *any)
{
	const struct sb_waiter *waiter = any, *lowest = any;

	while ((waiter = xa_load(waiters, waiter->owner)) != any)
		if (waiter->thread.tid < lowest->thread.tid)
			lowest = waiter;
	return lowest;
}

/* A member of the next cycle that is reached from tid @from or above, which moves on. */
const struct sb_waiter *sb_next_deadlock(const struct sb_instance *instance,
					 struct xarray *waiters, unsigned long *from,
					 struct sb_record *scratch)
{
	struct sb_waiter *waiter;

	while ((waiter = xa_find(waiters, from, ULONG_MAX, XA_PRESENT))) {
		u32 walk = (*from)++;

		for (; waiter && !waiter->walk; waiter = xa_load(waiters, waiter->owner))
			waiter->walk = walk;
		if (waiter && waiter->walk == walk && is_real(instance, waiters, waiter, scratch))
			return lowest_in_cycle(waiters, waiter);
	}
	return NULL;
}
