// SPDX-License-Identifier: GPL-2.0
/* Where the output goes. Only whole lines are written, since COMMAND may write there too. */
#include <poll.h>
#include <sys/stat.h>
#include <zstd.h>

#include "base/signals.h"
#include "format.h"
#include "options.h"
#include "words.h"

#define BUFFER_SIZE	(256 << 10)

struct display display = { .shows_zeros = true };
FILE *out;

static int fd = STDOUT_FILENO;
static int failure;
static bool colours_lines;
static ZSTD_CStream *packer;
/* The file that takes the place of -o's when it is whole. */
static char *draft, *target;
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
		else if (done < 0 && (errno != EINTR || is_in_a_hurry()))
			failure = errno;
		bytes += MAX(done, 0);
		len -= MAX(done, 0);
	}
}

/* Each write is flushed, so that a kill leaves all of them readable. */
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
}

static void write_all(const char *bytes, size_t len)
{
	if (packer && len)
		pack(bytes, len, ZSTD_e_flush);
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

/* A trace holds what its user may not want others to read. */
static int open_private(const char *path)
{
	int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0600);
	struct stat status;

	if (file < 0 || fstat(file, &status))
		die("cannot create %s: %m", path);
	if (S_ISREG(status.st_mode) && fchmod(file, 0600))
		warn("cannot give %s mode 0600: %m", path);
	if (S_ISREG(status.st_mode) && ftruncate(file, 0))
		die("cannot empty %s: %m", path);
	return file;
}

static void remove_draft(void)
{
	if (draft)
		unlink(draft);
}

/* A collector that is another user reads it at any time. It has only the names of calls. */
static int create_draft(const char *path)
{
	struct stat status;
	bool exists = !stat(path, &status);
	int file;

	if (exists && !S_ISREG(status.st_mode))
		return open_private(path);
	/* A link to a file stays a link. */
	target = (exists ? realpath(path, NULL) : NULL) ?: xstrdup(path);
	draft = concat(target, ".XXXXXX", NULL);
	file = mkostemp(draft, O_CLOEXEC);
	if (file < 0)
		die("cannot create a file beside %s: %m", path);
	atexit(remove_draft);
	if (fchmod(file, 0644))
		warn("cannot give %s mode 0644: %m", path);
	return file;
}

static int open_named(const char *path, const struct report *report)
{
	/* Opening these anew would empty a log that the shell appends to. */
	if (is_among(path, "/dev/stdout /dev/fd/1"))
		return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (is_among(path, "/dev/stderr /dev/fd/2"))
		return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	return report->is_written_whole ? create_draft(path) : open_private(path);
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
	if (report->may_compress && ends_with(options.output, ".zst"))
		packer = ZSTD_createCStream();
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
	if (packer)
		pack("", 0, ZSTD_e_end);
	if (options.output && close(fd) && !failure)
		failure = errno;
	if (draft && !failure && rename(draft, target))
		failure = errno;
	if (failure)
		die("cannot write the %s: %s", what, strerror(failure));
}
