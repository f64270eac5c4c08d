// SPDX-License-Identifier: GPL-2.0
/* The command's own warnings, errors and progress messages, which go to standard error. */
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

/* Prints a message in a single call, because COMMAND may be writing to the same stream. */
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

/*
 * Shows a progress message if standard error is a terminal that can erase it. The next message or
 * hide_progress() erases it.
 */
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
