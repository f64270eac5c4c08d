// SPDX-License-Identifier: GPL-2.0
/* Files, memory and processes for the tests to work with. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

#include "lib.h"

void give_up(const char *why, const char *what)
{
	fprintf(stderr, "# %s: %s\n", why, what);
	abort();
}

long must(long result, const char *call, const char *file, int line)
{
	if (result == -1)
		give_up(text("%s:%d: %s", file, line, call), strerror(errno));
	return result;
}

char *text(const char *format, ...)
{
	int error = errno;
	va_list args;
	char *made;

	va_start(args, format);
	MUST(vasprintf(&made, format, args));
	va_end(args);
	errno = error;
	return made;
}

char *failure(int error)
{
	return text("-1 %s %s", strerrorname_np(error), strerror(error));
}

char *outcome(long result)
{
	return result == -1 ? failure(errno) : text("%ld", result);
}

static char *read_all(const char *path, int flags)
{
	size_t size = 8192, len = 0;
	int fd = open(path, flags);
	char *all = malloc(size);
	ssize_t got;

	if (fd < 0)
		give_up(path, strerror(errno));
	while ((got = read(fd, all + len, size - len - 1)) > 0) {
		len += got;
		if (len > size / 2)
			all = realloc(all, size *= 4);
	}
	if (got && errno != EAGAIN)
		give_up(path, strerror(errno));
	close(fd);
	all[len] = '\0';
	return all;
}

char *read_file(const char *path)
{
	return read_all(path, O_RDONLY);
}

char *drain_pipe(void)
{
	return read_all(FILES "trace_pipe", O_RDONLY | O_NONBLOCK);
}

__u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

bool has_tracepoint(const char *name)
{
	MUST(access("/sys/kernel/tracing/events/sched", F_OK));
	return !access(text("/sys/kernel/tracing/events/%s", name), F_OK);
}

bool is_preempt_rt(void)
{
	return strstr(read_file("/proc/version"), "PREEMPT_RT");
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	MUST(sched_setaffinity(0, sizeof(set), &set));
}

void *untouched(const void *bytes, size_t len)
{
	int fd = MUST(memfd_create("untouched", 0));
	void *memory;

	MUST(write(fd, bytes, len));
	memory = (void *)MUST(mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0));
	close(fd);
	return memory;
}

void *at_page_end(const void *bytes, size_t len)
{
	size_t page = getpagesize(), size = (len + page - 1) / page * page;
	char *memory = (char *)MUST(mmap(NULL, size + page, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	MUST(mprotect(memory + size, page, PROT_NONE));
	return memcpy(memory + size - len, bytes, len);
}

pid_t spawn_sleeper(const char *name)
{
	int ready[2];
	pid_t pid;
	char byte;

	MUST(pipe(ready));
	pid = MUST(fork());
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, name);
		close(ready[1]);
		for (;;)
			pause();
	}
	close(ready[1]);
	MUST(read(ready[0], &byte, 1));
	close(ready[0]);
	return pid;
}

static void wait_for_sleep(pid_t tid, const char *pattern)
{
	char *path = text("/proc/%d/syscall", tid), *status = text("/proc/%d/status", tid);

	/* A thread that is being woken still shows the call that it was stopped in. */
	while (strstr(read_file(status), "\nState:\tR") || !matches(pattern, read_file(path)))
		usleep(2000);
}

void wait_in_call(pid_t tid, long nr)
{
	wait_for_sleep(tid, text("%ld @@", nr));
}

void wait_on(pid_t tid, const void *address)
{
	wait_for_sleep(tid, text("@@ %p @@", address));
}

void answer_by_seccomp(int nr, __u32 action)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, nr, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

void refuse_by_seccomp(int nr, int error)
{
	answer_by_seccomp(nr, SECCOMP_RET_ERRNO | error);
}

/* A guest's modules are beside its build directory. */
int guest_module(const char *arguments)
{
	const char *build = "$(readlink /lib/modules/$(uname -r)/build)";

	return system(text("modprobe -q -d $(dirname %s)/root %s", build, arguments));
}
