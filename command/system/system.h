/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What /proc and the module know about processes now. Ids are those of our /proc. No function here
 * calls into a file system, which might hang, and those that can block on a lock of the process
 * have a time-out. The caller frees the arrays and strings that they return.
 */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "kernel/instance.h"

/* fds.c */
struct epoll_item {
	int fd;
	__u64 data;
	char *text;	/* as a line shows the fd; NULL if the fd now stands for another file */
	__u64 socket;	/* its inode, if it is a socket; otherwise 0 */
};

GArray *fds_of(pid_t tid);
GArray *epoll_items(pid_t tid, int fd);
bool has_queued_fds(pid_t tid, int fd);
char *mount_point_of(pid_t tid, int fd);

/* cgroups.c */
const char *cpu_limit_of(const char *path);
const char *memory_limit_of(const char *path);
char *cgroup_of(pid_t pid);
bool is_over_memory_high(pid_t pid);

/* locks.c */
enum lock_class { CLASS_OTHER, CLASS_FLOCK, CLASS_POSIX, CLASS_OFD, CLASS_LEASE };

/* A line of /proc/locks, or of a file's fdinfo. */
struct file_lock {
	enum lock_class class;
	bool is_waiting, is_exclusive;
	pid_t pid;		/* -1 for an OFD lock */
	__u64 device, inode, start, end;
	pid_t blocker;		/* if it is waiting, the pid of the lock that it is listed under */
};

GArray *all_file_locks(void);
GArray *file_locks_of(pid_t tid, int fd);

/* task.c */
#define NAMESPACES_MAX	33

struct task_status {
	char comm[16], state;
	pid_t pid, parent, tracer;
	uid_t uid;		/* the real one */
	pid_t own_id;		/* its id in its own pid namespace */
	/* Its id and process group in each namespace, from ours down to its own at @depth. */
	pid_t ids[NAMESPACES_MAX], groups[NAMESPACES_MAX];
	unsigned int depth;
	bool has_memory;
	bool is_dumping;	/* its process is writing a core dump */
	bool has_handlers;	/* for signals that could come from outside */
	__u64 caught;		/* the signals that have a handler; bit 0 is signal 1 */
	__u64 switches;
};

GArray *threads_of(pid_t pid);
bool read_task_status(pid_t tid, struct task_status *status);
bool has_lived_since(pid_t tid, __u64 time);
bool expects_timer_signal(const struct task_status *status);

/* ipc.c. Of a semaphore, only the last process to change it is known. */
struct ipc_object {
	key_t key;
	int value;		/* or the number of messages */
	pid_t last_to_add, last_to_take;
};

bool read_ipc_object(pid_t tid, int id, int semaphore, struct ipc_object *object);
char *semaphore_file_at(pid_t pid, __u64 address);

/* catches.c */
void read_catches(__u64 *counts);
void count_catch(unsigned int trigger);

/* writers.c */
pid_t busiest_writer_to(__u64 device, pid_t waiter);

/* blocking.c */
#define MEMORY_READ_MAX	64

enum likeness { NOT_KNOWN_IF_SAME, SAME, DIFFERENT };

bool read_memory(pid_t pid, pid_t tid, __u64 address, void *to, size_t size);
bool open_memory(pid_t pid, int *fds);
__u64 robust_list_of(pid_t pid, pid_t tid);
char *read_in_time(pid_t pid, const char *name);
char *maps_of(pid_t pid);
char *command_line_of(pid_t pid);
__u64 namespace_of(pid_t pid, const char *kind);
char *kernel_functions_of(pid_t pid, pid_t tid);
enum likeness compare_resources(pid_t a, pid_t b, int what, int fd_a, int fd_b);

#endif
