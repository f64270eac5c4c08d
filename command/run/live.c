// SPDX-License-Identifier: GPL-2.0
/* A run that traces, or that shows what the module has counted already. */
#include "base/signals.h"
#include "causes/causes.h"
#include "config/options.h"
#include "config/settings.h"
#include "config/words.h"
#include "filters/filters.h"
#include "formats/format.h"
#include "kernel/instance.h"
#include "kernel/reader.h"
#include "names/languages.h"
#include "names/names.h"
#include "run.h"

/*
 * The bounds on the size of each CPU's enlarged ring. A record with callers can take 24 KiB while
 * the module does not yet know the files that they are in.
 */
#define RING_KB		2048L
#define LARGE_RING_KB	32768L
/* All rings together take at most this fraction of the free memory. */
#define MEMORY_DIVISOR	16
#define NOTHING_COUNTED	"nothing is being counted; give a COMMAND, or run: modprobe sysbeauty"

/* Who makes the report. */
enum maker {
	BY_MODULE_TABLE,	/* it is read when the run has ended */
	BY_MODULE_LINES,	/* they are copied, which is much cheaper than taking events */
	BY_EVENTS,
};

static bool has_value(const char *name)
{
	return setting(name) && *setting(name);
}

static bool names_threads(void)
{
	return has_value("pids") || has_value("tids");
}

/*
 * Returns true if all calls should be traced by default. A user who gives a COMMAND, or filters by
 * file, error, duration or process, expects to see every call that matches.
 */
static bool implies_all_calls(void)
{
	const struct setting *each;

	for_each_element(each, settings())
		if (*each->value && (is_among(each->name, "paths errors min_duration_us") ||
				     is_among(each->name, THREAD_FILTERS)))
			return true;
	return options.command;
}

static bool has_filters(void)
{
	const struct setting *each;

	for_each_element(each, settings())
		if (is_filter(each->name))
			return true;
	return false;
}

static void enlarge_ring(void)
{
	long memory_kb = sysconf(_SC_AVPHYS_PAGES) * (sysconf(_SC_PAGESIZE) / 1024);
	long kb_per_cpu = memory_kb / MEMORY_DIVISOR / sysconf(_SC_NPROCESSORS_CONF);
	char text[24];

	snprintf(text, sizeof(text), "%ld", CLAMP(kb_per_cpu, RING_KB, LARGE_RING_KB));
	set_unless_given("buffer_size_kb", text);
}

/* A large ring delays the start, and a terminal would not keep up with what fills it. */
static bool is_worth_a_large_ring(void)
{
	return options.output || has_value("stack") || has_value("symbols");
}

/*
 * Copies the default instance's display settings, except those that the user gave, so that the
 * output looks like that of the module's own files.
 */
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

static bool is_history_kept(void)
{
	g_autofree char *stats = instance_read("stats");

	return number_in(stats, "history_bytes:");
}

static bool does_default_count_all(void)
{
	for (const struct parameter *each = all_parameters(); each->name; each++)
		if (is_filter(each->name) &&
		    !is_among(default_setting(each->name),
			      is(each->name, "syscalls") ? "all" : "0") &&
		    (*default_setting(each->name) || is(each->name, "syscalls")))
			return false;
	return is_default_tracing();
}

/* The history counts every call, but only an instance can count their operations too. */
static char *read_table(const struct report_type *type)
{
	if (type == &metrics_report && !does_default_count_all() && is_history_kept())
		return instance_read("all_calls" SYSBEAUTY_AS_JSON);
	return instance_read_default(type->module_file);
}

static bool lines_need_events(void)
{
	return display.shows_names || options.shows_relative_times || options.adds_summary ||
	       filters_signals() || symbols_are_judged_here();
}

/* Copies the module's blocked file to the output in pieces, as it may not fit in memory. */
static void copy_blocked(void)
{
	int fd = instance_open("blocked", false);
	char text[BUFSIZ];
	ssize_t len = 0;

	while (!output_has_failed() && (len = TEMP_FAILURE_RETRY(read(fd, text, sizeof(text)))) > 0)
		fwrite(text, 1, len, out);
	if (len < 0)
		die("cannot read from the module: %m");
	instance_close_file(fd);
}

static void show_blocked(struct pipeline *pipeline)
{
	if (lines_need_events() || display.is_brief)
		reader_take_all(reader_open("blocked", DETAIL_TEXT), pipeline_take_unfiltered,
				pipeline);
	else
		copy_blocked();
	fflush(out);
}

/* The module's tables lack the calls that are still asleep. @flags says of which instance. */
static void take_old_waits(struct pipeline *pipeline, unsigned int flags)
{
	if (pipeline->type->take_table && pipeline->type->needs & NEEDS_OLD_WAITS)
		reader_take_all(reader_open("waiting", pipeline->type->details | flags),
				pipeline_take, pipeline);
}

/* Shows a report from what the module already knows, without starting to trace. */
static int report_at_once(const struct report_type *type)
{
	struct pipeline *pipeline;
	char *table, *stats;

	inherit_display();
	instance_configure();
	pipeline = pipeline_open_live(type, setting);
	if (type == &blocked_report) {
		show_blocked(pipeline);
		pipeline_close(pipeline, &(struct losses){});
	} else {
		take_old_waits(pipeline, READ_DEFAULT_INSTANCE);
		table = read_table(type);
		stats = instance_read_default("stats");
		pipeline_close_with_table(pipeline, table, stats);
		g_free(table);
		g_free(stats);
	}
	output_close(type->name);
	return 0;
}

static void say_what_is_traced(const struct report_type *type, pid_t child)
{
	const struct setting *each;
	const char *selected, *hint = "";
	GString *filters;
	char *now;

	if (options.is_quiet || !isatty(STDERR_FILENO))
		return;
	now = instance_read("parameters");
	selected = value_in(now, "syscalls=") ?: "";
	filters = g_string_new(NULL);
	if (!(type->needs & NEEDS_ALL_TIME))
		g_string_printf(filters, " syscalls=%.*s", (int)strcspn(selected, "\n"), selected);
	for_each_element(each, settings())
		if (is_filter(each->name) && !is(each->name, "syscalls"))
			g_string_append_printf(filters, " %s=%s", each->name, each->value);
	if (filters->len)
		g_string_prepend(filters, " with");
	if (type == &lines_report && display.is_brief && !display.is_json)
		hint = number_in(now, "string_size=") ? "; -v shows full lines" :
							"; -s 80 shows data, and -v full lines";
	if (child)
		warn("tracing %s (pid %d)%s%s", options.command[0], child, filters->str, hint);
	else
		warn("tracing%s%s; %s%s", names_threads() ? "" : " the machine",
		     filters->str,
		     options.attached->len ? "its end or Ctrl-C stops it" : "Ctrl-C ends it",
		     type == &lines_report ? hint : " and gives the report");
	g_string_free(filters, true);
	g_free(now);
}

static enum maker maker_of(const struct report_type *type)
{
	if (type == &lines_report)
		return lines_need_events() ? BY_EVENTS : BY_MODULE_LINES;
	if (type == &blocked_report)
		return BY_MODULE_TABLE;
	return type->module_file && !symbols_are_judged_here() ? BY_MODULE_TABLE : BY_EVENTS;
}

/* Someone who watches a trace, or who looks for failures, wants to know their causes. */
static bool wants_causes(const struct report_type *type)
{
	if (type != &lines_report)
		return type == &record_report;
	return has_value("errors") ||
	       (!options.output && isatty(options.command ? STDERR_FILENO : STDOUT_FILENO));
}

static enum maker configure(const struct report_type *type)
{
	enum maker maker;

	plan_sleeps(type);
	plan_callers_of_sleeps(type);
	if (wants_causes(type))
		set_unless_given("causes", "Y");
	if (type == &record_report)
		set_unless_given("environment", "names");
	if (type->needs & NEEDS_ALL_TIME)
		set("syscalls", type->calls);
	else if (type->calls || implies_all_calls())
		set_unless_given("syscalls", type->calls ?: "all");
	symbols_plan();
	maker = maker_of(type);
	if (maker == BY_EVENTS || (maker == BY_MODULE_LINES && is_worth_a_large_ring()))
		enlarge_ring();
	else if (maker == BY_MODULE_TABLE)
		set_unless_given("lines", "N");
	if (maker == BY_EVENTS && type != &lines_report)
		set("lines", "Y");
	instance_configure();
	if (symbols_are_judged_here())
		instance_set("stack", DEEPEST_STACK);
	/* Only we know when the run starts, which is what the times of brief lines count from. */
	return maker == BY_MODULE_LINES && display.is_brief && !display.is_json ? BY_EVENTS : maker;
}

/*
 * Limits tracing to @child or, if that is 0, excludes this process. Call it after the opening line
 * and the header are written, since they should show only the user's own filters.
 */
static void select_processes(pid_t child)
{
	char entry[16];

	snprintf(entry, sizeof(entry), child ? "%d" : "!%d", child ?: getpid());
	add_to_list("pids", entry);
	instance_set("pids", setting("pids"));
	if (child)
		instance_set("from_exec", entry);
}

/* For a report that follows waits wherever they lead. The user's filters have been checked. */
static void select_the_machine(pid_t child)
{
	g_auto(GStrv) names = g_strsplit(THREAD_FILTERS, " ", 0);
	g_autofree char *not_us = g_strdup_printf("!%d", getpid());
	g_autofree char *command = g_strdup_printf("%d", child);

	for (char **name = names; *name; name++)
		instance_set(*name, "");
	instance_set("min_duration_us", "0");
	/* COMMAND is our descendant, as the helpers are. */
	instance_set("follow", child ? "N" : "Y");
	instance_set("pids", not_us);
	if (child)
		instance_set("from_exec", command);
}

/* The header of a recording names COMMAND, so that its whole run can be explained later. */
static void note_command(pid_t child)
{
	g_autofree char *id = g_strdup_printf("%d", host_id(child));

	set("from_exec", id);
}

/*
 * Returns the losses of the run. Those in @stats get a warning only if @has_read_events is set,
 * because otherwise the module's table reports them itself.
 */
static struct losses count_losses(const char *stats, bool has_read_events, __u64 abandoned)
{
	struct losses losses = losses_in(stats);

	if (has_read_events)
		warn_of_losses(&losses);
	if (has_read_events && losses.lost)
		warn("to lose fewer, raise buffer_size_kb or filter more");
	if (abandoned)
		warn("%llu calls were dropped, so that the run could end in time after a signal",
		     abandoned);
	losses.lost += abandoned;
	return losses;
}

static bool has_counted_a_call(void)
{
	char *summary = instance_read("summary.json");
	bool has_row = strstr(summary, "{\"name\":");

	g_free(summary);
	return has_row;
}

static void finish(struct pipeline *pipeline, struct feed *feed, enum maker maker)
{
	const struct report_type *type = pipeline->type;
	bool has_read_events = feed;
	char *table = NULL, *stats;
	struct losses losses;
	__u64 abandoned;

	/* Read the unfinished waits now, because the module forgets them when tracing stops. */
	if (maker == BY_MODULE_TABLE && type != &blocked_report) {
		table = instance_read(type->module_file);
		take_old_waits(pipeline, 0);
	}
	feed_stop(feed, maker == BY_EVENTS && type->needs & NEEDS_OLD_WAITS && !options.command);
	abandoned = feed_finish(feed);
	pipeline_flush(pipeline);
	stats = instance_read("stats");
	losses = count_losses(stats, has_read_events, abandoned);
	losses.unexamined = causes_finish(number_in(stats, "unexamined:"));
	if (type == &blocked_report)
		show_blocked(pipeline);
	if (table)
		pipeline_close_with_table(pipeline, table, stats);
	else
		pipeline_close(pipeline, &losses);
	symbols_explain(has_counted_a_call);
	g_free(table);
	g_free(stats);
}

static bool is_answered_at_once(const struct report_type *type)
{
	if (type == &blocked_report)
		return true;
	if (!type->module_file || options.attached->len || options.counts_afresh ||
	    (type == &metrics_report ? has_filters() : !is_default_tracing()))
		return false;
	if (has_filters())
		warn("these are the module's own counts, to which the filters do not apply; %s",
		     "-c and -p count afresh");
	return true;
}

/* Returns true if it was the end of the traced processes that ended the run. */
static bool trace(const struct report_type *type, pid_t child)
{
	enum maker maker = configure(type);
	struct pipeline *pipeline;
	struct feed *feed = NULL;
	char *survivors;
	bool have_ended;

	watch_prepare(child);
	say_what_is_traced(type, child);
	if (child && bool_setting("sleeps", false))
		note_command(child);
	pipeline = pipeline_open_live(type, setting);
	if (pipeline->looks && child)
		start_reader();
	else if (pipeline->looks && names_threads())
		recognise_attached(pipeline);
	if (type == &lines_report && names_threads())
		show_blocked(pipeline);
	if (type->needs & NEEDS_WHOLE_MACHINE)
		select_the_machine(child);
	else
		select_processes(child);

	/* With symbols, the first calls wait in the ring until a reader has judged them. */
	if (maker != BY_MODULE_TABLE || setting("symbols"))
		feed = feed_open(pipeline, maker == BY_MODULE_LINES, maker != BY_MODULE_TABLE);
	instance_set("enabled", "Y");
	if (child) {
		launch_start();
		if (pipeline->looks)
			recognise_command(child);
		compare_versions();
	}
	have_ended = watch_until_the_end(pipeline, feed);
	survivors = have_ended && !(type->needs & NEEDS_WHOLE_MACHINE) ? name_survivors() : NULL;
	finish(pipeline, feed, maker);
	names_stop();
	if (survivors)
		warn("left running, and no longer traced: %s%s", survivors,
		     child ? "; -f traces such processes to their end" : "");
	g_free(survivors);
	return have_ended;
}

int trace_live(const struct report_type *type)
{
	pid_t child = options.command ? launch_prepare(options.command, options.user) : 0;
	bool needs_default = type == &metrics_report && !child && !has_filters();
	int status;

	signals_catch();
	if (needs_default && !geteuid() && !is_loaded())
		die(NOTHING_COUNTED);
	instance_create();
	if (needs_default && !is_default_tracing() && !is_history_kept())
		die(NOTHING_COUNTED);
	display.shows_names = options.wants_names || type->needs & NEEDS_NAMES;
	if (display.shows_names)
		set_unless_given("stack", DEEPEST_STACK);
	if (!child && is_answered_at_once(type))
		return report_at_once(type);

	if (!trace(type, child) && child && output_has_failed() && !signals_count())
		warn("the output has failed, so %s goes on untraced", options.command[0]);
	status = child ? launch_finish() : 0;
	output_close(type->name);
	return status;
}
