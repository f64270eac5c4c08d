// SPDX-License-Identifier: GPL-2.0
/* Waits on pipes and sockets, either directly or through poll, select or epoll. */
#include <arpa/inet.h>
#include <sys/stat.h>

#include "survey.h"

#define POLLED_MAX	64

static void add_pipe_ends(struct survey *survey, struct why_wait *wait,
			  const struct open_file *pipe, bool is_input)
{
	const GPtrArray *same = fds_of_same_file(survey, pipe);
	const struct open_fd *fd;

	for_each_pointer(fd, same)
		if (fd->file.flags & (is_input ? SYSBEAUTY_WRITES : SYSBEAUTY_READS))
			add_process(wait, process_at(survey, fd->pid));
	wait->lead = is_input ? "waits for the writer" : "waits for the reader";
	/* Anyone may yet open a FIFO, since it has a name. */
	wait->is_closed = pipe->kind == SYSBEAUTY_FD_PIPE;
	if (!wait->others->len)
		wait->remark = g_strdup("no process that is seen from here holds the other end");
}

static char *remark_on_remote_peer(const struct described_fd *socket)
{
	const struct sysbeauty_socket_end *peer = &socket->file.remote;
	bool is_ipv6 = peer->address_size == sizeof(struct in6_addr);
	char address[INET6_ADDRSTRLEN];

	inet_ntop(is_ipv6 ? AF_INET6 : AF_INET, peer->address, address, sizeof(address));
	return g_strdup_printf("waits for the remote peer %s%s%s:%u; %u bytes unread, %u %s",
			       is_ipv6 ? "[" : "", address, is_ipv6 ? "]" : "", peer->port,
			       socket->unread, socket->unacknowledged, "unacknowledged");
}

/* Returns NULL if there is nothing to say. @either_end has the flags of both ends. */
static char *remark_on_socket(const struct described_fd *socket, bool has_peer, __u32 either_end)
{
	if (socket->file.flags & SYSBEAUTY_LISTENS)
		return g_strdup("waits for a connection");
	if (!has_peer && socket->file.kind == SYSBEAUTY_FD_TCP && socket->file.remote.port)
		return remark_on_remote_peer(socket);
	if (!has_peer)
		return g_strdup("its peer is not known");
	if (either_end & SYSBEAUTY_WILL_ACT)
		return g_strdup("TCP still has data to deliver, or a time-out to come");
	return NULL;
}

static void add_socket_ends(struct survey *survey, struct why_wait *wait,
			    const struct described_fd *socket, bool is_input)
{
	__u32 timeout = is_input ? SYSBEAUTY_READ_TIMES_OUT : SYSBEAUTY_WRITE_TIMES_OUT;
	__u32 this_end = socket->file.flags, either_end = this_end;
	const GPtrArray *same = fds_of_same_file(survey, &socket->file);
	bool is_listener;
	const GPtrArray *peer = fds_of_peer(survey, &socket->file, &is_listener);
	const struct open_fd *fd;

	for_each_pointer(fd, peer) {
		add_process(wait, process_at(survey, fd->pid));
		either_end |= fd->file.flags;
	}
	/* Any process that shares this end can also end the wait, by calling shutdown(). */
	for_each_pointer(fd, same)
		add_sharer(wait, process_at(survey, fd->pid));
	wait->lead = is_listener ? "waits to be accepted by" : "waits for the peer";
	wait->is_likely = is_listener;
	wait->is_idle = this_end & SYSBEAUTY_LISTENS;
	wait->is_closed = !is_listener && !(this_end & timeout) &&
			  this_end & SYSBEAUTY_IS_CONNECTION && !(either_end & SYSBEAUTY_WILL_ACT);
	/* Keep-alive ends the wait only if the peer is unreachable, which we cannot see. */
	wait->may_end_unseen = either_end & SYSBEAUTY_KEEPS_ALIVE;
	wait->remark = remark_on_socket(socket, wait->others->len, either_end);
}

/* Returns the wait for the other end of @fd, or NULL unless it is a pipe or a socket. */
struct why_wait *wait_on_file(struct survey *survey, const struct described_fd *fd, bool is_input)
{
	const struct open_file *file = &fd->file;
	struct why_wait *wait;
	bool is_new;

	if (!S_ISFIFO(file->mode) && !S_ISSOCK(file->mode))
		return NULL;
	wait = shared_wait(survey, g_strdup_printf("file %llx %llx %x %d", file->device,
						   file->inode, file->tag, is_input),
			   S_ISFIFO(file->mode) ? ON_PIPE : ON_SOCKET, &is_new);
	if (!is_new)
		return wait;
	wait->lock = g_strdup(fd->text);
	wait->relies_on_fds = true;
	if (S_ISFIFO(file->mode))
		add_pipe_ends(survey, wait, file, is_input);
	else
		add_socket_ends(survey, wait, fd, is_input);
	return wait;
}

/* This is for the calls that read from, or write to, the fd in their first argument. */
struct why_wait *wait_on_fd(struct survey *survey, struct why_thread *thread, bool is_input)
{
	const struct described_fd *fd = fact_pointer(survey->snapshot, FACT_FD, .tid = thread->tid,
						     .fd = (int)call_of(thread)->registers[0]);
	const char *functions;
	struct why_wait *wait;

	if (!fd)
		return NULL;
	if (fd->file.kind == SYSBEAUTY_FD_TIMER)
		return remarked_wait(survey, ON_TIMER, "sleeps until a time");
	/* The fd may stand for another file by now, or the call may be waiting for a page. */
	functions = kernel_stack(survey, thread);
	if ((S_ISFIFO(fd->file.mode) && *functions && !strstr(functions, "pipe")) ||
	    strstr(functions, "fault"))
		return NULL;
	wait = wait_on_file(survey, fd, is_input);
	/* A signal handler can end this wait if the program uses the self-pipe trick. */
	if (wait && is_input && thread->status->has_handlers &&
	    waits_for_process(wait, thread->process))
		wait->is_closed = false;
	return wait;
}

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
	polled.ends = wait_on_file(survey, fd, fd->file.flags & SYSBEAUTY_READS);
	g_array_append_val(wait->polled, polled);
	return true;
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
		return remarked_wait(survey, ON_TIMER, "polls nothing, and so only sleeps");
	wait = new_wait(survey, ON_POLL, NULL);
	for (size_t i = 0; i < call->nr_files; i++)
		if (call->files[i].fd >= 0)
			left_out += !add_polled(survey, wait, thread->tid, call->files[i].fd);
	if (left_out)
		wait->remark = g_strdup_printf("polls at least %zu more than these", left_out);
	return wait;
}

struct why_wait *wait_on_epoll(struct survey *survey, struct why_thread *thread)
{
	int epfd = (int)call_of(thread)->registers[0];
	struct why_wait *wait;
	size_t left_out = 0;
	const GArray *fds;
	const int *fd;
	bool is_new;

	wait = shared_wait(survey, g_strdup_printf("epoll %d %d", thread->process->pid, epfd),
			   ON_POLL, &is_new);
	if (!is_new)
		return wait;
	fds = fact_list(survey->snapshot, FACT_EPOLL_FDS, .tid = thread->tid, .fd = epfd);
	for_each_element(fd, fds)
		left_out += *fd < 0 || !add_polled(survey, wait, thread->tid, *fd);
	if (left_out)
		wait->remark = g_strdup_printf("polls %zu more than these", left_out);
	return wait;
}
