/* SPDX-License-Identifier: GPL-2.0 */
/* What a call does to futexes, whichever of the futex calls it is. */
#ifndef FUTEX_H
#define FUTEX_H

#include <linux/futex.h>

#include "event.h"

enum futex_role {
	FUTEX_ROLE_NONE,
	FUTEX_ROLE_WAITS,
	FUTEX_ROLE_LOCKS,	/* a PI futex, which it may get without sleeping */
	FUTEX_ROLE_UNLOCKS,
};

/* This holds for restart_syscall() too, which still has the registers of the wait it resumes. */
static inline unsigned int futex_command(const struct call *call)
{
	return call->registers[1] & FUTEX_CMD_MASK;
}

static inline enum futex_role futex_role(const struct call *call)
{
	enum call_id id = effective_call(call);

	if (id == CALL_futex_wait || id == CALL_futex_waitv)
		return FUTEX_ROLE_WAITS;
	if (id == CALL_futex_wake)
		return FUTEX_ROLE_UNLOCKS;
	if (id != CALL_futex && id != CALL_futex_time64)
		return FUTEX_ROLE_NONE;
	switch (futex_command(call)) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
		return FUTEX_ROLE_WAITS;
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return FUTEX_ROLE_LOCKS;
	case FUTEX_TRYLOCK_PI:
		return FUTEX_ROLE_NONE;
	default:
		return FUTEX_ROLE_UNLOCKS;
	}
}

#endif
