// SPDX-License-Identifier: GPL-2.0
/* Escapes untrusted text. All bytes from a traced program's files are output through here. */
#include <ctype.h>

#include "base.h"

/* Returns true unless @c is invalid, or can control a terminal, break a line or reorder text. */
static bool is_harmless(gunichar c)
{
	switch (c) {
	case 0 ... 0x1f:
	case 0x7f ... 0x9f:
	case 0x61c:
	case 0x200e ... 0x200f:
	case 0x2028 ... 0x202e:
	case 0x2066 ... 0x2069:
		return false;
	default:
		return c <= 0x10ffff;
	}
}

/* Returns the length of the character at @bytes if it needs no escape, and otherwise 0. */
static size_t plain_length(const char *bytes, size_t size, const char *also)
{
	if (isascii(*bytes))
		return is_harmless(*bytes) &&
		       !(also && (strchr("\"\\", *bytes) || strchr(also, *bytes)));
	if (!is_harmless(g_utf8_get_char_validated(bytes, (gssize)size)))
		return 0;
	return g_utf8_next_char(bytes) - bytes;
}

static const char short_bytes[] = "\n\t\"\\", short_letters[] = "nt\"\\";

/*
 * Returns an escaped copy of @bytes, which the caller frees. Quotes, backslashes and the characters
 * in @also are escaped along with the unsafe ones, unless @also is NULL.
 */
static char *escape(const char *bytes, size_t size, const char *also)
{
	char *text = g_malloc(4 * size + 1), *to = text;

	for (const char *end = bytes + size; bytes < end;) {
		const char *known = *bytes ? strchr(short_bytes, *bytes) : NULL;
		size_t len = plain_length(bytes, end - bytes, also);

		if (len)
			to = mempcpy(to, bytes, len);
		else if (known)
			to += sprintf(to, "\\%c", short_letters[known - short_bytes]);
		else
			to += sprintf(to, "\\x%02x", (unsigned char)*bytes);
		bytes += len ?: 1;
	}
	*to = '\0';
	return g_realloc(text, to - text + 1);
}

char *escaped(const char *bytes, const char *also)
{
	return escape(bytes, strlen(bytes), also);
}

bool is_plain_ascii(const char *text, size_t len)
{
	while (len && g_ascii_isprint(text[len - 1]))
		len--;
	return !len;
}

/*
 * Returns a copy of @text in which only unsafe characters are escaped. This is for text that should
 * be escaped already, so quotes and backslashes are left alone.
 */
char *made_harmless(const char *text, size_t len)
{
	return escape(text, len, NULL);
}

char *unescaped(const char *text)
{
	char *bytes = g_strdup(text), *to = bytes;

	while (*text) {
		const char *known = text[1] ? strchr(short_letters, text[1]) : NULL;

		if (*text == '\\' && known) {
			*to++ = short_bytes[known - short_letters];
			text += 2;
		} else if (after(text, "\\x") && isxdigit(text[2]) && isxdigit(text[3])) {
			*to++ = (char)strtoul((const char[]){ text[2], text[3], '\0' }, NULL, 16);
			text += 4;
		} else {
			*to++ = *text++;
		}
	}
	*to = '\0';
	return bytes;
}
