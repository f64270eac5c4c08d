// SPDX-License-Identifier: GPL-2.0
/* Translates the values of strace's options into our parameters. */
#include <ctype.h>
#include <regex.h>
#include <signal.h>

#include "calls.h"
#include "list.h"
#include "options.h"
#include "settings.h"
#include "words.h"

#define STRING_SIZE_MAX	4096

/* strace's classes that the module lacks, as regular expressions. */
static const char *const small_classes[][2] = {
	{ "%stat", "^(old)?stat(64)?$" },
	{ "%lstat", "^(old)?lstat(64)?$" },
	{ "%fstat", "^((old|new)?fstat(at)?(64)?|statx)$" },
	{ "%%stat", "^((old|new)?[lf]?stat(at)?(64)?|statx)$" },
	{ "%statfs", "^statfs(64)?$" },
	{ "%fstatfs", "^fstatfs(64)?$" },
	{ "%%statfs", "^(f?statfs(64)?|ustat)$" },
	{ "%pure", "^get(e?[ug]id(32)?|pgrp|p?pid|tid)$" },
};

/* strace's options and qualifiers that have no meaning here, and why. */
static const char *const refusals[][2] = {
	{ "--inject --fault inject fault", "sysbeauty never changes what a call does" },
	{ "-D --daemonize -I --interruptible -b --detach-on --kill-on-exit",
	  "sysbeauty does not use ptrace, and so attaches to nothing" },
	{ "--read --write read write", "-s N shows the data of all reads and writes" },
	{ "-X --const-print-style --raw --abbrev --verbose raw abbrev verbose",
	  "calls are always decoded; format=json has the raw registers too" },
	{ "-x --strings-in-hex", "only bytes that are no text are shown in hex" },
	{ "-a --columns -U --summary-columns", "the layout is fixed; format=json has each field" },
	{ "-O --summary-syscall-overhead", "times are taken in the kernel, with no stop" },
	{ "-A --output-append-mode", "to append, use: -o '|cat >>FILE'" },
	{ "-E --env", "to set a variable, use: sysbeauty env NAME=VALUE COMMAND" },
	{ "-Y --decode-pids --pidns-translation decode-pids", "pids always have their names" },
};

/* The signals whose lines are shown, if -e signal= was given. Bit 0 is signal 1. */
static __u64 shown_signals = ~0ULL;
static bool has_signal_set, hides_exits;

/*
 * The values of -p and -P are held here until all options have been parsed. Otherwise a later pids=
 * or paths= would replace them.
 */
static GString *attached_pids, *traced_paths;

static void add_at_last(GString **list, const char *entry)
{
	*list = *list ? g_string_prepend(g_string_prepend_c(*list, ','), entry) :
			g_string_new(entry);
}

void refuse_if_only_for_strace(const char *option)
{
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		if (is_among(option, refusals[i][0]))
			die("strace's %s has no meaning here: %s", option, refusals[i][1]);
}

/*
 * Adds @entry to the syscalls parameter, which selects signal and exit events as well as calls. If
 * the parameter is unset or empty, it is first set to "all".
 */
static void select_event(const char *entry)
{
	if (!setting("syscalls") || !*setting("syscalls"))
		set("syscalls", "all");
	add_to_list("syscalls", entry);
}

/*
 * Merges -p, -P and the signal and quiet sets into the settings. Call this after all options have
 * been parsed, because a later option could replace the lists that these add to.
 */
void finish_strace_options(void)
{
	if (attached_pids)
		add_to_list("pids", attached_pids->str);
	if (traced_paths)
		add_to_list("paths", traced_paths->str);
	if (has_signal_set && shown_signals && is(setting("syscalls"), "!all"))
		set("syscalls", "delivered");
	else if (has_signal_set)
		select_event(shown_signals ? "delivered" : "!delivered");
	if (hides_exits)
		select_event("!exited");
}

static void add_call(const char *mark, const char *name)
{
	char *entry = g_strconcat(mark, name, NULL);

	add_to_list("syscalls", entry);
	free(entry);
}

static void add_calls_matching(const char *mark, const char *pattern)
{
	bool has_matched = false;
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		die("bad value for -e: \"%s\" is not a regular expression", pattern);
	for (size_t i = 0; i < nr_known_calls; i++) {
		if (!regexec(&regex, known_calls[i].name, 0, NULL, 0)) {
			add_call(mark, known_calls[i].name);
			has_matched = true;
		}
	}
	if (!has_matched)
		die("bad value for -e: no syscall matches \"%s\"", pattern);
	regfree(&regex);
}

static const char *pattern_for(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(small_classes); i++)
		if (is(word, small_classes[i][0]))
			return small_classes[i][1];
	return after(word, "/");
}

/*
 * Handles -e trace=. As in strace, a leading ! inverts the whole set, and the older classes can be
 * written without %.
 */
void take_trace_set(const char *text)
{
	bool is_inverse = *text == '!';
	GArray *list = list_parse(text + is_inverse);
	const struct list_entry *entry;

	if (!list->len)
		die("-e trace= needs a list of calls");
	set("syscalls", is_inverse ? "all" : "");
	for_each_element(entry, list) {
		const char *word = entry->word + (*entry->word == '?');
		bool is_out = entry->is_negated != is_inverse;

		if (pattern_for(word))
			add_calls_matching(is_out ? "!" : "", pattern_for(word));
		else if (is(word, "none"))
			add_call(is_out ? "" : "!", "all");
		else if (is_among(word, "file process network net signal ipc desc memory"))
			add_call(is_out ? "!%" : "%", word);
		else if (word == entry->word || is_among(word, values_of("syscalls")))
			add_call(is_out ? "!" : "", word);
	}
	if (!*setting("syscalls"))
		set("syscalls", "!all");
	g_array_unref(list);
}

/* Parses one of strace's sets into a bit mask. @bit_of must return 0 for an unknown word. */
static __u64 parse_set(const char *name, const char *text, __u64 (*bit_of)(const char *word))
{
	bool is_inverse = *text == '!';
	GArray *list = list_parse(text + is_inverse);
	const struct list_entry *entry;
	__u64 members = 0;

	if (!list->len)
		die("%s= needs a list", name);
	for_each_element(entry, list) {
		if (is(entry->word, "all"))
			members = ~0ULL;
		else if (bit_of(entry->word) && !entry->is_negated)
			members |= bit_of(entry->word);
		else if (!is(entry->word, "none"))
			die("bad value for %s: \"%s\"", name, entry->word);
	}
	g_array_unref(list);
	return is_inverse ? ~members : members;
}

static __u64 bit_of_signal_number(int number)
{
	return number > 0 && number < NSIG ? 1ULL << (number - 1) : 0;
}

static __u64 bit_of_signal(const char *word)
{
	return bit_of_signal_number(signal_named(word));
}

void take_signal_set(const char *text)
{
	shown_signals = parse_set("signal", text, bit_of_signal);
	has_signal_set = true;
}

/* Returns true if only some signals are to be shown. The module cannot filter by signal. */
bool filters_signals(void)
{
	return shown_signals && ~shown_signals;
}

bool wants_signal(int number)
{
	return !filters_signals() || shown_signals & bit_of_signal_number(number);
}

enum { SUCCESSFUL = 1, FAILED = 2, NO_RESULT = 4 };

static __u64 bit_of_status(const char *word)
{
	if (is_among(word, "unfinished unavailable detached"))
		return NO_RESULT;
	return is(word, "successful") ? SUCCESSFUL : is(word, "failed") ? FAILED : 0;
}

void take_status_set(const char *text)
{
	__u64 results = parse_set("status", text, bit_of_status) & (SUCCESSFUL | FAILED);

	if (!results)
		die("status=%s has no meaning here: %s", text,
		    "calls are chosen by whether they failed; blocked lists the unfinished ones");
	set("errors", results == FAILED ? "any" : results == SUCCESSFUL ? "!any" : NULL);
}

enum { OF_ATTACHING = 1, OF_EXITS = 2, OF_OTHERS = 4 };

/*
 * Returns the bit for a word of -e quiet=, or 0. The words for messages that only strace prints are
 * accepted, but have no effect.
 */
static __u64 bit_of_message(const char *word)
{
	if (is_among(word, "path-resolution personality thread-execve superseded"))
		return OF_OTHERS;
	return is(word, "attach") ? OF_ATTACHING : is_among(word, "exit exits") ? OF_EXITS : 0;
}

/* Handles -q and -e quiet=. @text is NULL for a plain -q. */
void take_quiet_set(const char *text)
{
	__u64 messages = parse_set("quiet", text ?: "attach", bit_of_message);

	options.is_quiet = messages & OF_ATTACHING;
	hides_exits = messages & OF_EXITS;
}

static __u64 bit_of_fd_detail(const char *word)
{
	return is_among(word, "path socket dev pidfd signalfd eventfd");
}

/* Validates -y and -e decode-fds=. Fds are always decoded. @text is NULL for a plain -y. */
void take_decoded_fds(const char *text)
{
	if (text && !parse_set("decode-fds", text, bit_of_fd_detail))
		die("decode-fds=%s has no meaning here: an fd always shows what it is", text);
}

void take_sort_order(const char *text)
{
	static const char *const columns[][2] = {
		{ "total_ms", "total_ms time time-percent time-total total-time none nothing" },
		{ "avg_ms", "avg_ms avg-time time-avg" },
		{ "max_ms", "max_ms max-time time-max longest" },
		{ "p50_ms", "p50_ms" }, { "p99_ms", "p99_ms" }, { "lost_ms", "lost_ms lost" },
		{ "calls", "calls count" }, { "errors", "errors error" },
		{ "name", "name syscall syscall-name" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (is_among(text, columns[i][1])) {
			options.sort_column = columns[i][0];
			return;
		}
	}
	die("the summary has no column \"%s\"; -S takes %s", text,
	    "time, avg-time, max-time, calls, errors or name");
}

void take_expression(const char *text)
{
	static const struct {
		const char *names;
		void (*take)(const char *text);
	} qualifiers[] = {
		{ "trace t", take_trace_set }, { "signal signals s", take_signal_set },
		{ "status", take_status_set }, { "quiet silent silence q", take_quiet_set },
		{ "decode-fds decode-fd", take_decoded_fds },
	};
	const char *value = strchr(text, '=');
	char name[32] = "trace";

	if (value)
		snprintf(name, sizeof(name), "%.*s", (int)(value - text), text);
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++) {
		if (is_among(name, qualifiers[i].names)) {
			qualifiers[i].take(value ? value + 1 : text);
			return;
		}
	}
	refuse_if_only_for_strace(name);
	die("-e takes trace=, signal=, status=, quiet= or decode-fds=, not \"%s\"", text);
}

static void add_literal_path(const char *path)
{
	char *entry = g_malloc0_n(2, strlen(path) + 1), *to = entry;

	for (; *path; path++) {
		if (strchr(",!*?[\\", *path))
			*to++ = '\\';
		*to++ = *path;
	}
	add_at_last(&traced_paths, entry);
	free(entry);
}

/*
 * Handles -P. Adds both the absolute path as given and its resolved form, because an fd shows the
 * resolved path while a call's argument may use the other.
 */
void take_path(const char *path)
{
	char *real = realpath(path, NULL), *here = getcwd(NULL, 0);
	char *whole = *path == '/' || !here ? g_strdup(path) :
		      g_strconcat(here, "/", after(path, "./") ?: path, NULL);

	if (!*path)
		die("-P needs a path");
	add_literal_path(whole);
	if (real && !is(real, whole))
		add_literal_path(real);
	free(whole);
	free(here);
	free(real);
}

/*
 * Handles -s. A value over the limit is clamped rather than rejected, because strace users often
 * pass a large number to mean "everything".
 */
void take_string_limit(const char *text)
{
	char *assignment = g_strconcat("string_size=", text, NULL);

	set_as_typed(assignment);
	free(assignment);
	if (strtod(setting("string_size"), NULL) > STRING_SIZE_MAX) {
		warn("-s shows at most %d bytes", STRING_SIZE_MAX);
		set("string_size", "4096");
	}
}

/* Handles -p. The pids may be separated by commas, or by white space as from pidof or pgrep. */
void take_pids(const char *text)
{
	static const char between[] = ", \t\r\n";
	const char *at = text + strspn(text, between);

	do {
		char *end, number[16];
		long pid = strtol(at, &end, 10);

		if (pid <= 0 || pid > INT_MAX || !strchr(between, *end))
			die("\"%s\" is no process id", text);
		g_array_append_vals(options.attached, &(pid_t){ (pid_t)pid }, 1);
		snprintf(number, sizeof(number), "%ld", pid);
		add_at_last(&attached_pids, number);
		at = end + strspn(end, between);
	} while (*at);
}
