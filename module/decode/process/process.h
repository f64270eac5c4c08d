/* SPDX-License-Identifier: GPL-2.0 */
/* The life of a process, its limits and its scheduling. */
#ifndef SB_PROCESS_H
#define SB_PROCESS_H

#include "decode/common/common.h"

extern const struct sb_row sb_process_rows[], sb_sched_rows[];

/* clone.c */
extern const struct sb_type sb_clone_flags, sb_clone_parent_tid, sb_clone_args;
/* The same flags with no exit signal among them, for unshare() and setns(). */
extern const struct sb_type sb_namespace_flags, sb_unshare_flags, sb_pidfd_flags;

/* exec.c */
extern const struct sb_type sb_exec_path, sb_argv;

bool sb_argv_count(struct sb_view *view, u64 *argc);

/* environment.c */
extern const struct sb_type sb_envp;

const struct sb_fact *sb_variables_in(struct sb_view *view);

/* ptrace.c */
extern const struct sb_type sb_ptrace_request, sb_ptrace_pid, sb_ptrace_addr, sb_ptrace_data;
extern const struct sb_type sb_kcmp_type, sb_kcmp_index;

/* resource.c */
extern const struct sb_type sb_rusage, sb_resource, sb_rlimit64_in, sb_rlimit64_out;
extern const struct sb_type sb_rlimit32_in, sb_rlimit32_out, sb_rusage_who, sb_tms;

/* sched.c */
extern const struct sb_type sb_sched_policy, sb_sched_param_in, sb_sched_param_out;
extern const struct sb_type sb_sched_attr_in, sb_sched_attr_out;
extern const struct sb_type sb_cpu_mask_in, sb_cpu_mask_out;
extern const struct sb_type sb_prio_which, sb_prio_who, sb_ioprio_which, sb_ioprio_who, sb_ioprio;

/* thread.c */
extern const struct sb_type sb_personality, sb_rseq_flags;
extern const struct sb_type sb_membarrier_cmd, sb_membarrier_flags, sb_membarrier_cpu;
extern const struct sb_type sb_membarrier_result;
/* x86 alone has these. */
extern const struct sb_type sb_arch_prctl_option, sb_arch_prctl_operand;
extern const struct sb_type sb_user_desc, sb_ldt_entry;

/* wait.c */
extern const struct sb_type sb_wait_status, sb_wait_options, sb_wait_rusage;
extern const struct sb_type sb_waitid_which, sb_waitid_id, sb_waitid_info, sb_waitid_options;
extern const struct sb_type sb_waitid_rusage;

#endif
