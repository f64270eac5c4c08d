// SPDX-License-Identifier: GPL-2.0
/*
 * Follows another task's path through the dentry cache. It asks no file system and takes no inode's
 * lock, since that may be the very lock that is stuck. So it stops at a name that is not cached,
 * and at a link whose target is not.
 */
#include <linux/namei.h>

#include "base/compat.h"
#include "reports.h"

#define STEPS_MAX	256
#define NESTING_MAX	4

static void move_to(struct path *at, struct dentry *dentry)
{
	dput(at->dentry);
	at->dentry = dentry;
}

static void ascend(struct sb_cached_walk *walk)
{
	while (!path_equal(&walk->at, &walk->root)) {
		if (walk->at.dentry != walk->at.mnt->mnt_root) {
			move_to(&walk->at, dget_parent(walk->at.dentry));
			return;
		}
		if (++walk->steps > STEPS_MAX || !follow_up(&walk->at))
			return;
	}
}

static bool follow(struct sb_cached_walk *walk, struct sb_text path, int nesting);

/* This and the next function return false where the walk ends. */
static bool descend(struct sb_cached_walk *walk, const char *name, size_t len, int nesting)
{
	struct qstr key = QSTR_INIT(name, len);
	const struct inode *inode;
	struct dentry *child;
	const char *target;
	bool goes_on;

	key.hash = full_name_hash(walk->at.dentry, name, len);
	child = d_lookup(walk->at.dentry, &key);
	if (!child)
		return false;
	inode = d_inode_rcu(child);
	if (inode && S_ISLNK(inode->i_mode)) {
		target = READ_ONCE(inode->i_link);
		goes_on = target && nesting < NESTING_MAX &&
			  follow(walk, (struct sb_text){ target, strlen(target) }, nesting + 1);
		dput(child);
		return goes_on;
	}
	move_to(&walk->at, child);
	return true;
}

static bool follow(struct sb_cached_walk *walk, struct sb_text path, int nesting)
{
	const char *name, *next, *end = path.chars + path.len;

	if (path.len && *path.chars == '/') {
		path_put(&walk->at);
		walk->at = walk->root;
		path_get(&walk->at);
	}
	for (name = path.chars; name < end; name = next + 1) {
		next = memchr(name, '/', end - name) ?: end;
		if (next == name || (next == name + 1 && *name == '.'))
			continue;
		if (++walk->steps > STEPS_MAX || !d_can_lookup(walk->at.dentry) ||
		    walk->visit(walk->at.dentry, walk->arg))
			return false;
		if (next == name + 2 && !memcmp(name, "..", 2))
			ascend(walk);
		else if (!descend(walk, name, next - name, nesting))
			return false;
		while (d_mountpoint(walk->at.dentry) && follow_down_one(&walk->at))
			if (++walk->steps > STEPS_MAX)
				return false;
	}
	return true;
}

/*
 * Calls @walk->visit for each directory in which @path looks up a name, and for the file at its
 * end, until that returns true. It takes over the references of the walk's root and start.
 */
void sb_walk_cached_path(struct sb_cached_walk *walk, struct sb_text path)
{
	might_sleep();
	if (follow(walk, path, 0))
		walk->visit(walk->at.dentry, walk->arg);
	path_put(&walk->at);
	path_put(&walk->root);
}
