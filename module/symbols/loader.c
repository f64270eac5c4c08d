// SPDX-License-Identifier: GPL-2.0
/*
 * Loads a file into the cache from a kernel thread, while the reader waits. The traced program
 * chooses the file system, and a reader that itself accessed a dead one could not even be killed.
 */
#include <linux/cred.h>
#include <linux/kref.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "base/compat.h"
#include "cache.h"

#define PROGRESS_TIMEOUT	(3 * HZ)
#define LOADS_MAX	16

struct load {
	struct kref users;
	struct completion done;
	struct list_head node;		/* in loads, until its thread is done */
	bool is_stuck;			/* its reader has given up, or was killed */
	struct sb_search search;
	const struct cred *cred;
	int err;
};

/* A recent failure. A missing file appears in many records, and is not worth a thread for each. */
struct failure {
	struct sb_file_id file;
	pid_t pid;
	pid_t reader_tid;
	u64 until;
};

static DEFINE_MUTEX(history_lock);
static LIST_HEAD(loads);
static struct failure failures[64];

static void free_load(struct kref *users)
{
	struct load *load = container_of(users, struct load, users);

	mutex_lock(&history_lock);
	list_del(&load->node);
	mutex_unlock(&history_lock);
	put_cred(load->cred);
	kfree(load->search.mapping);
	kfree(load);
}

static int loader(void *arg)
{
	struct load *load = arg;
	const struct cred *own = override_creds(load->cred);

	load->err = sb_cache_load(&load->search);
	revert_creds(own);
	complete(&load->done);
	kref_put(&load->users, free_load);
	module_put_and_kthread_exit(0);
}

static struct failure *failure_of(const struct sb_mapping *mapping)
{
	lockdep_assert_held(&history_lock);
	return &failures[(mapping->file.inode + mapping->pid) % ARRAY_SIZE(failures)];
}

static void note_failure(const struct sb_mapping *mapping)
{
	mutex_lock(&history_lock);
	*failure_of(mapping) = (struct failure){
		mapping->file, mapping->pid, current->pid, get_jiffies_64() + HZ,
	};
	mutex_unlock(&history_lock);
}

static bool is_same(const struct sb_file_id *a, const struct sb_file_id *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/*
 * Returns true if the load should not be tried: it has just failed, too many loads are running, or
 * a loader is already stuck on the same file or file system.
 */
static bool is_hopeless(const struct sb_mapping *mapping)
{
	const struct failure *failure = failure_of(mapping);
	unsigned int count = 0;
	const struct load *load;

	if (is_same(&failure->file, &mapping->file) && failure->pid == mapping->pid &&
	    failure->reader_tid == current->pid && time_is_after_jiffies64(failure->until))
		return true;
	list_for_each_entry(load, &loads, node) {
		const struct sb_file_id *stuck = &load->search.mapping->file;

		if (READ_ONCE(load->is_stuck) &&
		    (READ_ONCE(load->search.found) ? stuck->device == mapping->file.device :
						     is_same(stuck, &mapping->file)))
			return true;
		count++;
	}
	return count >= LOADS_MAX;
}

/*
 * Registers @load, unless it is hopeless. A load counts against the limit from its start, so that
 * the limit holds whatever becomes of its reader.
 */
static bool admit(struct load *load)
{
	bool admitted;

	mutex_lock(&history_lock);
	admitted = !is_hopeless(load->search.mapping);
	if (admitted)
		list_add(&load->node, &loads);
	mutex_unlock(&history_lock);
	return admitted;
}

/*
 * Waits for the loader for as long as it makes progress. Returns 0 or -ETIMEDOUT. Even a killed
 * reader waits for a brief load, so that rmmod can succeed straight after the kill.
 */
static int wait_for(struct load *load, const struct task_struct *thread)
{
	bool progressed;

	do {
		u64 ran = READ_ONCE(thread->se.sum_exec_runtime);

		if (wait_for_completion_timeout(&load->done, PROGRESS_TIMEOUT))
			return 0;
		progressed = sb_state_of(thread) == TASK_RUNNING ||
			     READ_ONCE(thread->se.sum_exec_runtime) != ran;
	} while (progressed && !fatal_signal_pending(current));

	WRITE_ONCE(load->is_stuck, true);
	return -ETIMEDOUT;
}

static int run(struct load *load)
{
	struct task_struct *thread = kthread_create(loader, load, KBUILD_MODNAME "_load");
	int err;

	if (IS_ERR(thread))
		return PTR_ERR(thread);
	get_task_struct(thread);
	kref_get(&load->users);
	__module_get(THIS_MODULE);
	wake_up_process(thread);

	err = wait_for(load, thread);
	if (!err) {
		/* Wait until the thread has dropped its reference to the module. */
		kthread_stop(thread);
		err = load->err;
	}
	put_task_struct(thread);
	return err;
}

/*
 * Brings the file of @mapping, which must include its path, into the cache. It sleeps, so it is
 * only for readers. Returns 0 or an error.
 */
int sb_load_file(const struct sb_mapping *mapping)
{
	struct load *load;
	int err;

	if (fatal_signal_pending(current))
		return -EINTR;
	load = kzalloc(sizeof(*load), GFP_KERNEL);
	if (!load)
		return -ENOMEM;
	kref_init(&load->users);
	init_completion(&load->done);
	INIT_LIST_HEAD(&load->node);
	load->cred = get_current_cred();
	load->search.reader_tid = current->pid;
	load->search.mapping = kmemdup(mapping, sizeof(*mapping) + strlen(mapping->path) + 1,
				       GFP_KERNEL);
	if (!load->search.mapping) {
		err = -ENOMEM;
	} else if (!admit(load)) {
		err = -EBUSY;
	} else {
		err = run(load);
		if (err)
			note_failure(mapping);
	}
	kref_put(&load->users, free_load);
	return err;
}
