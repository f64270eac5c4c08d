// SPDX-License-Identifier: GPL-2.0
/* Waits for flock, POSIX and OFD locks, and for leases. */
#include <linux/kcmp.h>
#include <sys/file.h>

#include "why.h"

/* The requests that wait for one file or, for leases, in one process. */
struct requests {
	const struct file_lock **locks;
	size_t count;
};

static const struct requests *requests_at(struct survey *survey, __u64 device, __u64 inode)
{
	static const struct requests none;
	const __u64 wanted[] = { device, inode };

	if (!survey->has_requests) {
		size_t count;
		const struct file_lock *locks = all_file_locks(&count);

		for (const struct file_lock *lock = locks; lock && lock < locks + count; lock++) {
			bool is_lease = is(lock->class, "LEASE");
			const __u64 key[] = {
				is_lease ? 0 : lock->device,
				is_lease ? (__u64)lock->pid : lock->inode,
			};
			struct requests *same;

			if (!lock->is_waiting)
				continue;
			same = map_find_or_make(&survey->requests, KEY(key), sizeof(*same));
			append(same->locks, same->count) = lock;
		}
		survey->has_requests = true;
	}
	return map_find(&survey->requests, KEY(wanted)) ?: &none;
}

static const char *class_asked_for(const struct event *event)
{
	if (is(event->name, "flock"))
		return "FLOCK";
	return strstr(event_arg(event, "cmd") ?: "", "OFD_") ? "OFDLCK" : "POSIX";
}

/* /proc/locks names no thread, so where several could be this one's, the start decides. */
static const struct file_lock *request_of(struct survey *survey, const struct waiter *thread,
					  const struct sysbeauty_fd *file, bool *is_likely)
{
	const struct requests *requests = requests_at(survey, file->device, file->inode);
	const char *argument = event_arg(thread->event, "arg") ?: "";
	const char *start = strstr(argument, "SEEK_SET") ? strstr(argument, "l_start: ") : NULL;
	bool is_exclusive = strstr(argument, "WRLCK") ||
			    strstr(event_arg(thread->event, "cmd") ?: "", "LOCK_EX");
	const char *class = class_asked_for(thread->event);
	const struct file_lock *found = NULL;

	for (size_t i = 0; i < requests->count; i++) {
		const struct file_lock *lock = requests->locks[i];

		if ((lock->pid != -1 && lock->pid != thread->process->pid) ||
		    !is(lock->class, class) || lock->is_exclusive != is_exclusive ||
		    (start && !strstr(argument, "l_len: -") &&
		     lock->start != strtoull(start + strlen("l_start: "), NULL, 10)))
			continue;
		*is_likely |= found && (found->start != lock->start || found->end != lock->end);
		found = found ?: lock;
	}
	return found;
}

/*
 * On 5.10, /proc/locks leaves out a request that waits behind another. Returns it as the call's
 * arguments have it, or NULL if they do not tell. It lasts until the next call.
 */
static const struct file_lock *request_in_call(const struct event *event)
{
	const char *argument = event_arg(event, "arg") ?: "";
	const char *start = after(strstr(argument, "l_start: "), "l_start: ");
	const char *len = after(strstr(argument, "l_len: "), "l_len: ");
	static struct file_lock request;
	long long first, count;

	request = (struct file_lock){ .is_waiting = true, .end = ULLONG_MAX };
	snprintf(request.class, sizeof(request.class), "%s", class_asked_for(event));
	if (is(event->name, "flock")) {
		request.is_exclusive = event_register(event, 1) & LOCK_EX;
		return &request;
	}
	if (!start || !len || !strstr(argument, "SEEK_SET") ||
	    !strstr(event_arg(event, "cmd") ?: "", "SETLKW"))
		return NULL;
	first = strtoll(start, NULL, 10);
	count = strtoll(len, NULL, 10);
	request.is_exclusive = strstr(argument, "WRLCK");
	request.start = (__u64)first + MIN(count, 0);
	if (count)
		request.end = (__u64)first + MAX(count, 0) - 1;
	return &request;
}

static bool is_own(const struct waiter *thread, const struct file_lock *request,
		   const struct open_fd *fd, const struct file_lock *held)
{
	if (!is(request->class, held->class))
		return false;
	if (is(request->class, "POSIX"))
		return fd->pid == thread->process->pid;
	return is_same(thread->tid, fd->tid, KCMP_FILE, (int)event_register(thread->event, 0),
		       fd->fd);
}

/* A lock that is held, and through which fd. */
struct holdings {
	struct holding {
		struct file_lock lock;
		const struct open_fd *fd;
	} *all;
	size_t count;
	struct map by_pid;
	bool was_read;
};

static const struct holdings *holdings_of(struct survey *survey, const struct sysbeauty_fd *file)
{
	const __u64 key[] = { file->device, file->inode, file->tag };
	struct holdings *holdings =
		map_find_or_make(&survey->holdings, KEY(key), sizeof(*holdings));
	const struct open_fds *same = fds_of_same_file(&survey->fds, file);

	for (size_t i = 0; i < same->count && !holdings->was_read; i++) {
		size_t count;
		struct file_lock *held = file_locks_of(same->fds[i].tid, same->fds[i].fd, &count);

		if (count && !map_find(&holdings->by_pid, KEY(same->fds[i].pid)))
			map_add(&holdings->by_pid, KEY(same->fds[i].pid), holdings);
		while (count)
			append(holdings->all, holdings->count) =
				(struct holding){ held[--count], &same->fds[i] };
		free(held);
	}
	holdings->was_read = true;
	return holdings;
}

struct wait *wait_on_file_lock(struct survey *survey, struct waiter *thread)
{
	const struct holdings *holdings;
	const struct file_lock *request;
	struct sysbeauty_fd file;
	bool is_likely = false, may_hold, is_new;
	struct wait *wait;
	char key[128];

	if (!describe_fd(thread->tid, (int)event_register(thread->event, 0), &file))
		return NULL;
	request = request_of(survey, thread, &file, &is_likely) ?: request_in_call(thread->event);
	if (!request)
		return NULL;
	holdings = holdings_of(survey, &file);
	/* Those who hold nothing of the file, and ask for the same, wait for the same. */
	may_hold = map_find(&holdings->by_pid, KEY(thread->process->pid));
	snprintf(key, sizeof(key), "%s %llx %llx %x %llx %llx %d %d %d", request->class,
		 file.device, file.inode, file.tag, request->start, request->end,
		 request->is_exclusive, is_likely, may_hold ? thread->tid : 0);
	wait = shared_wait(survey, key, "file_lock", &is_new);
	if (!is_new)
		return wait;
	wait->lead = "held by";
	wait->lock = g_strdup(file.text);
	wait->is_by_fds = true;
	for (size_t i = 0; i < holdings->count; i++) {
		const struct holding *held = &holdings->all[i];

		if (locks_conflict(request, &held->lock) &&
		    !(may_hold && is_own(thread, request, held->fd, &held->lock)))
			add_other(wait, process_at(survey, held->fd->pid), NULL);
	}
	wait->is_closed = wait->nr_others && !is_likely;
	wait->is_likely = is_likely || !wait->nr_others;
	/* A mapping, too, keeps an open file and its lock. */
	if (!wait->nr_others && process_at(survey, request->blocker))
		add_other(wait, process_at(survey, request->blocker), NULL);
	if (!wait->nr_others)
		wait->remark = g_strdup("no process that is seen from here holds the lock");
	return wait;
}

/* The kernel takes a lease away after lease-break-time, so this is never a deadlock. */
struct wait *wait_on_lease(struct survey *survey, struct waiter *thread)
{
	const struct requests *requests;
	struct wait *wait;

	if (!strstr(slept_in(thread), "break_lease"))
		return NULL;
	wait = new_wait("file_lock", "waits for the lease of");
	requests = requests_at(survey, 0, thread->process->pid);
	for (size_t i = 0; i < requests->count; i++)
		add_other(wait, process_at(survey, requests->locks[i]->blocker), NULL);
	wait->is_likely = wait->nr_others > 1;
	if (!wait->nr_others)
		wait->remark = g_strdup("waits for a lease whose holder is not seen from here");
	return wait;
}
