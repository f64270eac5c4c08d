// SPDX-License-Identifier: GPL-2.0
/* Opens a traced program's file for reading, in such a way that no program can notice. */
#include <linux/fs_context.h>

#include "base/compat.h"
#include "unnoticed.h"

/* Returns true if the file has a lease. Opening it could break that, and send its holder SIGIO. */
static bool is_leased(const struct inode *inode)
{
	const struct file_lock_context *locks = sb_lock_context(inode);

	return locks && !list_empty_careful(&locks->flc_lease);
}

/*
 * Replaces the mount of @path with a new one that is attached nowhere, so that the original can
 * be unmounted. clone_private_mount() would do, but refuses the mounts of a container.
 */
static int move_to_private_mount(struct path *path)
{
	struct fs_context context = { .root = path->dentry, .sb_flags = SB_KERNMOUNT };
	struct vfsmount *private = vfs_create_mount(&context);

	if (IS_ERR(private))
		return PTR_ERR(private);
	private->mnt_flags |= MNT_READONLY | MNT_NOATIME;
	mntput(path->mnt);
	path->mnt = private;
	return 0;
}

/**
 * sb_open_in_place() - open a regular file for reading, on its own mount
 * @path: the file. The caller holds a reference, and still has to put it afterwards.
 *
 * The open file changes no time and breaks no lease, and neither inotify nor fanotify reports it.
 * This can wait for as long as the file system does.
 *
 * Return: the file or an ERR_PTR(), which is -EBUSY for a file that is under a lease.
 */
struct file *sb_open_in_place(const struct path *path)
{
	const int flags = O_RDONLY | O_LARGEFILE | O_NOATIME | O_NONBLOCK;
	struct inode *inode = d_inode(path->dentry);
	struct file *file;
	/* dentry_open() skips the permission check by which FUSE keeps root off a user's mount. */
	int err = path_permission(path, MAY_READ);

	if (err)
		return ERR_PTR(err);
	/* No write lease is granted while there is a reader, so none can come after the check. */
	i_readcount_inc(inode);
	/* This pairs with the barrier in generic_add_lease(). */
	smp_mb__after_atomic();
	file = is_leased(inode) ? ERR_PTR(-EBUSY) : sb_open_without_events(path, flags);
	i_readcount_dec(inode);
	return file;
}

/* As sb_open_in_place(), but the open file keeps no mount busy. It replaces the mount of @path. */
struct file *sb_open_unnoticed(struct path *path)
{
	int err = move_to_private_mount(path);

	return err ? ERR_PTR(err) : sb_open_in_place(path);
}
