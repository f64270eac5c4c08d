// SPDX-License-Identifier: GPL-2.0
/*
 * Examines one file under another process's root, for the causes of errors.
 *
 * An fd would keep the file's mount busy for as long as its owner was off the CPU. A private copy
 * of the mount would be worse: umount would succeed and return while the file system was still
 * active, with its data unwritten and its device in use. So a request finds the file, examines it
 * and lets go of it, and nothing is held from one request to the next.
 */
#include <linux/file.h>
#include <linux/namei.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <linux/statfs.h>

#include "base/compat.h"
#include "capture/place.h"
#include "files.h"
#include "shared/context.h"
#include "symbols/unnoticed.h"

struct examination {
	struct sysbeauty_examination request;
	struct statx status;
	void *data;		/* of request.size bytes */
};

/* Takes a reference to the process's root, unless that is not at @place. */
static bool get_root(pid_t local_id, u64 place, struct path *root)
{
	struct task_struct *task;

	*root = (struct path){};
	rcu_read_lock();
	task = pid_task(find_vpid(local_id), PIDTYPE_PID);
	if (task) {
		task_lock(task);
		if (task->fs) {
			sb_lock_fs(task->fs);
			if (sb_place_of(&task->fs->root) == place) {
				*root = task->fs->root;
				path_get(root);
			}
			sb_unlock_fs(task->fs);
		}
		task_unlock(task);
	}
	rcu_read_unlock();
	return root->mnt;
}

static struct statx_timestamp timestamp_of(struct timespec64 time)
{
	return (struct statx_timestamp){ .tv_sec = time.tv_sec, .tv_nsec = time.tv_nsec };
}

static int take_status(struct examination *exam, const struct path *path)
{
	bool is_mount_root = path->dentry == path->mnt->mnt_root;
	struct statx *status = &exam->status;
	struct kstat stat;
	int err;

	if (path->mnt->mnt_sb->s_dev != MKDEV(exam->request.major, exam->request.minor))
		return -EXDEV;
	err = vfs_getattr(path, &stat, STATX_BASIC_STATS | STATX_BTIME, AT_STATX_DONT_SYNC);
	if (err)
		return err;
	status->stx_mask = stat.result_mask & STATX_BTIME;
	status->stx_attributes = stat.attributes | (is_mount_root ? STATX_ATTR_MOUNT_ROOT : 0);
	status->stx_mode = stat.mode;
	status->stx_uid = from_kuid_munged(&init_user_ns, stat.uid);
	status->stx_gid = from_kgid_munged(&init_user_ns, stat.gid);
	status->stx_ino = stat.ino;
	status->stx_size = stat.size;
	status->stx_btime = timestamp_of(stat.btime);
	status->stx_ctime = timestamp_of(stat.ctime);
	status->stx_mtime = timestamp_of(stat.mtime);
	status->stx_dev_major = MAJOR(stat.dev);
	status->stx_dev_minor = MINOR(stat.dev);
	status->stx_rdev_major = MAJOR(stat.rdev);
	status->stx_rdev_minor = MINOR(stat.rdev);
	return 0;
}

/* This and the next functions fill exam->data, and return its length or an error. */
static long take_acl(struct examination *exam, const struct path *path)
{
	struct posix_acl *acl = sb_get_access_acl(d_inode(path->dentry));
	struct posix_acl_xattr_entry *entries = exam->data;
	size_t size, i;

	if (IS_ERR_OR_NULL(acl))
		return PTR_ERR_OR_ZERO(acl);
	size = array_size(acl->a_count, sizeof(*entries));
	for (i = 0; size <= exam->request.size && i < acl->a_count; i++) {
		const struct posix_acl_entry *entry = &acl->a_entries[i];
		u32 id = entry->e_tag == ACL_USER ? sb_uid_on_mount(path, entry->e_uid) :
			 entry->e_tag == ACL_GROUP ? sb_gid_on_mount(path, entry->e_gid) :
						     ACL_UNDEFINED_ID;

		entries[i] = (struct posix_acl_xattr_entry){
			cpu_to_le16(entry->e_tag), cpu_to_le16(entry->e_perm), cpu_to_le32(id),
		};
	}
	posix_acl_release(acl);
	return size <= exam->request.size ? size : -ERANGE;
}

/* The file is closed on the way back to user space. */
static long take_start(struct examination *exam, const struct path *path)
{
	struct file *file = d_is_reg(path->dentry) ? sb_open_in_place(path) : ERR_PTR(-EINVAL);
	loff_t position = 0;
	ssize_t len;

	if (IS_ERR(file))
		return PTR_ERR(file);
	len = kernel_read(file, exam->data, exam->request.size, &position);
	fput(file);
	return len;
}

static long take_room(struct examination *exam, const struct path *path)
{
	struct kstatfs room;
	int err;

	if (exam->request.size < sizeof(struct sysbeauty_room))
		return -ERANGE;
	err = vfs_statfs(path, &room);
	if (err)
		return err;
	*(struct sysbeauty_room *)exam->data = (struct sysbeauty_room){
		room.f_bsize, room.f_blocks, room.f_bfree, room.f_bavail, room.f_files,
		room.f_ffree,
	};
	return sizeof(struct sysbeauty_room);
}

/* A link's target goes straight to the user's buffer. */
static long take_aspect(struct examination *exam, const struct path *path)
{
	switch (exam->request.aspect) {
	case SYSBEAUTY_STATUS:
		return 0;
	case SYSBEAUTY_TARGET:
		return vfs_readlink(path->dentry, u64_to_user_ptr(exam->request.buffer),
				    exam->request.size);
	case SYSBEAUTY_ACL:
		return take_acl(exam, path);
	case SYSBEAUTY_START:
		return take_start(exam, path);
	case SYSBEAUTY_ROOM:
		return take_room(exam, path);
	default:
		return -EINVAL;
	}
}

/*
 * Memory has been allocated and copied before this, and any turn of another thread is given first,
 * so that only the file system can make us sleep while we hold its mount.
 */
static long examine(struct examination *exam, const char *name)
{
	struct path root, path;
	long len = 0;

	cond_resched();
	if (!get_root(exam->request.pid, exam->request.root, &root))
		return -ESRCH;
	if (*name)
		len = vfs_path_lookup(root.dentry, root.mnt, name, LOOKUP_NO_SYMLINKS, &path);
	if (*name && !len) {
		len = take_status(exam, &path) ?: take_aspect(exam, &path);
		path_put(&path);
	}
	path_put(&root);
	return len;
}

/* Answers SYSBEAUTY_EXAMINE. */
long sb_examine(const struct sysbeauty_examination __user *user)
{
	struct examination exam;
	char *name;
	long len;

	memset(&exam, 0, sizeof(exam));
	if (copy_from_user(&exam.request, user, sizeof(exam.request)))
		return -EFAULT;
	if (exam.request.size > SYSBEAUTY_EXAMINED_MAX)
		return -EINVAL;
	name = strndup_user(u64_to_user_ptr(exam.request.path), PATH_MAX);
	if (IS_ERR(name))
		return PTR_ERR(name);
	exam.data = kvzalloc(exam.request.size, GFP_KERNEL_ACCOUNT);
	len = exam.data ? examine(&exam, name) : -ENOMEM;
	if (len > 0 && exam.request.aspect != SYSBEAUTY_TARGET &&
	    copy_to_user(u64_to_user_ptr(exam.request.buffer), exam.data, len))
		len = -EFAULT;
	if (len >= 0 &&
	    copy_to_user(u64_to_user_ptr(exam.request.status), &exam.status, sizeof(exam.status)))
		len = -EFAULT;
	kvfree(exam.data);
	kfree(name);
	return len;
}
