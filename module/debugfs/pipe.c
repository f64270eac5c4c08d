// SPDX-License-Identifier: GPL-2.0
/*
 * trace_pipe. Records are consumed only once their text has been delivered, so
 * a line that one reader left half read goes to the next reader whole.
 */
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/workqueue.h>

#include "base/memory.h"
#include "control.h"
#include "files.h"

#define BATCH_MAX	SZ_64K
/* Probes wake the reader only when a ring is filling up. This does the rest. */
#define TICK		msecs_to_jiffies(20)
/* A reader that is woken for each record needs it only for a wake-up that was missed. */
#define SLOW_TICK	HZ

struct pipe {
	struct sb_reader reader;
	struct sb_buffer *buffer;
	struct mutex lock;	/* against threads that share the file */
	struct sb_merge *merge;
	struct delayed_work tick;
	unsigned long epoch;
	size_t len;		/* of the batch of lines in the reader's text */
	size_t delivered;
};

static void tick(struct work_struct *work)
{
	const struct pipe *pipe = container_of(to_delayed_work(work), struct pipe, tick);

	if (sb_buffer_has_news(pipe->buffer))
		wake_up_interruptible(&pipe->buffer->read_wait);
	queue_delayed_work(system_highpri_wq, to_delayed_work(work),
			   pipe->buffer->wakes_for_each ? SLOW_TICK : TICK);
}

/* Loading a file can take long, and must hold up no other reader. */
static noinline int finish_unlocked(struct pipe *pipe, const struct sb_item *item)
{
	int has_line;

	mutex_unlock(&pipe->buffer->lock);
	has_line = sb_finish_item(pipe->reader.instance, item);
	cond_resched();
	mutex_lock(&pipe->buffer->lock);
	return has_line;
}

/* Print the whole lines that fit in @size bytes, and at least one. A kill ends it early. */
static void fill(struct pipe *pipe, size_t size)
{
	struct sb_reader *reader = &pipe->reader;
	bool refilled = false;
	struct sb_item item;

	if (pipe->epoch != pipe->buffer->epoch)
		sb_merge_rewind(pipe->merge);
	pipe->epoch = pipe->buffer->epoch;
	sb_reader_restart(reader);

	while (pipe->len < size) {
		int has_line = 1;

		if (!sb_merge_peek(pipe->merge, &item)) {
			if (refilled)
				break;
			sb_merge_refill(pipe->merge, sb_buffer_horizon(pipe->buffer));
			refilled = true;
			continue;
		}
		if (unlikely(!item.lost && sb_is_unfinished(item.record))) {
			has_line = finish_unlocked(pipe, &item);
			if (has_line < 0 || pipe->epoch != pipe->buffer->epoch)
				break;
		}
		if (has_line)
			sb_reader_print(reader, &item);
		if (pipe->len && sb_reader_len(reader) > size && !reader->stream)
			break;
		pipe->len = sb_reader_len(reader);
		sb_merge_advance(pipe->merge, &item, has_line);
	}
}

static void finish_batch(struct pipe *pipe)
{
	mutex_lock(&pipe->buffer->lock);
	if (pipe->epoch == pipe->buffer->epoch)
		sb_merge_consume(pipe->merge);
	mutex_unlock(&pipe->buffer->lock);
	pipe->len = 0;
	pipe->delivered = 0;
}

/*
 * A stream cannot take back a record that does not fit, since later ones need its definitions. So
 * its batch ends while the read still has room for the longest record.
 */
static size_t batch_size(const struct pipe *pipe, size_t read_size)
{
	if (pipe->reader.stream)
		read_size = read_size > SB_LINE_MAX ? read_size - SB_LINE_MAX : 1;
	return min_t(size_t, read_size, BATCH_MAX);
}

/* Returns 0 if there is nothing to read. */
static ssize_t deliver(struct pipe *pipe, char __user *to, size_t size)
{
	size_t copied;

	if (!pipe->len) {
		if (mutex_lock_interruptible(&pipe->buffer->lock))
			return -ERESTARTSYS;
		fill(pipe, batch_size(pipe, size));
		mutex_unlock(&pipe->buffer->lock);
	}
	size = min(size, pipe->len - pipe->delivered);
	copied = size - copy_to_user(to, pipe->reader.text + pipe->delivered, size);
	pipe->delivered += copied;
	if (pipe->delivered == pipe->len)
		finish_batch(pipe);
	return size && !copied ? -EFAULT : copied;
}

static bool has_ended(const struct pipe *pipe)
{
	/* What was recorded before the end is seen after it; pairs with sb_instance_end(). */
	return smp_load_acquire(&pipe->reader.instance->has_ended);
}

static ssize_t pipe_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	struct pipe *pipe = file->private_data;
	ssize_t done = 0;

	while (size) {
		if (mutex_lock_interruptible(&pipe->lock))
			return -ERESTARTSYS;
		done = deliver(pipe, to, size);
		mutex_unlock(&pipe->lock);
		if (done || (has_ended(pipe) && !sb_buffer_has_news(pipe->buffer)))
			break;
		if (file->f_flags & O_NONBLOCK && !sb_buffer_has_news(pipe->buffer))
			return -EAGAIN;
		if (signal_pending(current) ||
		    wait_event_interruptible(pipe->buffer->read_wait,
					     sb_buffer_has_news(pipe->buffer) || has_ended(pipe)))
			return -ERESTARTSYS;
		cond_resched();
	}
	return done;
}

static __poll_t pipe_poll(struct file *file, poll_table *wait)
{
	const struct pipe *pipe = file->private_data;
	__poll_t events;

	poll_wait(file, &pipe->buffer->read_wait, wait);
	events = has_ended(pipe) ? EPOLLHUP : 0;
	if (READ_ONCE(pipe->len) || sb_buffer_has_news(pipe->buffer))
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}

static int pipe_open(struct file *file, const struct sb_opening *opening)
{
	struct sb_instance *instance = opening->instance;
	struct pipe *pipe = sb_alloc(sizeof(*pipe));
	int err;

	if (!pipe)
		return -ENOMEM;
	if (atomic_xchg(&instance->has_pipe_reader, 1)) {
		sb_free(pipe);
		return -EBUSY;
	}
	file->private_data = pipe;
	pipe->buffer = &instance->buffer;
	WRITE_ONCE(pipe->buffer->wakes_for_each, opening->stream_flags & SYSBEAUTY_SELDOM);
	mutex_init(&pipe->lock);
	INIT_DELAYED_WORK(&pipe->tick, tick);
	err = sb_reader_open(&pipe->reader, opening, BATCH_MAX + SB_LINE_MAX, true);

	mutex_lock(&pipe->buffer->lock);
	pipe->merge = sb_merge_create(pipe->buffer, NULL);
	pipe->epoch = pipe->buffer->epoch;
	mutex_unlock(&pipe->buffer->lock);
	if (err || !pipe->merge)
		return err ?: -ENOMEM;
	queue_delayed_work(system_highpri_wq, &pipe->tick, TICK);
	return stream_open(file_inode(file), file);
}

static int pipe_release(struct inode *inode, struct file *file)
{
	struct pipe *pipe = file->private_data;
	struct sb_instance *instance;

	if (!pipe)
		return 0;
	cancel_delayed_work_sync(&pipe->tick);
	sb_free(pipe->merge);
	/* The next reader may come only when this one's mute has gone. */
	instance = sb_instance_get(pipe->reader.instance);
	sb_reader_close(&pipe->reader);
	atomic_set_release(&instance->has_pipe_reader, 0);
	sb_instance_put(instance);
	sb_free(pipe);
	return 0;
}

static const struct file_operations pipe_fops = {
	.owner = THIS_MODULE,
	.open = sb_open_in_debugfs,
	.read = pipe_read,
	.poll = pipe_poll,
	.release = pipe_release,
};

const struct sb_served sb_served_pipe = { "trace_pipe", &pipe_fops, pipe_open };
