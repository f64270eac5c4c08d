// SPDX-License-Identifier: GPL-2.0
/* The values of strace's options, as parameters. */
#include <regex.h>

#include "base/list.h"
#include "options.h"
#include "settings.h"
#include "words.h"

#define STRING_SIZE_MAX	4096

/* Those of -p and -P wait here, or a pids= or paths= after them would take their place. */
static struct addition {
	const char *name, *entry;
} *waiting;
static size_t nr_waiting;

static void add_at_last(const char *name, const char *entry)
{
	append(waiting, nr_waiting) = (struct addition){ name, xstrdup(entry) };
}

void add_pids_and_paths(void)
{
	for (size_t i = 0; i < nr_waiting; i++)
		add_to_list(waiting[i].name, waiting[i].entry);
}

static void add_call(const char *mark, const char *name)
{
	char *entry = concat(mark, name, NULL);

	add_to_list("syscalls", entry);
	free(entry);
}

static void add_calls_matching(const char *mark, const char *pattern)
{
	char *names = xstrdup(syscall_names), *rest = names;
	bool has_matched = false;
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		die("bad value for -e: \"%s\" is no regular expression", pattern);
	for (const char *name; (name = strsep(&rest, " "));) {
		if (*name && !regexec(&regex, name, 0, NULL, 0)) {
			add_call(mark, name);
			has_matched = true;
		}
	}
	if (!has_matched)
		die("bad value for -e: no syscall matches \"%s\"", pattern);
	regfree(&regex);
	free(names);
}

/* In strace a leading ! turns the whole set round, and an old class has no %. */
void take_trace_set(const char *text)
{
	bool is_inverse = *text == '!';
	struct list list = list_parse(text + is_inverse);
	const struct list_entry *entry;

	if (!list.count)
		die("-e trace= needs a list of calls");
	set("syscalls", is_inverse ? "all" : "");
	list_for_each(entry, &list) {
		const char *word = entry->word + (*entry->word == '?');
		bool is_out = entry->is_negated != is_inverse;

		if (*word == '/')
			add_calls_matching(is_out ? "!" : "", word + 1);
		else if (is(word, "none"))
			add_call(is_out ? "" : "!", "all");
		else if (is_among(word, "file process network net signal ipc desc memory"))
			add_call(is_out ? "!%" : "%", word);
		else if (word == entry->word || is_among(word, values_of("syscalls")))
			add_call(is_out ? "!" : "", word);
	}
	if (!*setting("syscalls"))
		set("syscalls", "!all");
	list_free(&list);
}

void take_expression(const char *text)
{
	if (is(text, "status=failed"))
		set("errors", "any");
	else if (is(text, "status=successful"))
		set("errors", "!any");
	else if (!strchr(text, '=') || after(text, "trace=") || after(text, "t="))
		take_trace_set(after(text, "trace=") ?: after(text, "t=") ?: text);
	else
		die("-e takes trace=CALLS, status=failed or status=successful, not \"%s\"", text);
}

static void add_literal_path(const char *path)
{
	char *entry = xcalloc(2, strlen(path) + 1), *to = entry;

	for (; *path; path++) {
		if (strchr(",!*?[\\", *path))
			*to++ = '\\';
		*to++ = *path;
	}
	add_at_last("paths", entry);
	free(entry);
}

/* An fd has the real path, and an argument the one that the program gave. */
void take_path(const char *path)
{
	char *real = realpath(path, NULL), *here = getcwd(NULL, 0);
	char *whole = *path == '/' || !here ? xstrdup(path) :
					      concat(here, "/", after(path, "./") ?: path, NULL);

	if (!*path)
		die("-P needs a path");
	add_literal_path(whole);
	if (real && !is(real, whole))
		add_literal_path(real);
	free(whole);
	free(here);
	free(real);
}

/* People give strace a large number to mean "all". */
void take_string_limit(const char *text)
{
	char *assignment = concat("string_size=", text, NULL);

	set_as_typed(assignment);
	free(assignment);
	if (strtod(setting("string_size"), NULL) > STRING_SIZE_MAX) {
		warn("-s shows at most %d bytes", STRING_SIZE_MAX);
		set("string_size", "4096");
	}
}

/* As pidof or pgrep prints them, or with commas. */
void take_pids(const char *text)
{
	static const char between[] = ", \t\r\n";
	const char *at = text + strspn(text, between);

	do {
		char *end, number[16];
		long pid = strtol(at, &end, 10);

		if (pid <= 0 || pid > INT_MAX || !strchr(between, *end))
			die("\"%s\" is no process id", text);
		append(options.attached, options.nr_attached) = (pid_t)pid;
		snprintf(number, sizeof(number), "%ld", pid);
		add_at_last("pids", number);
		at = end + strspn(end, between);
	} while (*at);
}
