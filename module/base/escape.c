// SPDX-License-Identifier: GPL-2.0
/*
 * The one way in which a traced program's bytes reach a line.
 * string_escape_mem() cannot serve: it reads bytes as Latin-1.
 */
#include <linux/nls.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "text.h"

#define EVERYWHERE	(SB_ESCAPE_STRING | SB_ESCAPE_PATH | SB_ESCAPE_NAME | SB_ESCAPE_NOTE)

/* Where a byte needs a closer look. */
static const u8 suspect[256] = {
	[0 ... 0x1f] = EVERYWHERE,
	['"'] = EVERYWHERE,
	['\\'] = EVERYWHERE,
	['<'] = SB_ESCAPE_PATH | SB_ESCAPE_NAME,
	['>'] = SB_ESCAPE_PATH | SB_ESCAPE_NAME,
	['('] = SB_ESCAPE_NAME,
	[')'] = SB_ESCAPE_NAME,
	['['] = SB_ESCAPE_NAME | SB_ESCAPE_NOTE,
	[']'] = SB_ESCAPE_NAME | SB_ESCAPE_NOTE,
	[','] = SB_ESCAPE_NAME,
	[0x7f ... 0xff] = EVERYWHERE,
};

static u8 suspect4(const u8 *bytes)
{
	return suspect[bytes[0]] | suspect[bytes[1]] | suspect[bytes[2]] | suspect[bytes[3]];
}

/* Characters that steer a terminal, break a line or reorder it. */
static bool is_control(unicode_t c)
{
	switch (c) {
	case 0x80 ... 0x9f:
	case 0x61c:
	case 0x200e ... 0x200f:
	case 0x2028 ... 0x202e:
	case 0x2066 ... 0x2069:
		return true;
	default:
		return false;
	}
}

/* Returns how many bytes it took. */
static noinline int put_suspect(struct sb_out *out, const u8 *bytes, size_t len)
{
	unicode_t c;
	int taken;

	if (*bytes >= 0x80) {
		taken = utf8_to_utf32(bytes, min_t(size_t, len, 4), &c);
		if (taken > 0 && !is_control(c)) {
			sb_put(out, bytes, taken);
			return taken;
		}
	}

	sb_putc(out, '\\');
	switch (*bytes) {
	case '\n':
		sb_putc(out, 'n');
		break;
	case '\t':
		sb_putc(out, 't');
		break;
	case '"':
	case '\\':
		sb_putc(out, *bytes);
		break;
	default:
		sb_putc(out, 'x');
		sb_put_hex_digits(out, *bytes, 2);
	}
	return 1;
}

static noinline void put_with_escapes(struct sb_out *out, const u8 *next, size_t len,
				      enum sb_escape where)
{
	const u8 *end = next + len;

	while (next < end) {
		char *pos = sb_out_short(out);
		size_t most = min(end - next, out->end - pos), plain;

		for (plain = 0; plain + 4 <= most && !(suspect4(next + plain) & where); plain += 4)
			memcpy(pos + plain, next + plain, 4);
		for (; plain < most && !(suspect[next[plain]] & where); plain++)
			pos[plain] = next[plain];
		out->pos = pos + plain;
		if (plain == most)
			return;
		next += plain;
		next += put_suspect(out, next, end - next);
	}
}

/* Where any of the bytes is suspect. The last group may overlap the one before it. */
static __always_inline u8 suspect_among(const u8 *bytes, size_t len)
{
	const u8 *last = bytes + len - 4;
	u8 found;

	if (!len)
		return 0;
	if (len < 4)
		return suspect[bytes[0]] | suspect[bytes[len / 2]] | suspect[bytes[len - 1]];
	for (found = suspect4(last); bytes < last; bytes += 4)
		found |= suspect4(bytes);
	return found;
}

void sb_put_escaped(struct sb_out *out, const void *bytes, size_t len, enum sb_escape where)
{
	if (unlikely(suspect_among(bytes, len) & where))
		put_with_escapes(out, bytes, len, where);
	else
		sb_put_long(out, bytes, len);
}

void sb_put_quoted(struct sb_out *out, const void *bytes, size_t len, bool cut)
{
	sb_putc(out, '"');
	sb_put_escaped(out, bytes, len, SB_ESCAPE_STRING);
	sb_putc(out, '"');
	if (cut)
		sb_puts(out, "...");
}

/* @comm is an array of TASK_COMM_LEN bytes. */
void sb_put_comm(struct sb_out *out, const char *comm)
{
	char *pos = sb_out_short(out);
	size_t plain = 0;

	/* Its NUL is suspect too, so one pass finds the end of a plain name. */
	while (plain < TASK_COMM_LEN - 1 && !(suspect[(u8)comm[plain]] & SB_ESCAPE_NAME))
		plain++;
	if (unlikely(comm[plain])) {
		put_with_escapes(out, comm, strnlen(comm, TASK_COMM_LEN), SB_ESCAPE_NAME);
		return;
	}
	memcpy(pos, comm, TASK_COMM_LEN);
	out->pos = pos + plain;
}

/* More than all the keys and numbers of an object take. */
#define JSON_RESERVE	SZ_4K

/* The text gets only the room that it can double in, so an object is always whole. */
struct sb_out sb_open_json_string(struct sb_out *out)
{
	struct sb_out opened;

	sb_putc(out, '"');
	opened = *out;
	out->end = out->pos + max_t(long, out->end - out->pos - JSON_RESERVE, 0) / 2;
	return opened;
}

/* A line's text is valid UTF-8 with no control character, which leaves two bytes to escape. */
void sb_close_json_string(struct sb_out *out, struct sb_out opened)
{
	char *from = sb_end_of_string(out, opened.pos), *to;

	*out = (struct sb_out){ from, opened.end };
	for (to = opened.pos; to < from; to++)
		out->pos += *to == '"' || *to == '\\';
	for (to = out->pos; to > from;) {
		*--to = *--from;
		if (*from == '"' || *from == '\\')
			*--to = '\\';
	}
	sb_putc(out, '"');
}
