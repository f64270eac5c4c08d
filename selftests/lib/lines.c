// SPDX-License-Identifier: GPL-2.0
/* Taking lines apart, and comparing them with patterns. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lib.h"

static struct lines seen;

/* Milliseconds with three decimals, after any padding. */
static bool take_ms(char **at, double *ms)
{
	char *digits = *at + strspn(*at, " "), *point = digits + strspn(digits, "0123456789");

	if (point == digits || *point != '.' || strspn(point + 1, "0123456789") != 3)
		return false;
	*ms = strtod(digits, at);
	return true;
}

static bool take(char **at, const char *expected)
{
	if (strncmp(*at, expected, strlen(expected)))
		return false;
	*at += strlen(expected);
	return true;
}

/* Only in its exact shape. Who ends a futex wait is no matter of chance. */
static bool is_sleep_note(const char *call, char *note)
{
	bool is_futex = !strncmp(call, "futex", 5) || !strncmp(call, "restart_syscall", 15);
	size_t end;
	double ms;

	if (take(&note, " [waited "))
		return take_ms(&note, &ms) && ms >= 1 && take(&note, " ms for a CPU]");
	if (take(&note, " [on a CPU for "))
		return take_ms(&note, &ms) && take(&note, " ms]");
	if (take(&note, " [slept in ")) {
		do {
			if (!take(&note, "?") && !take(&note, "...")) {
				if (!isalpha(*note) && *note != '_')
					return false;
				while (isalnum(*note) || *note == '_')
					note++;
			}
		} while (take(&note, " < "));
		return *note == ']';
	}
	if (matches(" [@@ lock held by @@]", strndupa(note, strcspn(note, "]") + 1)))
		return true;
	if (is_futex || (!take(&note, " [woken by ") && !take(&note, " [likely woken by ")))
		return false;
	end = strcspn(note, "]");
	while (end && isdigit(note[end - 1]))
		end--;
	return end && note[end - 1] == '/' && isdigit(note[end]);
}

/* No text in a note has a bracket, and no result ends with one. NULL if no note ends at @end. */
static char *note_before(const char *call, const char *end)
{
	char *start = end > call && end[-1] == ']' ? memrchr(call, '[', end - call) : NULL;

	return start && start > call ? start - (start[-1] == ' ') : NULL;
}

static void set_sleep_notes_apart(struct line *line)
{
	char *end = strchr(line->call, '\0'), *note;

	for (; (note = note_before(line->call, end)); end = note) {
		int before = note - line->call;

		if (!is_sleep_note(line->call, note))
			continue;
		line->sleep_notes = text("%.*s%s", (int)(end - note), note, line->sleep_notes);
		line->call = text("%.*s%s", before, line->call, end);
		note = line->call + before;
	}
}

static struct line empty_line(void)
{
	return (struct line){ .whole = "", .comm = "", .call = "", .sleep_notes = "" };
}

static bool parse_line(char *at, struct line *line)
{
	char *slash;
	int end = 0;

	*line = empty_line();
	line->whole = at;
	line->duration_ms = -1;
	if (*at == 'C')
		return sscanf(at, "CPU:%d [LOST %lu EVENTS]%n", &line->cpu, &line->lost,
			      &end) == 2 && line->lost && end && !at[end];
	if (!take_ms(&at, &line->start_ms) || !take(&at, " ("))
		return false;
	at += strspn(at, " ");
	if (!take(&at, "?): ") && !(take_ms(&at, &line->duration_ms) && take(&at, " ms): ")))
		return false;
	for (slash = strchr(at, '/'); slash; slash = strchr(slash + 1, '/')) {
		line->tid = strtol(slash + 1, &line->call, 10);
		if (line->tid > 0 && take(&line->call, " ")) {
			line->comm = strndup(at, slash - at);
			set_sleep_notes_apart(line);
			return true;
		}
	}
	return false;
}

static void append_lines(struct lines *lines, char *all)
{
	size_t most = lines->count + 1;
	char *end;

	for (end = all; (end = strchr(end, '\n')); end++)
		most++;
	lines->at = realloc(lines->at, most * sizeof(*lines->at));
	for (; *all; all = end + 1) {
		end = strchr(all, '\n');
		if (!end)
			give_up("a line has no end", all);
		*end = '\0';
		if (*all != '#' && !matches("DEADLOCK@@", all) &&
		    !parse_line(all, &lines->at[lines->count++]))
			give_up("a line has the wrong shape", all);
	}
}

struct lines parse_lines(char *all)
{
	struct lines lines = {};

	append_lines(&lines, all);
	return lines;
}

struct lines read_trace(void)
{
	return parse_lines(read_file(FILES "trace"));
}

/* On PREEMPT_RT a unix socket lacks its peer. */
static bool matches_with_less(const char *pattern, const char *subject)
{
	const char *end = strchr(pattern, '>');

	return end && *pattern == ' ' && !strncmp(subject, "]>", 2) && is_preempt_rt() &&
	       matches(end - 1, subject);
}

bool matches(const char *pattern, const char *subject)
{
	for (; strncmp(pattern, "@@", 2); pattern++, subject++) {
		if (*pattern != *subject)
			return matches_with_less(pattern, subject);
		if (!*pattern)
			return true;
	}
	do {
		if (matches(pattern + 2, subject))
			return true;
	} while (*subject++);
	return false;
}

size_t occurrences(const char *all, const char *part)
{
	size_t count = 0;

	for (; (all = strstr(all, part)); all++)
		count++;
	return count;
}

size_t count_matches(struct lines lines, pid_t tid, const char *pattern)
{
	size_t count = 0;

	for (size_t i = 0; i < lines.count; i++)
		count += !lines.at[i].lost && (!tid || lines.at[i].tid == tid) &&
			 matches(pattern, lines.at[i].call);
	return count;
}

/* What reading the trace adds to it. */
static bool is_our_own(const struct line *line)
{
	return strstr(line->call, "/sys/kernel/debug/") || strstr(line->call, PARAMETERS) ||
	       (line->duration_ms < 0 && matches("close(@@", line->call));
}

struct line last_call(pid_t tid, const char *pattern)
{
	size_t len = strcspn(pattern, "( ") + 1;
	int error = errno;

	append_lines(&seen, drain_pipe());
	errno = error;
	for (size_t i = seen.count; i--;) {
		struct line line = seen.at[i];

		if ((!tid || line.tid == tid) && !strncmp(line.call, pattern, len) &&
		    !is_our_own(&line)) {
			seen.at[i].call = "";
			return line;
		}
	}
	return empty_line();
}

void forget_calls(void)
{
	seen.count = 0;
}

static int count_notes(const char *call)
{
	const char *end = call + strlen(call);
	int count = 0;

	while ((end = note_before(call, end)))
		count++;
	return count;
}

const char *expected_if_matching(const char *pattern, const char *subject)
{
	if (!matches(pattern, subject))
		return pattern;
	if (count_notes(pattern) != count_notes(subject))
		return text("%s, and no other note", pattern);
	return subject;
}
