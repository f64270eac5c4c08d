/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_FD_H
#define SB_FD_H

#include "pid.h"

enum sb_file_kind {
	SB_FILE_PATH,		/* @name is a path, or the like of pipe:[12] */
	SB_FILE_PIDFD,		/* @name is a struct sb_pidfd */
	SB_FILE_SOCKET,		/* @name is a struct sb_socket */
};

struct sb_pidfd {
	struct sb_task_name name;
	int nr;
	bool alive;
};

/* An SB_FACT_FILE. If the fact is cut, the path was too long and @name is empty. */
struct sb_file {
	u32 rdev;
	u16 mode;
	u16 kind;
	char name[];
};

/* sb_dirfd takes AT_FDCWD too, and stands just before the path that is relative to it. */
extern const struct sb_type sb_fd, sb_dirfd;
extern const struct sb_type sb_fd_out;

static inline const struct sb_file *sb_file_of(const struct sb_fact *fact)
{
	return (const struct sb_file *)fact->data;
}

static inline size_t sb_file_name_len(const struct sb_fact *fact)
{
	return fact->len - sizeof(struct sb_file);
}

void sb_capture_cwd(struct sb_capture *cap);

#endif
