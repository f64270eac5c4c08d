// SPDX-License-Identifier: GPL-2.0
/* record and snapshot; docs/recordings.md has the format. */
#include <sys/utsname.h>

#include "formats/format.h"
#include "names/names.h"
#include "options.h"
#include "settings.h"
#include "source/source.h"
#include "words.h"

static void prepare(void)
{
	if (!options.output && (options.command || isatty(STDOUT_FILENO)))
		die("%s needs -o FILE", options.report->name);
}

static void put_parameters(void)
{
	json_begin_object("parameters");
	for (const struct parameter *each = parameters; each->name; each++) {
		char *value = !is_filter(each->name) ? NULL :
			      options.report == &snapshot_report ? default_setting(each->name) :
			      xstrdup(setting(each->name) ?: "");
		char *text = value && *value ? escaped(value, IN_STRING) : NULL;

		if (text || recorded_parameter(each->name))
			json_put_text(each->name, text ?: recorded_parameter(each->name));
		free(text);
		free(value);
	}
	json_end_object();
}

static void begin(void)
{
	struct utsname system;

	display.is_json = true;
	display.is_recording = true;
	display.drops_prefixes = false;
	json_begin_line(out);
	json_put_text("type", "header");
	json_put_number("version", RECORDING_VERSION);
	json_put_text("sysbeauty", version);
	json_put_text("kernel", options.input || uname(&system) ? NULL : system.release);
	put_parameters();
	json_put_bool("has_end", true);
	json_end_line();
	fflush(out);
}

static void end(const struct losses *losses)
{
	json_begin_line(out);
	json_put_text("type", "end");
	json_put_number("lost", (long long)losses->lost);
	json_put_number("unjudged", (long long)losses->unjudged);
	json_put_number("untracked", (long long)losses->untracked);
	json_put_bool("cut", losses->is_cut);
	json_end_line();
}

static void prepare_to_record(void)
{
	prepare();
	select_all_calls();
}

const struct report record_report = {
	.name = "record",
	.help = "a recording in -o FILE, for -i; FILE.zst is compressed",
	.wants_names = true,
	.wants_lines = true,
	.wants_old_waits = true,
	.may_compress = true,
	.has_own_colours = true,
	.prepare = prepare_to_record,
	.begin = begin,
	.take = put_event_json,
	.end = end,
};

static void take_if_kept(struct event *event)
{
	replay_event(event, &record_report);
}

static int take_snapshot(void)
{
	static const struct report taker = { .names_late = true, .take = take_if_kept };
	struct losses losses;
	char *lines, *stats;

	if (options.input)
		die("snapshot looks at the present, and takes no -i");
	if (!is_loaded() && !geteuid())
		die("nothing is being recorded; start a flight recorder with: modprobe sysbeauty");
	prepare();
	replay_configure(&record_report);
	instance_create();
	lines = default_setting("lines");
	if (is(lines, "N"))
		warn("the module has lines=N, so its ring gets no calls");
	begin_report(&record_report);
	pass_file(instance_open_default("trace.json"), &taker);
	stats = read_all(dup(instance_open_default("stats")));
	losses = losses_in(stats);
	end(&losses);
	names_stop();
	output_close("recording");
	free(stats);
	free(lines);
	return 0;
}

const struct report snapshot_report = {
	.name = "snapshot",
	.help = "a recording of what the module's own ring holds",
	.run = take_snapshot,
};
