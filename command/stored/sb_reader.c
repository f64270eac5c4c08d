// SPDX-License-Identifier: GPL-2.0
/*
 * Events from a .sb file. A block is used only after its checksums have been verified. After a bad
 * one, the reader searches for the next block that starts a chapter, and goes on from there.
 */
#include <zstd.h>

#include "block.h"
#include "format.h"
#include "stream/decoder.h"

/*
 * How far to search for a block's magic number. The first block holds only the header, so even if
 * it is damaged, the second one begins within this distance.
 */
#define SNIFFED_SIZE	(64 << 10)

struct sb_reader {
	struct recording *recording;
	struct decoder *decoder;
	ZSTD_DCtx *unpacker;
	GByteArray *unpacked;
	struct bytes messages;	/* what is left of the present block */
	__u64 offset;		/* of the next byte of the input */
	__u32 sequence;		/* that the next block should have */

	/* Set while bytes are being skipped, in search of a chapter. */
	bool is_skipping;
	__u64 skipped_from;
	bool has_skipped_data;	/* and not only padding */
	bool was_incomplete;	/* the first bad block needed more bytes than the file has */
};

bool is_sb_file(struct input *input)
{
	size_t len;
	const char *start = input_peek(input, sizeof(BLOCK_MAGIC), &len);

	if (after(start, "\x89SB\n") || after(start, "\x89SB\r\r\n") ||
	    after(start, "\x89SB\r\n\x1a\r\n"))
		die("this .sb recording has had its line ends converted; copy it as a binary file");
	if (after(start, "\x89SB"))
		return true;
	/* Rule out JSON now, because reading further would block on a stream that is still live. */
	if (*start && strchr("{ \r\n\xef", *start))
		return false;
	start = input_peek(input, SNIFFED_SIZE, &len);
	return memmem(start, MIN(len, SNIFFED_SIZE), BLOCK_MAGIC, sizeof(BLOCK_MAGIC));
}

static void *create(struct recording *recording, unsigned int details)
{
	struct sb_reader *reader = g_new0(struct sb_reader, 1);

	reader->recording = recording;
	reader->decoder = decoder_create(details, false);
	reader->unpacked = g_byte_array_new();
	reader->unpacker = ZSTD_createDCtx();
	if (!reader->unpacker)
		die("out of memory");
	return reader;
}

static void destroy(void *self)
{
	struct sb_reader *reader = self;

	decoder_destroy(reader->decoder);
	ZSTD_freeDCtx(reader->unpacker);
	g_byte_array_unref(reader->unpacked);
	g_free(reader);
}

static void advance(struct sb_reader *reader, size_t len)
{
	input_skip(reader->recording->input, len);
	reader->offset += len;
}

static void start_skipping(struct sb_reader *reader, __u64 from, bool is_incomplete)
{
	if (reader->is_skipping)
		return;
	reader->is_skipping = true;
	reader->skipped_from = from;
	reader->has_skipped_data = from < reader->offset;
	reader->was_incomplete = is_incomplete;
}

/* @next is the block that starts a chapter, or NULL at the end of the file. */
static void stop_skipping(struct sb_reader *reader, const struct block_header *next)
{
	struct recording *recording = reader->recording;
	bool is_at_a_join = next && !next->sequence;

	reader->is_skipping = false;
	/* An editor or a tape can add blanks or zeros after a recording's end. */
	if (!reader->has_skipped_data && !recording->lacks_its_end && (!next || is_at_a_join) &&
	    reader->skipped_from)
		return;
	if (next ? is_at_a_join && recording->lacks_its_end : reader->was_incomplete) {
		recording_was_cut(recording, "after", reader->skipped_from);
		return;
	}
	recording->losses.damaged++;
	recording->lacks_its_end &= !!next;
	recording_warn(recording, "is damaged: what it had from byte %llu to byte %llu is left out",
		       reader->skipped_from, reader->offset);
}

/* Skips at least one byte, and then all up to where a block might begin. */
static void skip_to_next_magic(struct sb_reader *reader, const char *bytes, size_t len)
{
	const char *next = memchr(bytes + 1, *BLOCK_MAGIC, len - 1) ?: bytes + len;

	for (const char *at = bytes; at < next && !reader->has_skipped_data; at++)
		reader->has_skipped_data = *at && !g_ascii_isspace(*at);
	advance(reader, next - bytes);
}

enum block_status { BLOCK_SOUND, BLOCK_BAD, BLOCK_INCOMPLETE };

/* Looks at the next bytes of the input, without taking them. Sets *@bytes to those that it has. */
static enum block_status examine(struct input *input, struct block_header *header,
				 struct bytes *bytes)
{
	bytes->start = input_peek(input, sizeof(*header), &bytes->size);
	if (memcmp(bytes->start, BLOCK_MAGIC, MIN(bytes->size, sizeof(BLOCK_MAGIC))) != 0)
		return BLOCK_BAD;
	if (bytes->size < sizeof(*header))
		return BLOCK_INCOMPLETE;
	memcpy(header, bytes->start, sizeof(*header));
	if (header->header_checksum != checksum_of_header(header) ||
	    MAX(header->payload_size, header->unpacked_size) > BLOCK_SIZE_MAX)
		return BLOCK_BAD;
	bytes->start = input_peek(input, sizeof(*header) + header->payload_size, &bytes->size);
	if (bytes->size < sizeof(*header) + header->payload_size)
		return BLOCK_INCOMPLETE;
	return header->payload_checksum == checksum_of(bytes->start + sizeof(*header),
						       header->payload_size) ? BLOCK_SOUND :
									       BLOCK_BAD;
}

static bool unpack(struct sb_reader *reader, const struct block_header *header, const char *payload)
{
	ZSTD_inBuffer packed = { payload, header->payload_size, 0 };
	/* The spare byte shows whether there is more than the header says. */
	ZSTD_outBuffer plain = { .size = header->unpacked_size + 1 };

	if (header->flags & BLOCK_STARTS_CHAPTER) {
		ZSTD_DCtx_reset(reader->unpacker, ZSTD_reset_session_only);
		decoder_restart(reader->decoder);
	}
	plain.dst = g_byte_array_set_size(reader->unpacked, plain.size)->data;
	if (ZSTD_isError(ZSTD_decompressStream(reader->unpacker, &plain, &packed)) ||
	    packed.pos != packed.size || plain.pos != header->unpacked_size)
		return false;
	reader->messages = (struct bytes){ plain.dst, plain.pos };
	return true;
}

/* Takes a sound block off the input. Returns true if its messages can be used. */
static bool take_block(struct sb_reader *reader, const struct block_header *header,
		       const char *payload)
{
	bool starts_chapter = header->flags & BLOCK_STARTS_CHAPTER, is_usable;

	/* Whole blocks are missing, or have been repeated. */
	if (header->sequence != reader->sequence && (header->sequence || !starts_chapter))
		start_skipping(reader, reader->offset, false);
	if (reader->is_skipping && starts_chapter)
		stop_skipping(reader, header);
	is_usable = !reader->is_skipping && unpack(reader, header, payload);
	reader->recording->position = reader->offset;
	reader->sequence = header->sequence + 1;
	advance(reader, sizeof(*header) + header->payload_size);
	if (!is_usable) {
		start_skipping(reader, reader->recording->position, false);
		reader->has_skipped_data = true;
	}
	return is_usable;
}

/* Returns false at the end of the file. */
static bool read_block(struct sb_reader *reader)
{
	for (;;) {
		struct block_header header;
		struct bytes bytes;
		enum block_status status = examine(reader->recording->input, &header, &bytes);

		if (!bytes.size)
			break;
		if (status != BLOCK_SOUND) {
			start_skipping(reader, reader->offset, status == BLOCK_INCOMPLETE);
			skip_to_next_magic(reader, bytes.start, bytes.size);
		} else if (take_block(reader, &header, bytes.start + sizeof(header))) {
			return true;
		}
	}
	reader->recording->position = reader->offset;
	if (reader->is_skipping)
		stop_skipping(reader, NULL);
	return false;
}

static bool next(void *self, struct event *event)
{
	struct sb_reader *reader = self;

	do {
		enum decoded decoded = decoder_next(reader->decoder, &reader->messages, event);

		if (decoded == DECODED_EVENT)
			return true;
		/* A block holds whole messages. */
		if (decoded == DECODED_NONSENSE || reader->messages.size)
			start_skipping(reader, reader->recording->position, false);
		reader->messages.size = 0;
		reader->recording->nr_unknown = reader->decoder->nr_unknown;
	} while (read_block(reader));
	return false;
}

const struct stored_format sb_format = {
	.unit = "byte",
	.version = SYSBEAUTY_STREAM_VERSION,
	.create = create,
	.next = next,
	.destroy = destroy,
};
