/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_LIST_H
#define SB_LIST_H

#include <linux/types.h>

struct sb_entry {
	const char *word;
	bool negated;
	bool is_glob;

	/* For sb_entry_try(): what bounds the cost of a match. */
	u16 len;
	u16 head;		/* literal characters at the start */
	u16 tail;		/* and at the end, if it is a glob */
	u32 stride;		/* the most that one attempt after a star can look at */
	u64 starts;		/* characters, modulo 64, at which such an attempt goes on */
};

/* A parameter's comma-separated value. It is freed a grace period after it is replaced. */
struct sb_list {
	/* What the filter compiled from it, which goes when the list does. */
	void *rule;
	void (*free_rule)(const void *rule);
	bool has_plain;
	bool has_negated;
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
	bool unsure;		/* a subject was not known, or too costly to try */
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

/* Could no further subject change it? */
static inline bool sb_verdict_is_final(struct sb_verdict verdict, const struct sb_list *list)
{
	return verdict.excluded || (verdict.wanted && !list->has_negated);
}

struct sb_list *sb_list_parse(const char *text, bool split);
void sb_list_free(struct sb_list *list);
void *sb_list_alloc_rule(struct sb_list *list, size_t size);
void sb_list_fold_case(struct sb_list *list, bool upper);
void sb_entry_init(struct sb_entry *entry, const char *word, bool negated);
bool sb_entry_matches(const struct sb_entry *entry, const char *subject);

/* A NUL-terminated text that a program chose, and the budget for matching it. */
struct sb_subject {
	const char *text;
	size_t len;
	int *work;
	int mark;
};

void sb_entry_try(const struct sb_entry *entry, const struct sb_subject *subject,
		  struct sb_verdict *verdict);
void sb_list_try(const struct sb_list *list, const struct sb_subject *subject,
		 struct sb_verdict *verdict);

/* refusal.c */
#define SB_REFUSAL_MAX	768

void sb_begin_setting(const char *name);
int sb_refuse(const char *word, const char *reason);
const char *sb_last_refusal(void);

#endif
