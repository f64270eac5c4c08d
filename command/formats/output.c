// SPDX-License-Identifier: GPL-2.0
/* The output stream. Text is written in whole lines, since COMMAND may write to the same file. */
#include <poll.h>
#include <zstd.h>

#include "base/signals.h"
#include "config/options.h"
#include "config/words.h"
#include "destination.h"
#include "format.h"

#define BUFFER_SIZE	(256 << 10)
/*
 * A zstd frame is ended once it holds this much text. Each frame ends in a checksum, and a reader
 * can verify a frame this small before it shows any of the text.
 */
#define FRAME_TEXT_MIN	(256 << 10)

FILE *out;

static int fd = STDOUT_FILENO;
static int failure;
static bool colours_lines;
static ZSTD_CStream *packer;
static size_t text_in_frame;
/* An incomplete line, which is held back until its newline arrives. */
static GString *unfinished;

static void write_bytes(const char *bytes, size_t len)
{
	hide_progress();
	while (len && !failure) {
		ssize_t done = write(fd, bytes, len);

		/* COMMAND may have made a shared terminal non-blocking. */
		if (done < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (done < 0 && errno != EINTR)
			failure = errno;
		if (!failure && done < (ssize_t)len && (signals_count() > 1 || is_out_of_time()))
			failure = EINTR;
		bytes += MAX(done, 0);
		len -= MAX(done, 0);
	}
}

static void pack(const char *bytes, size_t len, ZSTD_EndDirective directive)
{
	static char room[BUFFER_SIZE];
	ZSTD_inBuffer plain = { bytes, len, 0 };
	size_t left;

	do {
		ZSTD_outBuffer packed = { room, sizeof(room), 0 };

		left = ZSTD_compressStream2(packer, &packed, &plain, directive);
		if (ZSTD_isError(left))
			die("cannot compress: %s", ZSTD_getErrorName(left));
		write_bytes(room, packed.pos);
	} while (left);
	text_in_frame = directive == ZSTD_e_end ? 0 : text_in_frame + len;
}

/*
 * Writes @bytes, compressed if the output is. The compressor is flushed each time, so that
 * everything written so far is readable if we are killed.
 */
static void write_all(const char *bytes, size_t len)
{
	if (packer && len)
		pack(bytes, len, text_in_frame + len < FRAME_TEXT_MIN ? ZSTD_e_flush : ZSTD_e_end);
	else
		write_bytes(bytes, len);
}

static void write_lines(const char *lines, size_t len)
{
	GString *coloured;
	char *copy, *rest;

	if (!colours_lines || !len) {
		write_all(lines, len);
		return;
	}
	coloured = g_string_new(NULL);
	copy = g_strndup(lines, len);
	rest = copy;
	for (const char *line; (line = strsep(&rest, "\n")) && rest;)
		add_in_colour(coloured, line);
	write_all(coloured->str, coloured->len);
	g_string_free(coloured, true);
	g_free(copy);
}

static ssize_t take_from_stdio(void *unused, const char *bytes, size_t len)
{
	const char *last;
	size_t whole;

	g_string_append_len(unfinished, bytes, (gssize)len);
	last = memrchr(unfinished->str, '\n', unfinished->len);
	whole = last ? last + 1 - unfinished->str : 0;
	write_lines(unfinished->str, whole);
	g_string_erase(unfinished, 0, (gssize)whole);
	return (ssize_t)len;
}

static bool names_a_command(void)
{
	return options.output && strchr("|!", *options.output);
}

bool output_file_ends_with(const char *end)
{
	return !names_a_command() && ends_with(options.output, end);
}

/*
 * Ends the run if the file name of -o implies a compression format that we do not write, or if -o
 * has a | or ! with no command after it.
 */
void output_refuse_compression(void)
{
	static const char *const tools[][2] = {
		{ ".gz", "gzip" }, { ".xz", "xz" }, { ".bz2", "bzip2" }, { ".lz4", "lz4" },
	};

	if (names_a_command() && !options.output[1])
		die("a command must follow the %c of -o", *options.output);
	for (size_t i = 0; i < ARRAY_SIZE(tools); i++)
		if (output_file_ends_with(tools[i][0]))
			die("-o compresses only a name that ends in .zst; or use: -o '|%s >%s'",
			    tools[i][1], options.output);
}

static int open_named(const char *path, unsigned int flags)
{
	if (names_a_command())
		return start_output_command(path + 1);
	/* Duplicate the fd, because reopening it would truncate a log that the shell appends to. */
	if (is_among(path, "/dev/stdout /dev/fd/1"))
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (is_among(path, "/dev/stderr /dev/fd/2"))
		return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	return flags & OUTPUT_WHOLE ? create_draft_of(path) : open_private_file(path);
}

static bool wants_colour(void)
{
	const char *refusal = getenv("NO_COLOR");

	if (!is(options.colour, "auto"))
		return is(options.colour, "always");
	return isatty(fd) && !(refusal && *refusal) && !is(getenv("TERM"), "dumb");
}

/*
 * Opens the output. @flags are from enum output_flag. This can truncate a file, so call it only
 * after every check that could reject the run.
 */
void output_open(unsigned int flags)
{
	static char buffer[BUFFER_SIZE];

	if (options.output)
		fd = open_named(options.output, flags);
	else if (options.command)
		fd = STDERR_FILENO;
	if (output_file_ends_with(".zst")) {
		packer = ZSTD_createCStream();
		ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
	}
	display.has_colour = !display.is_json && wants_colour();
	colours_lines = display.has_colour && !(flags & OUTPUT_OWN_COLOURS);
	unfinished = g_string_new(NULL);
	out = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = take_from_stdio });
	if (!out || setvbuf(out, buffer, _IOFBF, sizeof(buffer)))
		die("cannot open the output: %m");
}

/* Writes at once, without a copy. If lines are being coloured, @bytes have to be whole lines. */
void output_copy(const char *bytes, size_t len)
{
	fflush(out);
	write_lines(bytes, len);
}

int output_fd(void)
{
	return fd;
}

bool output_has_failed(void)
{
	return failure;
}

void output_close(const char *what)
{
	fclose(out);
	write_all(unfinished->str, unfinished->len);
	if (text_in_frame)
		pack("", 0, ZSTD_e_end);
	/*
	 * End with an empty frame, so that a reader cannot mistake damage in the last real frame
	 * for a truncated file.
	 */
	if (packer)
		pack("", 0, ZSTD_e_end);
	if (options.output && close(fd) && !failure)
		failure = errno;
	failure = failure ?: publish_draft();
	wait_for_output_command();
	if (failure == EINTR)
		die("the rest of the %s was dropped: the output was blocked", what);
	if (failure)
		die("cannot write the %s: %s", what, strerror(failure));
}
