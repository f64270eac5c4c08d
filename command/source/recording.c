// SPDX-License-Identifier: GPL-2.0
/* Events from a file; see docs/recordings.md. */
#include <signal.h>
#include <sys/stat.h>

#include "formats/format.h"
#include "names/names.h"
#include "options.h"
#include "settings.h"
#include "source.h"
#include "words.h"

#define BYTE_ORDER_MARK		"\xef\xbb\xbf"
#define CALL_START		"{\"type\":\"call\",\"state\":"
#define PROGRESS_EVERY_LINES	250000

struct reading {
	const struct report *report;	/* NULL in the first reading, which is only for pids */
	const char *name;
	__u64 line, first_line;	/* the latter is where the present object began */
	size_t object_size;
	__u64 nr_events, nr_others;
	bool has_header, lacks_its_end, is_open;
	struct losses losses;
	__u64 lost_in_part;	/* since the last header */
};

static yajl_val first_header;

bool is_yes(const char *name, bool otherwise)
{
	const char *value = setting(name);

	if (!value)
		return otherwise;
	if (!is_among(value, "Y y 1 yes on true N n 0 no off false"))
		die("bad value for %s: \"%s\": neither Y nor N", name, value);
	return is_among(value, "Y y 1 yes on true");
}

static bool is_second_choice(const char *name)
{
	const char *value = setting(name), *choices = values_of(name);

	if (value && !is_among(value, choices))
		die("bad value for %s: \"%s\": choose from %s%s", name, value, choices,
		    suggestion_for(value, choices));
	return is(value, strchr(choices, ' ') + 1);
}

/* Without the module, which checks these for a live run. */
void replay_configure(const struct report *report)
{
	const struct setting *each;

	map_for_each(each, &settings)
		if (each->value && !is_recorded_filter(each->name) &&
		    !is_among(each->name, "symbols show_prefix show_zeros time format stack"))
			die("%s does not apply to what has been recorded", each->name);
	if (options.command)
		die("a recording cannot run a command, and '%s' is no report", *options.command);
	display.is_json = is_second_choice("format");
	display.is_wall_time = is_second_choice("time");
	display.shows_zeros = is_yes("show_zeros", true);
	display.drops_prefixes = !is_yes("show_prefix", true) && !display.is_json;
	display.depth = (unsigned int)number_setting("stack", MOST_FRAMES, MOST_FRAMES);
	display.shows_names = options.wants_names || report->wants_names || !setting("stack");
	display.looks_up_names = options.wants_names || report->wants_names;
	recorded_filters_prepare();
	symbols_plan_for_recording();
}

void replay_event(struct event *event, const struct report *report)
{
	if (recorded_filters_keep(event))
		deliver(event, report);
}

static void tell_of_cut(struct reading *reading, const char *where, __u64 line)
{
	reading->losses.is_cut = true;
	reading->lacks_its_end = false;
	if (reading->report)
		warn("%s was cut short %s line %llu; this is what it has", reading->name, where,
		     line);
}

/* What the input was filtered by when it was made, or NULL. */
const char *recorded_parameter(const char *name)
{
	return json_text(json_at(first_header, "parameters"), name);
}

static void take_header(struct reading *reading, const struct event *event)
{
	long long found = json_number(event->json, "version");

	if (found < 1)
		die("%s:%llu: the header has no version", reading->name, reading->first_line);
	if (found > RECORDING_VERSION)
		die("%s is a recording of version %lld, and sysbeauty %s reads up to %d; %s",
		    reading->name, found, version, RECORDING_VERSION, "upgrade it");
	first_header = first_header ?: json_copy(event->json);
	/* Recordings that were joined. */
	if (reading->lacks_its_end)
		tell_of_cut(reading, "before", reading->first_line);
	reading->lacks_its_end = json_is_true(event->json, "has_end");
	reading->has_header = true;
	reading->lost_in_part = 0;
}

static void take_end(struct reading *reading, yajl_val json)
{
	__u64 lost = json_time(json, "lost");

	reading->losses.lost += lost - MIN(lost, reading->lost_in_part);
	reading->losses.unjudged += json_time(json, "unjudged");
	reading->losses.untracked += json_time(json, "untracked");
	if (json_is_true(json, "cut"))
		tell_of_cut(reading, "before", reading->first_line);
	reading->lacks_its_end = false;
}

static void open_output(struct reading *reading)
{
	if (!reading->is_open)
		begin_report(reading->report);
	reading->is_open = true;
}

static void take_event(struct reading *reading, struct event *event)
{
	if (event->type == EVENT_HEADER) {
		take_header(reading, event);
		return;
	}
	if (event->type == EVENT_END) {
		take_end(reading, event->json);
		return;
	}
	/* A later release may add kinds of line. */
	if (event->type == EVENT_OTHER) {
		reading->nr_others++;
		return;
	}
	if (event->type == EVENT_CALL &&
	    (!*event->name || event->state > CALL_ENTRY_UNSEEN || !json_at(event->json, "ts_ns")))
		die("%s:%llu: a call needs a name, a state and ts_ns", reading->name,
		    reading->first_line);
	if (event->type == EVENT_LOST) {
		reading->losses.lost += json_time(event->json, "count");
		reading->lost_in_part += json_time(event->json, "count");
	}
	reading->nr_events++;
	event->is_bare = !reading->has_header || json_at(event->json, "bare");
	if (!reading->report) {
		family_take(event, pids_to_follow());
		return;
	}
	open_output(reading);
	replay_event(event, reading->report);
}

/*
 * Returns whether the file ends after @line, which is not JSON, or another recording begins. An
 * editor or grep ends a file with a line break, even one that was cut within a string.
 */
static bool is_cut_here(const struct reading *reading, struct input *input, const char *line)
{
	size_t len;
	char *next;

	if (!reading->nr_events && !reading->has_header)
		return false;
	if (*line != '{' && reading->line == reading->first_line)
		return false;
	while ((next = input_line(input, &len)) && !next[strspn(next, " \t\r\n")])
		;
	if (after(next, HEADER_START))
		input_put_back(input, next);
	return !next || !*next;
}

/*
 * Where cat has joined a recording to one that was cut within a line, that line goes on with the
 * second. Puts that part back, and returns whether there was one. In a string, quotes are escaped.
 */
static bool split_at_join(struct input *input, char *line, size_t *len)
{
	char *next = *len ? strchr(line + 1, '{') : NULL;

	while (next && !after(next, HEADER_START) && !after(next, CALL_START))
		next = strchr(next + 1, '{');
	if (!next || next == line + strspn(line, " \t"))
		return false;
	input_put_back(input, next);
	*len = next - line;
	return true;
}

static _Noreturn void refuse_line(const struct reading *reading, const char *trouble)
{
	const char *hint = reading->line > reading->first_line ? ", or the line before is cut" : "";

	die("%s:%llu: %s%s", reading->name, reading->line, trouble,
	    reading->line == 1 ? "; -i reads what record or format=json wrote, in UTF-8" : hint);
}

static void take_line(struct reading *reading, struct json_reader *reader, struct input *input,
		      char *line, size_t len)
{
	struct event event;
	bool is_joined;

	if (reader->depth && after(line, HEADER_START)) {
		tell_of_cut(reading, "in", reading->line);
		json_restart(reader);
	}
	if (!reader->depth) {
		reading->first_line = reading->line + 1;
		reading->object_size = 0;
	}
	reading->line++;
	reading->object_size += len;
	if (reading->object_size > OBJECT_SIZE_MAX)
		die("%s:%llu: an object may have at most %d MiB", reading->name,
		    reading->first_line, OBJECT_SIZE_MAX >> 20);
	if (after(line, BYTE_ORDER_MARK)) {
		line += strlen(BYTE_ORDER_MARK);
		len -= strlen(BYTE_ORDER_MARK);
	}
	is_joined = split_at_join(input, line, &len);
	if (event_read(reader, &event, line, len)) {
		take_event(reading, &event);
	} else if (is_joined ||
		   (is(reader->trouble, NOT_JSON) && is_cut_here(reading, input, line))) {
		tell_of_cut(reading, "in", reading->line);
		json_restart(reader);
	} else if (reader->trouble) {
		refuse_line(reading, reader->trouble);
	}
	reading->line -= is_joined;
}

static void take_lines(struct reading *reading, int fd)
{
	static struct json_reader reader;
	struct input *input = input_open(fd, reading->name);
	size_t len;

	for (char *line; !output_has_failed() && (line = input_line(input, &len));) {
		take_line(reading, &reader, input, line, len);
		if (!(reading->line % PROGRESS_EVERY_LINES) && reading->report != &lines_report)
			show_progress("%llu lines read", reading->line);
	}
	hide_progress();
	if (!output_has_failed() && (reader.depth || reading->lacks_its_end ||
				     (input_is_cut(input) && !reading->losses.is_cut)))
		tell_of_cut(reading, reader.depth ? "in" : "after", reading->line);
	json_restart(&reader);
	input_close(input);
}

/* A child's calls can come before the fork's line, so the whole file is read for those first. */
static int read_for_families(int fd, const char *name)
{
	struct reading reading = { .name = name };
	off_t start;

	fd = made_seekable(fd, name);
	start = lseek(fd, 0, SEEK_CUR);
	take_lines(&reading, fd);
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

int replay(const struct report *report)
{
	bool is_stdin = is(options.input, "-");
	struct reading reading = { report, .name = is_stdin ? "standard input" : options.input };
	int fd;

	if (!report->take)
		die("%s looks at the present, and takes no -i", report->name);
	replay_configure(report);
	signal(SIGXFSZ, SIG_IGN);
	fd = is_stdin ? STDIN_FILENO : open(options.input, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		die("cannot read %s: %m", options.input);
	refuse_to_overwrite(fd);
	if (pids_to_follow())
		fd = read_for_families(fd, reading.name);
	take_lines(&reading, fd);
	if (!reading.nr_events && !reading.has_header)
		die("%s holds no %s", reading.name,
		    reading.nr_others ? "calls, only other objects" : "calls: it is empty");
	open_output(&reading);
	if (reading.nr_others)
		warn("%llu objects were of no known type, and are left out", reading.nr_others);
	reading.losses.unjudged += symbols_unjudged();
	warn_of_losses(&reading.losses);
	if (report->end)
		report->end(&reading.losses);
	symbols_explain(NULL);
	names_stop();
	output_close(report->name);
	return 0;
}
