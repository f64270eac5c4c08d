// SPDX-License-Identifier: GPL-2.0
/*
 * Finds and opens a mapped file, in a loader thread. A path may lead somewhere else by now, so
 * each candidate is checked against the identity that the probe recorded.
 */
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/namei.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "base/compat.h"
#include "cache.h"
#include "capture/capture.h"
#include "unnoticed.h"

static bool is_same_file(const struct inode *inode, const struct sb_search *search)
{
	struct sb_file_id found;

	sb_identify(inode, &found);
	return !memcmp(&found, &search->mapping->file, sizeof(found));
}

/*
 * Opens @path if it is the file that is being sought, and returns -ENOENT if it is not. Overlayfs
 * warns if it is asked for a real inode that it has lost, so its files have to be opened first.
 */
static struct file *open_if_same(struct path *path, struct sb_search *search)
{
	const struct inode *inode = d_inode(path->dentry);
	struct file *file;

	if (!d_is_reg(path->dentry) || i_size_read(inode) != search->mapping->file.size ||
	    (!(path->dentry->d_flags & DCACHE_OP_REAL) && !is_same_file(inode, search)))
		return ERR_PTR(-ENOENT);
	WRITE_ONCE(search->found, true);
	file = sb_open_unnoticed(path);
	if (IS_ERR(file) || is_same_file(d_real_inode(path->dentry), search))
		return file;
	__fput_sync(file);
	WRITE_ONCE(search->found, false);
	return ERR_PTR(-ENOENT);
}

/* Gets the path from the live mapping, which works even if the file has been deleted. */
static bool path_of_mapping(struct task_struct *task, const struct sb_mapping *mapping,
			    struct path *path)
{
	struct mm_struct *mm = get_task_mm(task);
	struct file *file = NULL;
	struct sb_mapping now;

	if (!mm)
		return false;
	if (sb_remote_lock(mm)) {
		file = sb_find_mapping(mm, mapping->start, mapping->is_code, &now);
		if (file) {
			*path = *sb_file_path(file);
			path_get(path);
		}
		mmap_read_unlock(mm);
	}
	mmput_async(mm);
	return file;
}

static bool path_from_root(struct task_struct *task, const struct sb_mapping *mapping,
			   struct path *path)
{
	struct path root = {};
	int err;

	task_lock(task);
	if (task->fs && *mapping->path == '/')
		get_fs_root(task->fs, &root);
	task_unlock(task);
	if (!root.dentry)
		return false;
	/* This opens nothing. Older kernels tell inotify even when an O_PATH file is closed. */
	err = vfs_path_lookup(root.dentry, root.mnt, mapping->path, 0, path);
	path_put(&root);
	return !err;
}

/*
 * Returns a reference to a thread of process @pid that is not exiting, or NULL. Any thread may
 * have ended, even the leader.
 */
static struct task_struct *get_living_thread(pid_t pid)
{
	struct task_struct *process, *thread, *found = NULL;

	rcu_read_lock();
	process = sb_find_task(pid);
	if (process) {
		for_each_thread(process, thread) {
			if (!(READ_ONCE(thread->flags) & PF_EXITING)) {
				found = get_task_struct(thread);
				break;
			}
		}
	}
	rcu_read_unlock();
	return found;
}

struct file *sb_open_mapped_file(struct sb_search *search)
{
	const struct sb_mapping *mapping = search->mapping;
	/* A short-lived program is gone by now, but its parent usually has the same root. */
	const struct {
		bool (*find)(struct task_struct *task, const struct sb_mapping *mapping,
			     struct path *path);
		pid_t pid;
	} attempts[] = {
		{ path_of_mapping, mapping->pid },
		{ path_from_root, mapping->pid },
		{ path_from_root, mapping->parent },
		{ path_from_root, search->reader_tid },
	};
	struct file *file = ERR_PTR(-ENOENT);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(attempts) && file == ERR_PTR(-ENOENT); i++) {
		struct task_struct *task = get_living_thread(attempts[i].pid);
		struct path path;

		if (!task)
			continue;
		if (attempts[i].find(task, mapping, &path)) {
			file = open_if_same(&path, search);
			path_put(&path);
		}
		put_task_struct(task);
	}
	return file;
}
