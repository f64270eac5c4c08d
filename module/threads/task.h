/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Traced threads
 *
 * A thread gets a struct sb_task at its first traced call, or when an instance begins to watch it.
 * That holds the thread's open call, which is one that has begun and not yet returned. Only the
 * thread itself writes the call, and readers copy it under a sequence count.
 *
 * This layer only stores the state. probe/ decides what goes into it.
 */
#ifndef SB_TASK_H
#define SB_TASK_H

#include <linux/hash.h>
#include <linux/rculist.h>

#include "base/locking.h"
#include "capture/record.h"

#define SB_TASK_BITS	15
#define SB_TASK_SIZE	SZ_2K
#define SB_WATCH_SIZE	SZ_1K

/* The call that restart_syscall would resume, with enough state to recognise it again. */
struct sb_interrupted {
	long (*fn)(struct restart_block *block);
	unsigned long ip;
	unsigned long sp;
	u64 args[2];	/* needed because libc's syscall() makes many calls from one address */
	u16 id;
};

/* Who last woke a thread, and in which of its calls. See probe/wakers.c. */
struct sb_wakeup {
	unsigned int seq;
	struct sb_waker by;	/* its tid is 0 if no thread was responsible */
	bool was_interruptible;
	bool by_futex;
	u64 at;
};

/* A mutex or an rwsem of the kernel, for which a thread is waiting. */
struct sb_kernel_lock {
	const void *address;	/* NULL if there is none */
	const atomic_long_t *owner;
	u8 kind;		/* an enum sysbeauty_kernel_lock */
	bool is_rwsem;
};

/* The time that an open call has spent off the CPU. See probe/sleeps.c. */
struct sb_sleeps {
	u64 since;		/* when the thread last left the CPU */
	u64 woken_at;
	struct sb_slept total;
	u64 longest;		/* the length of the longest uninterruptible sleep */
	struct sb_kernel_stack longest_stack;
	struct sb_kernel_stack stack;
	bool is_asleep;
	struct sb_kernel_lock contended;
	struct sb_owner holder;		/* of that lock; it goes with @stack */
	struct sb_owner longest_holder;
};

/**
 * struct sb_instance_masks - the state of one call for each instance, as a bit in each mask
 * @wanting: the instances whose filters the call has passed so far
 * @seen: the instances that saw the call's entry, and so must not treat its exit as unseen
 * @lineless: the instances that only count calls, and record no lines
 * @deferred: the instances whose reader has to name the call's user addresses
 * @undecided: the instances whose reader also has to apply the symbols filter
 * @unresolved: the instances that have already counted the call as unresolved
 * @is_shared: more than one instance wanted the call at first, so each gets a subset of the facts
 * @lacks_facts: no facts were captured, because at the entry no instance had a use for them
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

/*
 * The state of a traced thread. Other tasks write only to @watch, @wakeup and @sleeps, and remove
 * instances from @masks.
 */
struct sb_task {
	struct hlist_node node;
	const struct task_struct *owner;
	struct sb_watch __rcu *watch;	/* see probe/watch.h */
	unsigned int seq;	/* odd while a call is open */
	u8 returning;		/* the slots that may have output at exit */
	u8 missed;
	bool has_left_cpu;	/* while this is false, @sleeps is left from an earlier call */
	bool has_slept;
	u32 facts_size;
	u32 nr_woken;		/* the woken threads' names follow the facts in @own_facts */
	int work;		/* what capturing the facts cost; see budget.h */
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
extern atomic_long_t sb_nr_watches;

/* The low half of the address hashes as well as all of it, in half as many instructions. */
static __always_inline struct hlist_head *sb_bucket_of(const struct task_struct *owner)
{
	return &sb_tasks[hash_32((uintptr_t)owner, SB_TASK_BITS)];
}

/* Returns true if either thread may have a struct sb_task. False positives are rare. */
static __always_inline bool sb_may_be_traced(const struct task_struct *a,
					     const struct task_struct *b)
{
	return unlikely((uintptr_t)READ_ONCE(sb_bucket_of(a)->first) |
			(uintptr_t)READ_ONCE(sb_bucket_of(b)->first));
}

/* Returns the state of @owner, or NULL. It is valid while RCU is held or preemption is off. */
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
	/* The call must be complete before it is seen to be open; pairs with sb_task_copy(). */
	smp_store_release(&task->seq, task->seq + 1);
}

void sb_task_unspill(struct sb_task *task);

static inline void sb_task_close(struct sb_task *task)
{
	WRITE_ONCE(task->seq, task->seq + 1);
	/*
	 * It must be seen to be closed before the next call changes it; pairs with sb_task_copy().
	 */
	smp_wmb();
	if (unlikely(task->facts != task->own_facts))
		sb_task_unspill(task);
}

int sb_tasks_init(void);
void sb_tasks_exit(void);
struct sb_task *sb_task_find_or_add(const struct task_struct *owner, void **memory);
struct sb_task *sb_task_create(void);
bool sb_task_keep_facts(struct sb_task *task, const void *facts, u32 size);
void sb_task_destroy(struct sb_task *task);
void sb_tasks_destroy_all(void);
void sb_tasks_visit(void (*visit)(struct sb_task *task, void *arg), void *arg);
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

/* Returns up to SB_TASK_SIZE bytes to be freed with kfree(), or NULL. It is safe in a probe. */
void *sb_reserve_take(size_t size);
void sb_reserve_return(void *memory);

#endif
