// SPDX-License-Identifier: GPL-2.0
/* What the command says for itself, on standard error. */
#include <stdarg.h>

#include "base.h"

#define CLEAR_LINE	"\r\033[K"

static bool shows_progress;

void hide_progress(void)
{
	if (shows_progress)
		fputs(CLEAR_LINE, stderr);
	shows_progress = false;
}

/* A message is written at once, since COMMAND may share the stream. */
static void G_GNUC_PRINTF(1, 0) say(const char *format, va_list args, const char *end)
{
	/* malloc() is avoided, because it can change the errno that %m is to show. */
	char text[4 * PATH_MAX];

	vsnprintf(text, sizeof(text), format, args);
	hide_progress();
	fprintf(stderr, "sysbeauty: %s%s", text, end);
}

void warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args, "\n");
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args, "\n");
	va_end(args);
	exit(EXIT_TROUBLE);
}

/* The text is shown only on a terminal, where it stays until anything else is written. */
void show_progress(const char *format, ...)
{
	va_list args;

	if (!isatty(STDERR_FILENO) || is(getenv("TERM"), "dumb"))
		return;
	va_start(args, format);
	say(format, args, "...");
	va_end(args);
	shows_progress = true;
}
