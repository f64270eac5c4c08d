// SPDX-License-Identifier: GPL-2.0
/* Display text. Its marks say which parts the display options leave out; see shared/stream.h. */
#include "format.h"
#include "shared/brief.h"

static size_t length_to_mark(const char *text)
{
	size_t len = 0;

	while ((unsigned char)text[len] >= ' ')
		len++;
	return len;
}

/*
 * Returns @marked without its marks, and without what @how leaves out; see sysbeauty_unmark(). The
 * result may be overwritten by the next call.
 */
static const char *unmarked(const char *marked, unsigned int how)
{
	static GString *text;
	size_t len = length_to_mark(marked);

	if (!marked[len])
		return marked;
	len += strlen(marked + len);
	text = text ?: g_string_new(NULL);
	if (text->len < len)
		g_string_set_size(text, len);
	text->str[sysbeauty_unmark(text->str, marked, len, how)] = '\0';
	return text->str;
}

/* Returns display text as a line has it, until the next call. Missing or empty text is a "?". */
const char *line_text(const char *marked)
{
	if (!marked || !*marked)
		return "?";
	return unmarked(marked, (display.drops_prefixes ? SYSBEAUTY_WITHOUT_PREFIXES : 0) |
				(display.is_brief ? SYSBEAUTY_BRIEF : 0));
}

void put_text(FILE *file, const char *marked)
{
	fputs_unlocked(line_text(marked), file);
}

/* Returns display text as JSON has it, until the next call; or NULL if it is missing or empty. */
const char *full_text(const char *marked)
{
	return marked && *marked ? unmarked(marked, 0) : NULL;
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
