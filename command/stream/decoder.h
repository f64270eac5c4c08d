/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder turns binary messages into events, whether they come from the module or from a .sb
 * file. It remembers the definitions that it has met. It does not read files or find blocks.
 */
#ifndef DECODER_H
#define DECODER_H

#include "events/scratch.h"
#include "part.h"

struct decoder {
	unsigned int details;	/* of enum detail; other parts are skipped */
	bool trusts_text;	/* the module has escaped it, so it needs no check */
	__u64 nr_unknown;	/* messages of a type that a later release has added */
	GArray *definitions;	/* by id */
	size_t nr_links;	/* of the deadlock that is still to come */
	struct scratch scratch;
};

enum decoded {
	DECODED_EVENT,
	DECODED_ALL,		/* what is left of the bytes is not a whole message */
	DECODED_NONSENSE,	/* a message breaks the format, and the bytes are of no more use */
};

/* decoder.c */
struct decoder *decoder_create(unsigned int details, bool trusts_text);
void decoder_destroy(struct decoder *decoder);
void decoder_restart(struct decoder *decoder);
enum decoded decoder_next(struct decoder *decoder, struct bytes *bytes, struct event *event);

/* decode_parts.c */
const char *next_name(struct decoder *decoder, struct strings *strings);
struct strings harmless_strings(struct decoder *decoder, struct strings strings, bool has_marks);
struct party decode_party(struct decoder *decoder, const struct part *part, struct strings *rest);
bool decode_parts(struct decoder *decoder, struct bytes parts, struct event *event);

/* Times are limited so that two of them can be added. */
static inline __u64 sane_time(__u64 time)
{
	return MIN(time, LLONG_MAX / 2);
}

#endif
