// SPDX-License-Identifier: GPL-2.0
/* The paths filter. It is tested at exit, when results and late strings are known. */
#include <linux/fcntl.h>
#include <linux/percpu.h>

#include "memory.h"
#include "paths.h"
#include "types/fd.h"

/* glob_match() needs a terminated string: here, a directory, a slash and a path. */
struct subject {
	char text[2 * PATH_MAX + 2];
};

struct rule {
	struct subject __percpu *subjects;
};

static void free_rule(const void *memory)
{
	const struct rule *rule = memory;

	free_percpu(rule->subjects);
	sb_free(rule);
}

int sb_filter_set_paths(struct sb_list *list)
{
	if (list->count) {
		struct rule *rule = sb_list_alloc_rule(list, sizeof(*rule));

		if (!rule)
			return -ENOMEM;
		list->free_rule = free_rule;
		rule->subjects = alloc_percpu(struct subject);
		if (!rule->subjects)
			return -ENOMEM;
	}
	rcu_assign_pointer(sb_filter.paths, list->count ? list : NULL);
	return 0;
}

static bool is_path(struct sb_view *view, unsigned int slot)
{
	const struct sb_type *type;

	if (slot >= SB_NR_ARGS)
		return false;
	type = sb_open_slot(view, sb_syscalls[view->call->id].row, slot);
	return type && type->flags & SB_PATH;
}

static bool follows_dirfd(const struct sb_view *view, unsigned int slot)
{
	return slot && sb_syscalls[view->call->id].row->args[slot - 1].type == &sb_dirfd;
}

static bool is_absolute(const struct sb_fact *path)
{
	return path && path->len && path->data[0] == '/';
}

/* A call such as stat() shows no directory, so one is captured just for this filter. */
void sb_paths_capture_cwd(struct sb_capture *cap)
{
	struct sb_view *view = &cap->view;
	unsigned int slot;

	for (slot = 0; slot < SB_NR_ARGS; slot++)
		if (is_path(view, slot) && !follows_dirfd(view, slot) &&
		    !is_absolute(sb_fact(view, SB_FACT_STRING, view->call->args[slot])))
			sb_capture_cwd(cap);
}

static void judge(const struct sb_list *paths, const struct sb_fact *file,
		  const struct sb_fact *path, struct sb_verdict *verdict)
{
	const struct rule *rule = paths->rule;
	char *text = this_cpu_ptr(rule->subjects)->text;
	char *end = text;
	const struct sb_entry *entry;
	size_t skip = 0;

	if (file) {
		if (file->cut || sb_file_of(file)->kind != SB_FILE_PATH)
			return;
		end = memcpy(text, sb_file_of(file)->name, sb_file_name_len(file));
		end += sb_file_name_len(file);
	}
	if (file && path) {
		while (skip < path->len && path->data[skip] == '.' &&
		       (skip + 1 == path->len || path->data[skip + 1] == '/'))
			skip = min_t(size_t, skip + 2, path->len);
		if (skip < path->len && end > text && end[-1] != '/')
			*end++ = '/';
	}
	if (path)
		end = memcpy(end, path->data + skip, path->len - skip) + path->len - skip;
	*end = '\0';

	sb_for_each_entry(entry, paths)
		if (sb_entry_matches(entry, text))
			sb_verdict_add(verdict, entry);
}

bool sb_paths_pass(const struct sb_list *paths, struct sb_view *view)
{
	struct sb_verdict verdict = {};
	const struct sb_fact *fact, *dir;

	sb_for_each_fact(fact, view) {
		u8 slot = fact->slot;

		/* The working directory counts only as the start of a path. */
		if (fact->kind == SB_FACT_FILE && fact->key != AT_FDCWD)
			judge(paths, fact, NULL, &verdict);
		if (fact->kind != SB_FACT_STRING || !is_path(view, slot))
			continue;
		judge(paths, NULL, fact, &verdict);
		if (follows_dirfd(view, slot))
			dir = sb_fact_in(view, slot - 1, SB_FACT_FILE,
					 (int)view->call->args[slot - 1]);
		else
			dir = sb_fact_in(view, slot, SB_FACT_FILE, AT_FDCWD);
		if (dir && !is_absolute(fact))
			judge(paths, dir, fact, &verdict);
	}
	return sb_verdict_passes(verdict, paths);
}
