/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Filters
 *
 * What one instance records. A call meets the tests in this order: its id, its thread, its
 * arguments, its outcome and its addresses. A parameter write changes one member, and then
 * waits for the probes, so that none sees half of two writes.
 */
#ifndef SB_FILTER_H
#define SB_FILTER_H

#include "base/compat.h"
#include "base/list.h"
#include "ids.h"
#include "symbols/symbols.h"
#include "syscalls/table.h"
#include "threads/task.h"

/* A NULL member filters nothing. */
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
	unsigned int sleep_frames;	/* the sleep_stack parameter */
	struct sb_interpreters *interpreters;	/* set once; see sb_interpreters_of() */
	u64 min_gap;			/* 0 if gaps are not recorded */
	bool sleeps;
	bool causes;
	bool lines;
	bool follow;
	u32 addr_range;
	u64 changed_at;			/* calls that began before may have gone unseen */

	DECLARE_BITMAP(selected, SB_NR_IDS);	/* probes go by the gates, which copy it */
	struct sb_symbols_history symbols_history;
};

/* Returns NULL unless the instance has been given a table. The result lasts as long as it does. */
static inline struct sb_interpreters *sb_interpreters_of(const struct sb_filter *filter)
{
	/* Pairs with the release in debugfs/control.c. */
	return smp_load_acquire(&filter->interpreters);
}

/* A call that may pass is kept: a limit costs it detail, never its line. */
enum sb_passing { SB_FAILS, SB_PASSES, SB_MAY_PASS };

/* The tests. They need preemption off, which rcu_dereference_sched() asserts. */
bool sb_filter_lists(const struct sb_filter *filter, const struct task_struct *task);
bool sb_filter_traits(const struct sb_filter *filter, struct task_struct *task, int *work);
bool sb_filter_thread(const struct sb_filter *filter, struct task_struct *task);
bool sb_filter_awaits_exec(const struct sb_filter *filter, struct task_struct *task);
bool sb_filter_arguments(const struct sb_filter *filter, struct sb_view *view);
bool sb_filter_targets_current(const struct sb_filter *filter);
enum sb_passing sb_filter_outcome(const struct sb_filter *filter, struct sb_view *view,
				  u64 duration, bool lost_files);
struct sb_verdict sb_paths_judge(const struct sb_list *paths, struct sb_view *view,
				 bool lost_files);

/* From the probe for a successful execve(). */
void sb_filter_task_execs(struct sb_filter *filter);

/* Which groups of tests are in use. */
bool sb_filter_has_traits(const struct sb_filter *filter);
bool sb_filter_by_arguments(const struct sb_filter *filter);
bool sb_filter_has_outcome(const struct sb_filter *filter);
bool sb_filter_at_exit(const struct sb_filter *filter);

/* The setters, under the settings lock. A list lasts until a grace period after the next. */
void sb_filter_stamp(struct sb_filter *filter);
int sb_filter_set_syscalls(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_pids(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_follow(struct sb_filter *filter, unsigned int follow);
int sb_filter_set_tids(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_comms(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_uids(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_cgroup(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_from_exec(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_ops(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_target(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_paths(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_errors(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_min_duration(struct sb_filter *filter, unsigned int us);
int sb_filter_set_symbols(struct sb_filter *filter, struct sb_list *list);
int sb_filter_set_addr_range(struct sb_filter *filter, unsigned int bytes);
int sb_filter_set_stack(struct sb_filter *filter, unsigned int frames);
int sb_filter_set_sleep_stack(struct sb_filter *filter, unsigned int frames);
int sb_filter_set_sleeps(struct sb_filter *filter, unsigned int sleeps);
int sb_filter_set_causes(struct sb_filter *filter, unsigned int causes);
int sb_filter_set_min_gap(struct sb_filter *filter, unsigned int us);
int sb_filter_set_lines(struct sb_filter *filter, unsigned int lines);

/* mute.c: readers are not traced. An instance is a bit here. */
#define SB_MUTE_BUCKETS	1024

struct sb_mute;

/* How many muted processes have a pid that falls in each bucket. */
extern unsigned int sb_muted[SB_MUTE_BUCKETS];

static inline bool sb_may_be_muted(const struct task_struct *task)
{
	return READ_ONCE(sb_muted[(u32)task->tgid % SB_MUTE_BUCKETS]);
}

bool sb_is_muted(const struct sb_filter *filter, u32 instance, struct task_struct *task);
struct sb_mute *sb_mute_reader(u32 instance, bool is_stream);
void sb_unmute(struct sb_mute *mute);

/* unseen.c: calls whose entry was not seen. */

/* What is known of when such a call began. */
struct sb_unseen {
	u64 traced_since;	/* calls that began after this were seen, if they passed */
	u64 last_outside;	/* the thread was not yet in the call then */
};

static inline u64 sb_unseen_since(struct sb_unseen unseen)
{
	return max(unseen.traced_since, unseen.last_outside);
}

void sb_entry_was_lost(void);
struct sb_unseen sb_unseen_of(const struct task_struct *thread, const struct sb_task *task,
			      u64 changed_at);
bool sb_may_have_begun_to_pass(const struct sb_filter *filter, const struct sb_call *call);
u64 sb_unseen_duration(const struct sb_call *call, struct sb_unseen unseen);
bool sb_can_be_sigreturn(long ret);
void sb_suspect_seccomp(struct sb_call *call, const struct pt_regs *regs, bool would_have_shown);

#endif
