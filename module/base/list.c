// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>
#include <linux/glob.h>
#include <linux/overflow.h>
#include <linux/string.h>
#include <linux/string_helpers.h>

#include "budget.h"
#include "list.h"
#include "memory.h"

#define BLANKS	" \t"
#define SPECIAL	"*?[\\"

#define ENTRY_COST	40
#define BYTE_COST	7
/* In glob_match(): a character of the pattern, and an attempt that fails at its first. */
#define STEP_COST	16
#define ATTEMPT_COST	32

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

/* The characters of the pattern that glob_match() takes in one step, and those that it looks at. */
static size_t step_at(const char *at, size_t *looked_at)
{
	const char *close = NULL;

	*looked_at = *at == '\\' && at[1] ? 2 : 1;
	if (*at != '[')
		return *looked_at;
	if (at[1] && (at[1] != '!' || at[2]))
		close = strchr(at + 2 + (at[1] == '!'), ']');
	*looked_at = close ? close + 1 - at : strlen(at);
	return close ? *looked_at : 1;
}

void sb_entry_init(struct sb_entry *entry, const char *word, bool negated)
{
	size_t run = 0, looked_at;
	const char *at;

	*entry = (struct sb_entry){
		.word = word, .negated = negated, .is_glob = strpbrk(word, SPECIAL),
		.len = strlen(word), .head = strcspn(word, SPECIAL),
	};
	for (at = word + entry->head; *at;) {
		entry->tail = strchr(SPECIAL, *at) ? 0 : entry->tail + 1;
		if (*at == '*') {
			run = 0;
			if (*++at)
				entry->starts |= strchr("?[\\", *at) ? U64_MAX : BIT_ULL(*at & 63);
			continue;
		}
		at += step_at(at, &looked_at);
		run += looked_at;
		entry->stride = max_t(size_t, entry->stride, run);
	}
}

static int add_entry(struct sb_list *list, char *word)
{
	bool negated = *word == '!';

	if (negated)
		word = trim(word + 1);
	if (!*word)
		return sb_refuse(negated ? "!" : ",", "an entry is empty");
	unescape(word);
	sb_entry_init(&list->entries[list->count++], word, negated);
	list->has_plain |= !negated;
	list->has_negated |= negated;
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

/* glob_match() goes back only to the last star, so it makes one attempt for each character. */
static bool afford_glob(const struct sb_entry *entry, const struct sb_subject *subject)
{
	size_t len = entry->starts ? subject->len - entry->head : 0, long_attempts = 1, i;

	if (!sb_afford(subject->work, len * ATTEMPT_COST + entry->len * STEP_COST, subject->mark))
		return false;
	for (i = 0; i < len; i++)
		long_attempts += entry->starts >> (subject->text[entry->head + i] & 63) & 1;
	return sb_afford(subject->work, long_attempts * entry->stride * STEP_COST, subject->mark);
}

static bool has_bytes(const struct sb_subject *subject, size_t at, const char *bytes, size_t len)
{
	size_t i;

	for (i = 0; i < len && subject->text[at + i] == bytes[i]; i++)
		;
	*subject->work += BYTE_COST * i;
	return i == len;
}

/* As sb_entry_matches(), for a probe. Past the budget, the verdict becomes unsure. */
void sb_entry_try(const struct sb_entry *entry, const struct sb_subject *subject,
		  struct sb_verdict *verdict)
{
	size_t head = entry->head, tail = entry->tail;

	/* Comparing bytes is paid for afterwards, since it mostly ends at the first. */
	if (!sb_afford(subject->work, 2 * ENTRY_COST,
		       subject->mark - 2 * BYTE_COST * min_t(size_t, entry->len, subject->len))) {
		verdict->unsure = true;
		return;
	}
	if (subject->len == entry->len && has_bytes(subject, 0, entry->word, entry->len)) {
		sb_verdict_add(verdict, entry);
		return;
	}
	if (!entry->is_glob || subject->len < head + tail ||
	    !has_bytes(subject, subject->len - tail, entry->word + entry->len - tail, tail) ||
	    !has_bytes(subject, 0, entry->word, head))
		return;
	if (!afford_glob(entry, subject))
		verdict->unsure = true;
	else if (glob_match(entry->word + head, subject->text + head))
		sb_verdict_add(verdict, entry);
}

void sb_list_try(const struct sb_list *list, const struct sb_subject *subject,
		 struct sb_verdict *verdict)
{
	const struct sb_entry *entry;

	if (!sb_afford(subject->work, ENTRY_COST + list->count * 12, subject->mark)) {
		verdict->unsure = true;
		return;
	}
	sb_for_each_entry(entry, list) {
		/* Most entries of a long list end here. */
		if (!entry->is_glob && entry->len != subject->len)
			continue;
		sb_entry_try(entry, subject, verdict);
		if (sb_verdict_is_final(*verdict, list))
			return;
		if (*subject->work + 2 * ENTRY_COST > subject->mark) {
			verdict->unsure = true;
			return;
		}
	}
}
