/* SPDX-License-Identifier: GPL-2.0 */
/* What a stored format's decoder does for recording.c, and what it may ask of it. */
#ifndef STORED_FORMAT_H
#define STORED_FORMAT_H

#include "input.h"
#include "recording.h"

struct stored_format {
	const char *unit;	/* of a position in the file, for messages */
	unsigned int version;	/* the highest that it reads */
	void *(*create)(struct recording *recording, unsigned int details);
	/* Yields headers and ends too. Returns false when the file has ended. */
	bool (*next)(void *decoder, struct event *event);
	void (*destroy)(void *decoder);
};

extern const struct stored_format sb_format, json_format;

struct recording {
	const char *name;
	struct input *input;
	bool is_quiet;		/* it is read twice, and the other reading gives the warnings */
	bool lacks_its_end;	/* a header has promised an end, which has not come yet */
	struct event *header;	/* the first, or NULL */
	__u64 nr_events;
	struct losses losses;

	/* The decoder keeps these up to date. */
	__u64 position;		/* where the present event begins, or the file ends */
	__u64 nr_unknown;	/* events of a type that a later release has added */

	const struct stored_format *format;
	void *decoder;
	__u64 lost_since_header;
};

void recording_warn(const struct recording *recording, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
void recording_was_cut(struct recording *recording, const char *where, __u64 position);

/* sb_reader.c */
bool is_sb_file(struct input *input);

#endif
