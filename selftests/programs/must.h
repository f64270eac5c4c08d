/* SPDX-License-Identifier: GPL-2.0 */
/* For programs that set a scene, and have no better answer to a failure than to abort. */
#ifndef MUST_H
#define MUST_H

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static inline void must(bool holds)
{
	if (!holds)
		abort();
}

/* Returns true in the child, which has @name and ends with its parent. */
static inline bool forked(const char *name)
{
	pid_t child = fork();

	must(child >= 0);
	if (child)
		return false;
	prctl(PR_SET_NAME, name);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	return true;
}

#endif
