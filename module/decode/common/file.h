/* SPDX-License-Identifier: GPL-2.0 */
/* What a file is called, as a fact. */
#ifndef SB_FILE_H
#define SB_FILE_H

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

/* If its fact is cut, the path was too long or too deep, and @name is empty. */
struct sb_file {
	u8 kind;
	bool is_deleted;
	char name[] __aligned(8);
};

static inline const struct sb_file *sb_file_of(const struct sb_fact *fact)
{
	return (const struct sb_file *)fact->data;
}

static inline struct sb_text sb_file_name(const struct sb_fact *fact)
{
	return (struct sb_text){ sb_file_of(fact)->name, fact->len - sizeof(struct sb_file) };
}

const struct sb_fact *sb_capture_file_at(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
					 const struct path *path);
void sb_capture_cwd(struct sb_capture *cap, enum sb_fact_kind kind, u64 key);
void sb_capture_file(struct sb_capture *cap, int fd, struct file *file);
void sb_print_file(struct sb_printer *p, const struct sb_fact *fact, enum sb_escape where);

#endif
