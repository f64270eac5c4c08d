// SPDX-License-Identifier: GPL-2.0
/* The syscalls parameter. */
#include <linux/bitmap.h>
#include <linux/string_helpers.h>

#include "base/compat.h"
#include "base/memory.h"
#include "filter.h"

static const char *const classes[] = SB_CLASS_NAMES;

static u32 class_of(const struct sb_entry *entry)
{
	/* strace has both names. */
	const char *name = strcmp(entry->word, "%net") ? entry->word : "%network";
	int class = match_string(classes, ARRAY_SIZE(classes), name);

	return class < 0 ? 0 : BIT(class);
}

static bool names_row(const struct sb_row *row, const void *entry)
{
	return sb_entry_matches(entry, row->name);
}

/* Entries are in lower case, and the names of io_uring's operations are not. */
static bool names_call(const struct sb_entry *entry, const struct sb_syscall *syscall)
{
	char name[32];

	if (!(syscall->flags & SB_IO_URING))
		return sb_entry_matches(entry, syscall->name.chars ?: "syscall_");
	strscpy(name, syscall->name.chars, sizeof(name));
	string_lower(name, name);
	return sb_entry_matches(entry, name);
}

/* Returns whether the entry means anything, here or on another kernel. */
static bool mark(const struct sb_entry *entry, struct sb_verdict *verdicts)
{
	bool all = !strcmp(entry->word, "all"), known = false;
	u32 class = class_of(entry);
	unsigned int id;

	for (id = 0; id < SB_NR_IDS; id++) {
		const struct sb_syscall *syscall = &sb_syscalls[id];

		if (all || syscall->flags & class || names_call(entry, syscall)) {
			sb_verdict_add(&verdicts[id], entry);
			known = true;
		}
	}
	return known || class || sb_any_row(names_row, entry);
}

static bool asks_for_operations(const struct sb_entry *entry)
{
	return !entry->negated &&
	       (class_of(entry) == SB_IO_URING || str_has_prefix(entry->word, "io_uring:"));
}

int sb_filter_set_syscalls(struct sb_filter *filter, struct sb_list *list)
{
	struct sb_verdict *verdicts = sb_alloc(SB_NR_IDS * sizeof(*verdicts));
	const struct sb_entry *entry;
	unsigned int id;
	int err = 0;

	if (!verdicts)
		return -ENOMEM;
	sb_list_fold_case(list, false);
	sb_for_each_entry(entry, list) {
		if (!SB_HAS_IO_URING && asks_for_operations(entry)) {
			err = sb_refuse(entry->word, "this kernel does not show its operations");
			break;
		}
		if (!mark(entry, verdicts)) {
			err = sb_refuse(entry->word, *entry->word == '%' ? "no such class" :
									   "no such syscall");
			break;
		}
		cond_resched();
	}
	for (id = 0; id < SB_NR_IDS && !err; id++)
		assign_bit(id, filter->selected, sb_verdict_passes(verdicts[id], list));
	sb_free(verdicts);
	return err;
}
