// SPDX-License-Identifier: GPL-2.0
/* What all formats share: headers and ends, recordings that were joined or cut, and losses. */
#include <stdarg.h>

#include "config/words.h"
#include "format.h"

/* @details says which parts of events are needed. An error in the file ends the run. */
struct recording *recording_open(int fd, const char *name, unsigned int details, bool is_quiet)
{
	struct recording *recording = g_new0(struct recording, 1);

	recording->name = name;
	recording->is_quiet = is_quiet;
	recording->input = input_open(fd, name);
	recording->format = is_sb_file(recording->input) ? &sb_format : &json_format;
	recording->decoder = recording->format->create(recording, details);
	return recording;
}

/* The text follows the name of the file. */
void recording_warn(const struct recording *recording, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (!recording->is_quiet)
		warn("%s %s", recording->name, text);
	g_free(text);
}

/* @where is "in", "before" or "after". */
void recording_was_cut(struct recording *recording, const char *where, __u64 position)
{
	recording->losses.is_cut = true;
	recording->lacks_its_end = false;
	recording_warn(recording, "was cut short %s %s %llu; this is what it has", where,
		       recording->format->unit, position);
}

static void take_header(struct recording *recording, const struct event *event)
{
	if (!event->header.version)
		die("%s:%llu: the header has no version", recording->name, recording->position);
	if (event->header.version > recording->format->version)
		die("%s is a recording of version %u, and sysbeauty %s reads up to %u; upgrade it",
		    recording->name, event->header.version, version, recording->format->version);
	recording->header = recording->header ?: event_copy(event);
	/* Another recording has been joined to one that was cut short. */
	if (recording->lacks_its_end)
		recording_was_cut(recording, "before", recording->position);
	recording->lacks_its_end = event->header.has_end;
	recording->lost_since_header = 0;
}

/* The end counts all calls that were lost, including those that had an event of their own. */
static void take_end(struct recording *recording, const struct losses *end)
{
	recording->losses.lost += end->lost - MIN(end->lost, recording->lost_since_header);
	recording->losses.unjudged += end->unjudged;
	recording->losses.untracked += end->untracked;
	recording->losses.unexamined += end->unexamined;
	if (end->is_cut)
		recording_was_cut(recording, "before", recording->position);
	recording->lacks_its_end = false;
}

static void reach_the_end(struct recording *recording)
{
	if (recording->lacks_its_end ||
	    (input_is_cut(recording->input) && !recording->losses.is_cut))
		recording_was_cut(recording, "after", recording->position);
	if (!recording->nr_events && (!recording->header || recording->losses.damaged))
		die("%s holds no calls%s", recording->name,
		    recording->losses.damaged || recording->losses.is_cut ? " that can be read" :
		    recording->nr_unknown ? ", only other objects" : ": it is empty");
	if (recording->nr_unknown && !recording->is_quiet)
		warn("%llu objects were of no known type, and are left out", recording->nr_unknown);
}

/* Returns false at the end of the file, and must not be called again after that. */
bool recording_next(struct recording *recording, struct event *event)
{
	while (recording->format->next(recording->decoder, event)) {
		if (event->type == EVENT_HEADER) {
			take_header(recording, event);
		} else if (event->type == EVENT_END) {
			take_end(recording, &event->end);
		} else {
			if (event->type == EVENT_LOSS) {
				recording->losses.lost += event->loss.count;
				recording->lost_since_header += event->loss.count;
			}
			recording->nr_events++;
			return true;
		}
	}
	reach_the_end(recording);
	return false;
}

/* Returns the first header that has been read so far, or NULL. */
const struct header *recording_header(const struct recording *recording)
{
	return recording->header ? &recording->header->header : NULL;
}

/* Frees @recording, and returns what it is known to lack. The fd stays open. */
struct losses recording_close(struct recording *recording)
{
	struct losses losses = recording->losses;

	recording->format->destroy(recording->decoder);
	input_close(recording->input);
	event_free(recording->header);
	g_free(recording);
	return losses;
}
