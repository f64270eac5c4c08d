// SPDX-License-Identifier: GPL-2.0
/* Colour for the lines of docs/lines.md. It only adds codes, so a wrong guess loses nothing. */
#include "format.h"

static const char *put_part(FILE *file, const char *colour, const char *from, const char *to)
{
	if (to > from)
		fprintf(file, "%s%.*s%s", colour, (int)(to - from), from, *colour ? PLAIN : "");
	return to;
}

/* What follows the ")" that ends the arguments. */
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

static void put_call(FILE *file, const char *at)
{
	const char *bracket = strchr(at, '('), *end = at + strlen(at);
	const char *name = memrchr(at, ' ', bracket - at) ?: at;
	const char *result = end_of_arguments(bracket), *notes = strstr(result, " [") ?: end;

	at = put_part(file, "", at, name);
	at = put_part(file, BOLD, at, bracket);
	at = put_part(file, "", at, result);
	at = put_part(file,
		      after(at, " = -1 E") ? RED :
		      after(at, " ...")	   ? YELLOW :
					     "",
		      at, notes);
	put_part(file, CYAN, at, end);
}

void put_in_colour(FILE *file, const char *line)
{
	const char *end = line + strlen(line), *head = strstr(line, "): ");

	if (after(line, "CPU:") || after(line, "DEADLOCK")) {
		put_part(file, RED, line, end);
	} else if (*line == '#') {
		put_part(file, YELLOW, line, end);
	} else if (!head) {
		put_part(file, after(line, "name ") || after(line, "    pid ") ? BOLD : "", line,
			 end);
	} else {
		const char *at = put_part(file, DIM, line, head + 2), *bracket = strchrnul(at, '(');
		const char *mark = strstr(at, " --- ") ?: strstr(at, " +++ ");

		if (*bracket && (!mark || mark > bracket))
			put_call(file, at);
		else
			put_part(file, YELLOW, at, end);
	}
	fputc('\n', file);
}
