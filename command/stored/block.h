/* SPDX-License-Identifier: GPL-2.0 */
/* The blocks in which a .sb file holds its messages; docs/sb-format.md describes them. */
#ifndef BLOCK_H
#define BLOCK_H

#include <stddef.h>
#include <zlib.h>

#include "base/base.h"

/* As in PNG, these bytes show whether a transfer has treated the file as text. */
#define BLOCK_MAGIC		"\x89SB\r\n\x1a\n"
/* The limit on a block's payload, and on the messages that it unpacks to. */
#define BLOCK_SIZE_MAX		(4 << 20)

struct block_header {
	char magic[sizeof(BLOCK_MAGIC)];
	__u32 sequence;		/* 0 begins a recording */
	__u32 flags;
	__u32 payload_size;
	__u32 unpacked_size;
	__u32 payload_checksum;
	__u32 header_checksum;	/* of all the members above */
};

/* The block needs nothing from earlier ones: neither their compressed data nor any definition. */
#define BLOCK_STARTS_CHAPTER	0x1

static inline __u32 checksum_of(const void *bytes, size_t size)
{
	return crc32_z(0, bytes, size);
}

static inline __u32 checksum_of_header(const struct block_header *header)
{
	return checksum_of(header, offsetof(struct block_header, header_checksum));
}

#endif
