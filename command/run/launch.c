// SPDX-License-Identifier: GPL-2.0
/*
 * Starts COMMAND. It is forked before this process has changed or opened anything, so it inherits
 * the same state as it would without tracing. It then blocks on a pipe until the filters have been
 * set to trace it.
 */
#include <grp.h>
#include <pwd.h>
#include <sys/wait.h>

#include "base/signals.h"
#include "config/display.h"
#include "run.h"

/* These are the statuses that a shell gives. */
#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127
#define EXIT_BY_SIGNAL	128

static pid_t child;
static int gate = -1, wait_status;
static bool has_ended;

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

/*
 * If COMMAND was killed by SIGINT, kills this process with SIGINT too. A shell breaks out of a loop
 * on Ctrl-C only if its child died of that signal.
 */
static void die_as_command_did(void)
{
	if (!WIFSIGNALED(wait_status) || WTERMSIG(wait_status) != SIGINT)
		return;
	signal(SIGINT, SIG_DFL);
	raise(SIGINT);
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
	/* If the child failed to get ready, it has already printed the reason. */
	if (read(ready[0], &byte, 1) != 1)
		exit(EXIT_TROUBLE);
	close(ready[0]);
	gate = go[1];
	relay_start(child);
	/* Exit handlers run in reverse order, so this one runs after the module is unloaded. */
	atexit(die_as_command_did);
	return child;
}

/*
 * Releases the inherited fds, except stderr, and the working directory, which we kept only to pass
 * them to COMMAND. Otherwise a pipe would stay open, or a mount busy, after COMMAND has released
 * it. Our own fds are recognised by their close-on-exec flag.
 */
static void drop_inheritance(void)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	GArray *fds = ids_in("/proc/self/fd");
	const int *fd;

	for_each_element(fd, fds)
		if (*fd > STDERR_FILENO && !fcntl(*fd, F_GETFD))
			close(*fd);
	g_array_unref(fds);
	if (dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0 || chdir("/"))
		die("cannot start the command: %m");
	close(null);
}

/* Lets COMMAND run. After an early signal it is never started, and ends when the pipe closes. */
void launch_start(void)
{
	drop_inheritance();
	display.start = now_ns();
	if (!signals_count() && write(gate, "", 1) != 1)
		die("cannot start the command: %m");
	close(gate);
}

/* Waits until COMMAND has ended, and returns the exit status that a shell would show for it. */
int launch_finish(void)
{
	if (!has_ended) {
		if (TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0)) < 0)
			die("cannot wait for the command: %m");
		has_ended = true;
		relay_stop();
	}
	return WIFSIGNALED(wait_status) ? EXIT_BY_SIGNAL + WTERMSIG(wait_status) :
					  WEXITSTATUS(wait_status);
}
