// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: stepper PID MOUNT
 * Stops the process before and after each of its calls, until it ends, and asks each time whether
 * MOUNT could be unmounted.
 */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "must.h"

/* MNT_EXPIRE only marks a mount that is free, and any use takes the mark off; see umount(2). */
static bool is_free(const char *mount)
{
	must(!stat(mount, &(struct stat){}));
	must(umount2(mount, MNT_EXPIRE) && (errno == EAGAIN || errno == EBUSY));
	return errno == EAGAIN;
}

int main(int argc, char **argv)
{
	int status, nr_free = 0, nr_busy = 0;
	pid_t pid;

	must(argc == 3);
	pid = atoi(argv[1]);
	must(!ptrace(PTRACE_SEIZE, pid, 0, 0) && !ptrace(PTRACE_INTERRUPT, pid, 0, 0));
	puts("attached");
	fflush(stdout);
	while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status)) {
		if (is_free(argv[2]))
			nr_free++;
		else
			nr_busy++;
		ptrace(PTRACE_SYSCALL, pid, 0, 0);
	}
	printf("free at %d stops\n", nr_free);
	if (nr_busy)
		printf("busy at %d stops\n", nr_busy);
	return EXIT_SUCCESS;
}
