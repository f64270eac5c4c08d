/* SPDX-License-Identifier: GPL-2.0 */
/* A question that is asked in a thread of its own, with a time-out. This is private to system/. */
#ifndef JOB_H
#define JOB_H

#include "system.h"

/* The arguments and the results of one question. */
struct job {
	pid_t tid;
	bool has_succeeded;
	union {
		struct {
			__u64 address;
			size_t size;
			char bytes[MEMORY_READ_MAX];
		} memory;
		struct {
			pid_t other;
			int what, fd, other_fd;
			long order;
		} kcmp;
		unsigned long robust_list;
		char *stack;
		struct {
			const char *name;
			char *text;
		} file;
		struct {
			int id, semaphore;
			struct ipc_object object;
		} ipc;
		__u64 inode;
		int fds[2];
	};
};

/* The lock of a process that a job may have to wait for. */
enum obstacle { EXEC_LOCK, MMAP_LOCK, NR_OBSTACLES };

bool run_with_timeout(pid_t pid, enum obstacle obstacle, void *(*work)(void *job), struct job *job);

/* Opens a file in the directory of the job's thread, for reading. */
static inline int open_in_proc(const struct job *job, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", job->tid, name);

	return open(path, O_RDONLY | O_CLOEXEC);
}

#endif
