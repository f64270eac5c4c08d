// SPDX-License-Identifier: GPL-2.0
/*
 * Sends questions to the process that reads runtimes; see runtimes/reader/reader.h. It is not
 * trusted, and a read of a hung process's memory can block it. Either way it is replaced.
 */
#include <sys/socket.h>

#include "base/signals.h"
#include "languages.h"
#include "names.h"
#include "runtimes/reader/reader.h"

#define ANSWER_MAX	(64 << 20)
#define READ_SIZE	65536
#define LOOK_UP_EVERY_MS 100

static struct helper_process reader = { .channel = -1 };

void stop_reader(void)
{
	stop_helper(&reader);
}

/* Returns false if it could not be started. Starting it early saves time at the first question. */
bool start_reader(void)
{
	const struct timeval patience = { .tv_sec = 1 };
	pid_t self = getpid();
	int ends[2];

	if (reader.pid > 0)
		return true;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	reader = (struct helper_process){ fork(), ends[0] };
	if (!reader.pid)
		run_runtime_reader(ends[1], self);
	close(ends[1]);
	setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	return reader.pid > 0;
}

static bool send_question(pid_t pid, const char *text, const int *fds)
{
	struct question_header header = { pid, strlen(text) };
	struct iovec data[] = { { &header, sizeof(header) }, { (char *)text, header.size } };
	struct msghdr message = { .msg_iov = data, .msg_iovlen = ARRAY_SIZE(data) };
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(2 * sizeof(int))];
	} control = { .header = { CMSG_LEN(2 * sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };

	if (fds) {
		memcpy(CMSG_DATA(&control.header), fds, 2 * sizeof(int));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	return sendmsg(reader.channel, &message, MSG_NOSIGNAL) ==
	       (ssize_t)(sizeof(header) + header.size);
}

static bool receive_line(GString *line, __u64 deadline)
{
	while (!line->len || line->str[line->len - 1] != '\n') {
		size_t used = line->len;
		ssize_t len;

		if (is_in_a_hurry() || now_ns() > deadline || used > ANSWER_MAX)
			return false;
		if (!wait_for_helper(reader.channel, LOOK_UP_EVERY_MS))
			continue;
		g_string_set_size(line, used + READ_SIZE);
		len = recv(reader.channel, line->str + used, READ_SIZE, MSG_DONTWAIT);
		if (len <= 0)
			return false;
		g_string_truncate(line, used + len);
	}
	return true;
}

/*
 * Returns the answer to @question about the local process @pid, or NULL if there is none within
 * @seconds. @fds is NULL, or has the two that an attach needs.
 */
struct json_object *ask_reader(pid_t pid, const char *question, const int *fds,
			       unsigned int seconds)
{
	GString *line = g_string_new(NULL);
	struct json_object *answer = NULL;

	if (!is_in_a_hurry() && start_reader() && send_question(pid, question, fds) &&
	    receive_line(line, now_ns() + seconds * NSEC_PER_SEC))
		answer = json_parse_object(line->str);
	if (!answer)
		stop_reader();
	g_string_free(line, true);
	return answer;
}
