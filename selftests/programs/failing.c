// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: failing COUNT PATH
 * Opens PATH that many times, at 100,000 calls a second at most. A %d in PATH counts the calls.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define BURST		1000
#define BURST_NS	10000000
#define NSEC_PER_SEC	1000000000

int main(int argc, char **argv)
{
	char path[PATH_MAX];
	struct timespec next;

	clock_gettime(CLOCK_MONOTONIC, &next);
	for (int i = 1; argc == 3 && i <= atoi(argv[1]); i++) {
		snprintf(path, sizeof(path), argv[2], i);
		if (open(path, O_RDONLY) >= 0)
			return EXIT_FAILURE;
		if (i % BURST)
			continue;
		next.tv_sec += (next.tv_nsec + BURST_NS) / NSEC_PER_SEC;
		next.tv_nsec = (next.tv_nsec + BURST_NS) % NSEC_PER_SEC;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	}
	return argc == 3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
