// SPDX-License-Identifier: GPL-2.0
/* Futexes. */
#include "futex.h"

const struct sb_row sb_futex_rows[] = {
	SB_ROW(futex, SB_FUTEX_OPS, sb_long,
	       SB_ARG(uaddr, sb_futex_address), SB_ARG(op, sb_futex_op), SB_ARG(val, sb_futex_val),
	       SB_ARG(utime, sb_futex_utime), SB_ARG(uaddr2, sb_futex_uaddr2),
	       SB_ARG(val3, sb_futex_val3)),
	SB_ROW(futex_time64, SB_FUTEX_OPS, sb_long,
	       SB_ARG(uaddr, sb_futex_address), SB_ARG(op, sb_futex_op), SB_ARG(val, sb_futex_val),
	       SB_ARG(utime, sb_futex_utime64), SB_ARG(uaddr2, sb_futex_uaddr2),
	       SB_ARG(val3, sb_futex_val3)),
	SB_ROW(futex_waitv, SB_WAITS, sb_long,
	       SB_ARG(waiters, sb_futex_waiters), SB_ARG(nr_futexes, sb_uint),
	       SB_ARG(flags, sb_no_flags), SB_ARG(timeout, sb_timespec64_in),
	       SB_ARG(clockid, sb_clockid)),
	SB_ROW(futex_wait, SB_WAITS, sb_long,
	       SB_ARG(uaddr, sb_futex_address), SB_ARG(val, sb_futex2_word),
	       SB_ARG(mask, sb_futex2_mask), SB_ARG(flags, sb_futex2_flags),
	       SB_ARG(timeout, sb_timespec64_in), SB_ARG(clockid, sb_clockid)),
	SB_ROW(futex_wake, SB_WAKES, sb_long,
	       SB_ARG(uaddr, sb_futex_address), SB_ARG(mask, sb_futex2_mask), SB_ARG(nr, sb_int),
	       SB_ARG(flags, sb_futex2_flags)),
	SB_ROW(futex_requeue, SB_WAKES, sb_long,
	       SB_ARG(waiters, sb_futex_pair), SB_ARG(flags, sb_no_flags), SB_ARG(nr_wake, sb_int),
	       SB_ARG(nr_requeue, sb_int)),
	SB_ROW(set_robust_list, 0, sb_long,
	       SB_MINOR_ARG(head, sb_address), SB_MINOR_ARG(len, sb_ulong)),
	SB_ROW(get_robust_list, 0, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(head_ptr, SB_TYPE(SB_OUT(sb_address))),
	       SB_ARG(len_ptr, SB_TYPE(SB_OUT(sb_ulong)))),
	{}
};
