/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PATH_TEXT_H
#define SB_PATH_TEXT_H

#include <linux/fs_struct.h>

#include "base/text.h"

#define SB_DELETED	" (deleted)"

/* A path being made into text, which grows backwards from the end of @buffer. */
struct sb_path_text {
	char *buffer;
	size_t size;
	int *work;		/* see budget.h */
	int mark;

	struct sb_text text;	/* the result, with no NUL and without SB_DELETED */
	bool is_deleted;
};

void sb_path_text_init(void);
bool sb_path_text(const struct path *path, struct sb_path_text *to);
bool sb_read_fs_path(struct fs_struct *fs, const struct path *member, struct path *copy, int *work);

#endif
