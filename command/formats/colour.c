// SPDX-License-Identifier: GPL-2.0
/*
 * Colours the lines that docs/lines.md describes. It only inserts escape codes, so no text is lost
 * if it parses a line wrongly.
 */
#include "format.h"

static const char *add_part(GString *text, const char *colour, const char *from, const char *to)
{
	if (to > from)
		g_string_append_printf(text, "%s%.*s%s", colour, (int)(to - from), from,
				       *colour ? PLAIN : "");
	return to;
}

/* Returns what follows the ")" that ends the arguments. */
static const char *end_of_arguments(const char *at)
{
	bool is_in_string = false;

	for (; *at; at++) {
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '"')
			is_in_string = !is_in_string;
		else if (!is_in_string && (after(at, ") = ") || after(at, ") ...")))
			return at + 1;
	}
	return at;
}

static void add_call(GString *text, const char *at)
{
	const char *bracket = strchr(at, '('), *end = at + strlen(at);
	const char *name = memrchr(at, ' ', bracket - at) ?: at;
	const char *result = end_of_arguments(bracket), *notes = strstr(result, " [") ?: end;

	at = add_part(text, "", at, name);
	at = add_part(text, BOLD, at, bracket);
	at = add_part(text, "", at, result);
	at = add_part(text, after(at, " = -1 E") ? RED : after(at, " ...") ? YELLOW : "", at,
		      notes);
	add_part(text, CYAN, at, end);
}

/* Returns what follows the start time and the duration of an event's line, or NULL. */
static const char *end_of_times(const char *line)
{
	const char *at = line + strspn(line, " ");

	if (!display.is_brief) {
		at = strstr(line, "): ");
		return at ? at + strlen("):") : NULL;
	}
	if (*at != '-' && !g_ascii_isdigit(*at))
		return NULL;
	at = strchrnul(at, ' ');
	at = strchrnul(at + strspn(at, " "), ' ');
	return *at && !g_ascii_isdigit(at[-1]) ? at : NULL;
}

void add_in_colour(GString *text, const char *line)
{
	const char *end = line + strlen(line), *head = end_of_times(line);

	if (after(line, "CPU:") || after(line, "DEADLOCK")) {
		add_part(text, RED, line, end);
	} else if (*line == '#') {
		add_part(text, YELLOW, line, end);
	} else if (!head) {
		add_part(text, after(line, "name ") || after(line, "    pid ") ? BOLD : "", line,
			 end);
	} else {
		const char *at = add_part(text, DIM, line, head), *bracket = strchrnul(at, '(');
		const char *mark = strstr(at, " --- ") ?: strstr(at, " +++ ");

		if (*bracket && (!mark || mark > bracket))
			add_call(text, at);
		else
			add_part(text, YELLOW, at, end);
	}
	g_string_append_c(text, '\n');
}
