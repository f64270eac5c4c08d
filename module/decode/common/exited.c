// SPDX-License-Identifier: GPL-2.0
/*
 * The names of tasks that have exited. By the time wait4() returns, the kernel
 * has forgotten the child that it reaped.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "base/memory.h"
#include "common.h"

#define NR_SETS	4096
#define NR_WAYS	4

struct grave {
	const struct pid_namespace *ns;	/* compared, never followed */
	int nr;
	struct sb_task_name name;
};

struct set {
	raw_spinlock_t lock;		/* nests in siglock, so interrupts are off */
	struct grave graves[NR_WAYS];	/* newest first */
};

static struct set *sets;

int sb_exited_init(void)
{
	unsigned int i;

	sets = sb_alloc(NR_SETS * sizeof(*sets));
	if (!sets)
		return -ENOMEM;
	for (i = 0; i < NR_SETS; i++)
		raw_spin_lock_init(&sets[i].lock);
	return 0;
}

void sb_exited_exit(void)
{
	sb_free(sets);
}

static struct set *set_of(const struct pid_namespace *ns, int nr)
{
	return &sets[(hash_ptr(ns, 32) + nr) % NR_SETS];
}

static struct grave *find(struct set *set, const struct pid_namespace *ns, int nr)
{
	struct grave *grave;

	lockdep_assert_held(&set->lock);
	for (grave = set->graves; grave < set->graves + NR_WAYS; grave++)
		if (grave->ns == ns && grave->nr == nr)
			return grave;
	return NULL;
}

/* A zombie may wait long for its parent, so the oldest task that was reaped goes first. */
static struct grave *least_needed(struct set *set)
{
	int way;

	lockdep_assert_held(&set->lock);
	for (way = NR_WAYS - 1; way >= 0; way--)
		if (!sb_find_task(set->graves[way].name.host_pid))
			return &set->graves[way];
	return &set->graves[NR_WAYS - 1];
}

/* Under its number in every namespace: we cannot know which one will reap it. */
void sb_exited_remember(struct task_struct *task)
{
	struct grave fresh;
	unsigned int level;
	struct pid *pid;

	rcu_read_lock();
	pid = READ_ONCE(task->thread_pid);
	if (!sb_name_pid(pid, &init_pid_ns, &fresh.name))
		goto out;
	for (level = 0; level <= pid->level; level++) {
		unsigned long flags;
		struct grave *old;
		struct set *set;

		fresh.ns = pid->numbers[level].ns;
		fresh.nr = pid->numbers[level].nr;
		set = set_of(fresh.ns, fresh.nr);

		raw_spin_lock_irqsave(&set->lock, flags);
		old = find(set, fresh.ns, fresh.nr) ?: least_needed(set);
		for (; old > set->graves; old--)
			old[0] = old[-1];
		*old = fresh;
		raw_spin_unlock_irqrestore(&set->lock, flags);
	}
out:
	rcu_read_unlock();
}

bool sb_exited_name(const struct pid_namespace *ns, int nr, struct sb_task_name *name)
{
	struct set *set = set_of(ns, nr);
	const struct grave *grave;
	unsigned long flags;

	raw_spin_lock_irqsave(&set->lock, flags);
	grave = find(set, ns, nr);
	if (grave)
		*name = grave->name;
	raw_spin_unlock_irqrestore(&set->lock, flags);
	return grave;
}

/* While no probe is attached, numbers are reused unseen. Call after detaching. */
void sb_exited_forget_all(void)
{
	unsigned int i;

	for (i = 0; i < NR_SETS; i++) {
		raw_spin_lock_irq(&sets[i].lock);
		memset(sets[i].graves, 0, sizeof(sets[i].graves));
		raw_spin_unlock_irq(&sets[i].lock);
	}
}

/* Call after attaching, for the tasks that exited before. */
void sb_exited_find_zombies(void)
{
	struct task_struct *process, *thread;

	rcu_read_lock();
	for_each_process_thread(process, thread)
		if (thread->flags & PF_EXITING)
			sb_exited_remember(thread);
	rcu_read_unlock();
}
