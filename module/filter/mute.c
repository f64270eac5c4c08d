// SPDX-License-Identifier: GPL-2.0
/*
 * Readers are not traced, or each line would cause the next. Nor are the relays
 * of trace_pipe's reader: its ancestors outside its session, such as sshd. That holds
 * for the reader's own instance, and between instances that both have such a reader.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "filter.h"

#define MAX_RELAYS	63

struct sb_mute {
	struct list_head node;
	struct rcu_head rcu;
	u32 instance;
	bool is_stream;
	unsigned int count;
	struct pid *pids[1 + MAX_RELAYS];	/* the reader, then its relays */
};

unsigned int sb_muted[SB_MUTE_BUCKETS] __read_mostly;
static u32 streaming;		/* the instances whose trace_pipe is open */
static LIST_HEAD(mutes);
static DEFINE_MUTEX(mutes_lock);

/* @task has passed the filters, so any list with a plain entry has matched it. */
static bool is_named(const struct sb_filter *filter, struct task_struct *task)
{
	const struct sb_list *comms = rcu_dereference_sched(filter->comms);
	const struct sb_ids *pids = rcu_dereference_sched(filter->pids);
	const struct sb_ids *tids = rcu_dereference_sched(filter->tids);

	return (comms && comms->has_plain) || (tids && tids->wanted) ||
	       (pids && sb_ids_names(pids, task_tgid(task)));
}

bool sb_is_muted(const struct sb_filter *filter, u32 instance, struct task_struct *task)
{
	const struct sb_mute *mute;
	unsigned int i;

	lockdep_assert_preemption_disabled();
	list_for_each_entry_rcu(mute, &mutes, node, rcu_read_lock_sched_held()) {
		if (mute->instance != instance &&
		    !(mute->is_stream && READ_ONCE(streaming) & instance))
			continue;
		for (i = 0; i < mute->count; i++)
			if (mute->pids[i] == task_tgid(task) && (!i || !is_named(filter, task)))
				return true;
	}
	return false;
}

static void count(const struct sb_mute *mute, int step)
{
	unsigned int i;

	lockdep_assert_held(&mutes_lock);
	if (mute->is_stream)
		WRITE_ONCE(streaming, streaming ^ mute->instance);
	for (i = 0; i < mute->count; i++) {
		unsigned int *bucket = &sb_muted[pid_nr(mute->pids[i]) % SB_MUTE_BUCKETS];

		WRITE_ONCE(*bucket, *bucket + step);
	}
}

static void add_relays(struct sb_mute *mute)
{
	struct task_struct *task = current;

	rcu_read_lock();
	while (mute->count < ARRAY_SIZE(mute->pids) && pid_alive(task)) {
		task = rcu_dereference(task->real_parent);
		if (task->tgid <= 1)
			break;
		if (task_session(task) != task_session(current)) {
			mute->pids[mute->count] = get_task_pid(task, PIDTYPE_TGID);
			mute->count += !!mute->pids[mute->count];
		}
	}
	rcu_read_unlock();
}

/* An instance has one stream at most. */
struct sb_mute *sb_mute_reader(u32 instance, bool is_stream)
{
	struct sb_mute *mute = kzalloc(sizeof(*mute), GFP_KERNEL);

	if (!mute)
		return NULL;
	mute->pids[mute->count++] = get_task_pid(current, PIDTYPE_TGID);
	mute->instance = instance;
	mute->is_stream = is_stream;
	if (is_stream)
		add_relays(mute);

	mutex_lock(&mutes_lock);
	list_add_rcu(&mute->node, &mutes);
	count(mute, 1);
	mutex_unlock(&mutes_lock);
	return mute;
}

static void free_mute(struct rcu_head *rcu)
{
	struct sb_mute *mute = container_of(rcu, struct sb_mute, rcu);
	unsigned int i;

	for (i = 0; i < mute->count; i++)
		put_pid(mute->pids[i]);
	kfree(mute);
}

void sb_unmute(struct sb_mute *mute)
{
	if (!mute)
		return;
	mutex_lock(&mutes_lock);
	list_del_rcu(&mute->node);
	count(mute, -1);
	mutex_unlock(&mutes_lock);
	call_rcu(&mute->rcu, free_mute);
}
