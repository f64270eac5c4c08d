// SPDX-License-Identifier: GPL-2.0
#include "instance.h"
#include "reader.h"
#include "stream/decoder.h"

/* It is more than the module gives at once, and more than its longest message. */
#define READ_SIZE	(512 << 10)
#define BACKLOG_MAX	(64 << 20)

struct reader {
	int fd;
	int side_instance;	/* the fd that owns it, or -1 */
	struct decoder *decoder;
	struct bytes rest;	/* of @buffer, which has yet to be decoded */
	GQueue backlog;		/* of GBytes: what reader_read_ahead() has read */
	size_t backlog_size;
	char buffer[2 * READ_SIZE];
};

static unsigned int stream_flags(unsigned int flags)
{
	return (flags & DETAIL_TEXT ? SYSBEAUTY_WITH_TEXT : 0) |
	       (flags & DETAIL_FUTEXES ? SYSBEAUTY_WITH_FUTEXES : 0) |
	       (flags & DETAIL_FILES ? SYSBEAUTY_WITH_FILES : 0) |
	       (flags & READ_DEFAULT_INSTANCE ? SYSBEAUTY_OF_DEFAULT : 0) |
	       (flags & READ_MOSTLY_LINES ? SYSBEAUTY_MOSTLY_LINES : 0) |
	       (flags & READ_SELDOM ? SYSBEAUTY_SELDOM : 0);
}

static struct reader *create(int fd, unsigned int flags)
{
	/* The buffer is not cleared, so that a short run touches few of its pages. */
	struct reader *reader = g_new(struct reader, 1);

	if (flags & READ_WITHOUT_WAITING)
		fcntl(fd, F_SETFL, O_NONBLOCK);
	reader->fd = fd;
	reader->side_instance = -1;
	reader->decoder = decoder_create(flags & DETAIL_ALL, true);
	reader->rest = (struct bytes){ reader->buffer, 0 };
	g_queue_init(&reader->backlog);
	reader->backlog_size = 0;
	return reader;
}

/* As reader_open(), but returns NULL, with errno set, if it fails. */
struct reader *reader_try_open(const char *file, unsigned int flags)
{
	int fd = instance_open_stream(file, stream_flags(flags));

	return fd < 0 ? NULL : create(fd, flags);
}

/* @file is one of the module's files of calls, such as trace_pipe or blocked. */
struct reader *reader_open(const char *file, unsigned int flags)
{
	struct reader *reader = reader_try_open(file, flags);

	if (!reader)
		die("cannot open the module's %s: %m", file);
	return reader;
}

/* Reads an instance of its own; see side_instance_open(). Returns NULL if that fails. */
struct reader *reader_open_side_instance(const char *const *assignments, unsigned int flags)
{
	int owner, fd = side_instance_open(assignments, stream_flags(flags), &owner);
	struct reader *reader = fd < 0 ? NULL : create(fd, flags);

	if (reader)
		reader->side_instance = owner;
	return reader;
}

void reader_set_side(const struct reader *reader, const char *name, const char *value)
{
	if (!instance_assign(reader->side_instance, name, value))
		die("cannot set %s=%s: %m", name, value);
}

void reader_close(struct reader *reader)
{
	instance_close_file(reader->fd);
	if (reader->side_instance >= 0)
		instance_close_file(reader->side_instance);
	decoder_destroy(reader->decoder);
	g_queue_clear_full(&reader->backlog, (GDestroyNotify)g_bytes_unref);
	g_free(reader);
}

int reader_fd(const struct reader *reader)
{
	return reader->fd;
}

static size_t read_from_module(const struct reader *reader, char *to)
{
	ssize_t len = TEMP_FAILURE_RETRY(read(reader->fd, to, READ_SIZE));

	if (len < 0 && errno != EAGAIN)
		die("cannot read from the module: %m");
	return MAX(len, 0);
}

static size_t take_from_backlog(struct reader *reader, char *to)
{
	GBytes *oldest = g_queue_pop_head(&reader->backlog);
	size_t len = g_bytes_get_size(oldest);

	memcpy(to, g_bytes_get_data(oldest, NULL), len);
	g_bytes_unref(oldest);
	reader->backlog_size -= len;
	return len;
}

/* Gets the next batch, once reader_next() has returned false. Returns false if there is none. */
bool reader_refill(struct reader *reader)
{
	char *end = reader->buffer + reader->rest.size;
	size_t len;

	if (reader->rest.size > READ_SIZE)
		die("the module has sent a message that is too long");
	reader->rest.start = memmove(reader->buffer, reader->rest.start, reader->rest.size);
	len = reader_has_backlog(reader) ? take_from_backlog(reader, end) :
					   read_from_module(reader, end);
	reader->rest.size += len;
	return len;
}

/* Returns false when the present batch has no more events. */
bool reader_next(struct reader *reader, struct event *event)
{
	enum decoded decoded = decoder_next(reader->decoder, &reader->rest, event);

	if (decoded == DECODED_NONSENSE)
		die("the module has sent a message that makes no sense");
	return decoded == DECODED_EVENT;
}

bool reader_can_read_ahead(const struct reader *reader)
{
	return reader->backlog_size < BACKLOG_MAX;
}

/* Keeps a batch for later, so that the ring does not overflow while an event takes long. */
void reader_read_ahead(struct reader *reader)
{
	static char batch[READ_SIZE];
	size_t len = read_from_module(reader, batch);

	if (len)
		g_queue_push_tail(&reader->backlog, g_bytes_new(batch, len));
	reader->backlog_size += len;
}

bool reader_has_backlog(const struct reader *reader)
{
	return reader->backlog.length;
}

/* Passes each event of a file that has an end to @take, and then closes @reader. */
void reader_take_all(struct reader *reader, take_event_t *take, void *context)
{
	struct event event;

	while (reader_refill(reader))
		while (reader_next(reader, &event))
			take(context, &event);
	reader_close(reader);
}
