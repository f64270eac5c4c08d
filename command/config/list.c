// SPDX-License-Identifier: GPL-2.0
#include "list.h"

#define BLANKS	" \t\r\n"

/*
 * Returns a copy of the next word of the list, and advances *@text past it and its comma. A comma
 * that is escaped, or inside brackets as in f(int, char), does not end the word.
 */
static char *take_word(const char **text)
{
	char *word = g_strdup(*text), *to = word;
	const char *at = *text;
	int depth = 0;

	for (; *at && (*at != ',' || depth > 0); at++) {
		if (after(at, "\\,") || after(at, "\\!"))
			at++;
		else if (*at == '\\' && at[1])
			*to++ = *at++;
		else if ((*at == '(' && strchr(at, ')')) || (*at == '<' && strchr(at, '>')))
			depth++;
		else if (*at == ')' || *at == '>')
			depth = MAX(depth - 1, 0);
		*to++ = *at;
	}
	while (to > word && strchr(BLANKS, to[-1]))
		to--;
	*to = '\0';
	*text = at + !!*at;
	return word;
}

static void release_entry(void *entry)
{
	g_free(((struct list_entry *)entry)->word);
}

/* An empty entry, which the module would reject, is kept in the list with an empty word. */
GArray *list_parse(const char *text)
{
	GArray *list = g_array_new(false, false, sizeof(struct list_entry));

	g_array_set_clear_func(list, release_entry);
	while (text && *(text += strspn(text, BLANKS))) {
		struct list_entry entry = { .is_negated = *text == '!' };

		text += entry.is_negated;
		text += strspn(text, BLANKS);
		entry.word = take_word(&text);
		g_array_append_val(list, entry);
	}
	return list;
}

/*
 * Returns true if at least one entry is not negated. A list without such an entry selects
 * everything that it does not exclude.
 */
bool list_has_plain_entry(const GArray *list)
{
	const struct list_entry *entry;

	for_each_element(entry, list)
		if (!entry->is_negated)
			return true;
	return false;
}
