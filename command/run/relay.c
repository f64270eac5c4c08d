// SPDX-License-Identifier: GPL-2.0
/*
 * Forwards signals to COMMAND. A signal that was sent to our whole process group has already
 * reached COMMAND, but we cannot tell it from one that was sent to us alone. So we report each
 * signal to the relay, a small process in the same group, which forwards it unless it has received
 * that signal too. The relay also keeps working while our output is blocked.
 */
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/signals.h"
#include "run.h"

#define RELAY_NAME	"sb-relay"
/*
 * How long the relay waits for its own copy of a signal. Some senders, such as systemd, signal the
 * processes one at a time.
 */
#define PATIENCE_NS	(50 * NSEC_PER_MSEC)

static pid_t relay;
static int channel = -1;

static bool has_come_here_too(int number)
{
	const struct timespec patience = { .tv_nsec = PATIENCE_NS };
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	return TEMP_FAILURE_RETRY(sigtimedwait(&set, NULL, &patience)) == number;
}

/*
 * Renames the relay so that "pkill sysbeauty" does not match it. Otherwise it would conclude that
 * the signal went to the whole group, and would not forward it.
 */
static void take_own_name(void)
{
	size_t size = strlen(program_invocation_name) + 1;

	prctl(PR_SET_NAME, RELAY_NAME);
	memset(program_invocation_name, 0, size);
	snprintf(program_invocation_name, size, "%s", RELAY_NAME);
}

static _Noreturn void run_relay(int requests, pid_t child)
{
	int pidfd, number;

	take_own_name();
	dup2(requests, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	pidfd = (int)syscall(SYS_pidfd_open, child, 0);
	if (pidfd < 0 || chdir("/"))
		_exit(EXIT_FAILURE);
	while (read(STDIN_FILENO, &number, sizeof(number)) == sizeof(number))
		if (!has_come_here_too(number) || getpgid(child) != getpgrp())
			syscall(SYS_pidfd_send_signal, pidfd, number, NULL, 0);
	_exit(EXIT_SUCCESS);
}

/* Starts the relay for @child. Call it before any signal handler is installed. */
void relay_start(pid_t child)
{
	const sigset_t endings = ending_signals();
	sigset_t before;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		die("cannot start the command: %m");
	/* The relay inherits this mask, so its signals stay pending until it checks for them. */
	sigprocmask(SIG_BLOCK, &endings, &before);
	relay = fork();
	if (relay < 0)
		die("cannot start the command: %m");
	if (!relay)
		run_relay(ends[0], child);
	close(ends[0]);
	channel = ends[1];
	fcntl(channel, F_SETFL, O_NONBLOCK);
	signals_report_to(channel);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

void relay_stop(void)
{
	signals_report_to(-1);
	close(channel);
	kill(relay, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(relay, NULL, 0));
}
