// SPDX-License-Identifier: GPL-2.0
/*
 * Waits in poll, select, epoll and io_uring. Any of their fds could end them, so they are followed
 * only as a guess: to a peer that owes a reply, and to a child whose output is read.
 */
#include <sys/stat.h>

#include "survey.h"

#define POLLED_MAX	64

static void clear_polled(void *polled)
{
	g_free(((struct polled *)polled)->fd);
}

/* Adds @number to the fds that the wait lists. Returns false if the list is full. */
bool add_polled(struct survey *survey, struct why_wait *wait, pid_t tid, int number)
{
	const struct described_fd *fd;
	struct polled polled;

	if (wait->polled && wait->polled->len == POLLED_MAX)
		return false;
	fd = fact_pointer(survey->snapshot, FACT_FD, .tid = tid, .fd = number);
	if (!fd)
		return true;
	if (!wait->polled) {
		wait->polled = g_array_new(false, false, sizeof(polled));
		g_array_set_clear_func(wait->polled, clear_polled);
	}
	polled.fd = g_strdup_printf("%d<%s>", number, fd->text);
	polled.file = &fd->file;
	polled.ends = S_ISFIFO(fd->file.mode) || S_ISSOCK(fd->file.mode) ?
		      wait_on_file(survey, fd, fd->file.flags & SYSBEAUTY_READS) : NULL;
	g_array_append_val(wait->polled, polled);
	return true;
}

static bool is_output_of_child(struct survey *survey, const struct open_fd *fd, pid_t parent)
{
	const struct task_status *status;

	if ((fd->fd != STDOUT_FILENO && fd->fd != STDERR_FILENO) ||
	    !(fd->file.flags & SYSBEAUTY_WRITES))
		return false;
	status = fact_pointer(survey->snapshot, FACT_STATUS, .tid = fd->pid);
	return status && status->parent == parent;
}

static void follow_file(struct survey *survey, struct why_wait *wait,
			const struct why_process *process, const struct open_file *file)
{
	const GPtrArray *ends;
	const struct open_fd *fd;
	bool is_listener;

	/* Go's poller only serves its goroutines, which are followed themselves. */
	if (!(file->flags & SYSBEAUTY_READS) || process->language == SYSBEAUTY_GO ||
	    !(S_ISFIFO(file->mode) || file->flags & SYSBEAUTY_IS_CONNECTION))
		return;
	ends = S_ISFIFO(file->mode) ? fds_of_same_file(survey, file) :
				      fds_of_peer(survey, file, &is_listener);
	for_each_pointer(fd, ends) {
		bool is_child = is_output_of_child(survey, fd, process->pid);
		const char *lead = is_child ? "reads the output of its child" :
					      "awaits a reply from";

		if (fd->pid == process->pid || !(is_child || file->flags & SYSBEAUTY_AWAITS_REPLY))
			continue;
		add_process(wait, process_at(survey, fd->pid));
		wait->lead = !wait->lead || is(wait->lead, lead) ? lead : "waits for";
		wait->is_likely = true;
	}
}

static void follow_polled(struct survey *survey, struct why_wait *wait,
			  const struct why_process *process)
{
	const struct polled *polled;

	if (!wait->polled)
		return;
	for_each_element(polled, wait->polled)
		follow_file(survey, wait, process, polled->file);
}

/* Returns true if a poll or a select has been told that there are no fds. */
static bool polls_nothing(const struct call *call)
{
	switch (call->name->id) {
	case CALL_restart_syscall:
		return false;
	case CALL_poll:
	case CALL_ppoll:
	case CALL_ppoll_time64:
		return !call->registers[1];
	default:
		return !call->registers[0];
	}
}

struct why_wait *wait_on_poll(struct survey *survey, struct why_thread *thread)
{
	const struct call *call = call_of(thread);
	size_t left_out = !!(call->flags & (SYSBEAUTY_CALL_ARRAY_CUT | SYSBEAUTY_CALL_FEW_FILES));
	struct why_wait *wait;

	if (polls_nothing(call))
		return wait_between_attempts(survey, thread) ?:
		       remarked_wait(survey, ON_TIMER, "polls nothing, and so only sleeps");
	wait = new_wait(survey, ON_POLL, NULL);
	for (size_t i = 0; i < call->nr_files; i++)
		if (call->files[i].fd >= 0)
			left_out += !add_polled(survey, wait, thread->tid, call->files[i].fd);
	if (left_out)
		wait->remark = g_strdup_printf("polls at least %zu more than these", left_out);
	follow_polled(survey, wait, thread->process);
	return wait;
}

/* Follows those of the process's fds that are in @numbers or, if that is NULL, all of them. */
static void follow_open_fds(struct survey *survey, struct why_wait *wait,
			    const struct why_process *process, GHashTable *numbers)
{
	const GPtrArray *fds = fds_of_process(survey, process->pid);
	const struct open_fd *fd;

	for_each_pointer(fd, fds)
		if (!numbers || g_hash_table_contains(numbers, GINT_TO_POINTER(fd->fd)))
			follow_file(survey, wait, process, &fd->file);
}

struct why_wait *wait_on_epoll(struct survey *survey, struct why_thread *thread)
{
	int epfd = (int)call_of(thread)->registers[0];
	struct why_wait *wait;
	GHashTable *numbers;
	size_t left_out = 0;
	const GArray *fds;
	const int *fd;
	bool is_new;

	wait = shared_wait(survey, g_strdup_printf("epoll %d %d", thread->process->pid, epfd),
			   ON_POLL, &is_new);
	if (!is_new)
		return wait;
	fds = fact_list(survey->snapshot, FACT_EPOLL_FDS, .tid = thread->tid, .fd = epfd);
	numbers = g_hash_table_new(NULL, NULL);
	for_each_element(fd, fds) {
		left_out += *fd < 0 || !add_polled(survey, wait, thread->tid, *fd);
		g_hash_table_add(numbers, GINT_TO_POINTER(*fd));
	}
	if (left_out)
		wait->remark = g_strdup_printf("polls %zu more than these", left_out);
	follow_open_fds(survey, wait, thread->process, numbers);
	g_hash_table_unref(numbers);
	return wait;
}

/* The kernel does not tell which files a ring's requests are for, so any of the process's count. */
struct why_wait *wait_for_completions(struct survey *survey, struct why_thread *thread)
{
	bool is_new;
	struct why_wait *wait = shared_wait(survey,
					    g_strdup_printf("ring %d", thread->process->pid),
					    ON_POLL, &is_new);

	if (!is_new)
		return wait;
	wait->remark = g_strdup("waits for the requests of an io_uring");
	follow_open_fds(survey, wait, thread->process, NULL);
	return wait;
}
