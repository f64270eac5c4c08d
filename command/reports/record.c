// SPDX-License-Identifier: GPL-2.0
/* record: the events as a .sb file or as JSON Lines. docs/recordings.md describes both. */
#include "config/words.h"
#include "formats/format.h"
#include "report.h"
#include "stored/recording.h"
#include "stored/sb_writer.h"

struct record {
	struct sb_writer *writer;	/* NULL for JSON */
};

static void put_header_json(const struct header *header)
{
	json_begin_line(out);
	json_put_text("type", "header");
	json_put_number("version", JSON_RECORDING_VERSION);
	json_put_text("sysbeauty", header->release);
	json_put_text("kernel", header->kernel);
	json_begin_object("parameters");
	for (struct strings rest = header->filters; rest.size;) {
		const char *name = next_string(&rest);

		json_put_text(name, next_string(&rest));
	}
	json_end_object();
	json_put_bool("has_end", true);
	json_end_line();
}

static void *create(const struct origin *origin)
{
	struct record *record = g_new0(struct record, 1);
	const struct event event = {
		.type = EVENT_HEADER,
		.header = {
			.release = version, .kernel = origin->kernel, .filters = origin->filters,
		},
	};

	if (output_file_ends_with(".sb")) {
		record->writer = sb_writer_create(output_copy, display.depth);
		sb_writer_put(record->writer, &event);
	} else {
		put_header_json(&event.header);
		fflush(out);
	}
	return record;
}

static void take(void *self, const struct event *event)
{
	const struct record *record = self;

	if (record->writer) {
		sb_writer_put(record->writer, event);
		return;
	}
	json_begin_line(out);
	put_event_keys(event);
	/* The header says that sleeps were timed, which may not be so for these calls. */
	json_put_if_true("bare", event->type == EVENT_CALL &&
			 event->call.flags & SYSBEAUTY_CALL_MAY_LACK_SLEEPS);
	json_end_line();
}

static void flush(void *self)
{
	const struct record *record = self;

	if (record->writer)
		sb_writer_flush(record->writer);
}

static void finish(void *self, const struct losses *losses)
{
	struct event event = { .type = EVENT_END, .end = *losses };
	const struct record *record = self;

	/* A copy of a damaged recording lacks events too, and has to say so. */
	event.end.is_cut |= !!losses->damaged;
	if (record->writer) {
		sb_writer_put(record->writer, &event);
		return;
	}
	json_begin_line(out);
	json_put_text("type", "end");
	json_put_number("lost", (long long)losses->lost);
	json_put_number("unjudged", (long long)losses->unjudged);
	json_put_number("untracked", (long long)losses->untracked);
	if (losses->unexamined)
		json_put_number("unexamined", (long long)losses->unexamined);
	json_put_bool("cut", event.end.is_cut);
	json_end_line();
}

static void destroy(void *self)
{
	struct record *record = self;

	if (record->writer)
		sb_writer_destroy(record->writer);
	g_free(record);
}

const struct report_type record_report = {
	.name = "record",
	.help = "a recording in -o FILE, for -i: binary in FILE.sb, and otherwise JSON",
	.calls = "all",
	.needs = NEEDS_NAMES | NEEDS_OLD_WAITS | NEEDS_READY_NOTES | NEEDS_ANCESTORS |
		 NEEDS_SLEEPS | NEEDS_GAPS,
	.details = DETAIL_ALL,
	.output = OUTPUT_OWN_COLOURS,
	.create = create,
	.take = take,
	.flush = flush,
	.finish = finish,
	.destroy = destroy,
};
