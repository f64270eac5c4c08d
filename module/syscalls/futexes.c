// SPDX-License-Identifier: GPL-2.0
#include "futexes.h"

#define SECOND_FUTEX	(BIT(FUTEX_REQUEUE) | BIT(FUTEX_CMP_REQUEUE) | BIT(FUTEX_WAKE_OP) | \
			 BIT(FUTEX_WAIT_REQUEUE_PI) | BIT(FUTEX_CMP_REQUEUE_PI))

const u8 sb_futex_roles[SB_FUTEX_OP_NUMBER + 1] = {
	[FUTEX_WAIT]		= SB_FUTEX_WAITS,
	[FUTEX_WAIT_BITSET]	= SB_FUTEX_WAITS,
	[FUTEX_WAIT_REQUEUE_PI]	= SB_FUTEX_WAITS,
	[FUTEX_LOCK_PI]		= SB_FUTEX_LOCKS,
	[FUTEX_LOCK_PI2]	= SB_FUTEX_LOCKS,
	[FUTEX_WAKE]		= SB_FUTEX_WAKES,
	[FUTEX_WAKE_BITSET]	= SB_FUTEX_WAKES,
	[FUTEX_WAKE_OP]		= SB_FUTEX_WAKES,
	[FUTEX_REQUEUE]		= SB_FUTEX_WAKES,
	[FUTEX_CMP_REQUEUE]	= SB_FUTEX_WAKES,
	[FUTEX_CMP_REQUEUE_PI]	= SB_FUTEX_WAKES,
	[FUTEX_UNLOCK_PI]	= SB_FUTEX_WAKES,
};

/* restart_syscall still has the registers of the call that it resumes. */
static const struct sb_row *row_of(struct sb_view *view)
{
	const struct sb_syscall *syscall = &sb_syscalls[view->call->id];
	const struct sb_fact *resumed;

	resumed = syscall->flags & SB_RESUMES ? sb_first_fact(view, SB_FACT_RESUMES) : NULL;
	return resumed ? sb_syscalls[resumed->key].row : syscall->row;
}

enum sb_futex_role sb_futex_role_of(struct sb_view *view)
{
	return sb_futex_role(row_of(view)->flags, view->call->args[1]);
}

/* Of a call that waits on all of its futexes. */
unsigned int sb_futex_count(struct sb_view *view)
{
	const struct sb_fact *waiters;

	if (row_of(view)->args[0].type == &sb_futex_address)
		return 1;
	waiters = sb_fact_in(view, 0, SB_FACT_MEMORY, view->call->args[0]);
	return waiters ? waiters->len / sizeof(struct futex_waitv) : 0;
}

/* Each of the call's futexes in turn; false past the last. */
bool sb_futex_address_at(struct sb_view *view, unsigned int index, u64 *address)
{
	const struct sb_row *row = row_of(view);
	const struct sb_call *call = view->call;
	const struct sb_fact *waiters;

	if (!(row->flags & SB_FUTEX))
		return false;
	if (row->args[0].type == &sb_futex_address) {
		*address = call->args[index ? 4 : 0];
		return !index || (index == 1 && row->flags & SB_FUTEX_OPS &&
				  SECOND_FUTEX & BIT(sb_futex_op_of(call)));
	}
	/* It is the first fact, unless it could be read only at exit. */
	view->next = 0;
	waiters = sb_fact_in(view, 0, SB_FACT_MEMORY, call->args[0]);
	if (!waiters || index >= waiters->len / sizeof(struct futex_waitv))
		return false;
	*address = ((const struct futex_waitv *)waiters->data)[index].uaddr;
	return true;
}
