// SPDX-License-Identifier: GPL-2.0
/* The sysbeauty command; see sysbeauty(8). docs/architecture.md describes its parts. */
#include "catch/catch.h"
#include "command_line.h"
#include "config/options.h"
#include "formats/format.h"
#include "run/run.h"

const struct report_type *const reports[] = {
	&why_report,
	&explain_report,
	&breakdown_report,
	&changes_report,
	&contention_report,
	&summary_report,
	&locks_report,
	&blocked_report,
	&top_report,
	&latency_report,
	&record_report,
	&catch_report,
	&snapshot_report,
	&timeline_report,
	&flame_report,
	&metrics_report,
	NULL
};

/*
 * Opens /dev/null on any standard fd that is closed, so that none of our files gets that number.
 * These fds close on exec, so COMMAND still finds them closed.
 */
static void occupy_standard_fds(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
			die("cannot open /dev/null: %m");
}

/* Makes sure that the name of the output file does not imply a format that it will not have. */
static void match_report_and_output(void)
{
	bool is_binary = output_file_ends_with(".sb"), is_recording;

	if (is_binary && options.report == &lines_report && !options.adds_summary)
		options.report = &record_report;
	is_recording = options.report == &record_report || options.report == &snapshot_report;
	if (is_binary && !is_recording)
		die("a name that ends in .sb is for a recording; give %s another name",
		    options.adds_summary ? "the output of -C" : options.report->name);
	if (is_recording && !options.output && !options.input &&
	    (options.command || isatty(STDOUT_FILENO)))
		die("%s needs -o FILE", options.report->name);
	if (!is(options.report->name, "flame") || !output_file_ends_with(".pb.gz"))
		output_refuse_compression();
}

/* Lines that a person watches are brief. Those of a COMMAND go to standard error. */
static void choose_style(void)
{
	if ((options.report == &lines_report || options.report == &blocked_report) &&
	    !options.output && isatty(options.command ? STDERR_FILENO : STDOUT_FILENO))
		set_unless_given("style", "brief");
}

int main(int argc, char **argv)
{
	occupy_standard_fds();
	parse_command_line(argc, argv);
	match_report_and_output();
	choose_style();
	if (options.report->run)
		return options.report->run();
	return options.input ? replay(options.report) : trace_live(options.report);
}
