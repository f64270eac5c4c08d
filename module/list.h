/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_LIST_H
#define SB_LIST_H

#include <linux/types.h>

struct sb_entry {
	const char *word;
	bool negated;
	bool is_glob;
};

/* A parameter's comma-separated value. It is freed a grace period after it is replaced. */
struct sb_list {
	/* What the filter compiled from it, which goes when the list does. */
	void *rule;
	void (*free_rule)(const void *rule);
	bool has_plain;
	unsigned int more_users;	/* sb_list_free() must be called this many more times */
	unsigned int count;
	struct sb_entry entries[];
};

#define sb_for_each_entry(entry, list) \
	for ((entry) = (list)->entries; (entry) < (list)->entries + (list)->count; (entry)++)

/* A subject passes a list if it matches a plain entry, or there is none, and no negated one. */
struct sb_verdict {
	bool wanted;
	bool excluded;
};

static inline void sb_verdict_add(struct sb_verdict *verdict, const struct sb_entry *matched)
{
	if (matched->negated)
		verdict->excluded = true;
	else
		verdict->wanted = true;
}

static inline bool sb_verdict_passes(struct sb_verdict verdict, const struct sb_list *list)
{
	return (verdict.wanted || !list->has_plain) && !verdict.excluded;
}

struct sb_list *sb_list_parse(const char *text, bool split);
void sb_list_free(struct sb_list *list);
void *sb_list_alloc_rule(struct sb_list *list, size_t size);
void sb_list_fold_case(struct sb_list *list, bool upper);
bool sb_entry_matches(const struct sb_entry *entry, const char *subject);

/* Log why the parameter being set refuses @word. Returns -EINVAL. */
int sb_refuse(const char *word, const char *reason);

#endif
