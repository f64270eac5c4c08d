// SPDX-License-Identifier: GPL-2.0
/* Waits on one pipe, socket, terminal or POSIX message queue. */
#include <arpa/inet.h>
#include <sys/stat.h>

#include "config/words.h"
#include "survey.h"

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

static bool is_open_to_all(const struct open_file *socket)
{
	return (socket->kind == SYSBEAUTY_FD_UDP || socket->kind == SYSBEAUTY_FD_UNIX) &&
	       !(socket->flags & SYSBEAUTY_IS_CONNECTION) && !socket->remote.port &&
	       !socket->remote.inode && (socket->local.port || socket->local.address_size);
}

/* Returns NULL if there is nothing to say. @either_end has the flags of both ends. */
static char *remark_on_socket(const struct described_fd *socket, bool has_peer, __u32 either_end)
{
	if (socket->file.flags & SYSBEAUTY_LISTENS)
		return g_strdup("waits for a connection");
	if (!has_peer && socket->file.remote.port)
		return remark_on_remote_peer(socket);
	if (!has_peer && is_open_to_all(&socket->file))
		return g_strdup("waits for a datagram, which anyone may send");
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
	wait->is_idle = this_end & SYSBEAUTY_LISTENS || (is_input && is_open_to_all(&socket->file));
	wait->is_closed = !is_listener && !(this_end & timeout) &&
			  this_end & SYSBEAUTY_IS_CONNECTION && !(either_end & SYSBEAUTY_WILL_ACT);
	/* Keep-alive ends the wait only if the peer is unreachable, which we cannot see. */
	wait->may_end_unseen = either_end & SYSBEAUTY_KEEPS_ALIVE;
	wait->remark = remark_on_socket(socket, wait->others->len, either_end);
}

/* Ctrl-Q comes from whoever types, so a stopped terminal is not followed to its master. */
static void add_terminal_ends(struct survey *survey, struct why_wait *wait,
			      const struct open_file *terminal, bool is_input)
{
	bool is_master = terminal->flags & SYSBEAUTY_IS_MASTER, is_listener;
	const GPtrArray *ends = fds_of_peer(survey, terminal, &is_listener);
	const struct open_fd *fd;

	if (!is_input && terminal->flags & SYSBEAUTY_IS_STOPPED) {
		wait->what = g_strdup("stopped by Ctrl-S");
		wait->remark = g_strdup("its terminal was stopped by Ctrl-S; Ctrl-Q resumes it");
		return;
	}
	wait->is_idle = is_input;
	wait->remark = g_strdup(!is_input ? "the terminal takes no more" :
				is_master ? "waits for the terminal's output" :
					    "waits for input from its terminal");
	wait->lead = is_master ? "waits for the reader" : "waits for the holder of the master";
	for_each_pointer(fd, ends)
		if (!is_input || !is_master)
			add_process(wait, process_at(survey, fd->pid));
}

/* Anyone may yet open the queue, since it has a name. */
static void add_queue_ends(struct survey *survey, struct why_wait *wait,
			   const struct described_fd *queue, bool is_input)
{
	add_pipe_ends(survey, wait, &queue->file, is_input);
	wait->what = g_strdup_printf("the queue %s is %s", queue->text,
				     is_input ? "empty" : "full");
	wait->remark = wait->remark ?: g_strdup(wait->what);
	wait->is_likely = wait->others->len;
}

static enum state state_of_file(const struct open_file *file)
{
	if (file->kind == SYSBEAUTY_FD_TERMINAL)
		return ON_TERMINAL;
	if (file->kind == SYSBEAUTY_FD_QUEUE)
		return ON_IPC;
	return S_ISFIFO(file->mode) ? ON_PIPE : S_ISSOCK(file->mode) ? ON_SOCKET : ON_UNKNOWN;
}

/* Returns the wait for the other end of @fd, or NULL if it is of a kind that has none. */
struct why_wait *wait_on_file(struct survey *survey, const struct described_fd *fd, bool is_input)
{
	const struct open_file *file = &fd->file;
	enum state kind = state_of_file(file);
	struct why_wait *wait;
	bool is_new;

	if (kind == ON_UNKNOWN)
		return NULL;
	/* All masters, and all that have opened /dev/tty, have one inode. */
	wait = shared_wait(survey, g_strdup_printf("file %llx %llx %x %llx %d", file->device,
						   file->inode, file->tag, file->local.inode,
						   is_input), kind, &is_new);
	if (!is_new)
		return wait;
	wait->lock = g_strdup(fd->text);
	wait->relies_on_fds = true;
	if (kind == ON_PIPE)
		add_pipe_ends(survey, wait, file, is_input);
	else if (kind == ON_SOCKET)
		add_socket_ends(survey, wait, fd, is_input);
	else if (kind == ON_TERMINAL)
		add_terminal_ends(survey, wait, file, is_input);
	else
		add_queue_ends(survey, wait, fd, is_input);
	return wait;
}

static const struct described_fd *fd_in_argument(struct survey *survey,
						 const struct why_thread *thread, int argument)
{
	return fact_pointer(survey->snapshot, FACT_FD, .tid = thread->tid,
			    .fd = (int)call_of(thread)->registers[argument]);
}

/* Returns the unix address that the call names, as fds_bound_to() takes it; or NULL. */
static const char *address_in(const struct call *call)
{
	for (size_t i = 0; i < call->nr_files; i++)
		if (call->files[i].fd < 0 && (call->files[i].kind == SYSBEAUTY_FILE_PATH ||
					      call->files[i].kind == SYSBEAUTY_FILE_UNIX))
			return call->files[i].names[0];
	return NULL;
}

/*
 * For a unix socket that connects to a full listen queue, or sends to a full queue of datagrams.
 * Another socket may have been bound to the same path, and be full too, so a path is a guess.
 */
static struct why_wait *wait_for_room(struct survey *survey, const struct why_thread *thread,
				      const struct described_fd *fd)
{
	const struct call *call = call_of(thread);
	const char *name = address_in(call);
	bool connects = effective_call(call) == CALL_connect, is_listener;
	const GPtrArray *ends = name ? fds_bound_to(survey, &fd->file, name) :
				       fds_of_peer(survey, &fd->file, &is_listener);
	const GPtrArray *same = fds_of_same_file(survey, &fd->file);
	struct why_wait *wait = new_wait(survey, ON_SOCKET, connects ? "waits to be accepted by" :
								       "waits for the receiver");
	const struct open_fd *end;

	for_each_pointer(end, ends)
		if (end->file.flags & SYSBEAUTY_IS_FULL)
			add_process(wait, process_at(survey, end->pid));
	for_each_pointer(end, same)
		add_sharer(wait, process_at(survey, end->pid));
	wait->lock = name ? escaped(name, IN_STRING) : g_strdup(fd->text);
	wait->remark = g_strdup(connects ? "the listen queue is full" :
					   "the receiver's queue is full");
	wait->is_likely = name && *name != '@' && wait->others->len;
	wait->is_closed = !(fd->file.flags & SYSBEAUTY_WRITE_TIMES_OUT);
	wait->relies_on_fds = true;
	return wait;
}

static struct why_wait *wait_on_argument(struct survey *survey, struct why_thread *thread,
					 int argument, bool is_input)
{
	const struct described_fd *fd = fd_in_argument(survey, thread, argument);
	const char *functions;
	struct why_wait *wait;

	if (!fd)
		return NULL;
	if (fd->file.kind == SYSBEAUTY_FD_TIMER)
		return remarked_wait(survey, ON_TIMER, "sleeps until a time");
	/* The fd may stand for another file by now, or the call may be waiting for a page. */
	functions = kernel_stack(survey, thread);
	if ((S_ISFIFO(fd->file.mode) && *functions && !strstr(functions, "pipe") &&
	     !strstr(functions, "splice") && !strstr(functions, "tee") &&
	     !strstr(functions, "wait_for_space")) || strstr(functions, "fault"))
		return NULL;
	if (fd->file.kind == SYSBEAUTY_FD_UNIX && is_among("unix_wait_for_peer", functions))
		return wait_for_room(survey, thread, fd);
	wait = wait_on_file(survey, fd, is_input);
	/* A signal handler can end this wait if the program uses the self-pipe trick. */
	if (wait && is_input && thread->status->has_handlers &&
	    waits_for_process(wait, thread->process))
		wait->is_closed = false;
	return wait;
}

/* This is for the calls that read from, or write to, the fd in their first argument. */
struct why_wait *wait_on_fd(struct survey *survey, struct why_thread *thread, bool is_input)
{
	return wait_on_argument(survey, thread, 0, is_input);
}

static bool has_any_of(const char *functions, const char *const *names)
{
	while (*names && !strstr(functions, *names))
		names++;
	return *names;
}

/* Only the kernel's stack tells at which of its two ends such a call sleeps. */
struct why_wait *wait_to_splice(struct survey *survey, struct why_thread *thread)
{
	static const char *const for_output[] = {
		"pipe_wait_writable", "opipe_prep", "wait_for_space", "sk_stream_wait_memory",
		"sock_alloc_send", "tty_write", NULL
	};
	static const char *const for_input[] = {
		"pipe_wait_readable", "ipipe_prep", "splice_from_pipe_next", "sk_wait_data",
		"unix_stream_read", "unix_stream_data_wait", "tty_read", NULL
	};
	const char *functions = kernel_stack(survey, thread);
	enum call_id id = effective_call(call_of(thread));
	bool sends_file = id == CALL_sendfile || id == CALL_sendfile64;

	if (has_any_of(functions, for_output))
		return wait_on_argument(survey, thread, id == CALL_splice ? 2 : id == CALL_tee,
					false);
	if (has_any_of(functions, for_input))
		return wait_on_argument(survey, thread, sends_file, true);
	return NULL;
}

/* Changing a terminal's settings waits until its output has drained. */
struct why_wait *wait_in_ioctl(struct survey *survey, struct why_thread *thread)
{
	const char *functions = kernel_stack(survey, thread);

	if (!strstr(functions, "wait_until_sent") && !strstr(functions, "tty_write_lock"))
		return NULL;
	return wait_on_fd(survey, thread, false);
}
