// SPDX-License-Identifier: GPL-2.0
#include "base.h"
#include "worker_fds.h"

/*
 * Moves @socket to CHANNEL and @opener to OPENER, redirects the standard streams to /dev/null, and
 * closes all other fds. In particular, a worker must not keep the tracing instance or the
 * terminal open.
 */
void keep_only(int socket, int opener)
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
