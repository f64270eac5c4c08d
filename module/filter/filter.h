/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is recorded. A parameter write changes one member of sb_filter, then
 * waits for the probes, so that none sees half of two writes.
 */
#ifndef SB_FILTER_H
#define SB_FILTER_H

#include "base/list.h"
#include "ids.h"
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

	const struct sb_symbols __rcu *symbols;
	unsigned int frames;		/* the stack parameter */
	u8 call_flags;			/* the lines parameter, as SB_CALL_NO_LINE */
	u64 changed_at;			/* calls that began before may have gone unseen */

	/* Which groups of the above are in use, so that the usual call tests one byte. */
	bool by_task;
	bool by_arguments;
	bool at_exit;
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

/*
 * By tid, threads that pids or tids has turned down and that have no open call.
 * It only caches their verdict, so that such a thread pays for one bit test.
 */
extern unsigned long sb_ignored[];

static __always_inline bool sb_is_ignored(void)
{
	return arch_test_bit((unsigned int)current->pid, sb_ignored);
}

static inline void sb_stop_ignoring(const struct task_struct *task)
{
	if (test_bit(task->pid, sb_ignored))
		clear_bit(task->pid, sb_ignored);
}

void sb_ignore_if_unlisted(void);

/* A call that may pass is kept: a limit costs it detail, never its line. */
enum sb_passing { SB_FAILS, SB_PASSES, SB_MAY_PASS };

/* The tests. Call them with preemption off. */
bool sb_filter_other_task(struct task_struct *task);
bool sb_filter_awaits_exec(void);
bool sb_filter_arguments(struct sb_view *view);
enum sb_passing sb_filter_outcome(struct sb_view *view, u64 duration, bool lost_files);
bool sb_filter_targets_current(void);

static __always_inline bool sb_filter_process(const struct task_struct *task)
{
	const struct sb_ids *pids = rcu_dereference_sched(sb_filter.pids);

	return !pids || sb_ids_pass(pids, task->tgid);
}

/* @task is current, or another thread of its process. */
static __always_inline bool sb_filter_as(struct task_struct *task, unsigned int id)
{
	if (!sb_filter_process(task))
		return false;
	if (unlikely(READ_ONCE(sb_filter.by_task)) &&
	    (!sb_filter_other_task(task) ||
	     (sb_filter_awaits_exec() && !(sb_syscalls[id].flags & SB_EXECS))))
		return false;
	return likely(!sb_may_be_muted(current)) || !sb_is_muted();
}

static __always_inline bool sb_filter_task(unsigned int id)
{
	return sb_filter_as(current, id);
}

static inline bool sb_wants_callers(void)
{
	return READ_ONCE(sb_filter.frames) || rcu_access_pointer(sb_filter.symbols);
}

/* From the probe for a successful execve(). */
void sb_filter_task_execs(void);

/* The setters, under the parameter lock. */
void sb_filter_changing(void);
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
int sb_filter_set_symbols(struct sb_list *list);
int sb_filter_set_addr_range(unsigned int bytes);
int sb_filter_set_stack(unsigned int frames);
int sb_filter_set_lines(unsigned int lines);

#endif
