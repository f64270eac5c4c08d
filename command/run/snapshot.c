// SPDX-License-Identifier: GPL-2.0
/* snapshot: a recording of what the default instance's ring holds. It consumes nothing. */
#include "config/options.h"
#include "filters/filters.h"
#include "formats/format.h"
#include "kernel/instance.h"
#include "kernel/reader.h"
#include "names/names.h"
#include "run.h"

struct snapshot {
	struct pipeline *pipeline;
	__u64 lost;
};

static void take_if_kept(void *self, struct event *event)
{
	struct snapshot *snapshot = self;

	if (event->type == EVENT_LOSS)
		snapshot->lost += event->loss.count;
	if (recorded_filters_keep(event))
		pipeline_take(snapshot->pipeline, event);
}

/* The module's trace already has the running calls whose entry it saw. */
static void take_if_old_wait(void *self, struct event *event)
{
	if (began_earlier(event))
		take_if_kept(self, event);
}

/*
 * Ends the run if the ring is empty and the module is set not to fill it. An empty recording would
 * wrongly suggest that no calls were made.
 */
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
	struct snapshot snapshot = {};
	struct reader *trace;
	struct losses losses;
	unsigned int flags;
	char *stats;

	if (options.input)
		die("snapshot looks at the present, and takes no -i");
	if (!is_loaded() && !geteuid())
		die("nothing is being recorded; start a flight recorder with: modprobe sysbeauty");
	flags = replay_configure(&record_report) | READ_DEFAULT_INSTANCE;
	instance_create();
	/* The module copies its ring when the file is opened. */
	trace = reader_open("trace", flags);
	stats = instance_read_default("stats");
	refuse_if_nothing_is_kept(stats);
	snapshot.pipeline = pipeline_open_live(&record_report, default_setting);
	reader_take_all(trace, take_if_kept, &snapshot);
	reader_take_all(reader_open("waiting", flags), take_if_old_wait, &snapshot);
	reader_take_all(reader_open("watched", flags), take_if_kept, &snapshot);
	losses = losses_in(stats);
	/*
	 * Use the losses in our copy, and not the count in stats. The ring keeps overwriting
	 * records after it is copied, so stats also counts as lost some calls that we have.
	 */
	losses.lost = snapshot.lost;
	pipeline_close(snapshot.pipeline, &losses);
	names_stop();
	output_close("recording");
	g_free(stats);
	return 0;
}

const struct report_type snapshot_report = {
	.name = "snapshot",
	.help = "a recording of what the module's own ring holds",
	.run = take_snapshot,
};
