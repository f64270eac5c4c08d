// SPDX-License-Identifier: GPL-2.0
#include "list.h"

#define BLANKS	" \t\r\n"

/* A comma within the brackets of a name such as f(int, char) ends nothing. */
static char *take_word(const char **text)
{
	char *word = xstrdup(*text), *to = word;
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

/* An entry that the module would refuse as empty is there, with an empty word. */
struct list list_parse(const char *text)
{
	struct list list = {};

	while (*(text += strspn(text, BLANKS))) {
		bool is_negated = *text == '!';

		text += is_negated;
		text += strspn(text, BLANKS);
		append(list.entries, list.count) =
			(struct list_entry){ take_word(&text), is_negated };
		list.nr_plain += !is_negated;
	}
	return list;
}

void list_free(struct list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->entries[i].word);
	free(list->entries);
	*list = (struct list){};
}
