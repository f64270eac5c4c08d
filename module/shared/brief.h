/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns marked text into the text of a line. The module and the command both use these functions,
 * so their brief lines are the same. The module's types decide where the marks go.
 *
 * The file that includes this has to declare memcmp(), memcpy(), size_t and bool first.
 */
#ifndef SB_BRIEF_H
#define SB_BRIEF_H

#include "stream.h"

#define SYSBEAUTY_WITHOUT_PREFIXES	0x1
#define SYSBEAUTY_BRIEF			0x2

/* Returns the index just after the span that begins at @at, or @len if the text ends within it. */
static inline size_t sysbeauty_end_of_span(const char *text, size_t at, size_t len)
{
	size_t depth = 0;

	do {
		if (text[at] == SYSBEAUTY_MARK_END)
			depth--;
		else if ((unsigned char)text[at] < ' ')
			depth++;
	} while (++at < len && depth);
	return at;
}

/* The prefix that the flags which are being copied have shown so far. */
struct sysbeauty_prefix {
	const char *text;
	size_t len;
};

/*
 * Returns true if the prefix of @len bytes at @text repeats that of an earlier flag in the same
 * set. If not, it notes that the prefix is about to be copied to @to.
 */
static inline bool sysbeauty_repeats_prefix(struct sysbeauty_prefix *shown, const char *text,
					    size_t len, const char *to)
{
	if (len && len == shown->len && to[-1] == '|' && text[len - 1] == '_' &&
	    !memcmp(text, shown->text, len))
		return true;
	*shown = (struct sysbeauty_prefix){ to, len };
	return false;
}

/**
 * sysbeauty_unmark() - copy text without its marks, and without the spans that are left out
 * @to: the destination, with room for @len bytes. It may be @from.
 * @from: the marked text
 * @len: its length
 * @how: SYSBEAUTY_WITHOUT_PREFIXES, SYSBEAUTY_BRIEF, both or neither
 *
 * Text that was cut within a span has lost the span's end. If such a span is left out, "..."
 * takes its place, so that the cut still shows.
 *
 * Return: the length of the copy, which does not end in a NUL.
 */
static inline size_t sysbeauty_unmark(char *to, const char *from, size_t len, unsigned int how)
{
	struct sysbeauty_prefix prefix = {};
	size_t at = 0, done = 0;

	while (at < len) {
		char mark = from[at];
		bool is_left_out;
		size_t end;

		if ((unsigned char)mark >= ' ') {
			prefix.len = mark == ' ' ? 0 : prefix.len;
			to[done++] = from[at++];
			continue;
		}
		if (!how || (mark != SYSBEAUTY_MARK_PREFIX && mark != SYSBEAUTY_MARK_DETAIL &&
			     mark != SYSBEAUTY_MARK_REST)) {
			at++;
			continue;
		}
		end = sysbeauty_end_of_span(from, at, len);
		if (mark != SYSBEAUTY_MARK_PREFIX)
			is_left_out = how & SYSBEAUTY_BRIEF;
		else
			is_left_out = how & SYSBEAUTY_WITHOUT_PREFIXES ||
				      (from[end - 1] == SYSBEAUTY_MARK_END && end - at > 2 &&
				       sysbeauty_repeats_prefix(&prefix, from + at + 1,
								end - at - 2, to + done));
		if (is_left_out && end - at >= 3 &&
		    (mark == SYSBEAUTY_MARK_REST || from[end - 1] != SYSBEAUTY_MARK_END)) {
			memcpy(to + done, "...", 3);
			done += 3;
		}
		at = is_left_out ? end : at + 1;
	}
	return done;
}

/* How a brief line shows an argument. */
enum sysbeauty_form {
	SYSBEAUTY_LEFT_OUT,
	SYSBEAUTY_UNNAMED,
	SYSBEAUTY_NAMED,
};

/* What the form of a call's next argument depends on, besides its value. */
struct sysbeauty_brief_call {
	bool has_faulted;	/* it failed with EFAULT, so a NULL may be the reason */
	bool follows_null;	/* the argument before was NULL, and has been left out */
};

/* Returns true for a number or an address that has no file, symbol or thread's name after it. */
static inline bool sysbeauty_is_bare_number(const char *text, size_t len)
{
	size_t at = 0;

	if (!len || (*text != '-' && *text != '?' && (*text < '0' || *text > '9')))
		return false;
	while (at < len && text[at] != '<' && text[at] != ' ')
		at++;
	return at == len || (text[at] == ' ' && (at + 1 == len || text[at + 1] != '('));
}

/*
 * Returns the form of an argument whose brief text is @text. Call it for each argument in turn.
 * A value needs its name if it is a plain number, or could be taken for the NULL before it.
 */
static inline enum sysbeauty_form sysbeauty_form_of(struct sysbeauty_brief_call *call,
						    const char *text, size_t len)
{
	bool is_null = len == 4 && !memcmp(text, "NULL", 4), follows_null = call->follows_null;

	if (!len)
		return SYSBEAUTY_LEFT_OUT;
	call->follows_null = is_null && !call->has_faulted;
	if (is_null)
		return call->has_faulted ? SYSBEAUTY_NAMED : SYSBEAUTY_LEFT_OUT;
	if (sysbeauty_is_bare_number(text + (*text == '['), len - (*text == '[')))
		return SYSBEAUTY_NAMED;
	if (follows_null && (*text == '{' || *text == '[' || *text == '~' || *text == '"'))
		return SYSBEAUTY_NAMED;
	return SYSBEAUTY_UNNAMED;
}

#define SYSBEAUTY_DURATION_WIDTH	5

/* Fills SYSBEAUTY_DURATION_WIDTH bytes with a duration such as "  6us", "1.2ms" or "12.3s". */
static inline void sysbeauty_write_duration(char *to, __u64 ns)
{
	static const struct scale {
		__u64 below, step;
		int decimals;
		char unit[3];
	} scales[] = {
		{ 1000000, 1000, 0, "us" },
		{ 10000000, 100000, 1, "ms" },
		{ 1000000000, 1000000, 0, "ms" },
		{ 10000000000, 10000000, 2, "s" },
		{ 100000000000, 100000000, 1, "s" },
		{ 10000000000000, 1000000000, 0, "s" },
		{ 36000000000000000, 3600000000000, 0, "h" },
		{ ~0ULL, 31557600000000000, 0, "y" },
	};
	const struct scale *scale = scales;
	int at = SYSBEAUTY_DURATION_WIDTH, digits;
	__u64 count;

	while (ns >= scale->below && ~scale->below)
		scale++;
	if (scale->unit[1])
		to[--at] = scale->unit[1];
	to[--at] = scale->unit[0];
	for (count = ns / scale->step, digits = 0; at; digits++, count /= 10) {
		if (digits && digits == scale->decimals)
			to[--at] = '.';
		to[--at] = (char)(count || digits <= scale->decimals ? '0' + count % 10 : ' ');
	}
}

#endif
