// SPDX-License-Identifier: GPL-2.0
/* perf_event_open(). Its ioctls are with the others. */
#include "perf.h"

const struct sb_row sb_perf_rows[] = {
	SB_ROW(perf_event_open, 0, sb_fd,
	       SB_ARG(attr_uptr, sb_perf_open_attr), SB_ARG(pid, sb_perf_pid), SB_ARG(cpu, sb_int),
	       SB_ARG(group_fd, sb_fd), SB_ARG(flags, sb_perf_flags)),
	{}
};
