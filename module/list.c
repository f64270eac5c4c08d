// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>
#include <linux/glob.h>
#include <linux/overflow.h>
#include <linux/string_helpers.h>

#include "list.h"
#include "memory.h"

#define BLANKS	" \t"

/* End the entry that begins at @text, and return the next one or NULL. */
static char *split_entry(char *text)
{
	for (; *text; text++) {
		if (*text == '\\' && text[1]) {
			text++;
		} else if (*text == ',') {
			*text = '\0';
			return text + 1;
		}
	}
	return NULL;
}

/* Not strim(), for which 0xa0 is a space even as the last byte of a UTF-8 character. */
static char *trim(char *word)
{
	size_t len = strlen(word);

	while (len && strchr(BLANKS, word[len - 1]))
		word[--len] = '\0';
	return word + strspn(word, BLANKS);
}

/* Other backslashes stay, for glob_match(). */
static void unescape(char *word)
{
	char *to = word;

	for (; *word; word++) {
		if (*word == '\\' && (word[1] == ',' || word[1] == '!'))
			word++;
		else if (*word == '\\' && word[1])
			*to++ = *word++;
		*to++ = *word;
	}
	*to = '\0';
}

static int add_entry(struct sb_list *list, char *word)
{
	struct sb_entry *entry = &list->entries[list->count++];

	entry->negated = *word == '!';
	if (entry->negated)
		word = trim(word + 1);
	if (!*word)
		return sb_refuse(entry->negated ? "!" : ",", "an entry is empty");
	unescape(word);
	entry->word = word;
	entry->is_glob = strpbrk(word, "*?[\\");
	list->has_plain |= !entry->negated;
	return 0;
}

/* Unless @split, all of @text is one plain entry. */
struct sb_list *sb_list_parse(const char *text, bool split)
{
	size_t len = strlen(text), most = len / 2 + 1;
	struct sb_list *list = sb_alloc(struct_size(list, entries, most) + len + 1);
	char *word, *next;
	int err;

	if (!list)
		return ERR_PTR(-ENOMEM);
	word = memcpy(&list->entries[most], text, len);
	if (!split) {
		list->entries[0].word = word;
		list->count = !!len;
		return list;
	}
	for (; word; word = next) {
		next = split_entry(word);
		word = trim(word);
		if (!*word && !next)
			break;
		err = add_entry(list, word);
		if (err) {
			sb_free(list);
			return ERR_PTR(err);
		}
	}
	return list;
}

void sb_list_free(struct sb_list *list)
{
	if (list && list->more_users) {
		list->more_users--;
		return;
	}
	if (list && list->rule)
		list->free_rule(list->rule);
	sb_free(list);
}

void *sb_list_alloc_rule(struct sb_list *list, size_t size)
{
	list->free_rule = sb_free;
	list->rule = sb_alloc(size);
	return list->rule;
}

void sb_list_fold_case(struct sb_list *list, bool upper)
{
	const struct sb_entry *entry;

	sb_for_each_entry(entry, list) {
		if (upper)
			string_upper((char *)entry->word, entry->word);
		else
			string_lower((char *)entry->word, entry->word);
	}
}

/* A name that only looks like a glob, such as a[1], matches itself too. */
bool sb_entry_matches(const struct sb_entry *entry, const char *subject)
{
	return !strcmp(entry->word, subject) ||
	       (entry->is_glob && glob_match(entry->word, subject));
}
