/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What /proc and the module know about processes now. Ids are those of our /proc. Nothing here
 * asks a file system, and what can wait for a process's locks has a time limit.
 */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "kernel/instance.h"

/* fds.c */
struct epoll_item {
	int fd;
	__u64 data;
	char *text;	/* as in a line; NULL if that number is another file by now */
	__u64 socket;	/* its inode, if it is a socket; otherwise 0 */
};

/* An fd of some process. */
struct open_fd {
	pid_t pid, tid;
	int fd;
	unsigned int flags;
};

struct open_fds {
	struct open_fd *fds;
	size_t count;
};

/* All fds of the machine that another process could be waiting for. */
struct fd_index {
	struct map by_key;
	bool is_built;
	bool has_fds_in_flight;
	struct open_fds unix_sockets;
	struct map with_io_uring;	/* processes, by pid */
};

GArray *fds_of(pid_t tid);
GArray *epoll_items(pid_t tid, int fd);
const struct open_fds *fds_of_same_file(struct fd_index *index, const struct sysbeauty_fd *file);
const struct open_fds *fds_of_peer(struct fd_index *index, const struct sysbeauty_fd *socket,
				   bool *is_listener);
bool has_fds_in_flight(struct fd_index *index);
bool uses_io_uring(const struct fd_index *index, pid_t pid);

/* locks.c: a line of /proc/locks, or of a file's fdinfo. */
struct file_lock {
	char class[8];		/* FLOCK, POSIX, OFDLCK, LEASE or DELEG */
	bool is_waiting, is_exclusive;
	pid_t pid;		/* -1 for an OFD lock */
	__u64 device, inode, start, end;
	pid_t blocker;		/* of one that waits: the pid on the line that it is under */
};

struct file_lock *all_file_locks(size_t *count);
struct file_lock *file_locks_of(pid_t tid, int fd, size_t *count);
bool locks_conflict(const struct file_lock *a, const struct file_lock *b);

/* task.c */
#define NAMESPACES_MAX	33

struct task_status {
	char comm[16], state;
	pid_t pid, parent, tracer;
	pid_t own_id;		/* as its own pid namespace numbers it */
	/* Its id and process group in each namespace, from ours down to its own at @depth. */
	pid_t ids[NAMESPACES_MAX], groups[NAMESPACES_MAX];
	unsigned int depth;
	bool has_memory;
	bool has_handlers;	/* for signals that could come from outside */
	__u64 caught;		/* the signals that have a handler; bit 0 is signal 1 */
	__u64 switches;
};

pid_t *threads_of(pid_t pid, size_t *count);
bool read_task_status(pid_t tid, struct task_status *status);
bool read_memory(pid_t pid, pid_t tid, __u64 address, void *to, size_t size);
char *kernel_functions_of(pid_t pid, pid_t tid);
__u64 robust_list_of(pid_t pid, pid_t tid);
char *mount_point_of(pid_t tid, int fd);
bool has_lived_since(pid_t tid, __u64 time);
bool expects_timer_signal(const struct task_status *status);

enum likeness { NOT_KNOWN_IF_SAME, SAME, DIFFERENT };

enum likeness compare_resources(pid_t a, pid_t b, int what, int fd_a, int fd_b);

static inline bool is_same(pid_t a, pid_t b, int what, int fd_a, int fd_b)
{
	return compare_resources(a, b, what, fd_a, fd_b) == SAME;
}

#endif
