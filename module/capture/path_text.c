// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a path as /proc shows it. d_path() does the same, but its work has no bound, and any user
 * can stack 100,000 mounts. It also waits for renames, which means sleeping on PREEMPT_RT.
 *
 * Paths are not cached from one call to the next. Nothing tells a module that a mount has moved or
 * that a dentry has been reused, so validating a cached path would take this same walk.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/dcache.h>
#include <linux/namei.h>

#include "base/budget.h"
#include "base/compat.h"
#include "path_text.h"

#define FS_TRIES	100

#define FS_TRY_COST	15
#define TRY_COST	100
#define MOUNT_COST	30
#define NAME_COST	70
#define D_PATH_COST	3000

static bool knows_mount_layout __ro_after_init;

/*
 * Checks our copy of the kernel's private struct mount, by comparing the parent that it gives with
 * the one that follow_up() finds.
 */
void sb_path_text_init(void)
{
	struct path root, above;

	get_fs_root(current->fs, &root);
	above = root;
	path_get(&above);
	follow_up(&above);
	rcu_read_lock();
	knows_mount_layout = sb_mount_point(root.mnt).mnt == above.mnt &&
			     (root.mnt == above.mnt ||
			      sb_mount_point(root.mnt).dentry == above.dentry);
	rcu_read_unlock();
	path_put(&above);
	path_put(&root);
	if (!knows_mount_layout)
		pr_warn("this kernel's mounts have an unknown layout, so %s\n",
			SB_RT ? "files have no paths" : "the work for one path has no bound");
}

/*
 * Copies @member, which is the root or the working directory of @fs. It takes no reference,
 * because dropping one can sleep, so the copy is valid only under RCU. It returns false rather
 * than wait for a chdir(), since on PREEMPT_RT we may have preempted the thread that is making it.
 */
bool sb_read_fs_path(struct fs_struct *fs, const struct path *member, struct path *copy, int *work)
{
	unsigned int seq, tries;

	sb_assert_in_rcu();
	for (tries = 0; tries < FS_TRIES; tries++) {
		seq = raw_seqcount_begin(sb_fs_seqcount(fs));
		*copy = *member;
		if (!read_seqcount_retry(sb_fs_seqcount(fs), seq))
			return true;
		*work += FS_TRY_COST;
	}
	return false;
}

static void restart(struct sb_path_text *to)
{
	to->text = (struct sb_text){ to->buffer + to->size };
}

static __always_inline bool prepend(struct sb_path_text *to, const void *bytes, size_t len)
{
	if (len > to->size - to->text.len)
		return false;
	to->text.len += len;
	to->text.chars = memcpy(to->buffer + to->size - to->text.len, bytes, len);
	return true;
}

#define prepend_literal(to, literal)	prepend(to, literal, sizeof(literal) - 1)

static bool prepend_inode(struct sb_path_text *to, const struct inode *inode)
{
	char digits[SB_OUT_SLACK];
	struct sb_out out = { digits, digits + sizeof(digits) };

	sb_puts(&out, ":[");
	sb_put_unsigned(&out, inode->i_ino);
	sb_putc(&out, ']');
	return prepend(to, digits, out.pos - digits);
}

static bool use_d_path(const struct path *path, struct sb_path_text *to)
{
	const char *text;
	size_t len;

	if (!sb_afford(to->work, D_PATH_COST, to->mark))
		return false;
	text = d_path(path, to->buffer, to->size);
	if (IS_ERR(text))
		return false;
	len = strlen(text);
	to->is_deleted = (d_unlinked(path->dentry) || IS_ROOT(path->dentry)) &&
			 len > strlen(SB_DELETED) &&
			 !strcmp(text + len - strlen(SB_DELETED), SB_DELETED);
	to->text = (struct sb_text){ text, len - (to->is_deleted ? strlen(SB_DELETED) : 0) };
	return true;
}

/*
 * Names a file that is in no directory. The common kinds are formatted here, at a tenth of the
 * cost of the kernel's printf.
 */
static noinline bool name_pseudo_file(const struct path *path, struct sb_path_text *to)
{
	const struct dentry *dentry = path->dentry;

	*to->work += 3 * NAME_COST;
	switch (dentry->d_sb->s_magic) {
	case PIPEFS_MAGIC:
		return prepend_inode(to, d_inode(dentry)) && prepend_literal(to, "pipe");
	case SOCKFS_MAGIC:
		return prepend_inode(to, d_inode(dentry)) && prepend_literal(to, "socket");
	case ANON_INODE_FS_MAGIC:
		return prepend(to, dentry->d_name.name, dentry->d_name.len) &&
		       prepend_literal(to, "anon_inode:");
	case TMPFS_MAGIC:
	case HUGETLBFS_MAGIC:
	case NSFS_MAGIC:
		return use_d_path(path, to);
	default:
		/* The file system's d_dname() may take a spinlock. */
		return sb_may_take_spinlock() && use_d_path(path, to);
	}
}

/*
 * Walks from @at up to @root, or to the top of its tree. Returns 0, -EAGAIN if something moved
 * meanwhile, or -E2BIG if the path cannot be completed.
 */
static int walk_to_root(struct path at, struct path root, struct sb_path_text *to, int *work_left)
{
	unsigned int renames = raw_seqcount_begin(sb_rename_seqcount());
	char *end = to->buffer + to->size, *text = end;

	sb_assert_in_rcu();
	to->is_deleted = d_unlinked(at.dentry);
	while (at.dentry != root.dentry || at.mnt != root.mnt) {
		struct dentry *parent;
		const void *name;
		size_t len;

		if (at.dentry == at.mnt->mnt_root) {
			struct path above = sb_mount_point(at.mnt);

			if (above.mnt == at.mnt)
				break;
			*work_left -= MOUNT_COST;
			if (*work_left < 0)
				return -E2BIG;
			/*
			 * The mount lock is not exported, so check that a move has not changed one
			 * half of the pair.
			 */
			if (above.dentry->d_sb != above.mnt->mnt_sb)
				return -EAGAIN;
			at = above;
			continue;
		}
		parent = READ_ONCE(at.dentry->d_parent);
		name = READ_ONCE(at.dentry->d_name.name);
		len = READ_ONCE(at.dentry->d_name.len);
		/* A rename in between would leave @len and @name mismatched. */
		if (read_seqcount_retry(sb_rename_seqcount(), renames))
			return -EAGAIN;
		*work_left -= NAME_COST + len;
		if (parent == at.dentry || *work_left < 0 || len >= text - to->buffer)
			return -E2BIG;
		text -= len + 1;
		*text = '/';
		sb_copy_short(text + 1, name, len);
		at.dentry = parent;
	}
	to->text = (struct sb_text){ text, end - text };
	if (text == end && !prepend_literal(to, "/"))
		return -E2BIG;
	return read_seqcount_retry(sb_rename_seqcount(), renames) ? -EAGAIN : 0;
}

/*
 * Writes @path as current sees it, and never sleeps. The caller is under RCU or holds a reference
 * to the path. Returns false if there is not enough room or budget, or if no directory leads to
 * the file.
 */
bool sb_path_text(const struct path *path, struct sb_path_text *to)
{
	const struct dentry *dentry = path->dentry;
	int err = -EAGAIN;
	struct path root;

	restart(to);
	to->is_deleted = false;
	if (dentry->d_op && dentry->d_op->d_dname &&
	    (!IS_ROOT(dentry) || dentry != path->mnt->mnt_root))
		return name_pseudo_file(path, to);
	if (unlikely(!knows_mount_layout))
		return sb_may_take_spinlock() && use_d_path(path, to);

	rcu_read_lock();
	if (sb_read_fs_path(current->fs, &current->fs->root, &root, to->work)) {
		while (err == -EAGAIN && sb_afford(to->work, TRY_COST, to->mark)) {
			int work_left = to->mark - *to->work;

			err = walk_to_root(*path, root, to, &work_left);
			*to->work = to->mark - max(work_left, 0);
		}
	}
	rcu_read_unlock();
	return !err;
}
