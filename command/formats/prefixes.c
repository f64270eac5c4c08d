// SPDX-License-Identifier: GPL-2.0
/* show_prefix=N for a recording, which has the long names. */
#include <ctype.h>

#include "base/map.h"
#include "format.h"
#include "words.h"

/* NULL if @name has none. */
static const char *short_form(const char *name, size_t len)
{
	static struct map forms;

	for (const char *at = forms.count ? "" : short_names; *at; at += strcspn(at, " ") + 1) {
		const char *form = strchr(at, ':') + 1;

		map_add(&forms, (struct key){ at, form - 1 - at },
			xstrndup(form, strcspn(form, " ")));
	}
	return map_find(&forms, (struct key){ name, len });
}

/* A string, an fd's path and a thread's name are the program's, and stay as they are. */
static bool starts_quote(const char *start, const char *text)
{
	if (*text == '<')
		return text[1] != '<' && (text == start || text[-1] != '<') &&
		       !after(text, "<NETLINK:[");
	return *text == '"' ||
	       (*text == '(' && text - start > 1 && text[-1] == ' ' && isdigit(text[-2]));
}

static size_t length_of_quoted(const char *text)
{
	const char *end = *text == '"' ? "\"" : *text == '<' ? ">" : ")";
	size_t len = 1;

	while (text[len] && text[len] != *end)
		len += text[len] == '\\' && text[len + 1] ? 2 : 1;
	return len + !!text[len];
}

void put_value_text(FILE *file, const char *text)
{
	const char *start = text;

	while (display.drops_prefixes && *text) {
		size_t len = 0;
		const char *form;

		while (isalnum(text[len]) || text[len] == '_')
			len++;
		form = len ? short_form(text, len) : NULL;
		/* These are in no table of the module's source. */
		if (after(text, "SIGRT_") || after(text, "IORING_OP_")) {
			text += strlen(*text == 'S' ? "SIG" : "IORING_");
			continue;
		}
		if (after(text, "PERF_EVENT_IOC_")) {
			fputs("PERF_", file);
			text += strlen("PERF_EVENT_IOC_");
			continue;
		}
		len = starts_quote(start, text) ? length_of_quoted(text) : len ?: 1;
		fprintf(file, "%.*s", form ? INT_MAX : (int)len, form ?: text);
		text += len;
	}
	fputs(text, file);
}
