// SPDX-License-Identifier: GPL-2.0
/* Who holds the lock or the lease for which a call would have had to wait. */
#include <sys/file.h>
#include <sys/sysmacros.h>

#include "inquiry.h"
#include "system/system.h"

struct request {
	struct file_lock lock;
	int fd;
};

static bool is_range_lock(const struct file_lock *lock)
{
	return lock->class == CLASS_POSIX || lock->class == CLASS_OFD;
}

/* A process's POSIX locks do not stand in the way of its own. */
static bool conflicts(const struct file_lock *held, const struct file_lock *wanted)
{
	return !held->is_waiting && held->device == wanted->device &&
	       held->inode == wanted->inode &&
	       (held->class == wanted->class || (is_range_lock(held) && is_range_lock(wanted))) &&
	       (held->is_exclusive || wanted->is_exclusive) &&
	       held->start <= wanted->end && wanted->start <= held->end &&
	       !(held->class == CLASS_POSIX && wanted->class == CLASS_POSIX &&
		 held->pid == wanted->pid);
}

/* Frees @locks. Returns one that conflicts, or else one of CLASS_OTHER. */
static struct file_lock conflict_among(GArray *locks, const struct request *request)
{
	struct file_lock found = { .class = CLASS_OTHER };
	const struct file_lock *lock;

	for_each_element(lock, locks)
		if (!found.class && conflicts(lock, &request->lock))
			found = *lock;
	g_array_unref(locks);
	return found;
}

static bool holds_through(pid_t pid, int fd, const void *argument)
{
	const struct request *request = argument;

	/* The locks of the call's own open file are not in its way. */
	return (pid != request->lock.pid || fd != request->fd) &&
	       conflict_among(file_locks_of(pid, fd), request).class != CLASS_OTHER;
}

static bool has_conflicting_lock(pid_t pid, const struct request *request)
{
	GArray *fds = fds_of(pid);
	bool is_found = false;
	const int *fd;

	for_each_element(fd, fds)
		is_found = is_found || holds_through(pid, *fd, request);
	g_array_unref(fds);
	return is_found;
}

/* The process that took a lock may have passed its fd on and ended, as flock(1) does. */
static pid_t holder_of(struct inquiry *inquiry, const struct request *request)
{
	struct file_lock held = conflict_among(all_file_locks(), request);

	if (held.pid > 0 && has_lived_since(held.pid, inquiry->call->end) &&
	    has_conflicting_lock(held.pid, request))
		return held.pid;
	return find_fd(inquiry, holds_through, request, NULL);
}

/* Returns false if the range counts from the end of the file, whose size we do not know. */
static bool take_range(const struct inquiry *inquiry, struct file_lock *lock)
{
	const struct sysbeauty_file_lock *given = &inquiry->call->lock;
	__u64 start = given->start;

	if (given->whence == SEEK_END)
		return false;
	if (given->whence == SEEK_CUR)
		start += inquiry->context->file.position;
	lock->start = given->len < 0 ? start + given->len : start;
	lock->end = given->len < 0 ? start - 1 : given->len ? start + given->len - 1 : ULLONG_MAX;
	return true;
}

static bool is_locked(struct inquiry *inquiry)
{
	const struct sysbeauty_open_file *file = &inquiry->context->file;
	const struct question_head *call = inquiry->call;
	struct request request = {
		.lock = {
			.class = CLASS_FLOCK, .is_exclusive = call->registers[1] & LOCK_EX,
			.pid = call->pid, .device = makedev(file->major, file->minor),
			.inode = file->inode, .end = ULLONG_MAX,
		},
		.fd = (int)call->registers[0],
	};
	pid_t pid;

	if (call->call != CALL_flock) {
		if (call->lock.type < 0)
			return false;
		request.lock.class = (int)call->registers[1] == F_OFD_SETLK ? CLASS_OFD :
									      CLASS_POSIX;
		request.lock.is_exclusive = call->lock.type == F_WRLCK;
		inquiry->verdict->is_likely = !take_range(inquiry, &request.lock);
	}
	pid = holder_of(inquiry, &request);
	return pid && observe(inquiry, "%s holds it%s", process_name(inquiry, pid),
			      pid == call->pid ? ", through another fd" : "");
}

/* A lease that is being broken is listed with the type that it is to have afterwards. */
static bool is_leased(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);
	struct request request = {
		.lock = { .class = CLASS_LEASE, .is_exclusive = true, .end = ULLONG_MAX }, .fd = -1,
	};
	pid_t pid;

	if (!file)
		return false;
	request.lock.device = makedev(file->mount->major, file->mount->minor);
	request.lock.inode = file->stat.stx_ino;
	pid = holder_of(inquiry, &request);
	return pid && observe(inquiry, "%s holds a lease on it", process_name(inquiry, pid));
}

const struct rule lock_rules[] = {
	{ EAGAIN, LOCKS, is_locked },
	{ EAGAIN, OPENS, is_leased },
	{}
};
