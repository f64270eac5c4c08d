// SPDX-License-Identifier: GPL-2.0
/* What a process does before it reads a traced program's files or memory. */
#include <grp.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "helper.h"

#define NOBODY		65534
/* Its data may grow by at most 1/MEMORY_SHARE of the machine's physical memory. */
#define MEMORY_SHARE	4

/*
 * Arranges for this process to be killed when @parent exits, and exits if it already has. Call this
 * after setuid(), because a change of credentials clears the parent-death signal.
 */
static void die_with(pid_t parent)
{
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(EXIT_FAILURE);
}

/*
 * Limits this process's memory and makes it the OOM killer's first choice, because a small
 * compressed file can expand to any size. Also disables core dumps.
 */
static void limit_memory(void)
{
	char *status = read_file("/proc/self/status");
	rlim_t most = number_in(status, "VmData:") * 1024 +
		      sysconf(_SC_PHYS_PAGES) / MEMORY_SHARE * sysconf(_SC_PAGESIZE);
	int score = open("/proc/self/oom_score_adj", O_WRONLY);

	setrlimit(RLIMIT_DATA, &(struct rlimit){ most, most });
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	dprintf(score, "1000");
	close(score);
	free(status);
}

static bool forbid_other_calls(void)
{
	static const char *const allowed[] = {
		"read", "pread64", "write", "recvmsg", "close", "lseek", "fstat", "newfstatat",
		"fcntl", "poll", "ppoll", "mmap", "munmap", "mremap", "mprotect", "madvise", "brk",
		"futex", "getrandom", "clock_gettime", "exit_group", "restart_syscall",
	};
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	int err = !filter;

	for (size_t i = 0; i < ARRAY_SIZE(allowed) && !err; i++) {
		int number = seccomp_syscall_resolve_name(allowed[i]);

		/* Some of these system calls do not exist on every architecture. */
		if (number >= 0)
			err = seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0);
	}
	err = err ?: seccomp_load(filter);
	seccomp_release(filter);
	return !err;
}

/* Returns only if this process has become nobody, and can no longer open or send anything. */
void enter_sandbox(const char *name, pid_t parent)
{
	prctl(PR_SET_NAME, name);
	limit_memory();
	if (!geteuid() && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)))
		_exit(EXIT_FAILURE);
	prctl(PR_SET_DUMPABLE, 0);
	die_with(parent);
	if (!forbid_other_calls())
		_exit(EXIT_FAILURE);
}
