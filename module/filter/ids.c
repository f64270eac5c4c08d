// SPDX-License-Identifier: GPL-2.0
/*
 * Sets of processes or threads. A number's bit is decided anew whenever a task
 * is born with it: that follows descendants, and forgets a reused number.
 */
#include <linux/sched/signal.h>

#include "base/compat.h"
#include "base/memory.h"
#include "capture/capture.h"
#include "ids.h"

#define BITMAP_BYTES	BITS_TO_BYTES(PID_MAX_LIMIT)

/* Those of all instances, changed under the settings lock. Each is kept current. */
static LIST_HEAD(live_sets);

static void inherit(unsigned long *bits, pid_t child, pid_t parent, bool follow)
{
	if (!bits)
		return;
	if (test_bit(child, bits))
		clear_bit(child, bits);
	/* If we undid mark_descendants(), we see the parent that it marked first. */
	smp_mb();
	if (follow && test_bit(parent, bits))
		set_bit(child, bits);
}

void sb_ids_task_born(struct task_struct *child)
{
	struct sb_ids *ids;

	rcu_read_lock();
	list_for_each_entry_rcu(ids, &live_sets, node) {
		bool follow = READ_ONCE(ids->follow) && thread_group_leader(child);

		inherit(ids->wanted, child->pid, current->tgid, follow);
		inherit(ids->excluded, child->pid, current->tgid, follow);
	}
	rcu_read_unlock();
}

/* A thread that calls execve() takes its leader's number. */
void sb_ids_task_renumbered(struct task_struct *task, pid_t old_tid)
{
	struct sb_ids *ids;

	rcu_read_lock();
	list_for_each_entry_rcu(ids, &live_sets, node) {
		if (ids->type == PIDTYPE_PID && task->pid != old_tid) {
			inherit(ids->wanted, task->pid, old_tid, true);
			inherit(ids->excluded, task->pid, old_tid, true);
		}
	}
	rcu_read_unlock();
}

/* The list of processes is in order of birth, so one pass sees every parent first. */
static void mark_descendants(unsigned long *bits)
{
	struct task_struct *process;

	sb_assert_rcu_read_locked();
	for_each_process(process) {
		if (bits && test_bit(rcu_dereference(process->real_parent)->tgid, bits)) {
			/* Pairs with inherit(). */
			smp_mb__before_atomic();
			set_bit(process->tgid, bits);
		}
	}
}

static void mark(struct sb_ids *ids)
{
	const struct sb_id *id;

	rcu_read_lock();
	for (id = ids->ids; id < ids->ids + ids->count; id++)
		if (pid_task(id->pid, ids->type))
			set_bit(pid_nr(id->pid), id->negated ? ids->excluded : ids->wanted);
	if (ids->follow) {
		mark_descendants(ids->wanted);
		mark_descendants(ids->excluded);
	}
	rcu_read_unlock();
}

/* For when births went unseen. No syscall probe is attached. */
void sb_ids_refresh(void)
{
	struct sb_ids *ids;

	sb_assert_settings_locked();
	list_for_each_entry(ids, &live_sets, node) {
		if (ids->wanted)
			memset(ids->wanted, 0, BITMAP_BYTES);
		if (ids->excluded)
			memset(ids->excluded, 0, BITMAP_BYTES);
		mark(ids);
	}
}

/* A reference to the thread that lines call @nr, or to its process; or NULL. */
struct pid *sb_ids_look_up(int nr, enum pid_type type)
{
	struct task_struct *task;
	struct pid *pid = NULL;

	rcu_read_lock();
	task = sb_find_task(nr);
	if (task)
		pid = get_task_pid(task, type);
	rcu_read_unlock();
	return pid;
}

/* An id that has exited is still taken if @old has it, so that a value can be written back. */
static struct pid *look_up(int nr, enum pid_type type, const struct sb_ids *old)
{
	struct pid *pid = sb_ids_look_up(nr, type);
	unsigned int i;

	for (i = 0; !pid && old && i < old->count; i++)
		if (old->ids[i].given == nr)
			pid = get_pid(old->ids[i].pid);
	return pid;
}

static int add(struct sb_ids *ids, const struct sb_entry *entry, const struct sb_ids *old)
{
	unsigned long **bits = entry->negated ? &ids->excluded : &ids->wanted;
	struct sb_id *id = &ids->ids[ids->count];

	if (kstrtoint(entry->word, 10, &id->given) || id->given <= 0)
		return sb_refuse(entry->word, "not a process or thread id");
	id->negated = entry->negated;
	id->pid = look_up(id->given, ids->type, old);
	if (!id->pid)
		return sb_refuse(entry->word, "no such process or thread");
	ids->count++;
	if (!*bits)
		*bits = sb_alloc(BITMAP_BYTES);
	return *bits ? 0 : -ENOMEM;
}

static void release(const struct sb_ids *ids)
{
	unsigned int i;

	for (i = 0; i < ids->count; i++)
		put_pid(ids->ids[i].pid);
	sb_free(ids->wanted);
	sb_free(ids->excluded);
	sb_free(ids);
}

static void free_rule(const void *rule)
{
	struct sb_ids *ids = (struct sb_ids *)rule;

	sb_assert_settings_locked();
	list_del_rcu(&ids->node);
	synchronize_rcu();
	release(ids);
}

int sb_ids_set(struct sb_ids __rcu **filter, struct sb_list *list, enum pid_type type, bool follow)
{
	const struct sb_entry *entry;
	struct sb_ids *ids;
	int err;

	sb_assert_settings_locked();
	if (!list->count) {
		RCU_INIT_POINTER(*filter, NULL);
		return 0;
	}
	ids = sb_alloc(struct_size(ids, ids, list->count));
	if (!ids)
		return -ENOMEM;
	ids->type = type;
	ids->follow = follow;
	sb_for_each_entry(entry, list) {
		err = add(ids, entry, sb_settings_dereference(*filter));
		if (err) {
			release(ids);
			return err;
		}
	}
	list->rule = ids;
	list->free_rule = free_rule;

	list_add_rcu(&ids->node, &live_sets);
	/* A child is on the list of processes before its probe looks for sets. */
	smp_mb();
	mark(ids);
	rcu_assign_pointer(*filter, ids);
	return 0;
}

/* Is @pid itself a plain entry, and not just a descendant of one? */
bool sb_ids_names(const struct sb_ids *ids, const struct pid *pid)
{
	const struct sb_id *id;

	for (id = ids->ids; id < ids->ids + ids->count; id++)
		if (id->pid == pid && !id->negated)
			return true;
	return false;
}

static void keep_only_entries(const struct sb_ids *ids, unsigned long *bits, bool negated)
{
	const struct sb_id *id;
	unsigned int nr;

	if (!bits)
		return;
	for_each_set_bit(nr, bits, PID_MAX_LIMIT) {
		for (id = ids->ids; id < ids->ids + ids->count; id++)
			if (pid_nr(id->pid) == nr && id->negated == negated &&
			    pid_has_task(id->pid, ids->type))
				break;
		if (id == ids->ids + ids->count)
			clear_bit(nr, bits);
		cond_resched();
	}
}

/* In place, so that the entries themselves never stop matching. */
void sb_ids_set_follow(struct sb_ids *ids, bool follow)
{
	sb_assert_settings_locked();
	WRITE_ONCE(ids->follow, follow);
	synchronize_rcu();
	if (follow) {
		mark(ids);
	} else {
		keep_only_entries(ids, ids->wanted, false);
		keep_only_entries(ids, ids->excluded, true);
	}
}
