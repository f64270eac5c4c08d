/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recognises a thread that waits for a file lock by trying again and again, as SQLite and apt do.
 * A timed sleep is such a wait if it is the only idle time between a refused request for a lock and
 * the same request again.
 */
#ifndef RETRIES_H
#define RETRIES_H

#include "states.h"

/*
 * A report has to select these for its history to know of such waits. Without DETAIL_FILES, a
 * request is known by its fd and its command.
 */
#define LOCKING_CALLS	"flock,fcntl,fcntl64"

/* These are F_SETLK64 and F_SETLKW64 as a 32-bit program passes them. */
#define COMPAT_SETLK64	13
#define COMPAT_SETLKW64	14

struct retry {
	struct event *refused;	/* a copy of the thread's last request, until that is granted */
	bool has_waited;	/* it has slept for that lock before */
};

bool asks_for_a_lock(const struct event *event);
void retry_take(struct retry *retry, const struct event *request, GArray *spans);
bool retry_holds_back(const struct retry *retry, const GArray *spans);
void retry_pass(struct retry *retry, struct span *span);
void retry_clear(struct retry *retry);

#endif
