// SPDX-License-Identifier: GPL-2.0
/* The three formats in which a code object has mapped its instructions to lines. */
#include "python.h"

#define NO_LINE_IN_3_10	(-128)

/* From 3.11, an entry's first byte has this bit, a form in the next four, and a length. */
#define ENTRY_START	0x80
enum { ONE_LINE_ON = 10, NO_COLUMNS = 13, LONG_FORM, NO_LOCATION };

/* Each pair of bytes advances the offset, and then the line. */
static long line_in_3_9(const __u8 *at, const __u8 *end, long line, long offset)
{
	for (long start = 0; end - at >= 2 && (start += at[0]) <= offset; at += 2)
		line += (__s8)at[1];
	return line;
}

/* Each pair of bytes is the length of a range of code, and the change of line before it. */
static long line_in_3_10(const __u8 *at, const __u8 *end, long line, long offset)
{
	for (long covered = 0; end - at >= 2; at += 2) {
		bool has_line = (__s8)at[1] != NO_LINE_IN_3_10;

		line += has_line ? (__s8)at[1] : 0;
		covered += at[0];
		if (offset < covered)
			return has_line ? line : 0;
	}
	return 0;
}

/* It has six bits in each byte, the lowest first, and its own lowest bit is the sign. */
static long signed_varint(const __u8 *at, const __u8 *end)
{
	long value = 0;

	for (int shift = 0; at < end && shift < 32; shift += 6, at++) {
		value |= (long)(*at & 0x3f) << shift;
		if (!(*at & 0x40))
			break;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

static long line_in_locations(const __u8 *at, const __u8 *end, long line, long offset)
{
	for (long covered = 0; at < end; at++) {
		int form = *at >> 3 & 0xf;

		if (!(*at & ENTRY_START))
			continue;
		if (form == NO_COLUMNS || form == LONG_FORM)
			line += signed_varint(at + 1, end);
		else if (form >= ONE_LINE_ON && form < NO_COLUMNS)
			line += form - ONE_LINE_ON;
		covered += 2L * ((*at & 7) + 1);
		if (offset < covered)
			return form == NO_LOCATION ? 0 : line;
	}
	return 0;
}

/*
 * Returns the line of the instruction at @offset bytes, or 0 if it has none. @line is the code's
 * first, which is also that of a frame that has not begun, whose offset is negative.
 */
unsigned int python_line(unsigned int minor, GBytes *table, long line, long offset)
{
	size_t size;
	const __u8 *start = g_bytes_get_data(table, &size) ?: "";

	if (offset >= 0)
		line = (minor == 9 ? line_in_3_9 : minor == 10 ? line_in_3_10 : line_in_locations)
			(start, start + size, line, offset);
	return line > 0 && line <= INT_MAX ? line : 0;
}
