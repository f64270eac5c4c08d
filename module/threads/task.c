// SPDX-License-Identifier: GPL-2.0
/* The hash table of traced threads. Its key is the task_struct, because execve can change a tid. */
#include <linux/cred.h>

#include "base/compat.h"
#include "base/memory.h"
#include "task.h"

/*
 * A spill buffer holds the facts of an open call when they do not fit in its struct sb_task. Few
 * calls need one. Each user has a quota, so that nobody can take them all.
 */
#define NR_SPILLS	192
#define SPILLS_PER_USER	(NR_SPILLS / 3)

struct hlist_head sb_tasks[1 << SB_TASK_BITS];
/* Protects changes to the table, which happen only at a thread's first call and at its exit. */
static DEFINE_RAW_SPINLOCK(tasks_lock);
static unsigned long nr_tasks;
atomic_long_t sb_nr_watches;

/* These are not freed until the module unloads, so a reader can safely race with their reuse. */
static u8 (*spills)[SB_ENTRY_FACTS_MAX];
static kuid_t spill_users[NR_SPILLS] = { [0 ... NR_SPILLS - 1] = KUIDT_INIT(-1) };
static DEFINE_RAW_SPINLOCK(spills_lock);

int sb_tasks_init(void)
{
	spills = sb_alloc(NR_SPILLS * sizeof(*spills));
	return spills ? sb_reserve_init() : -ENOMEM;
}

void sb_tasks_exit(void)
{
	sb_reserve_exit();
	sb_free(spills);
}

/*
 * Returns the state of @owner. If it has none yet, this makes it in *@memory, which it then sets to
 * NULL. Returns NULL if that was NULL already. @owner must not have reached its exit probe.
 */
struct sb_task *sb_task_find_or_add(const struct task_struct *owner, void **memory)
{
	struct sb_task *task;

	lockdep_assert_preemption_disabled();
	raw_spin_lock(&tasks_lock);
	task = sb_task_find(owner);
	if (!task && *memory) {
		swap(task, *memory);
		*task = (struct sb_task){ .owner = owner, .facts = task->own_facts };
		hlist_add_head_rcu(&task->node, sb_bucket_of(owner));
		WRITE_ONCE(nr_tasks, nr_tasks + 1);
	}
	raw_spin_unlock(&tasks_lock);
	return task;
}

/* Creates the state of current, unless a watcher just has. Returns NULL if there is no memory. */
struct sb_task *sb_task_create(void)
{
	void *memory = sb_reserve_take(SB_TASK_SIZE);
	struct sb_task *task = sb_task_find_or_add(current, &memory);

	sb_reserve_return(memory);
	return task;
}

static void *take_spill(void)
{
	kuid_t user = current_uid();
	int i, spare = -1, held = 0;

	raw_spin_lock(&spills_lock);
	for (i = 0; i < NR_SPILLS; i++) {
		if (!uid_valid(spill_users[i]))
			spare = i;
		held += uid_eq(spill_users[i], user);
	}
	if (held >= SPILLS_PER_USER)
		spare = -1;
	if (spare >= 0)
		spill_users[spare] = user;
	raw_spin_unlock(&spills_lock);
	return spare < 0 ? NULL : spills[spare];
}

void sb_task_unspill(struct sb_task *task)
{
	raw_spin_lock(&spills_lock);
	spill_users[(typeof(spills))task->facts - spills] = INVALID_UID;
	raw_spin_unlock(&spills_lock);
	WRITE_ONCE(task->facts, task->own_facts);
}

/* Copies @facts into @task. Returns false if they need a spill buffer and none is available. */
bool sb_task_keep_facts(struct sb_task *task, const void *facts, u32 size)
{
	void *storage = size > SB_OWN_FACTS_MAX ? take_spill() : task->own_facts;

	lockdep_assert_preemption_disabled();
	if (!storage)
		return false;
	memcpy(storage, facts, size);
	WRITE_ONCE(task->facts, storage);
	WRITE_ONCE(task->facts_size, size);
	return true;
}

void sb_task_destroy(struct sb_task *task)
{
	if (sb_task_is_open(task))
		sb_task_close(task);
	raw_spin_lock(&tasks_lock);
	hlist_del_rcu(&task->node);
	WRITE_ONCE(nr_tasks, nr_tasks - 1);
	raw_spin_unlock(&tasks_lock);
	kfree_rcu(task, rcu);
}

/* Returns the first bucket from @i on that has a thread, or the number of buckets. */
static unsigned int next_used_bucket(unsigned int i)
{
	if (!sb_tasks_count())
		return ARRAY_SIZE(sb_tasks);
	while (i < ARRAY_SIZE(sb_tasks) && hlist_empty(&sb_tasks[i]))
		i++;
	return i;
}

#define for_each_used_bucket(i) \
	for ((i) = next_used_bucket(0); (i) < ARRAY_SIZE(sb_tasks); (i) = next_used_bucket((i) + 1))

/* Frees every thread's state. The probes must have been detached, and have finished running. */
void sb_tasks_destroy_all(void)
{
	struct hlist_node *next;
	struct sb_task *task;
	unsigned int i;

	sb_assert_settings_locked();
	for_each_used_bucket(i) {
		hlist_for_each_entry_safe(task, next, &sb_tasks[i], node)
			sb_task_destroy(task);
		cond_resched();
	}
}

/* Calls @visit for the state of each thread, under RCU. */
void sb_tasks_visit(void (*visit)(struct sb_task *task, void *arg), void *arg)
{
	struct sb_task *task;
	unsigned int i;

	for_each_used_bucket(i) {
		rcu_read_lock();
		hlist_for_each_entry_rcu(task, &sb_tasks[i], node)
			visit(task, arg);
		rcu_read_unlock();
		cond_resched();
	}
}

static void forget_instances(struct sb_task *task, void *instances)
{
	/* These are atomic because the thread may be starting another call. */
	set_mask_bits(&task->masks.wanting, *(const u32 *)instances, 0);
	set_mask_bits(&task->masks.seen, *(const u32 *)instances, 0);
}

/* Removes @instances from every open call. No probe may still be able to add them to one. */
void sb_tasks_forget(u32 instances)
{
	sb_assert_settings_locked();
	sb_tasks_visit(forget_instances, &instances);
}

unsigned long sb_tasks_count(void)
{
	return READ_ONCE(nr_tasks);
}

/* Copies the open call. Returns false if none is open, or if it ended during the copy. */
static bool sb_task_copy(const struct sb_task *task, struct sb_record *record,
			 struct sb_instance_masks *masks)
{
	/* Pairs with sb_task_open(). */
	unsigned int seq = smp_load_acquire(&task->seq);
	const void *facts = READ_ONCE(task->facts);
	u32 size = READ_ONCE(task->facts_size);

	sb_assert_in_rcu();
	if (!(seq & 1) || (facts == task->own_facts && size > SB_OWN_FACTS_MAX))
		return false;
	*record = (struct sb_record){ .size = sizeof(*record) + size, .call = task->call };
	record->call.state = SB_RUNNING;
	memcpy(record->facts, facts, size);
	if (task->missed) {
		*(struct sb_fact *)(record->facts + size) = (struct sb_fact){
			.key = task->missed, .kind = SB_FACT_MISSED, .slot = SB_NOTES,
		};
		record->size += sb_fact_size(0);
	}
	*masks = task->masks;
	/* Pairs with sb_task_close(). */
	smp_rmb();
	return READ_ONCE(task->seq) == seq;
}

bool sb_copy_open_call(const struct task_struct *owner, struct sb_record *buffer,
		       struct sb_instance_masks *masks)
{
	const struct sb_task *task;
	bool copied;

	rcu_read_lock();
	task = sb_task_find(owner);
	copied = task && sb_task_copy(task, buffer, masks);
	rcu_read_unlock();
	return copied;
}

/*
 * Returns true if @call is still the open call of @owner. In that case, everything that was read
 * from @owner since @call was copied belongs to that call.
 */
bool sb_call_is_open(const struct task_struct *owner, const struct sb_call *call)
{
	const struct sb_task *task;
	bool open;

	/* Complete the caller's reads before this check; pairs with sb_task_close(). */
	smp_rmb();
	rcu_read_lock();
	task = sb_task_find(owner);
	/* A later call stores its start before it is seen to be open, so it cannot match. */
	open = task && smp_load_acquire(&task->seq) & 1 &&
	       READ_ONCE(task->call.start) == call->start;
	rcu_read_unlock();
	return open;
}

/*
 * Copies the open call in bucket @i whose owner has the lowest address above *@after, and moves
 * *@after to that owner. Returns false if there is none.
 */
static bool copy_next(unsigned int i, const struct task_struct **after, struct sb_record *record,
		      struct sb_instance_masks *masks)
{
	const struct sb_task *task, *next;

	rcu_read_lock();
	do {
		next = NULL;
		hlist_for_each_entry_rcu(task, &sb_tasks[i], node)
			if (task->owner > *after && (!next || task->owner < next->owner))
				next = task;
		if (next)
			*after = next->owner;
	} while (next && !sb_task_copy(next, record, masks));
	rcu_read_unlock();
	return next;
}

/*
 * Copies each open call in turn into @buffer, which has SB_RECORD_MAX bytes, and calls @visit on
 * it. @visit may sleep. Returns 0, or the first error from @visit, which ends the walk.
 */
int sb_visit_open_calls(sb_visit_t visit, struct sb_record *buffer, void *arg)
{
	struct sb_instance_masks masks;
	unsigned int i;
	int err;

	for_each_used_bucket(i) {
		const struct task_struct *after = NULL;

		while (copy_next(i, &after, buffer, &masks)) {
			err = visit(buffer, &masks, arg);
			if (err)
				return err;
			cond_resched();
		}
	}
	return 0;
}
