// SPDX-License-Identifier: GPL-2.0
/* The one way in which bytes from a traced program's files reach the output. */
#include <ctype.h>
#include <locale.h>
#include <wchar.h>

#include "base.h"

/* It neither steers a terminal, nor breaks a line, nor reorders it. */
static bool is_harmless(wchar_t c)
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

/* The length of the character at @bytes if it may stay as it is, or 0. */
static size_t plain_length(const char *bytes, const char *also)
{
	static bool has_locale;
	mbstate_t state = {};
	size_t len;
	wchar_t c;

	if (isascii(*bytes))
		return is_harmless(*bytes) &&
		       !(also && (strchr("\"\\", *bytes) || strchr(also, *bytes)));
	if (!has_locale)
		has_locale = setlocale(LC_CTYPE, "C.UTF-8");
	len = mbrtowc(&c, bytes, strnlen(bytes, 4), &state);
	return len > 1 && len <= 4 && is_harmless(c) ? len : 0;
}

static const char short_bytes[] = "\n\t\"\\", short_letters[] = "nt\"\\";

/* A NUL follows the @size bytes. With no @also, quotes and backslashes stay too. */
static char *escape(const char *bytes, size_t size, const char *also)
{
	char *text = xmalloc(4 * size + 1), *to = text;

	for (const char *end = bytes + size; bytes < end;) {
		const char *known = *bytes ? strchr(short_bytes, *bytes) : NULL;
		size_t len = plain_length(bytes, also);

		if (len)
			to = mempcpy(to, bytes, len);
		else if (known)
			to += sprintf(to, "\\%c", short_letters[known - short_bytes]);
		else
			to += sprintf(to, "\\x%02x", (unsigned char)*bytes);
		bytes += len ?: 1;
	}
	*to = '\0';
	return xrealloc(text, to - text + 1);
}

char *escaped(const char *bytes, const char *also)
{
	return escape(bytes, strlen(bytes), also);
}

/* For what should have its escapes already. */
char *made_harmless(const char *text, size_t len)
{
	return escape(text, len, NULL);
}

char *unescaped(const char *text)
{
	char *bytes = xstrdup(text), *to = bytes;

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
