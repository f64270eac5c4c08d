// SPDX-License-Identifier: GPL-2.0
/* Scheduling. */
#include "decode/common/pid.h"
#include "decode/common/time.h"
#include "decode/row.h"
#include "decode/scalar.h"
#include "sched.h"

const struct sb_row sb_sched_rows[] = {
	SB_ROW(sched_yield, 0, sb_long),
	SB_ROW(sched_setscheduler, SB_PID, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(policy, sb_sched_policy),
	       SB_ARG(param, sb_sched_param_in)),
	SB_ROW(sched_getscheduler, SB_PID, sb_sched_policy, SB_ARG(pid, sb_pid)),
	SB_ROW(sched_setparam, SB_PID, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(param, sb_sched_param_in)),
	SB_ROW(sched_getparam, SB_PID, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(param, sb_sched_param_out)),
	SB_ROW(sched_setattr, SB_PID, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(uattr, sb_sched_attr_in), SB_ARG(flags, sb_no_flags)),
	SB_ROW(sched_getattr, SB_PID, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(uattr, sb_sched_attr_out), SB_ARG(usize, sb_uint),
	       SB_ARG(flags, sb_no_flags)),
	SB_ROW(sched_setaffinity, SB_PID, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(len, sb_uint), SB_ARG(user_mask_ptr, sb_cpu_mask_in)),
	SB_ROW(sched_getaffinity, SB_PID, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(len, sb_uint), SB_ARG(user_mask_ptr, sb_cpu_mask_out)),
	SB_ROW(sched_get_priority_max, 0, sb_long, SB_ARG(policy, sb_sched_policy)),
	SB_ROW(sched_get_priority_min, 0, sb_long, SB_ARG(policy, sb_sched_policy)),
	SB_ROW(sched_rr_get_interval, SB_PID, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(interval, sb_timespec_out)),
	SB_ROW(sched_rr_get_interval_time64, SB_PID, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(interval, sb_timespec64_out)),
	SB_ROW(getpriority, SB_PID, sb_long,
	       SB_ARG(which, sb_prio_which), SB_ARG(who, sb_prio_who)),
	SB_ROW(setpriority, SB_PID, sb_long,
	       SB_ARG(which, sb_prio_which), SB_ARG(who, sb_prio_who), SB_ARG(niceval, sb_int)),
	SB_ROW(nice, 0, sb_long, SB_ARG(increment, sb_int)),
	SB_ROW(ioprio_get, SB_PID, sb_ioprio,
	       SB_ARG(which, sb_ioprio_which), SB_ARG(who, sb_ioprio_who)),
	SB_ROW(ioprio_set, SB_PID, sb_long,
	       SB_ARG(which, sb_ioprio_which), SB_ARG(who, sb_ioprio_who),
	       SB_ARG(ioprio, sb_ioprio)),
	{}
};
