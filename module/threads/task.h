/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Traced threads
 *
 * A thread gets a struct sb_task at its first traced call. It holds the thread's open
 * call: one that has begun and not yet returned. Only the thread writes to it, and readers
 * copy it under a sequence count.
 */
#ifndef SB_TASK_H
#define SB_TASK_H

#include <linux/hash.h>
#include <linux/rculist.h>

#include "base/locking.h"
#include "capture/record.h"

#define SB_TASK_BITS	15
#define SB_TASK_SIZE	SZ_2K

/* The call that restart_syscall would resume, and how to know it again. */
struct sb_interrupted {
	long (*fn)(struct restart_block *block);
	unsigned long ip;
	unsigned long sp;
	u64 args[2];	/* libc's syscall() makes different calls from one place */
	u16 id;
};

/* Who last woke a thread, and in which of its calls. See probe/wakers.c. */
struct sb_wakeup {
	unsigned int seq;
	struct sb_waker by;	/* its tid is 0 for nobody */
	bool was_interruptible;
	bool by_futex;
	u64 at;
};

/* An open call's time off the CPU, from when it first leaves it. See probe/sleeps.c. */
struct sb_sleeps {
	u64 since;		/* it last left */
	u64 woken_at;
	struct sb_slept total;
	u64 longest;		/* of its uninterruptible sleeps */
	struct sb_kernel_stack longest_stack;
	struct sb_kernel_stack stack;
	bool is_asleep;
};

/**
 * struct sb_instance_masks - the instances of one call, each as a bit
 * @wanting: it has passed their filters so far
 * @seen: they looked at its entry, so that its exit is no news to them
 * @lineless: they only count it
 * @deferred: a reader of theirs has to finish its addresses
 * @undecided: and to apply their symbols filter
 * @unresolved: they have counted it as that
 * @is_shared: it began with more than one, so each gets only its subset of the facts
 * @lacks_facts: none were captured, since at its entry nobody had a use for them
 */
struct sb_instance_masks {
	u32 wanting;
	u32 seen;
	u16 lineless;
	u16 deferred;
	u16 undecided;
	u16 unresolved;
	bool is_shared;
	bool lacks_facts;
};

/* A traced thread. Others write only to @wakeup and @sleeps, and take instances from @masks. */
struct sb_task {
	struct hlist_node node;
	const struct task_struct *owner;
	unsigned int seq;	/* odd while a call is open */
	u8 returning;		/* slots to look at again at exit */
	u8 missed;
	bool has_left_cpu;	/* until then, @sleeps is an earlier call's */
	bool has_slept;
	u32 facts_size;
	u32 nr_woken;		/* their names follow the facts in @own_facts */
	int work;		/* that the facts cost */
	void *facts;		/* @own_facts, or a spill buffer */
	u64 last_end;
	struct sb_instance_masks masks;
	struct sb_call call;
	struct sb_interrupted interrupted;
	struct sb_wakeup wakeup;
	struct sb_sleeps sleeps;
	struct rcu_head rcu;
	u8 own_facts[] __aligned(8);
};

#define SB_OWN_FACTS_MAX	(SB_TASK_SIZE - sizeof(struct sb_task))

extern struct hlist_head sb_tasks[1 << SB_TASK_BITS];

/* Half of the address hashes as well as all of it, in half of the instructions. */
static __always_inline struct hlist_head *sb_bucket_of(const struct task_struct *owner)
{
	return &sb_tasks[hash_32((uintptr_t)owner, SB_TASK_BITS)];
}

/* Mostly false if neither is traced. */
static __always_inline bool sb_may_be_traced(const struct task_struct *a,
					     const struct task_struct *b)
{
	return unlikely((uintptr_t)READ_ONCE(sb_bucket_of(a)->first) |
			(uintptr_t)READ_ONCE(sb_bucket_of(b)->first));
}

/* Call with preemption off, or under RCU. */
static inline struct sb_task *sb_task_find(const struct task_struct *owner)
{
	struct sb_task *task;

	sb_assert_in_rcu();
	hlist_for_each_entry_rcu(task, sb_bucket_of(owner), node)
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

int sb_tasks_init(void);
void sb_tasks_exit(void);
struct sb_task *sb_task_create(void);
bool sb_task_keep_facts(struct sb_task *task, const void *facts, u32 size);
void sb_task_destroy(struct sb_task *task);
void sb_tasks_destroy_all(void);
void sb_tasks_forget(u32 instances);
unsigned long sb_tasks_count(void);

bool sb_copy_open_call(const struct task_struct *owner, struct sb_record *buffer,
		       struct sb_instance_masks *masks);
bool sb_call_is_open(const struct task_struct *owner, const struct sb_call *call);

typedef int (*sb_visit_t)(struct sb_record *record, const struct sb_instance_masks *masks,
			  void *arg);

int sb_visit_open_calls(sb_visit_t visit, struct sb_record *buffer, void *arg);

/* reserve.c */
int sb_reserve_init(void);
void sb_reserve_exit(void);
size_t sb_reserve_bytes(void);

/* SB_TASK_SIZE bytes for kfree(), or NULL. For a probe. */
void *sb_reserve_take(void);

#endif
