// SPDX-License-Identifier: GPL-2.0
/*
 * Allocates the state of new threads. On PREEMPT_RT any allocation may sleep, so a worker keeps a
 * reserve from which the probes take.
 */
#include <linux/irq_work.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "base/compat.h"
#include "task.h"

#define RESERVE		256

static void *spare[RESERVE];
static unsigned int nr_spare;
static DEFINE_RAW_SPINLOCK(spare_lock);

/*
 * Fills the reserve. Nothing else adds to it, and a work item never runs twice at once, so the
 * test for room needs no lock.
 */
static void refill(struct work_struct *work)
{
	while (READ_ONCE(nr_spare) < RESERVE) {
		void *memory = kmalloc(SB_TASK_SIZE, GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);

		if (!memory)
			return;
		raw_spin_lock(&spare_lock);
		spare[nr_spare] = memory;
		WRITE_ONCE(nr_spare, nr_spare + 1);
		raw_spin_unlock(&spare_lock);
	}
}

static DECLARE_WORK(refill_work, refill);

static void start_refill(struct irq_work *work)
{
	queue_work(system_highpri_wq, &refill_work);
}

static DEFINE_IRQ_WORK(refill_request, start_refill);

void *sb_reserve_take(size_t size)
{
	void *memory = NULL;

	/* These flags allow no reclaim, no use of emergency reserves, and no wake-up of kswapd. */
	if (!SB_RT)
		return kmalloc(size, __GFP_NOWARN | __GFP_NOMEMALLOC);

	raw_spin_lock(&spare_lock);
	if (nr_spare) {
		WRITE_ONCE(nr_spare, nr_spare - 1);
		swap(memory, spare[nr_spare]);
	}
	raw_spin_unlock(&spare_lock);
	if (READ_ONCE(nr_spare) < RESERVE * 3 / 4)
		irq_work_queue(&refill_request);
	return memory;
}

/* Frees what a probe has taken and not needed. @memory may be NULL. */
void sb_reserve_return(void *memory)
{
	struct { struct rcu_head rcu; } *unused = memory;

	if (unused)
		kfree_rcu(unused, rcu);
}

size_t sb_reserve_bytes(void)
{
	return (size_t)READ_ONCE(nr_spare) * SB_TASK_SIZE;
}

int sb_reserve_init(void)
{
	if (!SB_RT)
		return 0;
	refill(NULL);
	return nr_spare == RESERVE ? 0 : -ENOMEM;
}

/* Frees the reserve. The probes must have been detached, and have finished running. */
void sb_reserve_exit(void)
{
	irq_work_sync(&refill_request);
	cancel_work_sync(&refill_work);
	while (nr_spare)
		kfree(spare[--nr_spare]);
}
