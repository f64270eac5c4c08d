// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: listener FILE. Creates FILE, and adds a line to it for each SIGTERM or SIGUSR1 that it
 * gets. It ends two seconds after the last.
 */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static int log_file;

static void note(int signal)
{
	(void)!write(log_file, "signal\n", 7);
}

int main(int argc, char **argv)
{
	signal(SIGTERM, note);
	signal(SIGUSR1, note);
	log_file = open(argv[1], O_WRONLY | O_CREAT | O_APPEND, 0600);
	while (!lseek(log_file, 0, SEEK_END))
		usleep(1000);
	while (sleep(2))
		;
	return 0;
}
