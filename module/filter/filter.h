/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is recorded. A parameter write changes one member of sb_filter, then
 * waits for the probes, so that none sees half of two writes.
 */
#ifndef SB_FILTER_H
#define SB_FILTER_H

#include "ids.h"
#include "list.h"
#include "mute.h"
#include "syscalls/table.h"

/* NULL filters nothing. */
struct sb_filter {
	struct sb_ids __rcu *pids;
	struct sb_ids __rcu *tids;
	const struct sb_list __rcu *comms;
	const struct sb_list __rcu *uids;
	const struct sb_cgroup_path __rcu *cgroup;
	struct sb_launch __rcu *launch;

	const unsigned long __rcu *ops;
	struct sb_ids __rcu *target;

	const struct sb_list __rcu *paths;
	const unsigned long __rcu *errors;
	u64 min_duration;

	/* Which groups of the above are in use, so that the usual call tests one byte. */
	bool by_task;
	bool by_arguments;
	bool by_outcome;
};

extern struct sb_filter sb_filter;

/* The syscalls parameter, by id: all that a call which is not selected ever touches. */
#define SB_GATE_SELECTED	BIT(0)
#define SB_GATE_ENTRY		BIT(1)
#define SB_GATE_EXIT		BIT(2)

extern u8 sb_gate[SB_NR_IDS];

static inline bool sb_is_selected(unsigned int id)
{
	return READ_ONCE(sb_gate[id]) & SB_GATE_SELECTED;
}

/* The tests. Call them with preemption off. */
bool sb_filter_other_task(struct task_struct *task);
bool sb_filter_awaits_exec(void);
bool sb_filter_arguments(struct sb_capture *cap);
bool sb_filter_outcome(const struct sb_call *call, const void *facts, u32 size, u64 end);

static inline bool sb_filter_has_arguments(void)
{
	return READ_ONCE(sb_filter.by_arguments);
}

static inline bool sb_filter_has_outcome(void)
{
	return READ_ONCE(sb_filter.by_outcome);
}

static __always_inline bool sb_filter_process(const struct task_struct *task)
{
	const struct sb_ids *pids = rcu_dereference_sched(sb_filter.pids);

	return !pids || sb_ids_pass(pids, task->tgid);
}

static __always_inline bool sb_filter_task(unsigned int id)
{
	if (!sb_filter_process(current))
		return false;
	if (unlikely(READ_ONCE(sb_filter.by_task)) &&
	    (!sb_filter_other_task(current) ||
	     (sb_filter_awaits_exec() && !(sb_syscalls[id].flags & SB_EXECS))))
		return false;
	return likely(!sb_may_be_muted(current)) || !sb_is_muted();
}

/* From the probe for a successful execve(). */
void sb_filter_task_execs(void);

/* The setters, under the parameter lock. */
void sb_filter_changed(void);
int sb_filter_set_syscalls(struct sb_list *list);
int sb_filter_set_pids(struct sb_list *list);
int sb_filter_set_follow(unsigned int follow);
int sb_filter_set_tids(struct sb_list *list);
int sb_filter_set_comms(struct sb_list *list);
int sb_filter_set_uids(struct sb_list *list);
int sb_filter_set_cgroup(struct sb_list *list);
int sb_filter_set_from_exec(struct sb_list *list);
int sb_filter_set_ops(struct sb_list *list);
int sb_filter_set_target(struct sb_list *list);
int sb_filter_set_paths(struct sb_list *list);
int sb_filter_set_errors(struct sb_list *list);
int sb_filter_set_min_duration(unsigned int us);

#endif
