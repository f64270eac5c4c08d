// SPDX-License-Identifier: GPL-2.0
/*
 * A file is loaded by a kernel thread, while the reader waits. The traced program chooses
 * the file system, and a reader that asked a dead one itself could not even be killed.
 */
#include <linux/cred.h>
#include <linux/kref.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "cache.h"

#define PATIENCE	(3 * HZ)
#define STUCK_MAX	16

struct load {
	struct kref users;
	struct completion done;
	struct list_head node;		/* in stuck_loads, once its reader has left */
	struct sb_mapping *mapping;
	const struct cred *cred;
	pid_t reader;
	int err;
};

static LIST_HEAD(stuck_loads);
static DEFINE_MUTEX(stuck_lock);

static void free_load(struct kref *users)
{
	struct load *load = container_of(users, struct load, users);

	mutex_lock(&stuck_lock);
	list_del(&load->node);
	mutex_unlock(&stuck_lock);
	put_cred(load->cred);
	kfree(load->mapping);
	kfree(load);
}

static int loader(void *arg)
{
	struct load *load = arg;
	const struct cred *own = override_creds(load->cred);

	load->err = sb_cache_load(load->mapping, load->reader);
	revert_creds(own);
	complete(&load->done);
	kref_put(&load->users, free_load);
	module_put_and_kthread_exit(0);
}

/* A file system that holds one loader is not sent another. */
static bool may_load(const struct sb_mapping *mapping)
{
	unsigned int count = 0;
	const struct load *load;
	bool is_stuck = false;

	mutex_lock(&stuck_lock);
	list_for_each_entry(load, &stuck_loads, node) {
		is_stuck |= load->mapping->file.device == mapping->file.device;
		count++;
	}
	mutex_unlock(&stuck_lock);
	return !is_stuck && count < STUCK_MAX;
}

/* For as long as it makes progress. A brief load is seen out, so that rmmod can follow a kill. */
static bool has_finished(struct load *load, const struct task_struct *thread)
{
	u64 ran;

	do {
		ran = READ_ONCE(thread->se.sum_exec_runtime);
		if (wait_for_completion_timeout(&load->done, PATIENCE))
			return true;
	} while (!signal_pending(current) &&
		 (task_is_running(thread) || READ_ONCE(thread->se.sum_exec_runtime) != ran));
	return false;
}

static int run(struct load *load)
{
	struct task_struct *thread = kthread_create(loader, load, KBUILD_MODNAME "_load");
	int err = -ETIMEDOUT;

	if (IS_ERR(thread))
		return PTR_ERR(thread);
	get_task_struct(thread);
	kref_get(&load->users);
	__module_get(THIS_MODULE);
	wake_up_process(thread);

	if (has_finished(load, thread)) {
		/* Until it has let go of the module. */
		kthread_stop(thread);
		err = load->err;
	} else {
		mutex_lock(&stuck_lock);
		list_add(&load->node, &stuck_loads);
		mutex_unlock(&stuck_lock);
	}
	put_task_struct(thread);
	return err;
}

int sb_load_file(const struct sb_mapping *mapping)
{
	struct load *load;
	int err;

	if (signal_pending(current) || !may_load(mapping))
		return -EBUSY;
	load = kzalloc(sizeof(*load), GFP_KERNEL);
	if (!load)
		return -ENOMEM;
	kref_init(&load->users);
	init_completion(&load->done);
	INIT_LIST_HEAD(&load->node);
	load->cred = get_current_cred();
	load->reader = current->pid;
	load->mapping = kmemdup(mapping, struct_size(mapping, path, strlen(mapping->path) + 1),
				GFP_KERNEL);
	err = load->mapping ? run(load) : -ENOMEM;
	kref_put(&load->users, free_load);
	return err;
}
