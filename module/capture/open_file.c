// SPDX-License-Identifier: GPL-2.0
#include <linux/fdtable.h>
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/sched/task.h>

#include "base/compat.h"
#include "capture.h"

#define TURN_BITS	6

/* Probes take turns at a table's lock, or they would find it busy with each other. */
static struct {
	raw_spinlock_t lock ____cacheline_aligned_in_smp;
} turns[BIT(TURN_BITS)] = {
	[0 ... BIT(TURN_BITS) - 1] = { __RAW_SPIN_LOCK_UNLOCKED(turns.lock) }
};

static struct file *get_locked_file(struct files_struct *files, unsigned int fd)
{
	struct file *file = files_lookup_fd_locked(files, fd);

	if (file)
		get_file(file);
	return file;
}

/*
 * On PREEMPT_RT, where fget_raw() would sleep if it raced with a close and freed the file.
 * We cannot wait for the table's lock, since we may have preempted its holder.
 */
static struct file *try_get_file(struct sb_capture *cap, unsigned int fd)
{
	struct files_struct *files = current->files;
	raw_spinlock_t *turn = &turns[hash_ptr(files, TURN_BITS)].lock;
	struct file *file = ERR_PTR(-EBUSY);

	if (!files_lookup_fd_raw(files, fd))
		return NULL;
	raw_spin_lock(turn);
	if (spin_trylock(&files->file_lock)) {
		file = get_locked_file(files, fd);
		spin_unlock(&files->file_lock);
	}
	raw_spin_unlock(turn);
	if (IS_ERR(file))
		sb_leave_out(cap, SB_FACT_FILE);
	return file;
}

/* fget_task() is not exported. */
static struct file *get_remote_file(struct task_struct *task, unsigned int fd)
{
	struct file *file = NULL;

	task_lock(task);
	if (task->files) {
		spin_lock(&task->files->file_lock);
		file = get_locked_file(task->files, fd);
		spin_unlock(&task->files->file_lock);
	}
	task_unlock(task);
	return file;
}

struct file *sb_get_file(struct sb_capture *cap, int fd)
{
	if (fd < 0)
		return NULL;
	if (unlikely(cap->remote))
		return get_remote_file(cap->remote, fd);
	return SB_RT ? try_get_file(cap, fd) : fget_raw(fd);
}

/* Files that another thread closed while we looked at them. Each is here for microseconds. */
static struct file *orphans[64];

static void release_orphans(struct irq_work *work)
{
	struct file *file;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(orphans); i++) {
		file = xchg(&orphans[i], NULL);
		if (file)
			fput(file);
	}
}

static DEFINE_IRQ_WORK(release_work, release_orphans);

/*
 * A task's last fput() takes effect on its way back to user space. The call in between may
 * sleep for ever, with the file's locks held and its peer kept from seeing the end.
 */
void sb_put_file(struct file *file)
{
	unsigned int i;

	if (likely(sb_put_file_unless_last(file)))
		return;
	for (i = 0; i < ARRAY_SIZE(orphans); i++) {
		if (!cmpxchg(&orphans[i], NULL, file)) {
			irq_work_queue(&release_work);
			return;
		}
	}
	fput(file);
}

/* Call when no probe or reader can run any more. */
void sb_open_files_exit(void)
{
	irq_work_sync(&release_work);
}

static unsigned int table_size(struct files_struct *files)
{
	unsigned int size;

	rcu_read_lock();
	size = files ? files_fdtable(files)->max_fds : 0;
	rcu_read_unlock();
	return size;
}

unsigned int sb_fd_table_size(const struct sb_capture *cap)
{
	unsigned int size;

	if (!cap->remote)
		return table_size(current->files);
	task_lock(cap->remote);
	size = table_size(cap->remote->files);
	task_unlock(cap->remote);
	return size;
}
