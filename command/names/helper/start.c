// SPDX-License-Identifier: GPL-2.0
/* Starts the helper's processes: the finder with its parser, and the reader of runtimes. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/signals.h"
#include "base/worker_fds.h"
#include "helper.h"
#include "runtimes/reader/reader.h"

union fd_message {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

static int finder;

static void send_fd(int socket, int fd)
{
	struct iovec data = { &fd, sizeof(fd) };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };
	union fd_message control = {
		.header = { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS },
	};

	if (fd >= 0) {
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	sendmsg(socket, &message, MSG_NOSIGNAL);
}

/*
 * Asks the finder to open a file. Returns an fd, NOT_THERE, NO_MORE_PLACES or TIMED_OUT. Exits if
 * the finder cannot be reached.
 */
int ask_finder(enum request_kind kind, pid_t pid, unsigned int attempt, const char *path)
{
	struct request request = { .kind = kind, .pid = pid, .attempt = attempt };
	int fd = NO_MORE_PLACES;
	struct iovec data = { &fd, sizeof(fd) };
	union fd_message control = {};
	struct msghdr message = {
		.msg_iov = &data, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};

	copy_text(request.path, path);
	if (write(finder, &request, sizeof(request)) < 0 || recvmsg(finder, &message, 0) <= 0)
		_exit(EXIT_FAILURE);
	if (fd >= 0 && !message.msg_controllen)
		return NOT_THERE;
	if (fd >= 0)
		memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

void run_helper(int socket, int opener, __u64 patience_ns)
{
	struct request request;
	pid_t self = getpid();
	int ends[2];

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "sysbeauty-files");
	signals_forget();
	keep_only(socket, opener);
	finder_prepare(opener < 0 ? -1 : OPENER, patience_ns);
	if (chdir("/") || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends))
		_exit(EXIT_FAILURE);
	if (!fork()) {
		close(OPENER);
		close(ends[0]);
		finder = ends[1];
		enter_sandbox("sysbeauty-names", self);
		answer_questions(CHANNEL);
		_exit(EXIT_FAILURE);
	}
	close(ends[1]);
	close(CHANNEL);
	while (read(ends[0], &request, sizeof(request)) == sizeof(request)) {
		int fd;

		request.path[sizeof(request.path) - 1] = '\0';
		fd = find(&request);
		send_fd(ends[0], fd);
		if (fd >= 0)
			close(fd);
	}
	_exit(EXIT_SUCCESS);
}

/* It has no finder, so whatever it reads of one process, it has no way to tell another. */
void run_runtime_reader(int socket, pid_t parent)
{
	signals_forget();
	keep_only(socket, -1);
	if (!chdir("/")) {
		enter_sandbox("sysbeauty-langs", parent);
		serve_runtimes(CHANNEL);
	}
	_exit(EXIT_FAILURE);
}
