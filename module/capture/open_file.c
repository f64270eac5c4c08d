// SPDX-License-Identifier: GPL-2.0
#include <linux/fdtable.h>
#include <linux/sched/task.h>

#include "base/compat.h"
#include "capture.h"

static struct file *get_locked_file(struct files_struct *files, unsigned int fd)
{
	struct file *file = files_lookup_fd_locked(files, fd);

	if (file)
		get_file(file);
	return file;
}

/* On PREEMPT_RT, where fget_raw() would sleep if it raced with a close and freed the file. */
static struct file *try_get_file(struct files_struct *files, unsigned int fd)
{
	struct file *file;

	if (!spin_trylock(&files->file_lock))
		return NULL;
	file = get_locked_file(files, fd);
	spin_unlock(&files->file_lock);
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

struct file *sb_get_file(const struct sb_capture *cap, int fd)
{
	if (fd < 0)
		return NULL;
	if (unlikely(cap->remote))
		return get_remote_file(cap->remote, fd);
	return SB_RT ? try_get_file(current->files, fd) : fget_raw(fd);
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
