// SPDX-License-Identifier: GPL-2.0
/* A run whose events come from a recording. */
#include <signal.h>
#include <sys/stat.h>

#include "config/options.h"
#include "config/settings.h"
#include "config/words.h"
#include "filters/filters.h"
#include "formats/format.h"
#include "names/names.h"
#include "run.h"
#include "stored/input.h"
#include "stored/recording.h"

#define PROGRESS_EVERY_EVENTS	262144

/* Checks the settings, which the module does in a live run. Returns the details that are needed. */
unsigned int replay_configure(const struct report_type *type)
{
	const struct setting *each;
	unsigned int details;

	for_each_element(each, settings())
		if (!is_recorded_filter(each->name) && !is(each->name, "sleeps") &&
		    !is_among(each->name, "symbols show_prefix show_zeros style time format stack"))
			die("%s does not apply to what has been recorded", each->name);
	if (options.command)
		die("-i cannot run a command, and '%s' is not a report", *options.command);
	plan_sleeps(type);
	display_as_set();
	display.looks_up_names = options.wants_names || type->needs & NEEDS_NAMES;
	display.shows_names = display.looks_up_names || !setting("stack");
	details = recorded_filters_prepare();
	symbols_plan_for_recording();
	return details | details_for(type);
}

static void show_progress_of(__u64 nr_events, const struct report_type *type)
{
	if (!(nr_events % PROGRESS_EVERY_EVENTS) && type != &lines_report)
		show_progress("%llu events read", nr_events);
}

/* Reads the whole file for pids. Returns an fd from which it can be read again. */
static int read_for_families(int fd, const char *name)
{
	struct recording *recording;
	struct event event;
	off_t start;

	fd = made_seekable(fd, name);
	start = lseek(fd, 0, SEEK_CUR);
	recording = recording_open(fd, name, 0, true);
	for (__u64 count = 1; recording_next(recording, &event); count++) {
		family_take(&event, pids_to_follow());
		show_progress_of(count, NULL);
	}
	recording_close(recording);
	family_settle(pids_to_follow());
	lseek(fd, start, SEEK_SET);
	return fd;
}

static void refuse_to_overwrite(int fd)
{
	struct stat input, output;

	if (options.output && !fstat(fd, &input) && !stat(options.output, &output) &&
	    S_ISREG(input.st_mode) && input.st_dev == output.st_dev &&
	    input.st_ino == output.st_ino)
		die("-o would overwrite the recording");
}

static const char *recorded_filter(const struct header *header, const char *name)
{
	for (struct strings rest = header ? header->filters : (struct strings){}; rest.size;) {
		const char *found = next_string(&rest), *value = next_string(&rest);

		if (is(found, name))
			return value;
	}
	return NULL;
}

/*
 * Opens the pipeline for a recording. @header is NULL if the file has none. If this run and the
 * recording both set a filter, the report is told this run's value.
 */
static struct pipeline *open_pipeline(const struct report_type *type, const struct header *header)
{
	GString *filters = g_string_new(NULL);
	struct pipeline *pipeline;

	for (const struct parameter *each = all_parameters(); each->name; each++) {
		char *own = escaped(setting(each->name) ?: "", IN_STRING);

		if (is_filter(each->name))
			add_filter(filters, each->name,
				   *own ? own : recorded_filter(header, each->name));
		g_free(own);
	}
	pipeline = pipeline_open(type, &(struct origin){
		.has_an_end = true,
		.kernel = header ? header->kernel : NULL,
		.filters = { filters->str, filters->len },
	});
	g_string_free(filters, true);
	return pipeline;
}

static void report_on(int fd, const char *name, const struct report_type *type,
		      unsigned int details)
{
	struct recording *recording = recording_open(fd, name, details, false);
	struct event event;
	/* A file that is no recording has been refused by now, before the output is touched. */
	bool has_event = recording_next(recording, &event);
	struct pipeline *pipeline = open_pipeline(type, recording_header(recording));
	struct losses losses;

	for (__u64 count = 1; has_event && !output_has_failed(); count++) {
		if (!display.start && (is_of_a_thread(&event) || event.type == EVENT_REMARK))
			display.start = event.start;
		if (!(type->needs & NEEDS_WHOLE_MACHINE))
			watch_only_chosen_names(&event);
		if (type->needs & NEEDS_WHOLE_MACHINE || recorded_filters_keep(&event))
			pipeline_take(pipeline, &event);
		else
			pipeline_leave_out(pipeline, &event);
		show_progress_of(count, type);
		has_event = recording_next(recording, &event);
	}
	hide_progress();
	losses = recording_close(recording);
	losses.unjudged += symbols_unjudged();
	warn_of_losses(&losses);
	if (losses.unexamined && (type == &lines_report || type == &record_report))
		warn("no cause was sought for %llu failed calls when %s was recorded",
		     losses.unexamined, name);
	pipeline_close(pipeline, &losses);
}

/* Returns an fd for the file that -i names, or ends the run. */
int open_input(const char *path)
{
	int fd = is(path, "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		die("cannot read %s: %m", path);
	refuse_to_overwrite(fd);
	return fd;
}

int replay(const struct report_type *type)
{
	const char *name = is(options.input, "-") ? "standard input" : options.input;
	unsigned int details;
	int fd;

	if (type == &blocked_report)
		die("%s looks at the present, and takes no -i", type->name);
	details = replay_configure(type);
	signal(SIGXFSZ, SIG_IGN);
	fd = open_input(options.input);
	if (pids_to_follow() && !(type->needs & NEEDS_WHOLE_MACHINE))
		fd = read_for_families(fd, name);
	report_on(fd, name, type, details);
	symbols_explain(NULL);
	names_stop();
	output_close(type->name);
	return 0;
}
