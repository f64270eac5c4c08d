// SPDX-License-Identifier: GPL-2.0
/* Scheduling, and the calls that look into a process. */
#include <linux/capability.h>
#include <linux/kcmp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "abi.h"

TEST(scheduling)
{
	__u32 attr[12] = { 48, SCHED_BATCH, [4] = 3 };
	long mask = 1;

	trace_self("%pid");
	syscall(SYS_sched_setscheduler, 0, SCHED_BATCH | SCHED_RESET_ON_FORK, (int[]){ 0 });
	EXPECT_ARGS(self,
		    "sched_setscheduler(pid: 0, policy: SCHED_BATCH|SCHED_RESET_ON_FORK, param: { sched_priority: 0 }) = 0");
	syscall(SYS_sched_setattr, self, attr, 0);
	EXPECT_ARGS(self,
		    "sched_setattr(pid: %d (test), uattr: { size: 48, sched_policy: SCHED_BATCH, sched_flags: 0, sched_nice: 3, sched_priority: 0 }, flags: 0) = 0",
		    self);
	syscall(SYS_sched_getattr, 0, attr, 48, 0);
	EXPECT_ARGS(self,
		    "sched_getattr(pid: 0, uattr: { size: 48, sched_policy: SCHED_BATCH, sched_flags: 0, sched_nice: 3, sched_priority: 0@@ }, usize: 48, flags: 0) = 0");
	syscall(SYS_sched_setaffinity, 0, sizeof(mask), &mask);
	EXPECT_ARGS(self, "sched_setaffinity(pid: 0, len: %zu, user_mask_ptr: [0]) = 0",
		    sizeof(mask));
	setpriority(PRIO_PROCESS, self, -2);
	EXPECT_ARGS(self, "setpriority(which: PRIO_PROCESS, who: %d (test), niceval: -2) = 0",
		    self);
	mask = syscall(SYS_ioprio_set, 1, 0, 2 << 13 | 5);
	EXPECT_ARGS(self,
		    "ioprio_set(which: IOPRIO_WHO_PROCESS, who: 0, ioprio: { class: IOPRIO_CLASS_BE, data: 5 }) = %s",
		    outcome(mask));
}

TEST(limits_and_capabilities)
{
	__u32 header[] = { _LINUX_CAPABILITY_VERSION_3, 0 }, sets[6] = {};

	trace_self("%pid");
	syscall(SYS_prlimit64, 0, RLIMIT_CORE, (__u64[]){ 5, -1 }, NULL);
	EXPECT_ARGS(self,
		    "prlimit64(pid: 0, resource: RLIMIT_CORE, new_rlim: { rlim_cur: 5, rlim_max: RLIM64_INFINITY }, old_rlim: NULL) = 0");
	sets[1] = 1 << CAP_KILL;
	sets[4] = 1 << (CAP_BPF - 32);
	syscall(SYS_capset, header, sets);
	syscall(SYS_capget, header, sets);
	EXPECT_ARGS(self,
		    "capget(header: { version: _LINUX_CAPABILITY_VERSION_3, pid: 0 }, dataptr: { effective: 0, permitted: CAP_KILL|CAP_BPF, inheritable: 0 }) = 0");
	header[0] = 7;
	syscall(SYS_capset, header, sets);
	EXPECT_ARGS(self,
		    "capset(header: { version: 7, pid: 0 } => { version: _LINUX_CAPABILITY_VERSION_3, pid: 0 }, data: %p) = %s",
		    sets, failure(EINVAL));
}

TEST(another_process)
{
	static long word = 0x1234;
	pid_t child = spawn_sleeper("victim");
	struct iovec vec = { &word, 4 };
	long got;

	trace_self("%pid");
	ptrace(PTRACE_ATTACH, child, 1, 2);
	EXPECT_ARGS(self, "ptrace(request: PTRACE_ATTACH, pid: %d (victim)) = 0", child);
	waitpid(child, NULL, 0);
	syscall(SYS_ptrace, PTRACE_PEEKDATA, child, &word, &got);
	EXPECT_ARGS(self,
		    "ptrace(request: PTRACE_PEEKDATA, pid: %d (victim), addr: %p, data: [0x1234]) = 0",
		    child, &word);
	got = syscall(SYS_kcmp, child, child, KCMP_VM, 1, 2);
	EXPECT_ARGS(self, "kcmp(pid1: %d (victim), pid2: %d (victim), type: KCMP_VM) = %s", child,
		    child, outcome(got));
	syscall(SYS_process_vm_readv, child, NULL, 0L, NULL, 0L, ~0UL << 31);
	EXPECT_ARGS(self, "process_vm_readv(@@, flags: %#lx) = %s", ~0UL << 31, failure(EINVAL));
	set_param("syscalls", "%s,unshare", get_param("syscalls"));
	syscall(SYS_unshare, ~0UL << (8 * sizeof(long) - 1) | CLONE_PARENT);
	EXPECT_ARGS(self, "unshare(unshare_flags: CLONE_PARENT|%s) = %s",
		    IS_32BIT ? "CLONE_IO" : "0x8000000000000000", failure(EINVAL));
	process_vm_readv(child, &vec, 1, &vec, 1, 0);
	EXPECT_ARGS(self,
		    "process_vm_readv(pid: %d (victim), lvec: [{ iov_base: %p, iov_len: 4 }], liovcnt: 1, rvec: [{ iov_base: %p, iov_len: 4 }], riovcnt: 1, flags: 0) = 4",
		    child, &word, &word);
	syscall(SYS_process_madvise, -1, &vec, 1, MADV_COLD, 0);
	EXPECT_ARGS(self,
		    "process_madvise(pidfd: -1, vec: [{ iov_base: %p, iov_len: 4 }], vlen: 1, behavior: MADV_COLD, flags: 0) = %s",
		    &word, failure(EBADF));
	got = syscall(SYS_migrate_pages, 0, 9, (long[]){ 1 }, (long[]){ 0x8e });
	EXPECT_ARGS(self,
		    "migrate_pages(pid: 0, maxnode: 9, old_nodes: [0], new_nodes: [1-3, 7]) = %s",
		    outcome(got));
	got = syscall(SYS_move_pages, 0, 1, &vec.iov_base, (int[]){ 3 }, &word, 0x100);
	EXPECT_ARGS(self,
		    "move_pages(pid: 0, nr_pages: 1, pages: [%p], nodes: [3], status: %p, flags: 0x100) = %s",
		    &word, &word, outcome(got));
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
