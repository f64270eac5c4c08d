// SPDX-License-Identifier: GPL-2.0
#include <linux/dcache.h>
#include <linux/fdtable.h>
#include <linux/mount.h>
#include <linux/sched/task.h>

#include "compat.h"
#include "open_file.h"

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

/* Returns the new start, or NULL if there is no room. */
static char *prepend(const char *buffer, char *start, const char *text, size_t len)
{
	if (!start || start - buffer < len)
		return NULL;
	/* A rename can free a name, or pair it with another's length. */
	return copy_from_kernel_nofault(start - len, text, len) ? NULL : start - len;
}

/*
 * d_path() waits for renames and mounts, and on PREEMPT_RT that is a sleep. This
 * gives up instead. It cannot leave a mount, so any but the root's begins with "...".
 */
static char *path_without_waiting(const struct path *path, char *buffer, size_t size)
{
	const unsigned int *renames = (const unsigned int *)&rename_lock.seqcount;
	const struct path *root = &current->fs->root;
	const struct dentry *top = path->mnt == root->mnt ? root->dentry : path->mnt->mnt_root;
	const struct dentry *dentry = path->dentry;
	char *start = prepend(buffer, buffer + size, "", 1);
	/* The names are read between two looks at the count, as with any seqlock. */
	unsigned int before = smp_load_acquire(renames);

	if (d_unlinked(dentry))
		start = prepend(buffer, start, " (deleted)", strlen(" (deleted)"));
	if (dentry == root->dentry && path->mnt == root->mnt)
		start = prepend(buffer, start, "/", 1);
	rcu_read_lock();
	for (; start && dentry != top && !IS_ROOT(dentry); dentry = READ_ONCE(dentry->d_parent)) {
		start = prepend(buffer, start, READ_ONCE(dentry->d_name.name),
				READ_ONCE(dentry->d_name.len));
		start = prepend(buffer, start, "/", 1);
	}
	rcu_read_unlock();
	if (dentry != root->dentry || path->mnt != root->mnt)
		start = prepend(buffer, start, "...", 3);
	/* See above. */
	smp_rmb();
	return start && !(before & 1) && before == READ_ONCE(*renames) ? start : ERR_PTR(-EAGAIN);
}

/* These write their own names with no lock, and d_path() does no more for them. */
static bool names_itself(const struct dentry *dentry)
{
	switch (dentry->d_sb->s_magic) {
	case PIPEFS_MAGIC:
	case SOCKFS_MAGIC:
	case ANON_INODE_FS_MAGIC:
		return dentry->d_op && dentry->d_op->d_dname && dentry != dentry->d_sb->s_root;
	default:
		return false;
	}
}

char *sb_path_text(const struct path *path, char *buffer, size_t size)
{
	if (SB_RT && !preemptible() && !names_itself(path->dentry))
		return path_without_waiting(path, buffer, size);
	return d_path(path, buffer, size);
}
