// SPDX-License-Identifier: GPL-2.0
/* Starts the helper's two processes, connects them by a socket, and sandboxes the parser. */
#include <grp.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "base/signals.h"
#include "helper.h"

#define NOBODY		65534
#define CHANNEL		3
#define OPENER		4
/* The parser's data may grow by at most 1/MEMORY_SHARE of the machine's physical memory. */
#define MEMORY_SHARE	4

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

/*
 * Arranges for this process to be killed when @parent exits, and exits if it already has. Call this
 * after setuid(), because a change of credentials clears the parent-death signal.
 */
static void die_with(pid_t parent)
{
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(EXIT_FAILURE);
}

/*
 * Limits the parser's memory and makes it the OOM killer's first choice, because a small compressed
 * file can expand to any size. Also disables core dumps.
 */
static void limit_memory(void)
{
	char *status = read_file("/proc/self/status");
	rlim_t most = number_in(status, "VmData:") * 1024 +
		      sysconf(_SC_PHYS_PAGES) / MEMORY_SHARE * sysconf(_SC_PAGESIZE);
	int score = open("/proc/self/oom_score_adj", O_WRONLY);

	setrlimit(RLIMIT_DATA, &(struct rlimit){ most, most });
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	dprintf(score, "1000");
	close(score);
	free(status);
}

static bool forbid_other_calls(void)
{
	static const char *const allowed[] = {
		"read", "pread64", "write", "recvmsg", "close", "lseek", "fstat", "newfstatat",
		"fcntl", "poll", "ppoll", "mmap", "munmap", "mremap", "mprotect", "madvise", "brk",
		"futex", "getrandom", "clock_gettime", "exit_group", "restart_syscall",
	};
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	int err = !filter;

	for (size_t i = 0; i < ARRAY_SIZE(allowed) && !err; i++) {
		int number = seccomp_syscall_resolve_name(allowed[i]);

		/* Some of these system calls do not exist on every architecture. */
		if (number >= 0)
			err = seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0);
	}
	err = err ?: seccomp_load(filter);
	seccomp_release(filter);
	return !err;
}

static _Noreturn void run_parser(pid_t parent)
{
	prctl(PR_SET_NAME, "sysbeauty-names");
	limit_memory();
	if (!geteuid() && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)))
		_exit(EXIT_FAILURE);
	prctl(PR_SET_DUMPABLE, 0);
	die_with(parent);
	if (forbid_other_calls())
		answer_questions(CHANNEL);
	_exit(EXIT_FAILURE);
}

/*
 * Moves @socket to CHANNEL and @opener to OPENER, redirects the standard streams to /dev/null, and
 * closes all other fds. In particular, the helper must not keep the tracing instance or the
 * terminal open.
 */
static void keep_only(int socket, int opener)
{
	/* Copy both fds above OPENER first, so that the dup2() calls cannot overwrite them. */
	int channel = fcntl(socket, F_DUPFD, OPENER + 1);
	int files = fcntl(opener, F_DUPFD, OPENER + 1);
	int null = open("/dev/null", O_RDWR);

	for (int fd = STDIN_FILENO; fd <= OPENER; fd++)
		dup2(null, fd);
	dup2(channel, CHANNEL);
	if (files >= 0)
		dup2(files, OPENER);
	closefrom(OPENER + 1);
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
		run_parser(self);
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
