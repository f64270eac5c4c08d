/* SPDX-License-Identifier: GPL-2.0 */
/* Directories that are costly to name. The benchmark uses them too. */
#ifndef SELFTESTS_MAZE_H
#define SELFTESTS_MAZE_H

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

/* These return an fd of the directory, or -1. */
static inline int deep_directory(const char *under, int depth)
{
	int dir = open(under, O_RDONLY), next;

	for (; depth-- && dir >= 0; dir = next) {
		mkdirat(dir, "d", 0700);
		next = openat(dir, "d", O_RDONLY);
		close(dir);
	}
	return dir;
}

/* In a mount namespace of the caller's own. Going by fds spares a walk up the stack each time. */
static inline int stacked_mounts(const char *on, int count)
{
	int bottom, top, next;

	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
		return -1;
	bottom = open(on, O_RDONLY);
	for (top = dup(bottom); count--; top = next) {
		next = open_tree(bottom, "", OPEN_TREE_CLONE | AT_EMPTY_PATH);
		if (move_mount(next, "", top, "",
			       MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH))
			return -1;
		close(top);
	}
	return openat(top, ".", O_RDONLY);
}

#endif
