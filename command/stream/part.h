/* SPDX-License-Identifier: GPL-2.0 */
/* Taking messages and their parts apart; see shared/stream.h. The bytes are never trusted. */
#ifndef PART_H
#define PART_H

#include "events/event.h"

struct bytes {
	const char *start;
	size_t size;
};

struct part {
	unsigned int type;
	struct bytes fixed;	/* its struct */
	struct bytes rest;	/* its strings or its parts */
};

enum part_status { PART_TAKEN, PART_INCOMPLETE, PART_MALFORMED };

/* Takes the first part off @bytes. */
static inline enum part_status take_part(struct bytes *bytes, struct part *part)
{
	struct sysbeauty_part header;
	size_t before_rest;

	if (bytes->size < sizeof(header))
		return PART_INCOMPLETE;
	memcpy(&header, bytes->start, sizeof(header));
	before_rest = sizeof(header) + header.struct_size;
	if (header.size < before_rest)
		return PART_MALFORMED;
	if (header.size > bytes->size)
		return PART_INCOMPLETE;
	*part = (struct part){
		header.type,
		{ bytes->start + sizeof(header), header.struct_size },
		{ bytes->start + before_rest, header.size - before_rest },
	};
	*bytes = (struct bytes){ bytes->start + header.size, bytes->size - header.size };
	return PART_TAKEN;
}

/* A later release may have added members, which are ignored. Those that are missing are 0. */
static inline void read_struct(const struct part *part, void *to, size_t size)
{
	if (part->fixed.size >= size) {
		memcpy(to, part->fixed.start, size);
	} else {
		memset(to, 0, size);
		memcpy(to, part->fixed.start, part->fixed.size);
	}
}

/* Returns the part's strings, or none if the last one lacks its NUL. */
static inline struct strings strings_of(const struct part *part)
{
	if (!part->rest.size || part->rest.start[part->rest.size - 1])
		return (struct strings){};
	return (struct strings){ part->rest.start, part->rest.size };
}

#endif
