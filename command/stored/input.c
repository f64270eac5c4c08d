// SPDX-License-Identifier: GPL-2.0
#include "block.h"
#include "input.h"

#define SIGNATURE_MAX	6
#define PLAIN_PIECE	(128 << 10)
/* This is large enough for the uncompressed text of one of the zstd frames that we write. */
#define UNPACKED_PIECE	(1024 * 1024)
#define TEXT_SIZE	(MAX(OBJECT_SIZE_MAX, BLOCK_SIZE_MAX) + 2 * UNPACKED_PIECE)

struct input {
	int fd;
	const char *name;
	struct unpacker *unpacker;	/* NULL for plain text */
	bool has_ended;
	size_t start, end;	/* the range of @text that has not been consumed */
	char first;		/* the byte at @start, which a line's NUL has overwritten */
	char text[TEXT_SIZE + 1];
};

/* Reads up to @size bytes. Returns how many, or 0 at the end of the file. An error ends the run. */
size_t read_some(int fd, const char *name, char *to, size_t size)
{
	ssize_t len = TEMP_FAILURE_RETRY(read(fd, to, size));

	if (len < 0)
		die("cannot read %s: %m", name);
	return len;
}

static void refuse_other_compression(const struct input *input)
{
	static const char *const signatures[][3] = {
		{ "\x1f\x8b", "gzip", "gzip -dc" }, { "\xfd\x37zXZ", "xz", "xz -dc" },
		{ "BZh", "bzip2", "bzip2 -dc" }, { "\x04\x22\x4d\x18", "lz4", "lz4 -dc" },
		{ "PK\x03\x04", "zip", "unzip -p" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (after(input->text, signatures[i][0]))
			die("%s is compressed with %s; read it with: %s FILE | sysbeauty -i -",
			    input->name, signatures[i][1], signatures[i][2]);
}

struct input *input_open(int fd, const char *name)
{
	struct input *input = g_malloc0(sizeof(*input));
	size_t len = 0, more = 1;

	input->fd = fd;
	input->name = name;
	while (len < SIGNATURE_MAX && more) {
		more = read_some(fd, name, input->text + len, SIGNATURE_MAX - len);
		len += more;
	}
	refuse_other_compression(input);
	if (is_zstd(input->text, len)) {
		input->unpacker = unpacker_create(fd, name, input->text, len);
	} else {
		input->end = len;
		input->first = *input->text;
	}
	return input;
}

static size_t next_piece(const struct input *input, char *to)
{
	return input->unpacker ? unpack_some(input->unpacker, to, UNPACKED_PIECE) :
				 read_some(input->fd, input->name, to, PLAIN_PIECE);
}

/* Moves the bytes that have not been taken to the front, and adds the next piece to them. */
static char *read_more(struct input *input)
{
	size_t have = input->end - input->start;

	memmove(input->text, input->text + input->start, have);
	input->start = 0;
	input->end = have + next_piece(input, input->text + have);
	input->has_ended = input->end == have;
	return input->text;
}

/*
 * Returns the next bytes without taking them, and sets *@len to how many there are. That is less
 * than @wanted only at the end of the file. A NUL follows them.
 */
const char *input_peek(struct input *input, size_t wanted, size_t *len)
{
	char *bytes = input->text + input->start;

	*bytes = input->first;
	while (input->end - input->start < wanted && !input->has_ended)
		bytes = read_more(input);
	*len = input->end - input->start;
	bytes[*len] = '\0';
	input->first = *bytes;
	return bytes;
}

/* Takes @len of the bytes that input_peek() has returned. */
void input_skip(struct input *input, size_t len)
{
	input->start += len;
	input->first = input->text[input->start];
}

/* Returns a line with its line break, or NULL. Of one that is too long, it returns the start. */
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
		line = read_more(input);
	}
	*len = end ? (size_t)(end + 1 - line) : have;
	input->start += *len;
	input->first = line[*len];
	line[*len] = '\0';
	return *len ? line : NULL;
}

/* Pushes back the end of the last line, from @rest on, so that it is read as the next line. */
void input_put_back(struct input *input, char *rest)
{
	input->text[input->start] = input->first;
	input->start = rest - input->text;
	input->first = *rest;
	*rest = '\0';
}

bool input_is_cut(const struct input *input)
{
	return input->unpacker && unpacker_is_cut(input->unpacker);
}

void input_close(struct input *input)
{
	if (input->unpacker)
		unpacker_destroy(input->unpacker);
	free(input);
}

/* Returns @fd if it is seekable, or else the fd of a temporary copy of its contents. */
int made_seekable(int fd, const char *name)
{
	static char piece[PLAIN_PIECE];
	FILE *copy;

	if (lseek(fd, 0, SEEK_CUR) >= 0)
		return fd;
	copy = tmpfile();
	for (size_t len; copy && (len = read_some(fd, name, piece, sizeof(piece)));)
		fwrite(piece, 1, len, copy);
	if (!copy || ferror(copy) || fseek(copy, 0, SEEK_SET))
		die("cannot keep a copy of %s, which pids has to read twice: %m", name);
	return fileno(copy);
}
