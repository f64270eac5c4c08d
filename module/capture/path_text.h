/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns a struct path into text, with a bound on the work. It does not resolve the paths that a
 * program passes as strings, which decode/common/path.c handles.
 */
#ifndef SB_PATH_TEXT_H
#define SB_PATH_TEXT_H

#include <linux/fs_struct.h>

#include "base/text.h"

#define SB_DELETED	" (deleted)"

/* The arguments and the result of sb_path_text(). The text grows backwards from @buffer's end. */
struct sb_path_text {
	char *buffer;
	size_t size;
	int *work;		/* the work so far, which may grow to @mark; see budget.h */
	int mark;

	struct sb_text text;	/* the result, with no NUL and without SB_DELETED */
	bool is_deleted;
};

void sb_path_text_init(void);
bool sb_path_text(const struct path *path, struct sb_path_text *to);
bool sb_read_fs_path(struct fs_struct *fs, const struct path *member, struct path *copy, int *work);

#endif
