/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_DEADLOCK_H
#define SB_DEADLOCK_H

#include <linux/xarray.h>

#include "capture/record.h"

/* A thread that waits, with no timeout, for a lock that another could unlock. */
struct sb_waiter {
	struct sb_thread thread;
	u32 pid;
	u32 owner;		/* a tid */
	u32 walk;		/* the first search that came by */
	bool is_guess;
	unsigned long switches;
	char lock[];		/* as it is to be printed */
};

/* @waiters holds them by tid. */
int sb_waiters_add(struct xarray *waiters, const struct sb_record *record, unsigned long switches,
		   const char *lock, size_t len);
const struct sb_waiter *sb_next_deadlock(struct xarray *waiters, unsigned long *from,
					 struct sb_record *scratch);

#endif
