// SPDX-License-Identifier: GPL-2.0
/*
 * What is particular to brief lines. The types write the same text as for a full line, with marks,
 * and shared/brief.h leaves out what those mark.
 */
#include "output.h"

#define START_WIDTH	6

static bool reads_as(const char *text, const char *end, const char *word)
{
	return end - text == strlen(word) && !memcmp(text, word, end - text);
}

static bool is_minor(const struct sb_printer *p, u8 brief, const struct sb_type *type,
		     const char *text)
{
	const struct sb_call *call = p->view.call;
	const char *end = p->out.pos;

	if (sb_has_faulted(call))
		return false;
	/* With these errors, a size that is normally of no interest may be the reason. */
	if (brief & SB_MINOR)
		return !sb_failed(call) || (call->ret != -EINVAL && call->ret != -ERANGE);
	if (reads_as(text, end, "0"))
		return brief & SB_IF_SET || type->print == sb_print_flags;
	if (brief & SB_IF_SET)
		return reads_as(text, end, "-1");
	/* The address of hidden data, or of output that was not filled in. */
	return (type->flags & SB_BUFFER || (type->capture_out && !type->capture)) &&
	       end - text > 2 && !memcmp(text, "0x", 2);
}

/* Marks the value that has just been written at @text, if brief lines leave its argument out. */
void sb_mark_if_minor(struct sb_printer *p, u8 brief, const struct sb_type *type, char *text)
{
	if (p->out.pos < p->out.end && is_minor(p, brief, type, text))
		sb_mark_written(p, text, p->out.pos, SYSBEAUTY_MARK_DETAIL);
}

/**
 * sb_shorten_argument() - give the argument that has just been written its brief form
 * @p: the printer
 * @start: where the argument begins, with its comma if it has one
 * @value: where its value begins
 */
void sb_shorten_argument(struct sb_printer *p, char *start, char *value)
{
	size_t len;

	if (p->out.pos >= p->out.end)
		return;
	len = sysbeauty_unmark(value, value, p->out.pos - value, SYSBEAUTY_BRIEF);
	switch (sysbeauty_form_of(&p->brief_call, value, len)) {
	case SYSBEAUTY_LEFT_OUT:
		p->out.pos = start;
		break;
	case SYSBEAUTY_UNNAMED:
		start += *start == ',' ? strlen(", ") : 0;
		p->out.pos = memmove(start, value, len) + len;
		break;
	case SYSBEAUTY_NAMED:
		p->out.pos = value + len;
		break;
	}
}

/* Writes milliseconds with one decimal. A call can have begun before the instance's start. */
void sb_put_time_since_start(struct sb_printer *p, u64 ns, unsigned int width)
{
	const u64 tenth = NSEC_PER_MSEC / 10;
	char text[24];
	u64 tenths;

	if (ns >= p->options.start) {
		sb_put_ms(&p->out, ns - p->options.start, width + 2);
		p->out.pos -= 2;
		return;
	}
	tenths = (p->options.start - ns) / tenth;
	snprintf(text, sizeof(text), "-%llu.%llu", tenths / 10, tenths % 10);
	sb_printf(&p->out, "%*s", width, text);
}

/* Writes all that stands before the name of the viewed call. */
void sb_print_brief_head(struct sb_printer *p, u64 duration)
{
	const struct sb_call *call = p->view.call;
	char text[] = "     ? ";

	sb_print_time(p, call->start, START_WIDTH);
	if (!(call->flags & SB_CALL_UNSEEN))
		sysbeauty_write_duration(text + 1, duration);
	sb_put(&p->out, text, sizeof(text) - 1);
	sb_put_thread(&p->out, call->comm, call->tid);
	sb_putc(&p->out, ' ');
}
