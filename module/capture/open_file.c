// SPDX-License-Identifier: GPL-2.0
/* Looks at the open files of a traced thread, without sleeping and without delaying a close. */
#include <linux/fdtable.h>
#include <linux/irq_work.h>
#include <linux/sched/task.h>
#include <net/sock.h>

#include "base/compat.h"
#include "capture.h"

#define LOOKUP_TRIES	4

/*
 * Files whose last reference is ours, because another thread closed them while we looked. Each
 * waits here for a few microseconds, until the irq_work releases it.
 */
static struct file *orphans[64];

static void release_orphans(struct irq_work *work)
{
	struct file *file;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(orphans); i++) {
		file = xchg(&orphans[i], NULL);
		if (file)
			fput(file);
	}
}

static DEFINE_IRQ_WORK(release_work, release_orphans);

/*
 * Keeps the release of a socket from waiting for SO_LINGER. The kernel has one worker for all
 * files that are released from interrupts, and any user could otherwise put it to sleep. This does
 * no harm, because the close() that was meant to wait has already returned, and the data is still
 * sent. A linger time of zero asks for a reset instead, so it is left alone.
 */
static void cut_linger_short(struct file *file)
{
	const struct socket *socket = sb_socket_of(file);

	if (socket && socket->sk && READ_ONCE(socket->sk->sk_lingertime))
		WRITE_ONCE(socket->sk->sk_lingertime, 1);
}

/*
 * Drops our reference to @file, from an irq_work if it is the last. A task's last fput() takes
 * effect only when the task returns to user space. The traced call may sleep for ever before that,
 * while the file's locks stay held and its peer never sees it close.
 */
static void put_file(struct file *file)
{
	unsigned int i;

	if (likely(sb_put_file_unless_last(file)))
		return;
	cut_linger_short(file);
	for (i = 0; i < ARRAY_SIZE(orphans); i++) {
		if (!cmpxchg(&orphans[i], NULL, file)) {
			irq_work_queue(&release_work);
			return;
		}
	}
	fput(file);
}

/*
 * Returns a reference to the file, NULL if @fd is closed, or -EBUSY if other threads keep replacing
 * it. This is not fget_raw(), because that drops its own reference when it loses a race with a
 * close, and only put_file() may drop one that could be the last.
 */
static struct file *get_shared_file(struct sb_capture *cap, unsigned int fd)
{
	struct file *file;
	unsigned int i;

	for (i = 0; i < LOOKUP_TRIES; i++) {
		file = files_lookup_fd_raw(current->files, fd);
		if (!file)
			return NULL;
		if (!sb_get_file_unless_dead(file))
			continue;
		/* The memory of a closed file is reused at once, so it may be another by now. */
		if (file == files_lookup_fd_raw(current->files, fd))
			return file;
		put_file(file);
	}
	sb_leave_out(cap, SB_FACT_FILE);
	return ERR_PTR(-EBUSY);
}

/*
 * Looks at another thread's file under the lock of its fd table. If we took a reference instead,
 * the owner's close() would not release the file.
 */
static noinline long look_at_remote_file(struct sb_capture *cap, int fd, sb_look_t look, void *arg)
{
	struct task_struct *task = cap->remote;
	long answer = -EBADF;
	struct file *file;

	task_lock(task);
	if (task->files) {
		spin_lock(&task->files->file_lock);
		file = files_lookup_fd_locked(task->files, fd);
		if (file)
			answer = look(cap, file, arg);
		spin_unlock(&task->files->file_lock);
	}
	task_unlock(task);
	return answer;
}

/**
 * sb_look_at_file() - call a function on the file behind one of the subject's fds
 * @cap: the capture, whose subject has the fd
 * @fd: the number that the program gave
 * @look: is called with the file and @arg. It must not sleep, and so must not read user memory.
 * @arg: is passed to @look
 *
 * Return: the result of @look, or -EBADF if @fd is closed. It is -EBUSY if other threads keep
 * replacing the file, and the call then counts as cut.
 */
long sb_look_at_file(struct sb_capture *cap, int fd, sb_look_t look, void *arg)
{
	struct file *file;
	long answer;

	if (fd < 0)
		return -EBADF;
	if (unlikely(cap->remote))
		return look_at_remote_file(cap, fd, look, arg);
	lockdep_assert_preemption_disabled();
	if (sb_has_own_files(cap)) {
		file = files_lookup_fd_raw(current->files, fd);
		return file ? look(cap, file, arg) : -EBADF;
	}
	file = get_shared_file(cap, fd);
	if (IS_ERR_OR_NULL(file))
		return PTR_ERR(file) ?: -EBADF;
	answer = look(cap, file, arg);
	put_file(file);
	return answer;
}

/* Waits for pending releases. The probes must have been detached, and have finished running. */
void sb_open_files_exit(void)
{
	irq_work_sync(&release_work);
}

static unsigned int table_size(struct files_struct *files)
{
	unsigned int size;

	rcu_read_lock();
	size = files ? files_fdtable(files)->max_fds : 0;
	rcu_read_unlock();
	return size;
}

unsigned int sb_fd_table_size(const struct sb_capture *cap)
{
	unsigned int size;

	if (!cap->remote)
		return table_size(current->files);
	task_lock(cap->remote);
	size = table_size(cap->remote->files);
	task_unlock(cap->remote);
	return size;
}
