/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_TASK_H
#define SB_TASK_H

#include <linux/hash.h>
#include <linux/rculist.h>

#include "ring/ring.h"

#define SB_TASK_BITS	15
#define SB_TASK_SIZE	SZ_2K

/* The call that restart_syscall would resume, and how to know it again. */
struct sb_interrupted {
	long (*fn)(struct restart_block *block);
	unsigned long ip;
	unsigned long sp;
	u16 id;
};

/* Who last woke a thread, and in which of its calls. See wake.c. */
struct sb_wakeup {
	unsigned int seq;
	struct sb_thread by;
	u64 at;
};

/* A traced thread. But for @wakeup, only the thread itself writes here. */
struct sb_task {
	struct hlist_node node;
	const struct task_struct *owner;
	unsigned int seq;	/* odd while a call is open */
	bool declined;		/* the open call failed a filter, and has no line */
	u8 returning;		/* slots to look at again at exit */
	u8 missed;
	u32 facts_size;
	int work;		/* that those facts cost */
	u32 nr_woken;		/* their names follow the facts in @own_facts */
	unsigned long sleeps;	/* the thread's count of them at entry */
	void *facts;		/* @own_facts, or a spill buffer */
	u64 last_end;
	struct sb_call call;
	struct sb_interrupted interrupted;
	struct sb_wakeup wakeup;
	struct rcu_head rcu;
	u8 own_facts[] __aligned(8);
};

#define SB_OWN_FACTS_MAX	(SB_TASK_SIZE - sizeof(struct sb_task))

extern struct hlist_head sb_tasks[1 << SB_TASK_BITS];

/* Call with preemption off, or under RCU. */
static inline struct sb_task *sb_task_find(const struct task_struct *owner)
{
	struct sb_task *task;

	hlist_for_each_entry_rcu(task, &sb_tasks[hash_ptr(owner, SB_TASK_BITS)], node, true)
		if (task->owner == owner)
			return task;
	return NULL;
}

static inline bool sb_task_is_open(const struct sb_task *task)
{
	return task->seq & 1;
}

static inline void sb_task_open(struct sb_task *task)
{
	/* The call is whole before it shows as open; pairs with sb_task_copy(). */
	smp_store_release(&task->seq, task->seq + 1);
}

void sb_task_unspill(struct sb_task *task);

static inline void sb_task_close(struct sb_task *task)
{
	WRITE_ONCE(task->seq, task->seq + 1);
	/* It shows as closed before the next call changes it; pairs with sb_task_copy(). */
	smp_wmb();
	if (unlikely(task->facts != task->own_facts))
		sb_task_unspill(task);
}

/* A thread's records get rising times even where the clock is coarse. @task may be NULL. */
static __always_inline void sb_write_in_order(struct sb_task *task, const struct sb_call *call,
					      const void *facts, u32 size, u64 end)
{
	if (task)
		task->last_end = sb_ring_write(call, facts, size, max(end, task->last_end + 1));
	else
		sb_ring_write(call, facts, size, end);
}

int sb_tasks_init(void);
void sb_tasks_exit(void);
struct sb_task *sb_task_create(void);
bool sb_task_keep_facts(struct sb_task *task, const void *facts, u32 size);
void sb_task_destroy(struct sb_task *task);
void sb_tasks_destroy_all(void);
unsigned long sb_tasks_count(void);

bool sb_copy_open_call(const struct task_struct *owner, struct sb_record *buffer, bool *declined);
bool sb_call_is_open(const struct task_struct *owner, const struct sb_call *call);

typedef int (*sb_visit_t)(struct sb_record *record, bool declined, void *arg);

int sb_visit_open_calls(sb_visit_t visit, struct sb_record *buffer, void *arg);

#endif
