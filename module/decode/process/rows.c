// SPDX-License-Identifier: GPL-2.0
/* The life of a process, its ids, and calls that look into another. */
#include "base/arch.h"
#include "decode/fs/fs.h"
#include "decode/mm/mm.h"
#include "decode/security/security.h"
#include "process.h"

static const struct sb_type iovecs = { SB_IN(sb_iovec), SB_ELEMENTS(2) };
static const struct sb_type remote_iovecs = { SB_IN(sb_iovec), SB_ELEMENTS(4) };
static const struct sb_type pages = { SB_IN(sb_address), SB_ELEMENTS(1) };
static const struct sb_type nodes = { SB_IN(sb_int), SB_ELEMENTS(1) };
static const struct sb_type page_status = { SB_OUT(sb_int), SB_ELEMENTS(1) };

/* ABIs differ in the order of its last two arguments. */
#define CLONE(flags, fourth, fifth)							\
	SB_ROW(clone, SB_FORKS | (flags), sb_child_pid,		\
	       SB_ARG(clone_flags, sb_clone_flags), SB_MINOR_ARG(newsp, sb_address),	\
	       SB_ARG(parent_tidptr, sb_clone_parent_tid),				\
	       SB_MINOR_ARG(fourth, sb_address), SB_MINOR_ARG(fifth, sb_address))

const struct sb_row sb_process_rows[] = {
	SB_ROW(fork, SB_FORKS, sb_child_pid),
	SB_ROW(vfork, SB_FORKS, sb_child_pid),
	SB_IF_X86(CLONE(0, child_tidptr, tls))
	SB_IF_ARM64(CLONE(0, tls, child_tidptr))
	CLONE(SB_ONLY_32BIT, tls, child_tidptr),
	SB_ROW(clone3, SB_FORKS, sb_child_pid,
	       SB_ARG(uargs, sb_clone_args), SB_MINOR_ARG(size, sb_ulong)),
	SB_ROW(execve, SB_EXECS, sb_long,
	       SB_ARG(filename, sb_exec_path), SB_ARG(argv, sb_argv), SB_ARG(envp, sb_envp)),
	SB_ROW(execveat, SB_EXECS, sb_long,
	       SB_ARG(fd, sb_dirfd), SB_ARG(filename, sb_exec_path), SB_ARG(argv, sb_argv),
	       SB_ARG(envp, sb_envp), SB_ARG(flags, sb_at_flags)),
	SB_ROW(exit, SB_NEVER_RETURNS, sb_long, SB_ARG(error_code, sb_int)),
	SB_ROW(exit_group, SB_NEVER_RETURNS, sb_long, SB_ARG(error_code, sb_int)),
	SB_ROW(wait4, 0, sb_child_pid,
	       SB_ARG(upid, sb_pid_or_group), SB_ARG(stat_addr, sb_wait_status),
	       SB_ARG(options, sb_wait_options), SB_ARG(ru, sb_wait_rusage)),
	SB_ROW(waitpid, 0, sb_child_pid,
	       SB_ARG(pid, sb_pid_or_group), SB_ARG(stat_addr, sb_wait_status),
	       SB_ARG(options, sb_wait_options)),
	SB_ROW(waitid, 0, sb_long,
	       SB_ARG(which, sb_waitid_which), SB_ARG(upid, sb_waitid_id),
	       SB_ARG(infop, sb_waitid_info), SB_ARG(options, sb_waitid_options),
	       SB_ARG(ru, sb_waitid_rusage)),
	SB_ROW(getpid, 0, sb_pid),
	SB_ROW(getppid, 0, sb_pid),
	SB_ROW(gettid, 0, sb_pid),
	SB_ROW(set_tid_address, 0, sb_pid, SB_MINOR_ARG(tidptr, sb_address)),
	SB_ROW(getpgrp, 0, sb_pgid),
	SB_ROW(getpgid, 0, sb_pgid, SB_ARG(pid, sb_pid)),
	SB_ROW(setpgid, 0, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(pgid, sb_pgid)),
	SB_ROW(getsid, 0, sb_pid, SB_ARG(pid, sb_pid)),
	SB_ROW(setsid, 0, sb_pid),
	SB_ROW(pidfd_open, 0, sb_fd,
	       SB_ARG(pid, sb_pid), SB_ARG(flags, sb_pidfd_flags)),
	SB_ROW(pidfd_getfd, 0, sb_fd,
	       SB_ARG(pidfd, sb_fd), SB_ARG(fd, sb_int), SB_ARG(flags, sb_no_flags)),
	SB_ROW(setns, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(flags, sb_namespace_flags)),
	SB_ROW(unshare, 0, sb_long, SB_ARG(unshare_flags, sb_unshare_flags)),
	SB_ROW(prlimit64, 0, sb_long,
	       SB_ARG_IF_SET(pid, sb_pid), SB_ARG(resource, sb_resource),
	       SB_ARG(new_rlim, sb_rlimit64_in), SB_ARG(old_rlim, sb_rlimit64_out)),
	SB_ROW(capget, 0, sb_long,
	       SB_ARG(header, sb_cap_header), SB_ARG(dataptr, sb_cap_data_out)),
	SB_ROW(capset, 0, sb_long,
	       SB_ARG(header, sb_cap_header), SB_ARG(data, sb_cap_data_in)),
	SB_ROW(ptrace, 0, sb_long,
	       SB_ARG(request, sb_ptrace_request), SB_ARG(pid, sb_ptrace_pid),
	       SB_ARG(addr, sb_ptrace_addr), SB_ARG(data, sb_ptrace_data)),
	SB_ROW(kcmp, 0, sb_long,
	       SB_ARG(pid1, sb_pid), SB_ARG(pid2, sb_pid), SB_ARG(type, sb_kcmp_type),
	       SB_ARG(idx1, sb_kcmp_index), SB_ARG(idx2, sb_kcmp_index)),
	SB_ROW(process_vm_readv, 0, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(lvec, iovecs), SB_ARG(liovcnt, sb_ulong),
	       SB_ARG(rvec, remote_iovecs), SB_ARG(riovcnt, sb_ulong),
	       SB_ARG(flags, sb_no_long_flags)),
	SB_ROW(process_vm_writev, 0, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(lvec, iovecs), SB_ARG(liovcnt, sb_ulong),
	       SB_ARG(rvec, remote_iovecs), SB_ARG(riovcnt, sb_ulong),
	       SB_ARG(flags, sb_no_long_flags)),
	SB_ROW(process_madvise, 0, sb_long,
	       SB_ARG(pidfd, sb_fd), SB_ARG(vec, iovecs), SB_ARG(vlen, sb_ulong),
	       SB_ARG(behavior, sb_advice), SB_ARG(flags, sb_no_flags)),
	SB_ROW(process_mrelease, 0, sb_long,
	       SB_ARG(pidfd, sb_fd), SB_ARG(flags, sb_no_flags)),
	SB_ROW(migrate_pages, 0, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(maxnode, sb_ulong),
	       SB_ARG(old_nodes, sb_nodes_from_second), SB_ARG(new_nodes, sb_nodes_from_second)),
	SB_ROW(move_pages, 0, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(nr_pages, sb_ulong), SB_ARG(pages, pages),
	       SB_ARG(nodes, nodes), SB_ARG(status, page_status), SB_ARG(flags, sb_move_flags)),
	{}
};
