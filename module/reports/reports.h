/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Reports
 *
 * What a reader works out beyond the records: it finishes those that a probe deferred,
 * inspects threads that are held up, and finds the deadlocks among them. All of it may sleep.
 * A record here has room for SB_READER_RECORD_MAX bytes.
 */
#ifndef SB_REPORTS_H
#define SB_REPORTS_H

#include "instance/instance.h"

/* finish.c. The first two return 1 if the record has a line, 0 if not, or -ERESTARTSYS. */
int sb_finish(struct sb_instance *instance, struct sb_record *record);
int sb_finish_item(struct sb_instance *instance, const struct sb_item *item);
int sb_settle(struct sb_instance *instance, u64 *lost);
void sb_defer(struct sb_instance_masks *masks, const struct sb_instance *instance,
	      const struct sb_wish *wish);
void sb_count_deferred(struct sb_instance *instance);

/* Whether those two would do anything. */
static inline bool sb_is_unfinished(const struct sb_record *record)
{
	return record->call.flags & SB_CALL_UNFINISHED;
}

/* Whether it is not yet known to pass the filters, and so is not yet counted. */
static inline bool sb_is_undecided(const struct sb_call *call)
{
	return call->flags & SB_CALL_UNDECIDED;
}

/* inspect.c. Records may come out unfinished. */
unsigned long sb_switches_of(const struct task_struct *task);
bool sb_slept_since(const struct task_struct *task, unsigned long switches);
bool sb_copy_registers(struct task_struct *task, struct pt_regs *regs);
bool sb_inspect_sleeper(const struct sb_instance *instance, struct task_struct *task,
			struct sb_record *record, unsigned long *switches);
bool sb_inspect_futex_wait(const struct sb_instance *instance, struct task_struct *task,
			   struct sb_record *record);
bool sb_inspect_wait(const struct sb_instance *instance, struct task_struct *task,
		     struct sb_record *record);
bool sb_inspect_open_call(const struct sb_instance *instance, struct sb_record *record);
struct task_struct *sb_next_traced_thread(const struct sb_instance *instance, int *tid);

/* owner.c. For a remote capture: an SB_FACT_OWNER, if the call waits for a lock that tells. */
void sb_capture_owner(struct sb_capture *cap);

/* kernel_locks.c */
void sb_name_lock_holder(const struct sb_kernel_lock *lock, struct sb_owner *owner);
void sb_capture_lock_holder(struct sb_capture *cap);

/* For a thread that is leaving the CPU. Without a lock, @owner->kernel_lock becomes 0. */
static inline void sb_name_awaited_holder(const struct sb_task *task, struct sb_owner *owner)
{
	owner->kernel_lock = SYSBEAUTY_NO_KERNEL_LOCK;
	if (task && task->sleeps.contended.address)
		sb_name_lock_holder(&task->sleeps.contended, owner);
}

/* The owner that a call on a futex has is always that of the futex. */
static inline bool sb_may_note_holder(const struct sb_call *call)
{
	return !(sb_syscalls[call->id].flags & (SB_MAY_WAIT | SB_FUTEX_OPS));
}

/* cached_path.c */
struct sb_cached_walk {
	struct path root, at;
	bool (*visit)(const struct dentry *dentry, void *arg);
	void *arg;
	unsigned int steps;	/* begin with 0 */
};

void sb_walk_cached_path(struct sb_cached_walk *walk, struct sb_text path);

/* holder.c */
struct task_struct *sb_get_holder(struct mm_struct *mm, u64 address, u32 nr);

/* deadlock.c */

/* A thread that waits, with no timeout, for a lock that another could unlock. */
struct sb_waiter {
	struct sb_thread thread;
	u32 owner;		/* a tid */
	u32 walk;		/* the first search that came by */
	bool is_guess;
	unsigned long switches;
	char lock[];		/* as it is to be printed */
};

/* @waiters holds them by tid. */
int sb_waiters_add(struct xarray *waiters, const struct sb_record *record, unsigned long switches,
		   const char *lock, size_t len);
const struct sb_waiter *sb_next_deadlock(const struct sb_instance *instance,
					 struct xarray *waiters, unsigned long *from,
					 struct sb_record *scratch);

#endif
