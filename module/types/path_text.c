// SPDX-License-Identifier: GPL-2.0
#include <linux/dcache.h>
#include <linux/mount.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "path_text.h"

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
