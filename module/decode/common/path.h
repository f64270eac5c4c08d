/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PATH_H
#define SB_PATH_H

#include "decode/type.h"

/* Relative to an sb_dirfd just before it, or else to the working directory. */
extern const struct sb_type sb_path;
/* What a new symbolic link is to hold. The call looks nothing up by it. */
extern const struct sb_type sb_link_target;

static inline struct sb_text sb_text_of(const struct sb_fact *string)
{
	return (struct sb_text){ string->data, string->len };
}

static inline bool sb_is_absolute(struct sb_text path)
{
	return path.len && path.chars[0] == '/';
}

void sb_capture_path(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_capture_cwd_note(struct sb_capture *cap, u64 key);
const struct sb_fact *sb_noted_cwd(struct sb_view *view);
const struct sb_fact *sb_directory_of(struct sb_view *view, unsigned int slot);

/* The room that sb_join_path() needs, and what it costs. */
#define SB_JOINED_SIZE(dir, path)	((dir).len + (path).len + 2)
#define SB_JOIN_COST(dir, path)		(100 + 6 * (dir).len + 24 * (path).len)

size_t sb_join_path(char *to, struct sb_text dir, struct sb_text path);

#endif
