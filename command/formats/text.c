// SPDX-License-Identifier: GPL-2.0
/* Display text. Its marks say which parts the display options leave out; see shared/stream.h. */
#include "format.h"

static size_t length_to_mark(const char *text)
{
	size_t len = 0;

	while ((unsigned char)text[len] >= ' ')
		len++;
	return len;
}

/* Returns @marked without its marks. The result may be overwritten by the next call. */
static const char *unmarked(const char *marked, bool drops_prefixes)
{
	static GString *text;

	if (!marked[length_to_mark(marked)])
		return marked;
	text = text ? g_string_truncate(text, 0) : g_string_new(NULL);
	for (bool is_dropped = false;; marked++) {
		size_t len = length_to_mark(marked);

		if (!is_dropped)
			g_string_append_len(text, marked, (gssize)len);
		marked += len;
		if (!*marked)
			return text->str;
		is_dropped = drops_prefixes && *marked == SYSBEAUTY_MARK_PREFIX;
	}
}

/* Writes display text as a line has it. Text that is missing or empty is a "?". */
void put_text(FILE *file, const char *marked)
{
	fputs_unlocked(marked && *marked ? unmarked(marked, display.drops_prefixes) : "?", file);
}

/* Returns display text as JSON has it, until the next call; or NULL if it is missing or empty. */
const char *full_text(const char *marked)
{
	return marked && *marked ? unmarked(marked, false) : NULL;
}

/* Callers that were taken only for the symbols filter are not shown, and nor are notes on them. */
bool is_note_shown(const struct event *event, const char *note)
{
	return *note && (*note != SYSBEAUTY_MARK_CALLERS || (event->stack && display.depth));
}

bool is_argument_shown(const char *value)
{
	return display.shows_zeros || *value != SYSBEAUTY_MARK_ZERO;
}

/* The result may be overwritten by the next call. */
const char *call_name(const struct call *call)
{
	static char name[sizeof("syscall_-2147483648")];

	if (call->name->id || !is(call->name->text, SYSBEAUTY_UNNAMED_CALL))
		return call->name->text;
	snprintf(name, sizeof(name), "syscall_%d", call->number);
	return name;
}
