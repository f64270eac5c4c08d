/* SPDX-License-Identifier: GPL-2.0 */
/* The release's manual told scripts to skip unknown notes. Its tests do so by this. */
#include <regex.h>
#include <string.h>

static void skip_notes(char *line, const char *beginning)
{
	regex_t pattern;
	regmatch_t note;

	regcomp(&pattern, beginning, REG_EXTENDED);
	while (!regexec(&pattern, line, 1, &note, 0)) {
		char *rest = strchr(line + note.rm_so, ']') + 1;

		memmove(line + note.rm_so, rest, strlen(rest) + 1);
	}
	regfree(&pattern);
}

static void skip_new_notes(char *line)
{
	if (!strstr(line, " ["))
		return;
	skip_notes(line, " \\[(slept in|waited|program|cwd|kernel:) ");
	if (!strstr(line, "futex"))
		skip_notes(line, " \\[(likely )?woken by ");
}
