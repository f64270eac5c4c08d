// SPDX-License-Identifier: GPL-2.0
/*
 * Matches names that differ only in what no two runs share: ids, times, temporary names and the
 * working directory. A text that both runs have stands for itself. Any other is replaced by its
 * pattern, in which those parts are a "*".
 */
#include "changes.h"

/* mkstemp() and its like put at least this many random characters into a name. */
#define RANDOM_MIN		6
#define EXTENSION_MAX		5
/* A number this long is a time or a random one, and so is a run of hex digits and dashes. */
#define TIME_DIGITS_MIN		10
#define RANDOM_HEX_MIN		16
#define FIRST_EPHEMERAL_PORT	32768

#define DIGITS			"0123456789"

struct vocabulary {
	GHashTable *texts;	/* a set of the run's names and outcomes */
	GHashTable *temporary;	/* a set of the components that only it created */
	GHashTable *known;	/* patterns by text */
};

struct patterns {
	const struct run *runs;
	struct vocabulary of[NR_SIDES];
	GString *pattern, *word;
};

static void find_temporary(struct patterns *patterns, enum side side)
{
	const struct observation *seen;
	char *name;

	for_each_value(name, patterns->runs[side].created)
		if (strlen(name) >= RANDOM_MIN)
			add_to_set(patterns->of[side].temporary, name);
	for_each_pointer(seen, patterns->runs[!side].observations)
		if (seen->topic == FILES)
			g_hash_table_remove(patterns->of[side].temporary, basename(seen->name));
}

struct patterns *patterns_create(const struct run *runs)
{
	struct patterns *patterns = g_new(struct patterns, 1);
	const struct observation *seen;
	const struct spending *spending;

	patterns->runs = runs;
	patterns->pattern = g_string_new(NULL);
	patterns->word = g_string_new(NULL);
	for (enum side side = GOOD; side < NR_SIDES; side++) {
		patterns->of[side].texts = g_hash_table_new(NULL, NULL);
		patterns->of[side].known = g_hash_table_new(NULL, NULL);
		patterns->of[side].temporary = g_hash_table_new(g_str_hash, g_str_equal);
		for_each_pointer(seen, runs[side].observations) {
			add_to_set(patterns->of[side].texts, seen->name);
			if (seen->is_text)
				add_to_set(patterns->of[side].texts, seen->outcome);
		}
		for_each_value(spending, runs[side].spendings)
			add_to_set(patterns->of[side].texts, spending->name);
		find_temporary(patterns, side);
	}
	return patterns;
}

void patterns_destroy(struct patterns *patterns)
{
	for (enum side side = GOOD; side < NR_SIDES; side++) {
		g_hash_table_unref(patterns->of[side].texts);
		g_hash_table_unref(patterns->of[side].known);
		g_hash_table_unref(patterns->of[side].temporary);
	}
	g_string_free(patterns->pattern, true);
	g_string_free(patterns->word, true);
	g_free(patterns);
}

static bool is_in_word(char c)
{
	return g_ascii_isalnum(c) || (c && strchr("._+-", c));
}

/* The ids of both runs count, so that a number which never changes has one pattern in both. */
static bool is_id(const struct patterns *patterns, const char *digits)
{
	void *id = GINT_TO_POINTER(strtol(digits, NULL, 10));

	return id && (g_hash_table_contains(patterns->runs[GOOD].ids, id) ||
		      g_hash_table_contains(patterns->runs[BAD].ids, id));
}

/* These are the names of mktemp(1) and of Python, which may have been made before the run. */
static bool looks_temporary(const char *word)
{
	return g_pattern_match_simple("tmp.??????????", word) ||
	       (g_pattern_match_simple("tmp????????", word) && !strchr(word, '.'));
}

static void add_word(const struct patterns *patterns, enum side side, const char *word)
{
	const char *extension = strrchr(word, '.');
	GString *pattern = patterns->pattern;

	if (g_hash_table_contains(patterns->of[side].temporary, word) || looks_temporary(word)) {
		g_string_append_c(pattern, '*');
		if (extension && strlen(extension) <= EXTENSION_MAX && !strpbrk(extension, DIGITS))
			g_string_append(pattern, extension);
		return;
	}
	for (size_t len; *word; word += len) {
		size_t hex = strspn(word, DIGITS "abcdef-"), digits = strspn(word, DIGITS);

		len = hex >= RANDOM_HEX_MIN ? hex : digits ?: 1;
		if (hex >= RANDOM_HEX_MIN || digits >= TIME_DIGITS_MIN ||
		    (digits && is_id(patterns, word)))
			g_string_append_c(pattern, '*');
		else
			g_string_append_len(pattern, word, (gssize)len);
	}
}

/* Returns what follows the run's own working directory at the start of @text, or NULL. */
static const char *after_directory(const struct run *runs, enum side side, const char *text)
{
	const char *own = runs[side].directory, *other = runs[!side].directory;
	const char *rest = own && other && own != other && own[1] ? after(text, own) : NULL;

	return rest && !is_in_word(*rest) ? rest : NULL;
}

static void add_text(const struct patterns *patterns, enum side side, const char *text)
{
	for (const char *at = text; *at;) {
		const char *rest = at == text || !is_in_word(at[-1]) ?
				   after_directory(patterns->runs, side, at) : NULL;
		size_t len = 0;

		while (is_in_word(at[len]))
			len++;
		if (rest) {
			g_string_append(patterns->pattern, "$PWD");
			len = rest - at;
		} else if (len) {
			g_string_append_len(g_string_truncate(patterns->word, 0), at, (gssize)len);
			add_word(patterns, side, patterns->word->str);
		} else {
			g_string_append_c(patterns->pattern, at[len++]);
		}
		at += len;
	}
}

/* An IP address stays as it is, and so does its port unless the kernel may have chosen that. */
static void add_endpoint(GString *pattern, const char *text, const char *port)
{
	if (strtol(port, NULL, 10) < FIRST_EPHEMERAL_PORT)
		g_string_append(pattern, text);
	else
		g_string_append_c(g_string_append_len(pattern, text, port - text), '*');
}

/* Returns what @text, which is interned and of the run on that side, is compared as. */
const char *pattern_of(struct patterns *patterns, enum side side, const char *text, bool is_peer)
{
	const char *pattern, *port;

	if (g_hash_table_contains(patterns->of[!side].texts, text))
		return text;
	pattern = g_hash_table_lookup(patterns->of[side].known, text);
	if (pattern)
		return pattern;
	g_string_truncate(patterns->pattern, 0);
	port = is_peer && !strpbrk(text, "/@") ? after(strrchr(text, ':'), ":") : NULL;
	if (port)
		add_endpoint(patterns->pattern, text, port);
	else
		add_text(patterns, side, text);
	pattern = intern(patterns->runs, patterns->pattern->str);
	g_hash_table_insert(patterns->of[side].known, (void *)text, (void *)pattern);
	return pattern;
}
