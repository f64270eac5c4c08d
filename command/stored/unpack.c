// SPDX-License-Identifier: GPL-2.0
/*
 * Decompresses a zstd file. If a frame is as small as those that we write, its text is returned
 * only after its checksum has been verified. The decoder is never fed past the start of the next
 * frame, so a truncated recording can be followed by another one.
 */
#include <poll.h>
#include <zstd.h>

#include "block.h"
#include "input.h"

#define MAGIC		"\x28\xb5\x2f\xfd"
#define MAGIC_SIZE	4
/* This many bytes from the start of a frame are enough to decode its first block. */
#define LOOK_AHEAD	(2 * (size_t)ZSTD_BLOCKSIZE_MAX)

struct unpacker {
	int fd;
	const char *name;
	ZSTD_DStream *decoder;
	bool is_within_frame, is_at_eof;
	char first_byte;	/* of what it has unpacked, or 0 before that */
	size_t start, end;	/* the range of @bytes that the decoder has not consumed */
	char bytes[2 * LOOK_AHEAD];
};

/*
 * Returns true if @start looks like the beginning of a zstd file. A magic number with one wrong bit
 * counts, as a damaged file. So does a skippable frame, which pzstd writes first.
 */
bool is_zstd(const char *start, size_t len)
{
	__u32 magic = 0;

	memcpy(&magic, start, MIN(len, sizeof(magic)));
	return __builtin_popcount(le32toh(magic) ^ ZSTD_MAGICNUMBER) <= 1 ||
	       (le32toh(magic) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

/* Creates an unpacker for @fd. @start holds the @len bytes that were already read from it. */
struct unpacker *unpacker_create(int fd, const char *name, const char *start, size_t len)
{
	struct unpacker *unpacker = g_malloc0(sizeof(*unpacker));

	unpacker->fd = fd;
	unpacker->name = name;
	unpacker->decoder = ZSTD_createDStream();
	memcpy(unpacker->bytes, start, len);
	unpacker->end = len;
	return unpacker;
}

static void read_more(struct unpacker *unpacker)
{
	size_t len;

	unpacker->end -= unpacker->start;
	memmove(unpacker->bytes, unpacker->bytes + unpacker->start, unpacker->end);
	unpacker->start = 0;
	len = read_some(unpacker->fd, unpacker->name, unpacker->bytes + unpacker->end,
			sizeof(unpacker->bytes) - unpacker->end);
	unpacker->end += len;
	unpacker->is_at_eof = !len;
}

/*
 * Returns how many bytes can be fed to the decoder before the next possible start of a frame. A
 * complete magic number at the current position does not count.
 */
static size_t length_of_run(const struct unpacker *unpacker)
{
	const char *start = unpacker->bytes + unpacker->start, *next;
	size_t len = unpacker->end - unpacker->start;

	next = len ? memmem(start + 1, len - 1, MAGIC, MAGIC_SIZE) : NULL;
	if (next)
		return next - start;
	for (size_t tail = MIN(len, MAGIC_SIZE - 1); tail && !unpacker->is_at_eof; tail--)
		if (!memcmp(start + len - tail, MAGIC, tail))
			return len - tail;
	return len;
}

static _Noreturn void refuse_as_damaged(const struct unpacker *unpacker, const char *reason)
{
	die("%s is damaged, and the rest of it cannot be read: %s", unpacker->name, reason);
}

static bool holds_sb_file(const struct unpacker *unpacker)
{
	return unpacker->first_byte ? unpacker->first_byte == *BLOCK_MAGIC :
	       !!memmem(unpacker->bytes, unpacker->end, BLOCK_MAGIC, sizeof(BLOCK_MAGIC));
}

/* Handles a frame's magic number in the middle of a frame, where it may be by chance. */
static void check_for_next_frame(struct unpacker *unpacker)
{
	ZSTD_DStream *trial = ZSTD_createDStream();
	char first[sizeof(HEADER_START) - 1];
	ZSTD_outBuffer text = { first, sizeof(first), 0 };
	ZSTD_inBuffer packed;
	size_t wanted;

	while (!unpacker->is_at_eof && unpacker->end - unpacker->start < LOOK_AHEAD)
		read_more(unpacker);
	packed = (ZSTD_inBuffer){ unpacker->bytes, unpacker->end, unpacker->start };
	wanted = ZSTD_decompressStream(trial, &text, &packed);
	ZSTD_freeDStream(trial);
	if (ZSTD_isError(wanted) || (wanted && !text.pos))
		return;
	if (text.pos < sizeof(first) || memcmp(first, HEADER_START, sizeof(first)) != 0) {
		/* A .sb file has frames of its own, which zstd cannot compress any further. */
		if (holds_sb_file(unpacker))
			return;
		refuse_as_damaged(unpacker, "a compressed frame does not end where it should");
	}
	ZSTD_DCtx_reset(unpacker->decoder, ZSTD_reset_session_only);
	unpacker->is_within_frame = false;
}

static bool is_at_magic(const struct unpacker *unpacker)
{
	return unpacker->end - unpacker->start >= MAGIC_SIZE &&
	       !memcmp(unpacker->bytes + unpacker->start, MAGIC, MAGIC_SIZE);
}

/* Feeds up to @len bytes to the decoder. Returns true if it consumed input or produced output. */
static bool decode(struct unpacker *unpacker, ZSTD_outBuffer *text, size_t len)
{
	ZSTD_inBuffer packed = { unpacker->bytes + unpacker->start, len, 0 };
	size_t before = text->pos, wanted = ZSTD_decompressStream(unpacker->decoder, text, &packed);

	if (ZSTD_isError(wanted))
		refuse_as_damaged(unpacker, ZSTD_getErrorName(wanted));
	if (!packed.pos && text->pos == before)
		return false;
	if (!unpacker->first_byte && text->pos)
		unpacker->first_byte = *(const char *)text->dst;
	unpacker->start += packed.pos;
	unpacker->is_within_frame = wanted;
	return true;
}

/*
 * Returns true if a read would block. The caller then returns the text that it has, so that a
 * recording can be shown while it is still being written.
 */
static bool would_wait(const struct unpacker *unpacker)
{
	return !poll(&(struct pollfd){ .fd = unpacker->fd, .events = POLLIN }, 1, 0);
}

/*
 * Decompresses up to @size bytes into @to, and stops at the end of a frame. Returns the number of
 * bytes, or 0 at the end of the file.
 */
size_t unpack_some(struct unpacker *unpacker, char *to, size_t size)
{
	ZSTD_outBuffer text = { to, size, 0 };

	while (text.pos < size && (unpacker->is_within_frame || !text.pos)) {
		if (unpacker->is_within_frame && is_at_magic(unpacker)) {
			/* The decoder may still hold text of the frame that ends here. */
			if (decode(unpacker, &text, 0))
				continue;
			check_for_next_frame(unpacker);
		}
		if (length_of_run(unpacker)) {
			decode(unpacker, &text, length_of_run(unpacker));
			continue;
		}
		if (unpacker->is_within_frame && decode(unpacker, &text, 0))
			continue;
		if (unpacker->is_at_eof || (text.pos && would_wait(unpacker)))
			break;
		read_more(unpacker);
	}
	return text.pos;
}

bool unpacker_is_cut(const struct unpacker *unpacker)
{
	return unpacker->is_within_frame;
}

void unpacker_destroy(struct unpacker *unpacker)
{
	ZSTD_freeDStream(unpacker->decoder);
	free(unpacker);
}
