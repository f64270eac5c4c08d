// SPDX-License-Identifier: GPL-2.0
/* The sysbeauty command; see sysbeauty(8). docs/architecture.md has its shape. */
#include "formats/format.h"
#include "options.h"
#include "reports/report.h"
#include "source/source.h"

const struct report *const reports[] = {
	&why_report,
	&contention_report,
	&summary_report,
	&locks_report,
	&blocked_report,
	&top_report,
	&latency_report,
	&record_report,
	&snapshot_report,
	&timeline_report,
	&flame_report,
	&metrics_report,
	NULL
};

const struct report *report_named(const char *name)
{
	const struct report *const *report = reports;

	while (*report && !is(name, (*report)->name))
		report++;
	return *report;
}

/* No file of ours may pass for a standard one. For COMMAND they are closed again. */
static void occupy_standard_fds(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
			die("cannot open /dev/null: %m");
}

int main(int argc, char **argv)
{
	occupy_standard_fds();
	xmalloc_set_program_name("sysbeauty");
	options.report = &lines_report;
	options_parse(argc, argv);
	output_check_name(options.report);
	if (options.report->run)
		return options.report->run();
	return options.input ? replay(options.report) : trace_live(options.report);
}
