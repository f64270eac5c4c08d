// SPDX-License-Identifier: GPL-2.0
/* With no report to feed, lines are copied as the module wrote them, at the cost of cat. */
#include <poll.h>
#include <sys/queue.h>

#include "base/map.h"
#include "base/signals.h"
#include "epolls.h"
#include "formats/format.h"
#include "names/names.h"
#include "source.h"

/* trace_pipe gives whole lines to a read that has room for its longest. */
#define BATCH_MAX	(512 << 10)
#define BACKLOG_MAX	(64 << 20)
/* A busy machine never leaves the ring empty. */
#define STEPS_BEFORE_STOP 256

/* A call is readable within this time of its end. */
#define LINE_DELAY_NS	(100 * NSEC_PER_MSEC)

#define EPOLL_FILE	"<anon_inode:[eventpoll]>"
#define LOSS_IN_JSON	"{\"type\":\"lost\""
#define UNSEEN		"\"dur_ns\":null"

struct batch {
	STAILQ_ENTRY(batch) link;
	size_t len;
	char text[];
};

/* A call that had not returned when tracing stopped. */
struct running {
	char *json;
	bool has_finished;
};

static const struct report *consumer;
static int trace_pipe = -1;
static char incoming[BATCH_MAX + 1];
/* What was read while a name was being looked up, so that the ring did not overflow. */
static STAILQ_HEAD(, batch) backlog = STAILQ_HEAD_INITIALIZER(backlog);
static size_t backlog_size;
static struct map running;
static bool notes_ready;

static void pass_line(char *line, const struct report *report)
{
	static struct json_reader reader;
	struct event event;
	char *note;

	if (!event_read(&reader, &event, line, strlen(line)))
		die("the module wrote a line that is not JSON");
	note = notes_ready ? ready_take_event(&event) : NULL;
	event.added_note = note;
	deliver(&event, report);
	free(note);
}

/* Before the callers, which end a line. */
static void put_with_note(const char *line, const char *note)
{
	const char *callers = strstr(line, " [at ") ?: line + strlen(line);

	fprintf(out, "%.*s [%s]%s\n", (int)(callers - line), line, note, callers);
}

/* One of the texts that mark a line for ready.c, and where a batch has it next. */
struct mark {
	const char *text, *next;
};

/* Returns the first of the @marks from @text on, or NULL. Each is sought only when it is passed. */
static char *next_marked(char *text, struct mark *marks, size_t count)
{
	const char *first = NULL;

	for (struct mark *mark = marks; mark < marks + count; mark++) {
		if (mark->next && mark->next <= text)
			mark->next = strstr(text, mark->text);
		if (mark->next && (!first || mark->next < first))
			first = mark->next;
	}
	return (char *)first;
}

/* Only the lines of epoll and of ends need a closer look, and most batches have none. */
static void copy_batch(char *text, size_t len)
{
	/* A long word is the quicker to search for. */
	bool has_epoll = notes_ready && memmem(text, len, EPOLL_FILE, strlen(EPOLL_FILE));
	bool needs_ends = (has_epoll || epolls_know_any()) && !ready_has_own_instance();
	struct mark marks[] = {
		{ display.is_json ? ",\"name\":\"epoll_" : " epoll_", has_epoll ? text : NULL },
		{ display.is_json ? ",\"name\":\"exit\"" : "exit(", needs_ends ? text : NULL },
		{ display.is_json ? "\"type\":\"exit\"" : "+++ ", needs_ends ? text : NULL },
	};
	char *end = text + len, *found;

	if (needs_ends && strstr(text, display.is_json ? LOSS_IN_JSON : " EVENTS]\n"))
		epolls_forget_all();
	if (!next_marked(text, marks, ARRAY_SIZE(marks))) {
		output_copy(text, len);
		return;
	}
	while ((found = next_marked(text, marks, ARRAY_SIZE(marks)))) {
		char *line = memrchr(text, '\n', found - text), *note;

		line = line ? line + 1 : text;
		fwrite(text, 1, line - text, out);
		text = strchrnul(found, '\n');
		if (*text)
			*text++ = '\0';
		if (display.is_json) {
			pass_line(line, &lines_report);
			continue;
		}
		note = ready_take_line(line);
		if (note)
			put_with_note(line, note);
		else
			fprintf(out, "%s\n", line);
		free(note);
	}
	fwrite(text, 1, end - text, out);
	fflush(out);
}

/* The start, the thread and the name, which a call's running line and its last one share. */
static char *identity_of(const char *line)
{
	const char *start = line, *who;
	size_t start_len, who_len;

	if (*line == '{') {
		/* One that began before tracing is dated by when it was seen. */
		start = strstr(line, UNSEEN) ?: strstr(line, "\"ts_ns\":") ?: "";
		start_len = strcspn(start, ",");
		who = strstr(line, "\"tid\":") ?: "";
		who_len = MIN(strlen(who), (size_t)((strstr(who, ",\"args\":") ?: who) - who));
	} else {
		start_len = strcspn(start, "(");
		who = strstr(line, "): ") ?: "";
		who_len = strcspn(who, "(");
	}
	return formatted("%.*s%.*s", (int)start_len, start, (int)who_len, who);
}

static void strike_off_finished(const char *text)
{
	while (*text) {
		char *line = xstrndup(text, strcspn(text, "\n")), *identity = identity_of(line);
		struct running *call = map_find(&running, TEXT_KEY(identity));

		if (call)
			call->has_finished = true;
		text += strlen(line);
		text += !!*text;
		free(identity);
		free(line);
	}
}

static void pass_batch(char *text, size_t len)
{
	if (running.count)
		strike_off_finished(text);
	if (!consumer) {
		copy_batch(text, len);
		return;
	}
	for (char *line; (line = strsep(&text, "\n")) && *line;)
		pass_line(line, consumer);
	fflush(out);
}

static size_t read_batch(void)
{
	ssize_t len = TEMP_FAILURE_RETRY(read(trace_pipe, incoming, BATCH_MAX));

	if (len < 0 && errno != EAGAIN)
		die("cannot read the trace: %m");
	incoming[MAX(len, 0)] = '\0';
	return MAX(len, 0);
}

static void read_ahead(void)
{
	size_t len = read_batch();
	struct batch *batch;

	if (!len)
		return;
	batch = xmalloc(sizeof(*batch) + len + 1);
	batch->len = len;
	memcpy(batch->text, incoming, len + 1);
	STAILQ_INSERT_TAIL(&backlog, batch, link);
	backlog_size += len;
}

/* For names_wait_with(). */
static bool wait_and_read_ahead(int fd, int timeout_ms)
{
	struct pollfd waits[] = {
		{ .fd = fd, .events = POLLIN },
		{ .fd = backlog_size < BACKLOG_MAX ? trace_pipe : -1, .events = POLLIN },
	};

	poll(waits, ARRAY_SIZE(waits), timeout_ms);
	if (waits[1].revents && !waits[0].revents)
		read_ahead();
	return waits[0].revents;
}

void stream_open(const struct report *report, bool shows_lines)
{
	notes_ready = shows_lines && ready_start();
	consumer = report;
	trace_pipe = instance_open(report ? "trace_pipe.json" : "trace_pipe");
	fcntl(trace_pipe, F_SETFL, O_NONBLOCK);
	if (report)
		names_wait_with(wait_and_read_ahead);
}

/* -1 unless it is open. */
int stream_fd(void)
{
	return trace_pipe;
}

static bool pass_next_batch(void)
{
	struct batch *batch;

	if (!consumer) {
		size_t len = read_batch();

		pass_batch(incoming, len);
		return len;
	}
	if (STAILQ_EMPTY(&backlog))
		read_ahead();
	batch = STAILQ_FIRST(&backlog);
	if (!batch)
		return false;
	STAILQ_REMOVE_HEAD(&backlog, link);
	backlog_size -= batch->len;
	pass_batch(batch->text, batch->len);
	free(batch);
	return true;
}

/* Passes one batch on. False if there was none. */
bool stream_step(void)
{
	__u64 began = ready_has_own_instance() ? now_ns() : 0;

	if (trace_pipe < 0)
		return false;
	if (pass_next_batch())
		return true;
	/* No wait that ended before then is still to come. */
	if (began)
		ready_catch_up(began - LINE_DELAY_NS);
	return false;
}

/* As the stream will have it, if the call finishes there. */
static char *as_in_stream(const char *json)
{
	static struct json_reader reader;
	char *copy = xstrdup(json), *line = NULL;
	struct event event;
	size_t len;
	FILE *file;

	if (consumer || display.is_json)
		return copy;
	file = open_memstream(&line, &len);
	if (!file || !event_read(&reader, &event, copy, strlen(copy)))
		die("cannot read the running calls");
	put_event_text(file, &event);
	fclose(file);
	free(copy);
	return line;
}

static void take_lines(int fd, void (*take)(char *line, const struct report *report),
		       const struct report *report)
{
	FILE *file = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r");
	char *line = NULL;
	size_t size = 0;

	while (file && !output_has_failed() && getline(&line, &size, file) > 0)
		take(line, report);
	if (!file || ferror(file))
		die("cannot read from the module: %m");
	free(line);
	fclose(file);
}

static void keep_if_running(char *json, const struct report *unused)
{
	char *line, *identity;
	struct running *call;

	if (!after(json, "{\"type\":\"call\",\"state\":\"running\""))
		return;
	line = as_in_stream(json);
	identity = identity_of(line);
	call = map_find_or_make(&running, TEXT_KEY(identity), sizeof(*call));
	call->json = call->json ?: xstrdup(json);
	free(identity);
	free(line);
}

static void keep_if_old_wait(char *json, const struct report *unused)
{
	if (strstr(json, UNSEEN))
		keep_if_running(json, NULL);
}

/* Ends tracing. The module knows the running calls only until then. */
void stream_stop(bool wants_old_waits)
{
	int calls = -1;

	if (trace_pipe >= 0) {
		for (int i = 0; !consumer && i < STEPS_BEFORE_STOP && !is_in_a_hurry(); i++)
			if (!stream_step())
				break;
		if (wants_old_waits)
			take_lines(instance_open("waiting.json"), keep_if_old_wait, NULL);
		calls = instance_open("running.json");
	}
	instance_set("enabled", "N");
	if (calls >= 0)
		take_lines(calls, keep_if_running, NULL);
}

/* Returns how many records the backlog and the ring still held. */
static __u64 abandon_the_rest(void)
{
	char *stats = instance_read("stats");
	__u64 count = number_in(stats, "buffered:");
	struct batch *batch;

	STAILQ_FOREACH(batch, &backlog, link) {
		char *rest = batch->text;

		for (const char *line; (line = strsep(&rest, "\n")) && *line;)
			count += !after(line, LOSS_IN_JSON);
	}
	free(stats);
	return count;
}

/*
 * Passes on the rest of the ring, and then the calls that were still running. Returns how many
 * records were dropped because a signal left no time for them.
 */
__u64 stream_finish(void)
{
	const struct running *call;
	__u64 abandoned = 0;

	while (!output_has_failed() && !is_out_of_time() && stream_step())
		;
	if (trace_pipe >= 0 && is_out_of_time())
		abandoned = abandon_the_rest();
	map_for_each(call, &running)
		if (!call->has_finished)
			pass_line(call->json, consumer ?: &lines_report);
	return abandoned;
}

static void copy_line(char *line, const struct report *unused)
{
	fputs(line, out);
}

/* With a @report, the file must be JSON. */
void pass_file(int fd, const struct report *report)
{
	take_lines(fd, report ? pass_line : copy_line, report);
	fflush(out);
}
