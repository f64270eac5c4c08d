// SPDX-License-Identifier: GPL-2.0
/* Handles threads that are waiting for a flock, POSIX or OFD lock, or for a lease. */
#include <linux/kcmp.h>
#include <sys/file.h>
#include <time.h>

#include "config/words.h"
#include "survey.h"

/*
 * A thread is watched for attempts at a lock only if it sleeps for SLEEP_MAX_MS or less. One survey
 * spends about WATCHED_MAX_MS on all such threads together.
 */
#define SLEEP_MAX_MS	2000
#define WATCHED_MAX_MS	3000
#define WATCH_MARGIN_MS	150

/* A lock that is held, and the fd through which it is held. */
struct holding {
	const struct file_lock *lock;
	const struct open_fd *fd;
};

/* All the locks that are held on one file. */
struct holdings {
	GArray *all;		/* of struct holding */
	GHashTable *pids;	/* the set of the processes that hold any */
};

static char *file_requests_key(__u64 device, __u64 inode)
{
	return g_strdup_printf("file %llx %llx", device, inode);
}

/* /proc/locks does not name the file of a request that waits for a lease, but only the process. */
static char *lease_requests_key(pid_t pid)
{
	return g_strdup_printf("lease %d", pid);
}

static void index_requests(struct survey *survey)
{
	const GArray *locks = fact_list(survey->snapshot, FACT_FILE_LOCKS);
	const struct file_lock *lock;

	survey->requests = create_list_index();
	for_each_element(lock, locks) {
		if (lock->is_waiting && lock->class == CLASS_LEASE)
			add_to_index(survey->requests, lease_requests_key(lock->pid), lock);
		else if (lock->is_waiting)
			add_to_index(survey->requests, file_requests_key(lock->device, lock->inode),
				     lock);
	}
}

/* Returns the struct file_lock of each waiting request that has @key, and frees @key. */
static const GPtrArray *requests_at(struct survey *survey, char *key)
{
	if (!survey->requests)
		index_requests(survey);
	return list_in_index(survey->requests, key);
}

static bool sets_a_lock(int command)
{
	return command == F_SETLK || command == COMPAT_SETLK64 || command == F_OFD_SETLK ||
	       command == F_SETLKW || command == COMPAT_SETLKW64 || command == F_OFD_SETLKW;
}

/*
 * Fills @request from the arguments of @call. Returns true if they also give its range, which they
 * do not if it is relative to the file's position or size.
 */
static bool read_request(const struct call *call, struct file_lock *request)
{
	const struct sysbeauty_file_lock *given = call->file_lock;
	int command = (int)call->registers[1];

	*request = (struct file_lock){ .class = CLASS_FLOCK, .end = ULLONG_MAX };
	if (effective_call(call) == CALL_flock) {
		request->is_exclusive = command & LOCK_EX;
		return true;
	}
	request->class = command == F_OFD_SETLKW || command == F_OFD_SETLK ? CLASS_OFD :
									     CLASS_POSIX;
	request->is_exclusive = given && given->type == F_WRLCK;
	if (!given || given->whence != SEEK_SET || !sets_a_lock(command))
		return false;
	request->start = (__u64)given->start + MIN(given->len, 0);
	if (given->len)
		request->end = (__u64)given->start + MAX(given->len, 0) - 1;
	return true;
}

/*
 * Finds the lock that the thread is asking for, and returns false if there is none. /proc/locks
 * names no thread, so *@is_guess is set if requests for different ranges could be this thread's.
 */
static bool find_request(struct survey *survey, const struct why_thread *thread,
			 const struct open_file *file, struct file_lock *request, bool *is_guess)
{
	const GPtrArray *listed = requests_at(survey, file_requests_key(file->device, file->inode));
	bool has_range = read_request(call_of(thread), request);
	const struct file_lock *lock, *found = NULL;

	*is_guess = false;
	for_each_pointer(lock, listed) {
		if ((lock->pid != -1 && lock->pid != thread->process->pid) ||
		    lock->class != request->class || lock->is_exclusive != request->is_exclusive ||
		    (has_range && lock->start != request->start))
			continue;
		*is_guess |= found && (found->start != lock->start || found->end != lock->end);
		found = found ?: lock;
	}
	/* On 5.10, /proc/locks omits a request that waits behind another. The call tells then. */
	if (found)
		*request = *found;
	return found || has_range;
}

static void destroy_holdings(void *pointer)
{
	struct holdings *holdings = pointer;

	g_array_unref(holdings->all);
	g_hash_table_unref(holdings->pids);
	g_free(holdings);
}

static struct holdings *create_holdings(struct survey *survey, const GPtrArray *fds)
{
	struct holdings *holdings = g_new(struct holdings, 1);
	const struct file_lock *lock;
	const struct open_fd *fd;

	holdings->all = g_array_new(false, false, sizeof(struct holding));
	holdings->pids = g_hash_table_new(NULL, NULL);
	for_each_pointer(fd, fds) {
		const GArray *held =
			fact_list(survey->snapshot, FACT_HELD_LOCKS, .tid = fd->tid, .fd = fd->fd);

		for_each_element(lock, held) {
			const struct holding holding = { lock, fd };

			g_array_append_val(holdings->all, holding);
			g_hash_table_add(holdings->pids, GINT_TO_POINTER(fd->pid));
		}
	}
	return holdings;
}

static const struct holdings *holdings_of(struct survey *survey, const struct open_file *file)
{
	/* Each file has one list of fds, so the address of that list identifies the file. */
	const GPtrArray *fds = fds_of_same_file(survey, file);

	if (!survey->holdings)
		survey->holdings = g_hash_table_new_full(NULL, NULL, NULL, destroy_holdings);
	if (!g_hash_table_contains(survey->holdings, fds))
		g_hash_table_insert(survey->holdings, (void *)fds, create_holdings(survey, fds));
	return g_hash_table_lookup(survey->holdings, fds);
}

/* Returns true if the two locks exclude each other, provided that their owners differ. */
static bool locks_conflict(const struct file_lock *a, const struct file_lock *b)
{
	return (a->class == CLASS_FLOCK) == (b->class == CLASS_FLOCK) && a->class != CLASS_LEASE &&
	       b->class != CLASS_LEASE && (a->is_exclusive || b->is_exclusive) &&
	       a->start <= b->end && b->start <= a->end;
}

/* A POSIX lock belongs to a process, and the other classes belong to an open file. */
static bool has_same_owner(struct survey *survey, const struct why_thread *thread,
			   const struct file_lock *request, const struct holding *held)
{
	if (request->class != held->lock->class)
		return false;
	if (request->class == CLASS_POSIX)
		return held->fd->pid == thread->process->pid;
	return fact_value(bool, survey->snapshot, FACT_SHARES, .tid = thread->tid,
			  .other = held->fd->tid, .resource = KCMP_FILE,
			  .fd = (int)call_of(thread)->registers[0], .other_fd = held->fd->fd);
}

static bool holds_any(const struct holdings *holdings, const struct why_thread *thread)
{
	return g_hash_table_contains(holdings->pids, GINT_TO_POINTER(thread->process->pid));
}

static void add_holders(struct survey *survey, struct why_wait *wait,
			const struct why_thread *thread, const struct file_lock *request,
			const struct holdings *holdings)
{
	bool may_be_own = holds_any(holdings, thread);
	const struct holding *held;

	for_each_element(held, holdings->all)
		if (locks_conflict(request, held->lock) &&
		    !(may_be_own && has_same_owner(survey, thread, request, held)))
			add_process(wait, process_at(survey, held->fd->pid));
	if (wait->others->len) {
		wait->is_closed = !wait->is_likely;
		return;
	}
	/* No fd holds the lock, but a mapping also keeps an open file and its lock alive. */
	wait->is_likely = true;
	add_process(wait, process_at(survey, request->blocker));
	if (!wait->others->len)
		wait->remark = g_strdup("no process that is seen from here holds the lock");
}

struct why_wait *wait_on_file_lock(struct survey *survey, struct why_thread *thread)
{
	const struct described_fd *fd = fact_pointer(survey->snapshot, FACT_FD, .tid = thread->tid,
						     .fd = (int)call_of(thread)->registers[0]);
	const struct holdings *holdings;
	struct file_lock request;
	struct why_wait *wait;
	bool is_guess, is_new;
	char *key;

	if (!fd || !find_request(survey, thread, &fd->file, &request, &is_guess))
		return NULL;
	holdings = holdings_of(survey, &fd->file);
	/* Threads that ask for the same lock, and hold none on the file, have the same wait. */
	key = g_strdup_printf("lock %d %llx %llx %x %llx %llx %d %d %d", request.class,
			      fd->file.device, fd->file.inode, fd->file.tag, request.start,
			      request.end, request.is_exclusive, is_guess,
			      holds_any(holdings, thread) ? thread->tid : 0);
	wait = shared_wait(survey, key, ON_FILE_LOCK, &is_new);
	if (!is_new)
		return wait;
	wait->lead = "held by";
	wait->lock = g_strdup(fd->text);
	wait->relies_on_fds = true;
	wait->is_likely = is_guess;
	add_holders(survey, wait, thread, &request, holdings);
	return wait;
}

/* Returns for how many milliseconds at most the thread's sleep goes on, or -1 if not known. */
static __s64 length_of_sleep(struct survey *survey, const struct why_thread *thread)
{
	const struct call *call = call_of(thread);
	enum call_id id = call->name->id;
	int argument = id == CALL_nanosleep ? 0 :
		       id == CALL_select || id == CALL_pselect6 ? 4 : 2;
	const struct timespec *time;
	__s64 ms;

	if (id == CALL_poll)
		return (int)call->registers[argument];
	if (id == CALL_restart_syscall || call->flags & SYSBEAUTY_CALL_32BIT)
		return -1;
	time = memory_at(survey, thread, call->registers[argument], sizeof(*time));
	if (!time || time->tv_sec < 0 || time->tv_sec > UINT_MAX)
		return -1;
	ms = time->tv_sec * 1000 + time->tv_nsec / (id == CALL_select ? 1000 : 1000000);
	if (id == CALL_clock_nanosleep && call->registers[1] & TIMER_ABSTIME)
		ms -= (call->registers[0] == CLOCK_REALTIME ? g_get_real_time() :
							      g_get_monotonic_time()) / 1000;
	return MAX(ms, 0);
}

static bool do_others_hold_locks(struct survey *survey, const struct why_process *process)
{
	const GArray *locks = fact_list(survey->snapshot, FACT_FILE_LOCKS);
	const struct file_lock *lock;

	for_each_element(lock, locks)
		if (!lock->is_waiting && lock->pid != process->pid)
			return true;
	return false;
}

/* Returns the call in which the thread is refused a lock when it next wakes, or NULL. */
static const struct call *next_refusal(struct survey *survey, const struct why_thread *thread)
{
	const struct sleeper *refused;
	__s64 ms;

	if (survey->pass == PASS_MACHINE || !do_others_hold_locks(survey, thread->process))
		return NULL;
	ms = length_of_sleep(survey, thread);
	if (ms < 0 || ms > SLEEP_MAX_MS || survey->watched_ms + ms > WATCHED_MAX_MS)
		return NULL;
	survey->watched_ms += ms + WATCH_MARGIN_MS;
	refused = fact_pointer(survey->snapshot, FACT_REFUSED_LOCK, .tid = thread->tid,
			       .size = ms + WATCH_MARGIN_MS);
	return refused && refused->event->call.nr_files ? &refused->event->call : NULL;
}

static const struct described_fd *fd_if_named(struct survey *survey, pid_t tid, int number,
					      const char *text)
{
	const struct described_fd *fd = fact_pointer(survey->snapshot, FACT_FD, .tid = tid,
						     .fd = number);

	return fd && is(fd->text, text) ? fd : NULL;
}

static __u64 mount_namespace(struct survey *survey, pid_t pid)
{
	return fact_value(__u64, survey->snapshot, FACT_MOUNT_NAMESPACE, .pid = pid);
}

/*
 * Returns the file that the thread has tried to lock, or NULL. If it closes that between attempts,
 * the file is one that a process with the same mounts has open under the same path.
 */
static const struct open_file *file_of_attempt(struct survey *survey,
					       const struct why_thread *thread,
					       const struct file_use *used)
{
	g_autofree char *text = escaped(used->names[0], IN_PATH);
	const struct described_fd *own = fd_if_named(survey, thread->tid, used->fd, text);
	const GArray *fds = fact_list(survey->snapshot, FACT_OPEN_FDS);
	const struct open_fd *fd;

	if (own)
		return &own->file;
	for_each_element(fd, fds)
		if (fd->file.flags & SYSBEAUTY_HAS_LOCKS &&
		    fd_if_named(survey, fd->tid, fd->fd, text) &&
		    mount_namespace(survey, fd->pid) ==
			    mount_namespace(survey, thread->process->pid))
			return &fd->file;
	return NULL;
}

/* For a thread on a timer. It may give up at any time, so this is never part of a deadlock. */
struct why_wait *wait_between_attempts(struct survey *survey, struct why_thread *thread)
{
	const struct call *refused = next_refusal(survey, thread);
	const struct open_file *file;
	const struct holding *held;
	struct file_lock request;
	struct why_wait *wait;

	if (!refused)
		return NULL;
	read_request(refused, &request);
	wait = new_wait(survey, ON_FILE_LOCK, "held by");
	wait->what = escaped(refused->files->names[0], IN_STRING);
	wait->remark = g_strconcat("keeps trying to lock ", wait->what, NULL);
	wait->is_likely = true;
	file = file_of_attempt(survey, thread, refused->files);
	if (!file)
		return wait;
	for_each_element(held, holdings_of(survey, file)->all)
		if (held->fd->pid != thread->process->pid && locks_conflict(&request, held->lock))
			add_process(wait, process_at(survey, held->fd->pid));
	return wait;
}

/* The kernel takes a lease away after lease-break-time, so this is never part of a deadlock. */
struct why_wait *wait_on_lease(struct survey *survey, struct why_thread *thread)
{
	const struct file_lock *request;
	const GPtrArray *requests;
	struct why_wait *wait;

	if (!strstr(kernel_stack(survey, thread), "break_lease"))
		return NULL;
	wait = new_wait(survey, ON_FILE_LOCK, "waits for the lease of");
	requests = requests_at(survey, lease_requests_key(thread->process->pid));
	for_each_pointer(request, requests)
		add_process(wait, process_at(survey, request->blocker));
	wait->is_likely = wait->others->len > 1;
	if (!wait->others->len)
		wait->remark = g_strdup("waits for a lease whose holder is not seen from here");
	return wait;
}
