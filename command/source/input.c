// SPDX-License-Identifier: GPL-2.0
/* The lines of a file that may be compressed, in bounded memory. */
#include <zstd.h>

#include "source.h"

#define PIECE_SIZE	(128 << 10)
#define TEXT_SIZE	(OBJECT_SIZE_MAX + 2 * PIECE_SIZE)

struct input {
	int fd;
	const char *name;
	ZSTD_DStream *unpacker;	/* NULL for plain text */
	ZSTD_inBuffer packed;
	bool is_within_frame, has_ended;
	size_t start, end;	/* of the text that has not been taken */
	char first;		/* the byte at @start, on which the last line's NUL stands */
	char piece[PIECE_SIZE];
	char text[TEXT_SIZE + 1];
};

static size_t read_some(const struct input *input, char *to, size_t size)
{
	ssize_t len = TEMP_FAILURE_RETRY(read(input->fd, to, size));

	if (len < 0)
		die("cannot read %s: %m", input->name);
	return len;
}

struct input *input_open(int fd, const char *name)
{
	struct input *input = xcalloc(1, sizeof(*input));
	const __u32 magic = htole32(ZSTD_MAGICNUMBER);
	size_t len = 0, more = 1;

	input->fd = fd;
	input->name = name;
	while (len < sizeof(magic) && more) {
		more = read_some(input, input->piece + len, sizeof(magic) - len);
		len += more;
	}
	if (len == sizeof(magic) && !memcmp(input->piece, &magic, len)) {
		input->unpacker = ZSTD_createDStream();
		input->packed = (ZSTD_inBuffer){ input->piece, len, 0 };
	} else {
		memcpy(input->text, input->piece, len);
		input->end = len;
		input->first = *input->text;
	}
	return input;
}

static size_t unpack_some(struct input *input, char *to)
{
	ZSTD_outBuffer text = { to, PIECE_SIZE, 0 };

	for (;;) {
		size_t before = input->packed.pos;
		size_t wanted = ZSTD_decompressStream(input->unpacker, &text, &input->packed);

		if (ZSTD_isError(wanted))
			die("cannot read %s: %s", input->name, ZSTD_getErrorName(wanted));
		if (text.pos || input->packed.pos > before)
			input->is_within_frame = wanted;
		if (text.pos)
			return text.pos;
		if (input->packed.pos < input->packed.size)
			continue;
		input->packed = (ZSTD_inBuffer){
			input->piece, read_some(input, input->piece, PIECE_SIZE), 0,
		};
		if (!input->packed.size)
			return 0;
	}
}

/* With its line break, if it has one. A line that is too long comes as far as that shows. */
char *input_line(struct input *input, size_t *len)
{
	char *line = input->text + input->start, *end;
	size_t searched = 0, have;

	*line = input->first;
	for (;;) {
		have = input->end - input->start;
		end = memchr(line + searched, '\n', have - searched);
		if (end || input->has_ended || have > OBJECT_SIZE_MAX)
			break;
		searched = have;
		line = memmove(input->text, line, have);
		input->start = 0;
		input->end = have + (input->unpacker ? unpack_some(input, line + have) :
						       read_some(input, line + have, PIECE_SIZE));
		input->has_ended = input->end == have;
	}
	*len = end ? (size_t)(end + 1 - line) : have;
	input->start += *len;
	input->first = line[*len];
	line[*len] = '\0';
	return *len ? line : NULL;
}

bool input_is_cut(const struct input *input)
{
	return input->is_within_frame;
}

void input_close(struct input *input)
{
	ZSTD_freeDStream(input->unpacker);
	free(input);
}
