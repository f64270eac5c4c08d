// SPDX-License-Identifier: GPL-2.0
/* The command line. Parsing, help and shell completion all use one table of options. */
#include <ctype.h>
#include <getopt.h>

#include "command_line.h"
#include "config/options.h"
#include "config/settings.h"
#include "config/triggers.h"
#include "config/words.h"
#include "run/run.h"

static void show_help(const char *unused);
static void complete(const char *parameter);

static void show_version(const char *unused)
{
	printf("sysbeauty %s\n", version);
	exit(fflush(stdout) ? EXIT_TROUBLE : 0);
}

static const struct report_type *report_named(const char *name)
{
	const struct report_type *const *report = reports;

	while (*report && !is(name, (*report)->name))
		report++;
	return *report;
}

static void choose_report(const struct report_type *report)
{
	if (options.report != &lines_report && options.report != report)
		die("%s and %s are both reports; to trace a program of that name, put -- before it",
		    options.report->name, report->name);
	options.report = report;
}

static void count_afresh(const char *unused)
{
	choose_report(&summary_report);
	options.counts_afresh = true;
}

static void take_input(const char *path)
{
	if (options.second_input)
		die("-i takes one file, or two for changes");
	*(options.input ? &options.second_input : &options.input) = path;
}

static void take_colour(const char *when)
{
	if (!is_among(when, "auto always never"))
		die("--color takes auto, always or never");
	options.colour = when;
}

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that a row reads */
static const struct option_row {
	char letter;
	const char *name;
	const char *argument;
	const char *help;		/* NULL if the help does not list the option */
	/* An option calls @take, stores its argument in @text, sets @flag, or has no effect. */
	void (*take)(const char *argument);
	const char *implied;		/* the argument of @take, if the option has none */
	const char **text;
	bool *flag;
	bool is_optional;		/* the long form may have an argument */
} rows[] = {
	{ 'p', "attach", "PID", "trace these processes until they end", .take = take_pids },
	{ 'e', NULL, "trace=CALLS", "trace only these calls; also signal= and status=",
	  .take = take_expression },
	{ 0, "trace", "CALLS", .take = take_trace_set },
	{ 0, "signal", "SIGNALS", .take = take_signal_set },
	{ 0, "status", "RESULTS", .take = take_status_set },
	{ 'f', "follow-forks", NULL, "go on until COMMAND's children have ended too",
	  .flag = &options.follows_to_the_end },
	{ 'P', "trace-path", "PATH", "keep calls on this file", .take = take_path },
	{ 'Z', "failed-only", NULL, "keep calls that failed", set_as_typed,
	  .implied = "errors=any" },
	{ 'z', "successful-only", NULL, "keep the others", set_as_typed, .implied = "errors=!any" },
	{ 'k', "stack-traces", NULL, "show callers, with readable names and source lines",
	  .flag = &options.wants_names },
	{ 's', "string-limit", "N", "show N bytes of data buffers", .take = take_string_limit },
	{ 'v', "no-abbrev", NULL, "show full lines, on a terminal too", set_as_typed,
	  .implied = "style=full" },
	{ 't', NULL, NULL, "show the time of day, in UTC", set_as_typed, .implied = "time=wall" },
	{ 'r', "relative-timestamps", NULL, "show the time since the line before",
	  .flag = &options.shows_relative_times },
	{ 'c', "summary-only", NULL, "the summary report", .take = count_afresh },
	{ 'C', "summary", NULL, "lines, and then the summary", .flag = &options.adds_summary },
	{ 'S', "summary-sort-by", "COLUMN", "sort summary or top by calls, errors, name, a time",
	  .take = take_sort_order },
	{ 'o', "output", "FILE", "write to FILE, with mode 0600, or to '|COMMAND'",
	  .text = &options.output },
	{ 'i', "input", "FILE", "read a recording, or with -, standard input", .take = take_input },
	{ 'u', "user", "USER", "run COMMAND as USER", .text = &options.user },
	{ 0, "all", NULL, "reports list everything, idle threads and idle time too",
	  .flag = &options.lists_all },
	{ 0, "wall", NULL, "flame shows all time that is not idle",
	  .flag = &options.shows_wall_time },
	{ 0, "path", NULL, "timeline shows the critical path", .flag = &options.shows_path },
	{ 0, "on", "TRIGGERS", "catch: slow=1s, request=1s, crash, error=ERRNO, deadlock",
	  .take = take_triggers },
	{ 0, "keep", "TIME", "catch saves this much of the past (default 30s)", .take = take_keep },
	{ 0, "max-size", "SIZE", "catch keeps its recordings within this (default 1G)",
	  .take = take_max_size },
	{ 0, "count", "N", "catch ends after N recordings", .take = take_count },
	{ 'q', "quiet", NULL, "no opening line", take_quiet_set, .is_optional = true },
	{ 0, "color", "WHEN", "auto, always or never", .take = take_colour },
	{ 'h', "help", NULL, "show this", .take = show_help },
	{ 'V', "version", NULL, "show the version", .take = show_version },
	/* These strace options are accepted for compatibility. What they ask for is always on. */
	{ 'y', "decode-fds", .take = take_decoded_fds, .is_optional = true },
	{ 'w', .name = "summary-wall-clock" },
	{ 0, .name = "seccomp-bpf" },
	{ 'T', .name = "syscall-times" },
	{ 0, "for-catch", .flag = &options.is_for_catch },
	{ 0, "complete", "PARAMETER", .take = complete },
};

#define for_each_row(row)	for ((row) = rows; (row) < rows + ARRAY_SIZE(rows); (row)++)
/* getopt_long() returns this plus the index of a row that has no letter. */
#define FIRST_LONG		256

static void show_help(const char *unused)
{
	const struct option_row *row;

	puts("Usage: sysbeauty [OPTION ...] [PARAMETER=VALUE ...] [REPORT] [[--] COMMAND ...]");
	puts("       sysbeauty -i FILE [PARAMETER=VALUE ...] [REPORT]");
	puts("       sysbeauty -i GOOD -i BAD changes");
	puts("       sysbeauty why [PID ...]\n");
	puts("Trace COMMAND and its children, or the machine until interrupted.\n\nReports:");
	for (const struct report_type *const *report = reports; *report; report++)
		printf("  %-18s %s\n", (*report)->name, (*report)->help);
	puts("\nOptions (strace's -y, -T, -w and --seccomp-bpf are accepted, and always on):");
	for_each_row(row) {
		char form[32];

		snprintf(form, sizeof(form), "-%c%s %s", row->letter ?: '-',
			 row->letter ? "" : row->name, row->argument ?: "");
		if (row->help)
			printf("  %-18s %s\n", form, row->help);
	}
	puts("\nParameters (min_duration=10ms and buffer_size=64M take units):");
	for (const struct parameter *each = all_parameters(); each->name; each++)
		if (!is_among(each->name, "enabled clear from_exec"))
			printf("  %-18s %s\n", each->name, each->help);
	puts("\nExamples:\n  sysbeauty -e trace=%process make");
	puts("  sysbeauty -Z paths='/etc/*' ./app");
	puts("  sysbeauty -k -p 412 min_duration=10ms\n  sysbeauty contention -- ./server");
	puts("\nSee sysbeauty(8).");
	exit(fflush(stdout) ? EXIT_TROUBLE : 0);
}

static const char *option_words(void)
{
	static GString *words;
	const struct option_row *row;

	words = words ? g_string_assign(words, "--") : g_string_new("--");
	for_each_row(row) {
		if (row->letter)
			g_string_append_printf(words, " -%c", row->letter);
		if (row->name && row->take != complete && row->flag != &options.is_for_catch)
			g_string_append_printf(words, " --%s", row->name);
	}
	return words->str;
}

static const char *report_words(void)
{
	static GString *words;

	words = words ? g_string_truncate(words, 0) : g_string_new(NULL);
	for (const struct report_type *const *report = reports; *report; report++)
		g_string_append_printf(words, " %s", (*report)->name);
	return words->str;
}

/*
 * Prints the values of @parameter for shell completion, and exits. If @parameter is "", it prints
 * the options, reports and parameter names instead.
 */
static void complete(const char *parameter)
{
	if (*parameter) {
		puts(values_of(parameter));
		exit(0);
	}
	printf("%s%s ", option_words(), report_words());
	for (const char *at = parameter_names(); *at; at++) {
		if (*at == ' ')
			putchar('=');
		putchar(*at);
	}
	puts("=");
	exit(0);
}

static void take_option(int found, const char *typed)
{
	const struct option_row *row;
	const char *suggestion;
	char name[64];

	if (found == ':')
		die("%s needs a value; see sysbeauty --help", typed);
	for_each_row(row) {
		if (found != (row->letter ?: FIRST_LONG + row - rows))
			continue;
		if ((row->text || row->take == take_input) && !*optarg)
			die("%s needs a value; see sysbeauty --help", typed);
		if (row->take)
			row->take(row->implied ?: optarg);
		else if (row->text)
			*row->text = optarg;
		else if (row->flag)
			*row->flag = true;
		return;
	}
	if (after(typed, "--"))
		snprintf(name, sizeof(name), "%.*s", (int)strcspn(typed, "="), typed);
	else
		snprintf(name, sizeof(name), "-%c", optopt);
	refuse_if_only_for_strace(name);
	if (!after(typed, "--"))
		die("unknown option %s; see sysbeauty --help", name);
	if (is_among(name, option_words()))
		die("%s takes no value", name);
	suggestion = suggestion_for(name, option_words());
	die("unknown option %s%s", name, *suggestion ? suggestion : "; see sysbeauty --help");
}

/* Returns false if COMMAND begins with this word. */
static bool take_word(const char *word)
{
	const char *suggestion;
	char *found;

	if (word[strcspn(word, "=/")] == '=') {
		set_as_typed(word);
		return true;
	}
	if (report_named(word)) {
		choose_report(report_named(word));
		return true;
	}
	if (options.report->takes_ids) {
		if (strchr("0123456789-", *word))
			take_pids(word);
		else
			add_to_list("comms", word);
		return true;
	}
	suggestion = suggestion_for(word, report_words());
	found = find_program(word);
	if ((!found || options.input) && *suggestion)
		die("'%s' is neither a report nor a program%s", word, suggestion);
	free(found);
	return false;
}

static void check_sort_column(void)
{
	const char *column = options.sort_column;

	if (column && options.report == &top_report && !is_among(column, "lost_ms calls"))
		die("top sorts by lost or by calls");
	if (!column || options.report == &top_report)
		return;
	if (!options.adds_summary && options.report != &summary_report)
		die("-S sorts the summary, so it needs -c or -C");
	if (is(column, "lost_ms"))
		die("only top has the column lost");
}

void parse_command_line(int argc, char **argv)
{
	struct option longs[ARRAY_SIZE(rows) + 1] = {}, *next_long = longs;
	char shorts[2 * ARRAY_SIZE(rows) + 3] = "+:", *next_short = shorts + 2;
	const struct option_row *row;

	options.report = &lines_report;
	options.attached = g_array_new(false, false, sizeof(pid_t));
	for_each_row(row) {
		int value = row->letter ?: FIRST_LONG + (int)(row - rows);

		if (row->letter)
			next_short +=
				sprintf(next_short, "%c%s", row->letter, row->argument ? ":" : "");
		if (row->name)
			*next_long++ = (struct option){
				row->name, row->is_optional ? optional_argument : !!row->argument,
				NULL, value,
			};
	}
	while (optind < argc && !options.command) {
		const char *word = argv[optind];

		if (is(word, "--")) {
			options.command = argv + optind + 1;
			if (!*options.command)
				die("a command must follow --");
		} else if (word[0] == '-' && word[1]) {
			take_option(getopt_long(argc, argv, shorts, longs, NULL), word);
		} else if (take_word(word)) {
			optind++;
		} else {
			options.command = argv + optind;
		}
	}
	finish_strace_options();
	if (options.second_input && options.report != &changes_report)
		die("-i takes one file; to read several: cat %s %s | sysbeauty -i -; %s",
		    options.input, options.second_input, "the report changes compares two");
	if (options.adds_summary && options.report != &lines_report)
		die("-C adds a summary to lines, and not to %s", options.report->name);
	check_sort_column();
	if (options.shows_wall_time && options.report != &flame_report)
		die("--wall is an option of flame");
	if (options.shows_wall_time)
		options.report = &flame_wall_report;
	if (options.shows_path && options.report != &timeline_report)
		die("--path is an option of timeline");
	if (options.shows_path)
		options.report = &timeline_path_report;
	if (catch_options.first_given && !is(options.report->name, "catch"))
		die("%s is an option of catch", catch_options.first_given);
	if (options.user && !options.command)
		die("-u needs a command to run");
}
