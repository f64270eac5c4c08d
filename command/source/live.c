// SPDX-License-Identifier: GPL-2.0
/* A run, from its settings to its exit status. */
#include "base/signals.h"
#include "formats/format.h"
#include "names/names.h"
#include "options.h"
#include "settings.h"
#include "source.h"
#include "words.h"

/* A record with callers can take 24 KiB, until the module knows their files. */
#define RING_KB		2048L
#define LARGE_RING_KB	32768L
#define ALL_RINGS_SHARE	16
#define NOTHING_COUNTED	"nothing is being counted; give a COMMAND, or run: modprobe sysbeauty"

static bool has_value(const char *name)
{
	return setting(name) && *setting(name);
}

static bool names_threads(void)
{
	return has_value("pids") || has_value("tids");
}

/* Whoever names a file, an error, a duration or a program means all of the calls that match. */
static bool implies_all_calls(void)
{
	const struct setting *each;

	map_for_each(each, &settings)
		if (has_value(each->name) &&
		    (is_among(each->name, "paths errors min_duration_us") ||
		     is_among(each->name, "pids tids comms uids cgroup")))
			return true;
	return options.command;
}

static bool has_filters(void)
{
	const struct setting *each;

	map_for_each(each, &settings)
		if (each->value && is_filter(each->name))
			return true;
	return false;
}

static void set_number(const char *name, long number)
{
	char text[24];

	snprintf(text, sizeof(text), "%ld", number);
	set_unless_given(name, text);
}

static void enlarge_ring(void)
{
	long memory_kb = sysconf(_SC_AVPHYS_PAGES) * (sysconf(_SC_PAGESIZE) / 1024);
	long share = memory_kb / ALL_RINGS_SHARE / sysconf(_SC_NPROCESSORS_CONF);

	set_number("buffer_size_kb", MAX(RING_KB, MIN(LARGE_RING_KB, share)));
}

/* It delays the start, and a terminal would not keep up with what fills it. */
static bool is_worth_a_large_ring(void)
{
	return options.output || has_value("stack") || has_value("symbols");
}

/* A look at the present is shown as the module's own files would show it. */
static void inherit_display(void)
{
	static const char *const names[] = { "show_prefix", "show_zeros", "time", "format" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		set_unless_given(names[i], default_setting(names[i]));
}

static bool is_default_tracing(void)
{
	return is(default_setting("enabled"), "Y");
}

static void show_blocked(void)
{
	if (lines_need_events() || symbols_are_judged_here()) {
		symbols_suspend(true);
		pass_file(instance_open("blocked.json"), &lines_report);
		symbols_suspend(false);
	} else {
		pass_file(instance_open("blocked"), NULL);
	}
}

/* Frees both. */
static void convert(const struct report *report, char *table, char *stats)
{
	if (!table || !stats)
		die("cannot read from the module: %m");
	report->convert(table, stats);
	free(table);
	free(stats);
}

/* A report that takes no tracing of our own. */
static int report_at_once(const struct report *report)
{
	inherit_display();
	instance_configure();
	begin_report(report);
	if (report->convert && report->wants_old_waits)
		pass_file(instance_open_default("waiting.json"), report);
	if (report == &blocked_report)
		show_blocked();
	else if (report->convert)
		convert(report, read_all(dup(instance_open_default(report->file))),
			read_all(dup(instance_open_default("stats"))));
	else
		pass_file(instance_open_default(report->file), NULL);
	output_close(report->name);
	return 0;
}

static void say_what_is_traced(const struct report *report, pid_t child)
{
	const struct setting *each;
	char *filters, *now;
	const char *calls;

	if (options.is_quiet || !isatty(STDERR_FILENO))
		return;
	now = instance_read("parameters");
	calls = value_in(now, "syscalls=") ?: "";
	filters = formatted(" syscalls=%.*s", (int)strcspn(calls, "\n"), calls);
	map_for_each(each, &settings)
		if (each->value && is_filter(each->name) && !is(each->name, "syscalls"))
			filters =
				reconcat(filters, filters, " ", each->name, "=", each->value, NULL);
	if (child)
		warn("tracing %s (pid %d) with%s", options.command[0], child, filters);
	else
		warn("tracing%s with%s; %s%s", names_threads() ? "" : " the machine", filters,
		     options.nr_attached ? "its end or Ctrl-C stops it" : "Ctrl-C ends it",
		     report == &lines_report ? "" : " and gives the report");
	free(filters);
	free(now);
}

/* Returns whether the report needs events. Otherwise the module makes it. */
static bool configure(const struct report *report)
{
	bool takes_events;

	if (report->prepare)
		report->prepare();
	if (implies_all_calls())
		select_all_calls();
	symbols_plan();
	takes_events = report->take && (symbols_are_judged_here() ||
					(!report->file && report != &lines_report) ||
					(report == &lines_report && lines_need_events()));
	if (takes_events || (!report->file && is_worth_a_large_ring()))
		enlarge_ring();
	else if (report->file)
		set_unless_given("lines", "N");
	if (takes_events && report != &lines_report) {
		set("lines", "Y");
		set("show_prefix", "Y");
	}
	instance_configure();
	if (symbols_are_judged_here())
		instance_set("stack", DEEPEST_STACK);
	return takes_events;
}

/* Not before the opening line, which tells only what the user asked for. */
static void select_processes(pid_t child)
{
	char entry[16];

	snprintf(entry, sizeof(entry), child ? "%d" : "!%d", child ?: getpid());
	add_to_list("pids", entry);
	instance_set("pids", setting("pids"));
	if (child)
		instance_set("from_exec", entry);
}

static struct losses count_losses(__u64 abandoned)
{
	char *stats = instance_read("stats");
	struct losses losses = losses_in(stats);

	/* Where no lines were read, the module's table says what it lacks. */
	if (stream_fd() >= 0)
		warn_of_losses(&losses);
	if (stream_fd() >= 0 && losses.lost)
		warn("to lose fewer, raise buffer_size_kb or filter more");
	if (abandoned)
		warn("%llu calls were dropped, so that the run could end in time after a signal",
		     abandoned);
	losses.lost += abandoned;
	free(stats);
	return losses;
}

static bool has_counted_a_call(void)
{
	char *summary = instance_read("summary.json");
	bool has_row = strstr(summary, "{\"name\":");

	free(summary);
	return has_row;
}

static void finish(const struct report *report, bool takes_events)
{
	struct losses losses;
	char *table = NULL;
	__u64 abandoned;

	/* The module knows the waits that still go on only while it is tracing. */
	if (report->file && !takes_events && report != &blocked_report)
		table = instance_read(report->file);
	if (table && report->convert && report->wants_old_waits)
		pass_file(instance_open("waiting.json"), report);
	stream_stop(takes_events && report->wants_old_waits && !options.command);
	abandoned = stream_finish();
	fflush(out);
	losses = count_losses(abandoned);
	if (table && report->convert)
		convert(report, xstrdup(table), instance_read("stats"));
	else if (table)
		fputs(table, out);
	else if (report == &blocked_report)
		show_blocked();
	else if (report->end)
		report->end(&losses);
	fflush(out);
	symbols_explain(has_counted_a_call);
	free(table);
}

static bool is_answered_at_once(const struct report *report)
{
	if (report == &blocked_report)
		return true;
	if (!report->file || options.nr_attached || options.counts_afresh ||
	    !is_default_tracing() || (report == &metrics_report && has_filters()))
		return false;
	if (has_filters())
		warn("these are the module's own counts, to which the filters do not apply; %s",
		     "-c and -p count afresh");
	return true;
}

int trace_live(const struct report *report)
{
	pid_t child = options.command ? launch_prepare(options.command, options.user) : 0;
	bool needs_default = report == &metrics_report && !child && !has_filters();
	bool takes_events, have_ended;
	char *survivors;
	int status = 0;

	signals_catch();
	if (needs_default && !geteuid() && !is_loaded())
		die(NOTHING_COUNTED);
	instance_create();
	if (needs_default && !is_default_tracing())
		die(NOTHING_COUNTED);
	display.shows_names = options.wants_names || report->wants_names;
	if (display.shows_names)
		set_unless_given("stack", DEEPEST_STACK);
	if (!child && is_answered_at_once(report))
		return report_at_once(report);

	takes_events = configure(report);
	watch_prepare(child);
	say_what_is_traced(report, child);
	begin_report(report);
	if (report == &lines_report && names_threads())
		show_blocked();
	select_processes(child);

	/* With symbols, the first calls wait in the ring for a reader to judge them. */
	if (takes_events || !report->file || setting("symbols"))
		stream_open(takes_events ? report : NULL, report->wants_lines);
	instance_set("enabled", "Y");
	if (child) {
		launch_start();
		compare_versions();
	}
	have_ended = watch_until_the_end(report);
	survivors = have_ended ? name_survivors() : NULL;
	finish(report, takes_events);
	names_stop();
	if (survivors)
		warn("left running, and no longer traced: %s%s", survivors,
		     child ? "; -f traces such processes to their end" : "");
	free(survivors);
	if (child && output_has_failed() && !have_ended && !signals_count())
		warn("the output has failed, so %s goes on untraced", options.command[0]);
	if (child)
		status = launch_finish();
	output_close(report->name);
	return status;
}
