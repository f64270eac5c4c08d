/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs of the stress test share: jobs that run side by side until time is up. */
#ifndef PROGRAMS_STORM_H
#define PROGRAMS_STORM_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* What holds for an untraced program, by the man pages. */
#define CHECK(claim) do {					\
	if (!(claim))						\
		err(1, "line %d: not %s", __LINE__, #claim);	\
} while (0)

static time_t deadline;

static bool has_time(void)
{
	return time(NULL) < deadline;
}

static inline int status_of(pid_t child)
{
	int status;

	CHECK(child > 0 && waitpid(child, &status, 0) == child);
	return status;
}

static inline pthread_t start_thread(void *(*run)(void *), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN);
	pthread_attr_setguardsize(&attr, 0);
	errno = pthread_create(&thread, &attr, run, arg);
	CHECK(!errno);
	return thread;
}

/* A process for each job, which repeats it. @argv holds the seconds and the seed. */
static inline int run_jobs(char **argv, void (*const *jobs)(void))
{
	int status, failed = 0;

	deadline = time(NULL) + atoi(argv[1]);
	srandom(atoi(argv[2]));
	for (; *jobs; jobs++) {
		if (fork())
			continue;
		do {
			(*jobs)();
		} while (has_time());
		exit(0);
	}
	while (wait(&status) > 0)
		failed |= status;
	return !!failed;
}

#endif
