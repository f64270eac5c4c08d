// SPDX-License-Identifier: GPL-2.0
#include <zstd.h>

#include "block.h"
#include "sb_writer.h"
#include "stream/encoder.h"

#define COMPRESSION_LEVEL	1
/*
 * Both sizes count bytes of messages. Damage to a file loses the rest of a chapter, and truncation
 * loses the last block.
 */
#define BLOCK_SIZE		(64 << 10)
#define CHAPTER_SIZE		(1024 << 10)

struct sb_writer {
	void (*write)(const char *bytes, size_t len);
	struct encoder *encoder;
	ZSTD_CCtx *packer;
	GByteArray *block;
	__u32 sequence;
	size_t chapter_size;	/* of the blocks that have been written */
};

/* @write gets one whole block at a time. @depth is how many of the module's frames to keep. */
struct sb_writer *sb_writer_create(void (*write)(const char *bytes, size_t len), unsigned int depth)
{
	struct sb_writer *writer = g_new0(struct sb_writer, 1);

	writer->write = write;
	writer->encoder = encoder_create(depth);
	writer->block = g_byte_array_new();
	writer->packer = ZSTD_createCCtx();
	if (!writer->packer)
		die("out of memory");
	ZSTD_CCtx_setParameter(writer->packer, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	return writer;
}

void sb_writer_destroy(struct sb_writer *writer)
{
	encoder_destroy(writer->encoder);
	ZSTD_freeCCtx(writer->packer);
	g_byte_array_unref(writer->block);
	g_free(writer);
}

/* Compresses the messages into the block, after the room for its header. Returns their size. */
static size_t pack(struct sb_writer *writer)
{
	ZSTD_inBuffer plain = { writer->encoder->buffer->data, writer->encoder->size, 0 };
	ZSTD_outBuffer packed = { .size = ZSTD_compressBound(plain.size) };
	size_t left;

	g_byte_array_set_size(writer->block, sizeof(struct block_header) + packed.size);
	packed.dst = writer->block->data + sizeof(struct block_header);
	left = ZSTD_compressStream2(writer->packer, &packed, &plain, ZSTD_e_flush);
	if (left)
		die("cannot compress: %s", ZSTD_getErrorName(left));
	return packed.pos;
}

/* Writes the events so far as a block, so that they can be read even if we are killed. */
void sb_writer_flush(struct sb_writer *writer)
{
	struct block_header header = {
		.magic = BLOCK_MAGIC,
		.sequence = writer->sequence,
		.flags = writer->chapter_size ? 0 : BLOCK_STARTS_CHAPTER,
		.unpacked_size = writer->encoder->size,
	};

	if (!header.unpacked_size)
		return;
	header.payload_size = pack(writer);
	if (MAX(header.payload_size, header.unpacked_size) > BLOCK_SIZE_MAX)
		die("an event of a .sb recording may have at most %d MiB", BLOCK_SIZE_MAX >> 20);
	header.payload_checksum = checksum_of(writer->block->data + sizeof(header),
					      header.payload_size);
	header.header_checksum = checksum_of_header(&header);
	memcpy(writer->block->data, &header, sizeof(header));
	writer->write((const char *)writer->block->data, sizeof(header) + header.payload_size);
	writer->sequence++;
	writer->chapter_size += header.unpacked_size;
	writer->encoder->size = 0;
}

static void end_chapter(struct sb_writer *writer)
{
	sb_writer_flush(writer);
	ZSTD_CCtx_reset(writer->packer, ZSTD_reset_session_only);
	encoder_restart(writer->encoder);
	writer->chapter_size = 0;
}

/* The header and the end are chapters of their own, so that damage elsewhere spares them. */
void sb_writer_put(struct sb_writer *writer, const struct event *event)
{
	if (event->type == EVENT_END || writer->chapter_size >= CHAPTER_SIZE ||
	    encoder_is_full(writer->encoder))
		end_chapter(writer);
	encoder_put(writer->encoder, event);
	if (event->type == EVENT_HEADER || event->type == EVENT_END)
		end_chapter(writer);
	else if (writer->encoder->size >= BLOCK_SIZE)
		sb_writer_flush(writer);
}
