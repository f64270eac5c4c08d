// SPDX-License-Identifier: GPL-2.0
/* Path arguments, and the directories that they are relative to. */
#include <linux/limits.h>

#include "common.h"

static bool follows_dirfd(const struct sb_view *view, unsigned int slot)
{
	return slot && view->row->args[slot - 1].type == &sb_dirfd;
}

static bool is_relative(const struct sb_fact *path)
{
	return path && path->len && path->data[0] != '/';
}

void sb_capture_cwd_note(struct sb_capture *cap, u64 key)
{
	u8 slot = cap->view.slot;

	cap->view.slot = SB_NOTES;
	sb_capture_cwd(cap, SB_FACT_CWD, key);
	cap->view.slot = slot;
}

/*
 * The key of the working directory is 0 if the path is relative. If the path cannot be
 * read yet, exit would be too late for a chdir(), so the key is one more than its slot.
 */
void sb_capture_path(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	const struct sb_fact *path = sb_capture_string(cap, address, PATH_MAX);
	u8 slot = cap->view.slot;

	if (!address || cap->retrying || follows_dirfd(&cap->view, slot))
		return;
	if (!path || is_relative(path))
		sb_capture_cwd_note(cap, path ? 0 : slot + 1);
}

/* The working directory, if a path with no directory argument is relative to it. */
const struct sb_fact *sb_noted_cwd(struct sb_view *view)
{
	const struct sb_fact *fact;

	sb_for_each_fact(fact, view) {
		u8 slot = fact->key - 1;

		if (fact->kind == SB_FACT_CWD &&
		    (!fact->key ||
		     is_relative(sb_fact_in(view, slot, SB_FACT_STRING, view->call->args[slot]))))
			return fact;
	}
	return NULL;
}

/* The file that the path in @slot is relative to, or NULL. A slot of the call must be open. */
const struct sb_fact *sb_directory_of(struct sb_view *view, unsigned int slot)
{
	if (follows_dirfd(view, slot))
		return sb_fact_in(view, slot - 1, SB_FACT_FILE, (int)view->call->args[slot - 1]);
	return sb_first_fact(view, SB_FACT_CWD);
}

/*
 * The one spelling of @path from @dir: absolute, with no "." or ".." and no spare slash.
 * It goes by the text, so it follows no link. Returns the length, and writes no NUL.
 */
size_t sb_join_path(char *to, struct sb_text dir, struct sb_text path)
{
	const char *at = path.chars, *end = at + path.len;
	size_t len = 0;

	if (!sb_is_absolute(path) && dir.len > 1) {
		memcpy(to, dir.chars, dir.len);
		len = dir.len;
	}
	for (; at < end; at++) {
		size_t start = len;

		for (to[len++] = '/'; at < end && *at != '/'; at++)
			to[len++] = *at;
		if (len == start + 1 || (len == start + 2 && to[start + 1] == '.')) {
			len = start;
		} else if (len == start + 3 && to[start + 1] == '.' && to[start + 2] == '.') {
			for (len = start; len && to[--len] != '/';)
				;
		}
	}
	if (!len)
		to[len++] = '/';
	return len;
}

#define PATH(how)	.capture = (how), .print = sb_print_string, SB_WORD, .flags = SB_PATH

const struct sb_type sb_path = { PATH(sb_capture_path) };
const struct sb_type sb_link_target = { PATH(sb_capture_text) };
