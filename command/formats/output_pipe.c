// SPDX-License-Identifier: GPL-2.0
/* -o '|COMMAND': the output goes to a shell command, as it does in strace. */
#include <signal.h>
#include <sys/wait.h>

#include "base/signals.h"
#include "destination.h"

static const char *command_line;
static pid_t shell;

static _Noreturn void run_shell(int input)
{
	/* Ctrl-C ends the tracing, but the command must survive it to read the remaining output. */
	signal(SIGINT, SIG_IGN);
	signal(SIGQUIT, SIG_IGN);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	dup2(input, STDIN_FILENO);
	closefrom(STDERR_FILENO + 1);
	execl("/bin/sh", "sh", "-c", command_line, NULL);
	warn("cannot run /bin/sh: %m");
	_exit(EXIT_TROUBLE);
}

int start_output_command(const char *command)
{
	int ends[2];

	command_line = command;
	if (pipe2(ends, O_CLOEXEC))
		die("cannot start the command of -o: %m");
	shell = fork();
	if (shell < 0)
		die("cannot start the command of -o: %m");
	if (!shell)
		run_shell(ends[0]);
	close(ends[0]);
	signal(SIGPIPE, SIG_IGN);
	return ends[1];
}

/* Waits for the command of -o, and ends the run if it failed. Close the pipe first. */
void wait_for_output_command(void)
{
	int status = 0;

	while (shell && waitpid(shell, &status, 0) < 0 && errno == EINTR)
		if (is_out_of_time())
			die("the command of -o has not ended: %s", command_line);
	if (status)
		die("the command of -o has failed: %s", command_line);
}
