// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <signal.h>

#include "calls.h"
#include "words.h"

#define WORD_MAX	48
#define LAST_ERRNO	200
/* The kernel's first real-time signal. The C library's SIGRTMIN is higher. */
#define FIRST_REAL_TIME	32

#define BOOL			"Y N"
#define EITHER(first, second)	(first " " second)
#define ONE_OF_THREE(a, b, c)	(a " " b " " c)
#define NUMBER(...)		""
#define LIST(...)		""
#define IDS(...)		""
#define ALIAS(...)
#define PARAMETER(name, help, choices, ...) \
	g_array_append_vals(all, &(struct parameter){ #name, help, choices }, 1)

const char version[] = G_STRINGIFY(VERSION);

/* Returns the array of all parameters, which ends with an entry whose name is NULL. */
const struct parameter *all_parameters(void)
{
	static GArray *all;

	if (!all) {
		all = g_array_new(true, false, sizeof(struct parameter));
#include "shared/parameters.def"
	}
	return (const void *)all->data;
}

static void add_word(GString *words, const char *word)
{
	g_string_append(g_string_append_c(words, ' '), word);
}

const char *parameter_names(void)
{
	static GString *names;

	if (!names) {
		names = g_string_new("min_duration min_gap buffer_size");
		for (const struct parameter *each = all_parameters(); each->name; each++)
			add_word(names, each->name);
	}
	return names->str;
}

static const char *error_names(void)
{
	static GString *names;

	if (!names) {
		names = g_string_new("any");
		for (int number = 1; number < LAST_ERRNO; number++)
			if (strerrorname_np(number))
				add_word(names, strerrorname_np(number));
	}
	return names->str;
}

static const char *call_and_class_names(void)
{
	static GString *names;

	if (!names) {
		names = g_string_new("all %net");
		for (size_t i = 0; i < nr_classes; i++)
			add_word(names, class_names[i]);
		for (size_t i = 0; i < nr_known_calls; i++)
			add_word(names, known_calls[i].name);
	}
	return names->str;
}

static const char *futex_operation_names(void)
{
	static const char *const operations[] = {
#define FUTEX_OPERATION(name)	G_STRINGIFY_ARG(name),
#include "shared/futex_ops.def"
		NULL
	};
	static char *names;

	names = names ?: g_strjoinv(" ", (char **)operations);
	return names;
}

/*
 * Returns the space-separated words that @parameter accepts, or "" if it has no fixed set. Values
 * that depend on the machine are not included.
 */
const char *values_of(const char *parameter)
{
	if (is(parameter, "syscalls"))
		return call_and_class_names();
	if (is(parameter, "ops"))
		return futex_operation_names();
	if (is(parameter, "errors"))
		return error_names();
	for (const struct parameter *each = all_parameters(); each->name; each++)
		if (is(parameter, each->name))
			return each->choices;
	return "";
}

/* Takes a signal's number, or its name with or without SIG. Returns the number, or else 0. */
int signal_named(const char *word)
{
	const char *name = word + (strncasecmp(word, "SIG", 3) ? 0 : 3);
	const char *digits = strncasecmp(name, "RT_", 3) ? word : name + 3;
	long number = 0;

	if (isdigit(*digits) && !digits[strspn(digits, "0123456789")] && strlen(digits) < 3)
		number = strtol(digits, NULL, 10) + (digits == word ? 0 : FIRST_REAL_TIME);
	else if (!strcasecmp(name, "RTMIN"))
		number = FIRST_REAL_TIME;
	else if (!strcasecmp(name, "IO"))
		number = SIGIO;
	for (int each = 1; each < FIRST_REAL_TIME; each++)
		if (!strcasecmp(name, sigabbrev_np(each) ?: "?"))
			number = each;
	return number < NSIG ? (int)number : 0;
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

/* Returns the edit distance: how many letters were added, lost, changed or swapped. */
static size_t edit_distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t edits[WORD_MAX + 1][WORD_MAX + 1] = {};

	for (size_t i = 0; i <= a_len; i++) {
		for (size_t j = 0; j <= b_len; j++) {
			size_t least = i + j;

			if (i && j)
				least = MIN(MIN(edits[i - 1][j], edits[i][j - 1]) + 1,
					    edits[i - 1][j - 1] +
					    (tolower(a[i - 1]) != tolower(b[j - 1])));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				least = MIN(least, edits[i - 2][j - 2] + 1);
			edits[i][j] = least;
		}
	}
	return edits[a_len][b_len];
}

/*
 * Returns "; did you mean X?" for the entry of @words that is closest to @word, or "" if none is
 * close. The result is valid until the next call.
 */
const char *suggestion_for(const char *word, const char *words)
{
	static char suggestion[WORD_MAX + sizeof("; did you mean ?")];
	size_t typed = strlen(word), least = MAX(typed / 3, 1) + 1;

	*suggestion = '\0';
	for (size_t len; typed <= WORD_MAX && (len = next_word(&words)); words += len) {
		size_t edits = len <= WORD_MAX ? edit_distance(word, typed, words, len) : least;

		if (edits < least) {
			least = edits;
			snprintf(suggestion, sizeof(suggestion), "; did you mean %.*s?", (int)len,
				 words);
		}
	}
	return suggestion;
}
