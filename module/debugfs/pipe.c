// SPDX-License-Identifier: GPL-2.0
/*
 * trace_pipe. Records are consumed only once their text has been delivered, so
 * a line that one reader left half read goes to the next reader whole.
 */
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/workqueue.h>

#include "base/memory.h"
#include "files.h"
#include "reports/finish.h"
#include "ring/buffer.h"

#define BATCH_MAX	SZ_64K
/* Probes wake the reader only when a ring is filling up. This does the rest. */
#define TICK		msecs_to_jiffies(20)

struct pipe {
	struct sb_reader reader;
	struct mutex lock;	/* against threads that share the file */
	struct sb_merge *merge;
	struct delayed_work tick;
	unsigned long epoch;
	size_t len;		/* of the batch of lines in the reader's text */
	size_t delivered;
};

static atomic_t is_open;

static void tick(struct work_struct *work)
{
	if (sb_buffer_has_news())
		wake_up_interruptible(&sb_ring_readers);
	queue_delayed_work(system_highpri_wq, to_delayed_work(work), TICK);
}

/* Loading a file can take long, and must hold up no other reader. */
static noinline int finish_unlocked(const struct sb_item *item)
{
	int has_line;

	mutex_unlock(&sb_rings_lock);
	has_line = sb_finish_and_count(item);
	cond_resched();
	mutex_lock(&sb_rings_lock);
	return has_line;
}

/* Print the whole lines that fit in @size bytes, and at least one. A kill ends it early. */
static void fill(struct pipe *pipe, size_t size)
{
	struct sb_reader *reader = &pipe->reader;
	bool refilled = false;
	struct sb_item item;

	if (pipe->epoch != sb_buffer_epoch)
		sb_merge_rewind(pipe->merge);
	pipe->epoch = sb_buffer_epoch;
	sb_reader_restart(reader);

	while (pipe->len < size) {
		int has_line = 1;

		if (!sb_merge_peek(pipe->merge, &item)) {
			if (refilled)
				break;
			sb_merge_refill(pipe->merge, sb_buffer_horizon());
			refilled = true;
			continue;
		}
		if (unlikely(!item.lost && item.record->call.flags & SB_CALL_UNFINISHED)) {
			has_line = finish_unlocked(&item);
			if (has_line < 0 || pipe->epoch != sb_buffer_epoch)
				break;
		}
		if (has_line)
			sb_reader_print(reader, &item);
		if (pipe->len && sb_reader_len(reader) > size)
			break;
		pipe->len = sb_reader_len(reader);
		sb_merge_advance(pipe->merge, &item, has_line);
	}
}

static void finish_batch(struct pipe *pipe)
{
	mutex_lock(&sb_rings_lock);
	if (pipe->epoch == sb_buffer_epoch)
		sb_merge_consume(pipe->merge);
	mutex_unlock(&sb_rings_lock);
	pipe->len = 0;
	pipe->delivered = 0;
}

/* Returns 0 if there is nothing to read. */
static ssize_t deliver(struct pipe *pipe, char __user *to, size_t size)
{
	size_t copied;

	if (!pipe->len) {
		if (mutex_lock_interruptible(&sb_rings_lock))
			return -ERESTARTSYS;
		fill(pipe, min_t(size_t, size, BATCH_MAX));
		mutex_unlock(&sb_rings_lock);
	}
	size = min(size, pipe->len - pipe->delivered);
	copied = size - copy_to_user(to, pipe->reader.text + pipe->delivered, size);
	pipe->delivered += copied;
	if (pipe->delivered == pipe->len)
		finish_batch(pipe);
	return size && !copied ? -EFAULT : copied;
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
		if (done)
			break;
		if (file->f_flags & O_NONBLOCK && !sb_buffer_has_news())
			return -EAGAIN;
		if (signal_pending(current) ||
		    wait_event_interruptible(sb_ring_readers, sb_buffer_has_news()))
			return -ERESTARTSYS;
		cond_resched();
	}
	return done;
}

static __poll_t pipe_poll(struct file *file, poll_table *wait)
{
	const struct pipe *pipe = file->private_data;

	poll_wait(file, &sb_ring_readers, wait);
	return READ_ONCE(pipe->len) || sb_buffer_has_news() ? EPOLLIN | EPOLLRDNORM : 0;
}

static void free_pipe(struct pipe *pipe)
{
	if (pipe) {
		sb_free(pipe->merge);
		sb_reader_close(&pipe->reader);
	}
	sb_free(pipe);
	atomic_set_release(&is_open, 0);
}

static int pipe_open(struct inode *inode, struct file *file)
{
	struct pipe *pipe;
	int err;

	if (file->f_mode & FMODE_WRITE)
		return -EACCES;
	if (atomic_xchg(&is_open, 1))
		return -EBUSY;
	pipe = sb_alloc(sizeof(*pipe));
	err = pipe ? sb_reader_open(&pipe->reader, BATCH_MAX + SB_LINE_MAX, true) : -ENOMEM;
	if (!err) {
		mutex_lock(&sb_rings_lock);
		pipe->merge = sb_merge_create(NULL);
		pipe->epoch = sb_buffer_epoch;
		mutex_unlock(&sb_rings_lock);
	}
	if (err || !pipe->merge) {
		free_pipe(pipe);
		return err ?: -ENOMEM;
	}

	mutex_init(&pipe->lock);
	INIT_DELAYED_WORK(&pipe->tick, tick);
	queue_delayed_work(system_highpri_wq, &pipe->tick, TICK);
	file->private_data = pipe;
	return stream_open(inode, file);
}

static int pipe_release(struct inode *inode, struct file *file)
{
	struct pipe *pipe = file->private_data;

	cancel_delayed_work_sync(&pipe->tick);
	free_pipe(pipe);
	return 0;
}

const struct file_operations sb_pipe_fops = {
	.owner = THIS_MODULE,
	.open = pipe_open,
	.read = pipe_read,
	.poll = pipe_poll,
	.release = pipe_release,
};
