// SPDX-License-Identifier: GPL-2.0
/* record and snapshot; docs/recordings.md has the format. */
#include <sys/utsname.h>

#include "formats/format.h"
#include "names/names.h"
#include "options.h"
#include "settings.h"
#include "source/source.h"
#include "system/system.h"
#include "words.h"

#define PIDS_MAX	(4 << 20)
#define ANCESTORS_MAX	64

/* A bit for each process whose ancestors the recording has. */
static unsigned char introduced[PIDS_MAX / CHAR_BIT];
static __u64 lost_in_snapshot;

static void prepare(void)
{
	if (!options.output && (options.command || isatty(STDOUT_FILENO)))
		die("%s needs -o FILE", options.report->name);
}

static void put_parameters(void)
{
	json_begin_object("parameters");
	for (const struct parameter *each = parameters; each->name; each++) {
		const char *value = !is_filter(each->name) ? NULL :
				    options.report == &snapshot_report ?
				    default_setting(each->name) : setting(each->name);
		char *text = value && *value ? escaped(value, IN_STRING) : NULL;

		if (text || recorded_parameter(each->name))
			json_put_text(each->name, text ?: recorded_parameter(each->name));
		free(text);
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

/* Fills @ancestors, and returns whether the event's process is still there to be asked. */
static bool find_ancestors(const struct event *event, pid_t *ancestors)
{
	pid_t pid = local_id(event->thread.pid);
	struct task_status status;
	size_t count = 0;

	if (!has_lived_since(pid, event->start + event->duration))
		return false;
	while (count < ANCESTORS_MAX && read_task_status(pid, &status) && status.parent) {
		pid = status.parent;
		ancestors[count++] = host_id(pid);
	}
	ancestors[count] = 0;
	return count;
}

/* So that pids can follow children whose fork is not in the recording. */
static void take(struct event *event)
{
	pid_t ancestors[ANCESTORS_MAX + 1], pid = event->thread.pid;

	if (!options.input && event->type <= EVENT_PAUSED && pid < PIDS_MAX) {
		if (isclr(introduced, pid) && find_ancestors(event, ancestors))
			event->ancestors = ancestors;
		if (event->type == EVENT_EXIT)
			clrbit(introduced, pid);
		else
			setbit(introduced, pid);
	}
	put_event_json(event);
	event->ancestors = NULL;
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
	.has_own_colours = true,
	.prepare = prepare_to_record,
	.begin = begin,
	.take = take,
	.end = end,
};

static void take_if_kept(struct event *event)
{
	if (event->type == EVENT_LOST)
		lost_in_snapshot += json_time(event->json, "count");
	replay_event(event, &record_report);
}

/* The module's trace has the running calls whose entry it saw. */
static void take_if_old_wait(struct event *event)
{
	if (event_began_earlier(event))
		take_if_kept(event);
}

/* An empty recording would suggest that nothing has happened. */
static void refuse_if_nothing_is_kept(const char *stats)
{
	const char *reason = is(default_setting("lines"), "N") ? "lines=N" :
			     is(default_setting("enabled"), "N") ? "enabled=N" : NULL;

	if (reason && !number_in(stats, "buffered:"))
		die("the module has %s, so its ring holds no calls; write Y to %s%.*s", reason,
		    "/sys/module/sysbeauty/parameters/", (int)strcspn(reason, "="), reason);
	if (is(reason, "lines=N"))
		warn("the module has lines=N, so its ring gets no new calls");
}

static int take_snapshot(void)
{
	static const struct report ring = { .names_late = true, .take = take_if_kept };
	static const struct report old_waits = { .names_late = true, .take = take_if_old_wait };
	struct losses losses;
	char *stats;
	int trace;

	if (options.input)
		die("snapshot looks at the present, and takes no -i");
	if (!is_loaded() && !geteuid())
		die("nothing is being recorded; start a flight recorder with: modprobe sysbeauty");
	prepare();
	replay_configure(&record_report);
	instance_create();
	/* The module copies its ring at the open. */
	trace = instance_open_default("trace.json");
	stats = read_all(dup(instance_open_default("stats")));
	refuse_if_nothing_is_kept(stats);
	begin_report(&record_report);
	pass_file(trace, &ring);
	pass_file(instance_open_default("waiting.json"), &old_waits);
	losses = losses_in(stats);
	/* The ring goes on overwriting, so stats has also counted calls that the copy has. */
	losses.lost = lost_in_snapshot;
	end(&losses);
	names_stop();
	output_close("recording");
	free(stats);
	return 0;
}

const struct report snapshot_report = {
	.name = "snapshot",
	.help = "a recording of what the module's own ring holds",
	.run = take_snapshot,
};
