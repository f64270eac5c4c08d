// SPDX-License-Identifier: GPL-2.0
/* Waits on pipes and sockets, alone or through poll. */
#include <ctype.h>
#include <sys/stat.h>

#include "why.h"

#define POLLED_MAX	64

/* @access is what the other end must be open for. */
static void add_pipe_ends(struct survey *survey, struct wait *wait, const struct sysbeauty_fd *pipe,
			  unsigned int access)
{
	const struct open_fds *same = fds_of_same_file(&survey->fds, pipe);

	for (size_t i = 0; i < same->count; i++)
		if (same->fds[i].flags & access)
			add_other(wait, process_at(survey, same->fds[i].pid), NULL);
	wait->lead = access == SYSBEAUTY_WRITES ? "waits for the writer" : "waits for the reader";
	/* Anyone may yet open a FIFO. */
	wait->is_closed = after(pipe->text, "pipe:");
	if (!wait->nr_others)
		wait->remark = g_strdup("no process that is seen from here holds the other end");
}

static void add_socket_ends(struct survey *survey, struct wait *wait,
			    const struct sysbeauty_fd *socket, unsigned int timeout)
{
	const struct open_fds *same = fds_of_same_file(&survey->fds, socket);
	const char *remote = after(socket->text, "TCP") ? strchr(socket->text, ' ') : NULL;
	bool is_listener;
	const struct open_fds *peer = fds_of_peer(&survey->fds, socket, &is_listener);
	unsigned int either_end = socket->flags;

	for (size_t i = 0; i < peer->count; i++) {
		add_other(wait, process_at(survey, peer->fds[i].pid), NULL);
		either_end |= peer->fds[i].flags;
	}
	/* Whoever shares this end can shut it down. */
	for (size_t i = 0; i < same->count; i++)
		append(wait->sharers, wait->nr_sharers) = process_at(survey, same->fds[i].pid);
	wait->lead = is_listener ? "waits to be accepted by" : "waits for the peer";
	wait->is_likely = is_listener;
	wait->is_closed = !is_listener && !(socket->flags & timeout) &&
			  socket->flags & SYSBEAUTY_IS_CONNECTION &&
			  !(either_end & SYSBEAUTY_WILL_ACT);
	/* Keep-alive ends the wait only if the ends are cut off from each other. */
	wait->may_end_unseen = either_end & SYSBEAUTY_KEEPS_ALIVE;
	if (socket->flags & SYSBEAUTY_LISTENS)
		wait->remark = g_strdup("waits for a connection");
	else if (!wait->nr_others && remote)
		wait->remark = g_strdup_printf("waits for the remote peer %.*s; %u bytes unread, %u %s",
					 (int)strlen(remote) - 2, remote + 1, socket->unread,
					 socket->unacknowledged, "unacknowledged");
	else if (!wait->nr_others)
		wait->remark = g_strdup("its peer is not known");
	else if (either_end & SYSBEAUTY_WILL_ACT)
		wait->remark = g_strdup("TCP still has data to deliver, or a time-out to come");
}

/* NULL unless it is a pipe or a socket. */
static struct wait *wait_on_file(struct survey *survey, const struct sysbeauty_fd *file,
				 bool is_input)
{
	struct wait *wait;
	char key[64];
	bool is_new;

	if (!S_ISFIFO(file->mode) && !S_ISSOCK(file->mode))
		return NULL;
	snprintf(key, sizeof(key), "%llx %llx %x %d", file->device, file->inode, file->tag,
		 is_input);
	wait = shared_wait(survey, key, S_ISFIFO(file->mode) ? "pipe" : "socket", &is_new);
	if (!is_new)
		return wait;
	wait->lock = g_strdup(file->text);
	wait->is_by_fds = true;
	if (S_ISFIFO(file->mode))
		add_pipe_ends(survey, wait, file, is_input ? SYSBEAUTY_WRITES : SYSBEAUTY_READS);
	else
		add_socket_ends(survey, wait, file,
				is_input ? SYSBEAUTY_READ_TIMES_OUT : SYSBEAUTY_WRITE_TIMES_OUT);
	return wait;
}

static struct wait *wait_on_first_fd(struct survey *survey, struct waiter *thread, bool is_input)
{
	struct sysbeauty_fd file;
	struct wait *wait;

	if (!describe_fd(thread->tid, (int)event_register(thread->event, 0), &file))
		return NULL;
	if (is(file.text, "anon_inode:[timerfd]")) {
		wait = new_wait("timer", NULL);
		wait->remark = g_strdup("sleeps until a time");
		return wait;
	}
	/* The number may be another file's by now, and a copy may wait for a page instead. */
	if ((S_ISFIFO(file.mode) && *slept_in(thread) && !strstr(slept_in(thread), "pipe")) ||
	    strstr(slept_in(thread), "fault"))
		return NULL;
	wait = wait_on_file(survey, &file, is_input);
	/* A pipe to oneself is how a signal handler wakes its program. */
	if (wait && is_input && thread->status.has_handlers &&
	    map_find(&wait->known, KEY(thread->process->pid)))
		wait->is_closed = false;
	return wait;
}

struct wait *wait_on_input(struct survey *survey, struct waiter *thread)
{
	return wait_on_first_fd(survey, thread, true);
}

struct wait *wait_on_output(struct survey *survey, struct waiter *thread)
{
	return wait_on_first_fd(survey, thread, false);
}

/* Returns whether there was room for it. */
static bool add_polled(struct survey *survey, struct wait *wait, pid_t tid, int fd)
{
	struct sysbeauty_fd file;

	if (wait->nr_polled == POLLED_MAX)
		return false;
	if (describe_fd(tid, fd, &file))
		append(wait->polled, wait->nr_polled) = (struct polled){
			g_strdup_printf("%d<%s>", fd, file.text),
			wait_on_file(survey, &file, file.flags & SYSBEAUTY_READS),
		};
	return true;
}

/* In the arguments, an fd is a number before a '<', and its name ends at the next '>'. */
static size_t add_fds_in(struct survey *survey, struct wait *wait, pid_t tid, const char *text)
{
	size_t left_out = strstr(text, "...]") ? 1 : 0;

	for (const char *at = text; (at = strchr(at, '<')); at = strchrnul(at, '>')) {
		const char *number = at;

		while (number > text && isdigit(number[-1]))
			number--;
		if (number < at)
			left_out += !add_polled(survey, wait, tid, (int)strtol(number, NULL, 10));
	}
	return left_out;
}

struct wait *wait_on_poll(struct survey *survey, struct waiter *thread)
{
	const struct event *event = thread->event;
	yajl_val args = json_at(event->json, "args");
	bool is_epoll = after(event->name, "epoll_"), is_new;
	int epfd = (int)event_register(event, 0);
	size_t left_out = 0, count = 0;
	struct epoll_item *items;
	struct wait *wait;
	char key[48];

	snprintf(key, sizeof(key), "poll %d %d", is_epoll ? thread->process->pid : -thread->tid,
		 epfd);
	wait = shared_wait(survey, key, "poll", &is_new);
	if (!is_new)
		return wait;
	items = is_epoll ? epoll_items(thread->tid, epfd, &count) : NULL;
	for (size_t i = 0; i < count; i++) {
		left_out += !items[i].text || !add_polled(survey, wait, thread->tid, items[i].fd);
		free(items[i].text);
	}
	free(items);
	for (size_t i = 0; !is_epoll && YAJL_IS_OBJECT(args) && i < args->u.object.len; i++)
		left_out += add_fds_in(survey, wait, thread->tid,
				       YAJL_GET_STRING(args->u.object.values[i]) ?: "");
	if (left_out) {
		wait->remark = g_strdup_printf("polls %s%zu more than these", is_epoll ? "" : "at least ",
					 left_out);
	} else if (!wait->nr_polled && !is_epoll && !is(event->name, "restart_syscall") &&
		   !event_register(event, strstr(event->name, "select") ? 0 : 1)) {
		wait->on = "timer";
		wait->remark = g_strdup("polls nothing, and so only sleeps");
	}
	return wait;
}
