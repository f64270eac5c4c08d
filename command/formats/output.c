// SPDX-License-Identifier: GPL-2.0
/* Where the output goes. Only whole lines are written, since COMMAND may write there too. */
#include <poll.h>
#include <zstd.h>

#include "base/signals.h"
#include "destination.h"
#include "format.h"
#include "options.h"
#include "words.h"

#define BUFFER_SIZE	(256 << 10)
/* Each zstd frame ends in a checksum. A frame this small can be checked before it is shown. */
#define FRAME_TEXT_MIN	(256 << 10)

struct display display = { .shows_zeros = true };
FILE *out;

static int fd = STDOUT_FILENO;
static int failure;
static bool colours_lines;
static ZSTD_CStream *packer;
static size_t text_in_frame;
/* The start of a line whose end has yet to come. */
static char *unfinished;
static size_t unfinished_len;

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

/* Each write is flushed, so that a kill leaves all of them readable. */
static void write_all(const char *bytes, size_t len)
{
	if (packer && len)
		pack(bytes, len, text_in_frame + len < FRAME_TEXT_MIN ? ZSTD_e_flush : ZSTD_e_end);
	else
		write_bytes(bytes, len);
}

static void write_lines(const char *lines, size_t len)
{
	char *coloured = NULL, *copy, *rest;
	size_t coloured_len;
	FILE *file = colours_lines && len ? open_memstream(&coloured, &coloured_len) : NULL;

	if (!file) {
		write_all(lines, len);
		return;
	}
	copy = xstrndup(lines, len);
	rest = copy;
	for (const char *line; (line = strsep(&rest, "\n")) && rest;)
		put_in_colour(file, line);
	fclose(file);
	write_all(coloured, coloured_len);
	free(coloured);
	free(copy);
}

static ssize_t take_from_stdio(void *unused, const char *bytes, size_t len)
{
	const char *last;
	size_t whole;

	unfinished = xrealloc(unfinished, unfinished_len + len);
	memcpy(unfinished + unfinished_len, bytes, len);
	unfinished_len += len;
	last = memrchr(unfinished, '\n', unfinished_len);
	whole = last ? last + 1 - unfinished : 0;
	write_lines(unfinished, whole);
	unfinished_len -= whole;
	memmove(unfinished, unfinished + whole, unfinished_len);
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

/* Refuses a name that promises a compression which we do not write. */
void output_check_name(const struct report *report)
{
	static const char *const tools[][2] = {
		{ ".gz", "gzip" }, { ".xz", "xz" }, { ".bz2", "bzip2" }, { ".lz4", "lz4" },
	};

	if (names_a_command() && !options.output[1])
		die("a command must follow the %c of -o", *options.output);
	if (report == &flame_report && output_file_ends_with(".pb.gz"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(tools); i++)
		if (output_file_ends_with(tools[i][0]))
			die("-o compresses only a name that ends in .zst; or use: -o '|%s >%s'",
			    tools[i][1], options.output);
}

static int open_named(const char *path, const struct report *report)
{
	if (names_a_command())
		return start_output_command(path + 1);
	/* Opening these anew would empty a log that the shell appends to. */
	if (is_among(path, "/dev/stdout /dev/fd/1"))
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (is_among(path, "/dev/stderr /dev/fd/2"))
		return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	return report->is_written_whole ? create_draft_of(path) : open_private_file(path);
}

static bool wants_colour(void)
{
	const char *refusal = getenv("NO_COLOR");

	if (!is(options.colour, "auto"))
		return is(options.colour, "always");
	return isatty(fd) && !(refusal && *refusal) && !is(getenv("TERM"), "dumb");
}

/* Call it when nothing is left to refuse, since it empties a file. */
void output_open(const struct report *report)
{
	static char buffer[BUFFER_SIZE];

	if (options.output)
		fd = open_named(options.output, report);
	else if (options.command)
		fd = STDERR_FILENO;
	if (output_file_ends_with(".zst")) {
		packer = ZSTD_createCStream();
		ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
	}
	display.has_colour = !display.is_json && wants_colour();
	colours_lines = display.has_colour && !report->has_own_colours;
	out = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = take_from_stdio });
	if (!out || setvbuf(out, buffer, _IOFBF, sizeof(buffer)))
		die("cannot open the output: %m");
}

/* Whole lines, without a copy. */
void output_copy(const char *lines, size_t len)
{
	fflush(out);
	write_lines(lines, len);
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
	write_all(unfinished, unfinished_len);
	if (text_in_frame)
		pack("", 0, ZSTD_e_end);
	/* With an empty frame after it, a damaged frame cannot pass for one that was cut short. */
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
