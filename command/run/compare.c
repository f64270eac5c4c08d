// SPDX-License-Identifier: GPL-2.0
/* The run of changes, whose events come from two recordings, one after the other. */
#include <signal.h>

#include "config/options.h"
#include "config/words.h"
#include "filters/filters.h"
#include "formats/format.h"
#include "reports/changes/changes.h"
#include "run.h"
#include "stored/recording.h"

#define PROGRESS_EVERY_EVENTS	262144

static void configure(void)
{
	const struct setting *each;

	if (!options.second_input || options.command)
		die("changes compares two recordings: sysbeauty -i GOOD -i BAD changes%s",
		    options.input ? "" : "; to trace a program of that name, put -- before it");
	if (is(options.input, "-") && is(options.second_input, "-"))
		die("only one of the recordings can come from standard input");
	for_each_element(each, settings())
		if (!is_among(each->name, "syscalls paths comms format"))
			die("%s does not apply to changes, which takes syscalls, paths and comms",
			    each->name);
	display_as_set();
	recorded_filters_prepare();
}

static void read_run(struct run *run, int fd, const char *path)
{
	const char *name = is(path, "-") ? "standard input" : path;
	struct recording *recording = recording_open(fd, name, DETAIL_FILES, false);
	struct event event;
	bool has_event = recording_next(recording, &event);

	run_begin(run, name, recording_header(recording), has_setting_among("syscalls paths"));
	for (__u64 count = 1; has_event; count++) {
		if (recorded_filters_keep(&event))
			run_take(run, &event);
		if (!(count % PROGRESS_EVERY_EVENTS))
			show_progress("%llu events read", count);
		has_event = recording_next(recording, &event);
	}
	hide_progress();
	run_end(run, recording_close(recording));
	if (!run->nr_calls)
		die("%s has no calls to compare%s", name,
		    has_setting_among("syscalls paths comms") ? " that pass the filters" : "");
}

static int compare_recordings(void)
{
	struct changes *changes;
	int good, bad;

	configure();
	signal(SIGXFSZ, SIG_IGN);
	good = open_input(options.input);
	bad = open_input(options.second_input);
	changes = changes_create();
	read_run(&changes->runs[GOOD], good, options.input);
	read_run(&changes->runs[BAD], bad, options.second_input);
	changes_compare(changes);
	output_open(OUTPUT_OWN_COLOURS);
	if (display.is_json)
		put_changes_json(changes);
	else
		put_changes_text(changes, options.lists_all);
	changes_destroy(changes);
	output_close("changes");
	return 0;
}

const struct report_type changes_report = {
	.name = "changes",
	.help = "what differs between two recordings: -i GOOD -i BAD",
	.run = compare_recordings,
};
