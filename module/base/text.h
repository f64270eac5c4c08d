/* SPDX-License-Identifier: GPL-2.0 */
/* Writing text. printf would cost more than all the rest of a line together. */
#ifndef SB_TEXT_H
#define SB_TEXT_H

#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

/* A string that knows its length. */
struct sb_text {
	const char *chars;
	size_t len;
};

#define SB_TEXT(literal)	{ literal, sizeof(literal) - 1 }

/*
 * A buffer has this many bytes beyond @end, so that a short write needs only
 * to begin in bounds. Text that reached @end was cut.
 */
#define SB_OUT_SLACK		64

struct sb_out {
	char *pos;
	char *end;
};

/* Where the bytes stand, which decides what could forge a field. */
enum sb_escape {
	SB_ESCAPE_STRING = 1,
	SB_ESCAPE_PATH = 2,	/* inside <> */
	SB_ESCAPE_NAME = 4,	/* of a thread or a symbol */
	SB_ESCAPE_NOTE = 8,	/* a path inside [] */
};

static inline char *sb_out_short(const struct sb_out *out)
{
	return min(out->pos, out->end);
}

static inline void sb_putc(struct sb_out *out, char c)
{
	char *pos = sb_out_short(out);

	*pos = c;
	out->pos = pos + 1;
}

#define SB_SHORT_MAX		32

static __always_inline void sb_copy_ends(void *to, const void *from, size_t len, size_t part)
{
	memcpy(to, from, part);
	memcpy(to + len - part, from + len - part, part);
}

/* For names. A call of memcpy() costs more than two moves that overlap. */
static __always_inline void sb_copy_short(void *to, const void *from, size_t len)
{
	if (len >= 8) {
		if (len <= 16)
			sb_copy_ends(to, from, len, 8);
		else if (len <= SB_SHORT_MAX)
			sb_copy_ends(to, from, len, 16);
		else
			memcpy(to, from, len);
	} else if (len >= 4) {
		sb_copy_ends(to, from, len, 4);
	} else if (len >= 2) {
		sb_copy_ends(to, from, len, 2);
	} else if (len) {
		memcpy(to, from, 1);
	}
}

void sb_put_long(struct sb_out *out, const void *bytes, size_t len);

static __always_inline void sb_put(struct sb_out *out, const void *bytes, size_t len)
{
	if (__builtin_constant_p(len) && len <= SB_OUT_SLACK) {
		char *pos = sb_out_short(out);

		memcpy(pos, bytes, len);
		out->pos = pos + len;
	} else {
		sb_put_long(out, bytes, len);
	}
}

static __always_inline void sb_puts(struct sb_out *out, const char *string)
{
	sb_put(out, string, __builtin_strlen(string));
}

static inline void sb_put_text(struct sb_out *out, struct sb_text text)
{
	sb_put_long(out, text.chars, text.len);
}

/* "NAME: ", for an argument or a member, with a comma before all but the first. */
static __always_inline void sb_put_label(struct sb_out *out, struct sb_text name, bool is_first)
{
	char *pos = sb_out_short(out);

	memcpy(pos, ", ", 2);
	pos += is_first ? 0 : 2;
	if (likely(name.len <= SB_SHORT_MAX)) {
		sb_copy_short(pos, name.chars, name.len);
		memcpy(pos + name.len, ": ", 2);
		out->pos = pos + name.len + 2;
	} else {
		out->pos = pos;
		sb_put_text(out, name);
		sb_puts(out, ": ");
	}
}

/* A point and three digits, right after a short write and within its slack. */
static __always_inline void sb_put_thousandths(struct sb_out *out, u32 value)
{
	u32 tens = value / 10, hundreds = value / 100;
	char *pos = out->pos;

	pos[0] = '.';
	pos[1] = '0' + hundreds;
	pos[2] = '0' + tens - hundreds * 10;
	pos[3] = '0' + value - tens * 10;
	out->pos = pos + 4;
}

void sb_put_unsigned(struct sb_out *out, u64 value);
void sb_put_signed(struct sb_out *out, s64 value);
void sb_put_hex_digits(struct sb_out *out, u64 value, unsigned int digits);
void sb_put_hex(struct sb_out *out, u64 value);
void sb_put_address(struct sb_out *out, u64 value);
void sb_put_ms(struct sb_out *out, u64 ns, unsigned int width);
__printf(2, 3) void sb_printf(struct sb_out *out, const char *format, ...);

void sb_put_escaped(struct sb_out *out, const void *bytes, size_t len, enum sb_escape where);
void sb_put_quoted(struct sb_out *out, const void *bytes, size_t len, bool cut);
void sb_put_comm(struct sb_out *out, const char *comm);

/* Returns the end of the text since @start. Text that was cut ends in "...", after whole UTF-8. */
static inline char *sb_end_of_string(const struct sb_out *out, const char *start)
{
	char *end = sb_out_short(out);

	if (likely(end != out->end))
		return end;
	while (end > start && end[-1] & 0x80)
		end--;
	return memcpy(end, "...", 3) + 3;
}

/* What is written between these two becomes a JSON string. */
struct sb_out sb_open_json_string(struct sb_out *out);
void sb_close_json_string(struct sb_out *out, struct sb_out opened);

#endif
