// SPDX-License-Identifier: GPL-2.0
/*
 * COMMAND. It is forked before this process has changed or opened anything, so it gets what
 * it would have had untraced. It then waits at a pipe until the filters name it.
 */
#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/signals.h"
#include "source.h"

/* As a shell has them. */
#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_BY_SIGNAL	128

static pid_t child;
static int gate = -1;

/* The file that execvp() will take, or NULL. */
char *find_program(const char *name)
{
	const char *path = getenv("PATH") ?: "/bin:/usr/bin";

	if (strchr(name, '/'))
		return access(name, F_OK) ? NULL : xstrdup(name);
	for (;; path++) {
		int len = (int)strcspn(path, ":");
		char *file = formatted("%.*s%s%s", len, path, len ? "/" : "", name);
		struct stat status;

		if (!access(file, X_OK) && !stat(file, &status) && S_ISREG(status.st_mode))
			return file;
		free(file);
		path += len;
		if (!*path)
			return NULL;
	}
}

static void change_user(const char *user)
{
	const struct passwd *account = getpwnam(user);
	char *end;
	unsigned long uid = strtoul(user, &end, 10);

	if (!account && !*end && uid == (uid_t)uid)
		account = getpwuid(uid);
	if (!account)
		die("no such user: %s", user);
	if (initgroups(account->pw_name, account->pw_gid) || setgid(account->pw_gid) ||
	    setuid(account->pw_uid))
		die("cannot become %s: %m", user);
}

static _Noreturn void run_child(char *const *command, const char *user, int ready, int go)
{
	char byte = 0;
	int err;

	if (user)
		change_user(user);
	if (write(ready, &byte, 1) != 1 || read(go, &byte, 1) != 1)
		_exit(EXIT_TROUBLE);
	execvp(command[0], command);
	err = errno;
	warn("cannot run %s: %m", command[0]);
	_exit(err == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

pid_t launch_prepare(char *const *command, const char *user)
{
	int ready[2], go[2];
	char byte;

	if (pipe2(ready, O_CLOEXEC) || pipe2(go, O_CLOEXEC))
		die("cannot start the command: %m");
	child = fork();
	if (child < 0)
		die("cannot start the command: %m");
	if (!child) {
		close(go[1]);
		run_child(command, user, ready[1], go[0]);
	}
	close(go[0]);
	close(ready[1]);
	/* The child has said why. */
	if (read(ready[0], &byte, 1) != 1)
		exit(EXIT_TROUBLE);
	close(ready[0]);
	gate = go[1];
	return child;
}

/* After an early signal it is never started, and ends when the pipe does. */
void launch_start(void)
{
	if (!signals_count() && write(gate, "", 1) != 1)
		die("cannot start the command: %m");
	close(gate);
}

/* Returns the exit status that is COMMAND's. Signals that were meant for it are passed on. */
int launch_finish(void)
{
	struct pollfd waits[] = {
		{ .fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN },
		{ .fd = signals_fd(), .events = POLLIN },
	};
	int status = 0;

	while (waits[0].fd >= 0 && !waits[0].revents) {
		signals_pass_on(child);
		poll(waits, ARRAY_SIZE(waits), -1);
	}
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		die("cannot wait for the command: %m");
	return WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}
