// SPDX-License-Identifier: GPL-2.0
#include <linux/fdtable.h>
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/sched/task.h>
#include <net/sock.h>

#include "base/compat.h"
#include "capture.h"

#define TURN_BITS	6

/* Probes take turns at a table's lock, or they would find it busy with each other. */
static struct {
	raw_spinlock_t lock ____cacheline_aligned_in_smp;
} turns[BIT(TURN_BITS)] = {
	[0 ... BIT(TURN_BITS) - 1] = { __RAW_SPIN_LOCK_UNLOCKED(turns.lock) }
};

/* We cannot wait for the lock, since we may have preempted its holder. */
static struct file *get_if_unlocked(struct files_struct *files, unsigned int fd)
{
	struct file *file;

	if (!spin_trylock(&files->file_lock))
		return ERR_PTR(-EBUSY);
	file = files_lookup_fd_locked(files, fd);
	if (file)
		get_file(file);
	spin_unlock(&files->file_lock);
	return file;
}

/* On PREEMPT_RT, where fget_raw() would sleep if it raced with a close and freed the file. */
static struct file *try_get_file(struct sb_capture *cap, unsigned int fd)
{
	struct files_struct *files = current->files;
	raw_spinlock_t *turn = &turns[hash_ptr(files, TURN_BITS)].lock;
	struct file *file;

	if (!files_lookup_fd_raw(files, fd))
		return NULL;
	raw_spin_lock(turn);
	file = get_if_unlocked(files, fd);
	raw_spin_unlock(turn);
	if (IS_ERR(file))
		sb_leave_out(cap, SB_FACT_FILE);
	return file;
}

/* Files that another thread closed while we looked at them. Each is here for microseconds. */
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
 * The kernel has one worker for the files that are released from interrupts, and SO_LINGER would
 * let any user put it to sleep. The close() that was to wait has returned already, and the data
 * is sent all the same. A time of zero asks for a reset instead, so it stays.
 */
static void cut_linger_short(struct file *file)
{
	const struct socket *socket = sb_socket_of(file);

	if (socket && socket->sk && READ_ONCE(socket->sk->sk_lingertime))
		WRITE_ONCE(socket->sk->sk_lingertime, 1);
}

/*
 * A task's last fput() takes effect on its way back to user space. The call in between may
 * sleep for ever, with the file's locks held and its peer kept from seeing the end.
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

/* Under the table's lock, since with a reference of ours the owner's close() would do less. */
static noinline long look_from_afar(struct sb_capture *cap, int fd, sb_look_t look, void *arg)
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
 * sb_look_at_file() - ask something of the file behind one of the subject's fds
 * @cap: whose subject
 * @fd: as the program gave it
 * @look: gets the file and @arg. It may not sleep, and so may not read user memory.
 * @arg: for @look
 *
 * Return: what @look does, or -EBADF if @fd is closed. -EBUSY if its table is busy on PREEMPT_RT;
 * the call then counts as cut.
 */
long sb_look_at_file(struct sb_capture *cap, int fd, sb_look_t look, void *arg)
{
	struct file *file;
	long answer;

	if (fd < 0)
		return -EBADF;
	if (unlikely(cap->remote))
		return look_from_afar(cap, fd, look, arg);
	lockdep_assert_preemption_disabled();
	if (sb_has_own_files(cap)) {
		file = files_lookup_fd_raw(current->files, fd);
		return file ? look(cap, file, arg) : -EBADF;
	}
	file = SB_RT ? try_get_file(cap, fd) : fget_raw(fd);
	if (IS_ERR_OR_NULL(file))
		return PTR_ERR(file) ?: -EBADF;
	answer = look(cap, file, arg);
	put_file(file);
	return answer;
}

/* Call when no probe can run any more. */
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
