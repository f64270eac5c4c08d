// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "module_words.h"
#include "words.h"

#define WORD_MAX	48
#define LAST_ERRNO	200

const struct parameter parameters[] = { PARAMETERS {} };
const char version[] = VERSION, syscall_names[] = SYSCALLS, short_names[] = SHORT_NAMES;

const char *parameter_names(void)
{
	static char *names;

	if (!names) {
		names = xstrdup("min_duration buffer_size");
		for (const struct parameter *each = parameters; each->name; each++)
			names = reconcat(names, names, " ", each->name, NULL);
	}
	return names;
}

static const char *error_names(void)
{
	static char *names;

	if (!names) {
		names = xstrdup("any");
		for (int number = 1; number < LAST_ERRNO; number++)
			if (strerrorname_np(number))
				names = reconcat(names, names, " ", strerrorname_np(number), NULL);
	}
	return names;
}

/* Those that are the same on any machine. */
const char *values_of(const char *parameter)
{
	if (is(parameter, "syscalls"))
		return "all " CLASSES SYSCALLS;
	if (is(parameter, "ops"))
		return FUTEX_OPS;
	if (is(parameter, "errors"))
		return error_names();
	for (const struct parameter *each = parameters; each->name; each++)
		if (is(parameter, each->name))
			return each->choices;
	return "";
}

static size_t next_word(const char **words)
{
	*words += strspn(*words, " ");
	return strcspn(*words, " ");
}

bool is_among(const char *word, const char *words)
{
	for (size_t len; (len = next_word(&words)); words += len)
		if (len == strlen(word) && !memcmp(word, words, len))
			return true;
	return false;
}

/* @class has its %. */
bool is_in_class(const char *call, const char *class)
{
	char member[2 * WORD_MAX];

	snprintf(member, sizeof(member), "%s%s", call, is(class, "%net") ? "%network" : class);
	return is_among(member, CLASS_MEMBERS) ||
	       (is(class, "%io_uring") && after(call, "io_uring:"));
}

/* Slips of the hand between two words: a letter added, lost or changed, or two swapped. */
static size_t slips_between(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t slips[WORD_MAX + 1][WORD_MAX + 1] = {};

	for (size_t i = 0; i <= a_len; i++) {
		for (size_t j = 0; j <= b_len; j++) {
			size_t least = i + j;

			if (i && j)
				least = MIN(MIN(slips[i - 1][j], slips[i][j - 1]) + 1,
					    slips[i - 1][j - 1] +
					    (tolower(a[i - 1]) != tolower(b[j - 1])));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				least = MIN(least, slips[i - 2][j - 2] + 1);
			slips[i][j] = least;
		}
	}
	return slips[a_len][b_len];
}

/* The end of an error message, or "" if no word is near. It lasts until the next call. */
const char *suggestion_for(const char *word, const char *words)
{
	static char suggestion[WORD_MAX + sizeof("; did you mean ?")];
	size_t typed = strlen(word), least = MAX(typed / 3, 1) + 1;

	*suggestion = '\0';
	for (size_t len; typed <= WORD_MAX && (len = next_word(&words)); words += len) {
		size_t slips = len <= WORD_MAX ? slips_between(word, typed, words, len) : least;

		if (slips < least) {
			least = slips;
			snprintf(suggestion, sizeof(suggestion), "; did you mean %.*s?", (int)len,
				 words);
		}
	}
	return suggestion;
}
