// SPDX-License-Identifier: GPL-2.0
/* Writes a copy of the history as a .sb recording, a batch at a time, so that catch can go on. */
#include <sys/utsname.h>

#include "catch.h"
#include "causes/causes.h"
#include "config/words.h"
#include "model/live_facts.h"
#include "names/names.h"
#include "stored/sb_writer.h"

struct saver {
	struct sb_writer *writer;
	struct reader *history;
	const struct event *failure;
	GHashTable *pids;	/* of the processes whose ancestors have been written */
	__u64 from, size;
	struct losses losses;
	int fd, error;
	bool is_complete;
};

/* One recording is written at a time. */
static struct saver *active;

static void write_block(const char *bytes, size_t len)
{
	active->size += len;
	if (active->size > catch_options.max_size)
		active->error = active->error ?: EFBIG;
	while (len && !active->error) {
		ssize_t written = TEMP_FAILURE_RETRY(write(active->fd, bytes, len));

		if (written < 0) {
			active->error = errno;
			return;
		}
		bytes += written;
		len -= written;
	}
}

/*
 * Begins a recording in @fd, with @remarks and then what @history has from the time @from on. The
 * line of @failure, which may be NULL, gets its cause. The arguments have to outlast the result.
 */
struct saver *saver_create(int fd, struct reader *history, const GPtrArray *remarks, __u64 from,
			   const struct event *failure)
{
	static const char filters[] = "syscalls\0all";
	const struct event *remark;
	struct utsname system;

	active = g_new(struct saver, 1);
	*active = (struct saver){
		sb_writer_create(write_block, MOST_FRAMES), history, failure,
		g_hash_table_new(NULL, NULL), from, .fd = fd,
	};
	sb_writer_put(active->writer, &(struct event){
		.type = EVENT_HEADER,
		.header = {
			.release = version, .kernel = uname(&system) ? NULL : system.release,
			.filters = { filters, sizeof(filters) },
		},
	});
	for_each_pointer(remark, remarks)
		sb_writer_put(active->writer, remark);
	return active;
}

/* The two were timed by different probes, so their times only overlap. */
static bool is_same_call(const struct event *a, const struct event *b)
{
	return a->type == EVENT_CALL && a->thread.tid == b->thread.tid &&
	       a->call.error == b->call.error && a->start <= end_of(b) && b->start <= end_of(a);
}

static void complete_event(struct saver *saver, struct event *event)
{
	if (has_schedule(event)) {
		event->schedule->watched_since = MAX(event->schedule->watched_since, saver->from);
		add_live_facts(event);
	}
	if (event->stack)
		stack_name(event->stack, event->thread.pid);
	if (event->type == EVENT_EXIT && event->context)
		event->cause = cause_of(event);
	if (saver->failure && is_same_call(event, saver->failure))
		event->cause = saver->failure->cause;
	if (g_hash_table_add(saver->pids, GINT_TO_POINTER(event->thread.pid)))
		add_ancestors(event);
}

/* Writes one batch. Returns false when there is no more to do. */
bool saver_step(struct saver *saver)
{
	struct event event;

	saver->is_complete = !reader_refill(saver->history);
	while (reader_next(saver->history, &event)) {
		if (event.type == EVENT_LOSS)
			saver->losses.untracked += event.loss.count;
		if (event.type == EVENT_LOSS || end_of(&event) < saver->from)
			continue;
		if (is_of_a_thread(&event))
			complete_event(saver, &event);
		sb_writer_put(saver->writer, &event);
	}
	return !saver->is_complete && !saver->error;
}

/* Ends the recording, and frees @saver. Returns 0 if all of it is on the disk, or an errno. */
int saver_finish(struct saver *saver)
{
	int err;

	if (saver->is_complete)
		sb_writer_put(saver->writer,
			      &(struct event){ .type = EVENT_END, .end = saver->losses });
	err = saver->error ?: !saver->is_complete ? EINTR : fsync(saver->fd) ? errno : 0;
	sb_writer_destroy(saver->writer);
	g_hash_table_unref(saver->pids);
	g_clear_pointer(&active, g_free);
	return err;
}
