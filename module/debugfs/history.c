// SPDX-License-Identifier: GPL-2.0
/*
 * history: the recent past of the whole machine, as of the open. It says first what has been
 * dropped too early, and last what each thread was doing at that moment.
 */
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "base/memory.h"
#include "files.h"
#include "history/history.h"
#include "probe/probe.h"

/* A state has a slice of its thread's stack. Once they take this much, the rest get no callers. */
#define STATES_BYTES_MAX	SZ_16M
#define BATCH_BYTES		SZ_64K

struct history_file {
	struct sb_reader reader;
	struct mutex lock;		/* against threads that share the file */
	u64 since;
	u64 untracked;
	struct sb_history_copy copy;
	struct sb_replay *replay;
	struct xarray states;		/* records, by tid */
	size_t nr_told;			/* of the shortfalls */
	size_t delivered;		/* of the reader's text */
	struct sb_record *record;
};

static int keep_state(struct history_file *history, const struct sb_instance *recorder,
		      struct task_struct *thread, size_t *bytes)
{
	struct sb_record *record = history->record, *copy;
	int found = sb_inspect_watch(recorder, thread, record, *bytes < STATES_BYTES_MAX);

	if (found <= 0)
		return found;
	copy = sb_alloc(record->size);
	*bytes += record->size;
	if (copy && !xa_insert(&history->states, record->call.tid,
			       memcpy(copy, record, record->size), GFP_KERNEL))
		return 0;
	sb_free(copy);
	return copy ? 0 : -ENOMEM;
}

/* The states come before the copy, so that no time is missing between them. */
static int take_copy(struct history_file *history, const struct sb_instance *recorder)
{
	u64 keep = READ_ONCE(history->reader.instance->wishes.keep), now = ktime_get_ns();
	struct task_struct *thread;
	int tid = 0, err = 0;
	size_t bytes = 0;

	history->since = keep ? now - min(keep, now) : 0;
	while (!err && (thread = sb_next_traced_thread(recorder, &tid))) {
		err = fatal_signal_pending(current) ? -EINTR :
						      keep_state(history, recorder, thread, &bytes);
		put_task_struct(thread);
	}
	history->untracked = atomic64_read(&recorder->losses.untracked);
	err = err ?: sb_store_copy(&history->copy, history->since);
	if (!err)
		history->replay = sb_replay_create(&history->copy);
	return err ?: history->replay ? 0 : -ENOMEM;
}

static bool next_state(struct history_file *history)
{
	unsigned long tid = 0;
	struct sb_record *state;

	while ((state = xa_find(&history->states, &tid, ULONG_MAX, XA_PRESENT))) {
		memcpy(history->record, state, state->size);
		sb_free(xa_erase(&history->states, tid));
		if (!sb_replay_has_ended(history->replay, history->record))
			return true;
	}
	return false;
}

static void print_shortfall(struct sb_reader *reader, const struct sb_shortfall *shortfall)
{
	if (reader->stream)
		sb_stream_shortfall(reader->stream, &reader->printer, shortfall);
	else
		sb_print_shortfall(&reader->printer, shortfall);
}

/* Returns 1, 0 at the end, or an error. */
static int print_next(struct history_file *history)
{
	struct sb_reader *reader = &history->reader;
	struct sb_record *record = history->record;
	int has_line;

	if (history->nr_told < history->copy.nr_shortfalls) {
		print_shortfall(reader, &history->copy.shortfalls[history->nr_told++]);
		return 1;
	}
	if (history->untracked) {
		sb_reader_print(reader, &(struct sb_item){ .lost = history->untracked });
		history->untracked = 0;
		return 1;
	}
	if (!sb_replay_next(history->replay, record) && !next_state(history))
		return 0;
	has_line = record->end >= history->since ? sb_finish(reader->instance, record) : 0;
	if (has_line > 0)
		sb_reader_print(reader, &(struct sb_item){ .record = record });
	return has_line < 0 ? has_line : 1;
}

static ssize_t deliver(struct history_file *history, char __user *to, size_t size)
{
	struct sb_reader *reader = &history->reader;
	int more = 1;

	if (history->delivered == sb_reader_len(reader)) {
		history->delivered = 0;
		sb_reader_restart(reader);
		while (more > 0 && sb_reader_len(reader) < BATCH_BYTES) {
			more = fatal_signal_pending(current) ? -EINTR : print_next(history);
			cond_resched();
		}
	}
	size = min(size, sb_reader_len(reader) - history->delivered);
	if (more < 0 || copy_to_user(to, reader->text + history->delivered, size))
		return more < 0 ? more : -EFAULT;
	history->delivered += size;
	return size;
}

static ssize_t history_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	struct history_file *history = file->private_data;
	ssize_t done;

	if (mutex_lock_interruptible(&history->lock))
		return -ERESTARTSYS;
	done = deliver(history, to, size);
	mutex_unlock(&history->lock);
	return done;
}

static int history_open(struct file *file, const struct sb_opening *opening)
{
	struct history_file *history = sb_alloc(sizeof(*history));
	struct sb_instance *recorder;
	int err;

	if (!history)
		return -ENOMEM;
	file->private_data = history;
	mutex_init(&history->lock);
	xa_init(&history->states);
	history->record = sb_alloc(SB_READER_RECORD_MAX);
	err = sb_reader_open(&history->reader, opening, BATCH_BYTES + SB_LINE_MAX, false);
	if (err || !history->record)
		return err ?: -ENOMEM;
	recorder = sb_get_recorder();
	if (!recorder)
		return -ENODATA;
	err = take_copy(history, recorder);
	sb_instance_put(recorder);
	return err ?: stream_open(file_inode(file), file);
}

static int history_release(struct inode *inode, struct file *file)
{
	struct history_file *history = file->private_data;

	if (!history)
		return 0;
	sb_replay_destroy(history->replay);
	sb_free(history->copy.chunks);
	sb_free(history->copy.shortfalls);
	sb_free_all(&history->states);
	sb_free(history->record);
	sb_reader_close(&history->reader);
	sb_free(history);
	return 0;
}

static const struct file_operations history_fops = {
	.owner = THIS_MODULE,
	.open = sb_open_in_debugfs,
	.read = history_read,
	.release = history_release,
};

const struct sb_served sb_served_history = { "history", &history_fops, history_open };
