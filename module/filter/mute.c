// SPDX-License-Identifier: GPL-2.0
/*
 * Readers are not traced, or each line would cause the next. Nor are the relays
 * of trace_pipe's reader: its ancestors outside its session, such as sshd.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "filter.h"

#define MAX_RELAYS	63

struct sb_mute {
	struct list_head node;
	struct rcu_head rcu;
	unsigned int count;
	struct pid *pids[1 + MAX_RELAYS];	/* the reader, then its relays */
};

unsigned int sb_muted[SB_MUTE_BUCKETS] __read_mostly;
static LIST_HEAD(mutes);
static DEFINE_MUTEX(mutes_lock);

/* The caller has passed the filters, so any list with a plain entry has matched it. */
static bool is_named(void)
{
	const struct sb_list *comms = rcu_dereference_sched(sb_filter.comms);
	const struct sb_ids *pids = rcu_dereference_sched(sb_filter.pids);
	const struct sb_ids *tids = rcu_dereference_sched(sb_filter.tids);

	return (comms && comms->has_plain) || (tids && tids->wanted) ||
	       (pids && sb_ids_names(pids, task_tgid(current)));
}

/* Call with preemption off. */
bool sb_is_muted(void)
{
	const struct sb_mute *mute;
	unsigned int i;

	list_for_each_entry_rcu(mute, &mutes, node, true)
		for (i = 0; i < mute->count; i++)
			if (mute->pids[i] == task_tgid(current) && (!i || !is_named()))
				return true;
	return false;
}

static void count(const struct sb_mute *mute, int step)
{
	unsigned int i;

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

struct sb_mute *sb_mute_reader(bool with_relays)
{
	struct sb_mute *mute = kzalloc(sizeof(*mute), GFP_KERNEL);

	if (!mute)
		return NULL;
	mute->pids[mute->count++] = get_task_pid(current, PIDTYPE_TGID);
	if (with_relays)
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
