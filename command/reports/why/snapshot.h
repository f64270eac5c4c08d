/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The first step of why: a snapshot of the machine. It is a table of queries and their answers, all
 * of them plain data. It does not interpret them; that is the job of survey.h.
 *
 * Reading everything would cost too much, so a snapshot starts empty. It passes each query to its
 * source when that is first asked, and gives the same answer from then on. The source is either the
 * running machine or saved data, and the later steps cannot tell which.
 *
 * Ids are those of our pid namespace, except in events and where they are called host ids.
 */
#ifndef SNAPSHOT_H
#define SNAPSHOT_H

#include "model/retries.h"
#include "system/system.h"

/*
 * What can be asked. Each comment names the members of struct query that matter, and then the type
 * of the answer's elements. An answer is empty if its subject has gone or cannot be read.
 */
enum fact {
	FACT_OBSERVER,		/* none: struct observer */
	FACT_PROCESSES,		/* none: pid_t */
	FACT_THREADS,		/* pid: pid_t, the main thread first */
	FACT_STATUS,		/* tid: struct task_status */
	FACT_FINAL_STATUS,	/* the same, but asked only after all waits have been found */
	FACT_HOST_ID,		/* tid: pid_t */
	FACT_LOCAL_ID,		/* tid, which is a host id: pid_t */
	FACT_SLEEPERS,		/* pid, or 0 for all processes: struct sleeper */
	FACT_KERNEL_STACK,	/* pid, tid: char, as kernel_functions_of() returns it */
	FACT_MEMORY,		/* pid, tid, address, size: char */
	FACT_ROBUST_LIST,	/* pid, tid: __u64 */
	FACT_LOCK_HOLDER,	/* tid, address, and the id in the lock as other: pid_t */
	FACT_TIMER_SIGNAL,	/* pid: bool, as expects_timer_signal() returns it */
	FACT_SHARES,		/* tid, other, resource, fd, other_fd, as for kcmp(2): bool */
	FACT_OPEN_FDS,		/* none: struct open_fd */
	FACT_FD,		/* tid, fd: struct described_fd */
	FACT_EPOLL_FDS,		/* tid, fd: int, or -1 for a file that its fd no longer names */
	FACT_QUEUED_FDS,	/* tid, fd: bool, as has_queued_fds() returns it */
	FACT_MOUNT_POINT,	/* tid, fd: char */
	FACT_FILE_LOCKS,	/* none: struct file_lock */
	FACT_HELD_LOCKS,	/* tid, fd: struct file_lock */
	FACT_MEMORY_LIMIT,	/* tid: char, as memory_limit_of() returns it */
	FACT_OVER_MEMORY_HIGH,	/* tid: bool */
	FACT_RUNTIME,		/* pid: char, the reader's JSON of its threads and language */
	FACT_RUNTIME_AND_TASKS,	/* the same */
	FACT_COMMAND,		/* pid: char, as command_line_of() returns it */
	FACT_PID_NAMESPACE,	/* pid: __u64 */
	FACT_MOUNT_NAMESPACE,	/* the same */
	FACT_IPC_OBJECT,	/* tid, the id as fd, a semaphore or -1 as other_fd: ipc_object */
	FACT_SEMAPHORE_NAME,	/* pid, address: char */
	FACT_BUSIEST_WRITER,	/* the waiter as pid, a device as address: pid_t */
	FACT_REFUSED_LOCK,	/* tid, and as size the milliseconds to watch for: struct sleeper */
	NR_FACTS,
};

/* Members that do not matter are 0. Queries are compared as bytes, so there must be no padding. */
struct query {
	enum fact fact;
	pid_t pid, tid, other;
	int fd, other_fd;
	int resource;
	unsigned int size;
	__u64 address;
};

/* The process that takes the snapshot. */
struct observer {
	pid_t pid;
	bool sees_all;		/* it is in the first pid namespace */
};

/* A thread that the module lists in blocked. */
struct sleeper {
	pid_t tid;
	struct event *event;	/* a call or a pause, which the answer owns */
};

/* The members are those of struct sysbeauty_fd_details. */
struct open_file {
	__u64 device, inode;
	__u32 tag, mode, flags, network;
	enum sysbeauty_fd_kind kind;
	struct sysbeauty_socket_end local, remote;
};

/* An fd that can end a wait: one that has a kind, a pipe or socket, or a file with locks. */
struct open_fd {
	pid_t pid, tid;
	int fd;
	struct open_file file;
};

struct described_fd {
	struct open_file file;
	__u32 unread, unacknowledged;
	char text[SYSBEAUTY_TEXT_MAX];	/* display text */
};

/* What a thread that was awake did for most of a moment. It owns what it points to. */
struct activity {
	pid_t tid;
	enum state on;
	char *what;		/* or NULL */
	struct stack *callers;	/* with names, or NULL */
};

/* A run takes up to three snapshots, in this order. */
enum pass {
	PASS_MACHINE,		/* a look at all processes, whose events need no callers */
	PASS_FIRST,
	PASS_SECOND,		/* to confirm a deadlock */
};

/* An uninterruptible sleep counts as long if it lasts for this time. */
#define LONG_SLEEP_NS	NSEC_PER_SEC

/* An implementation embeds this in a struct of its own. */
struct snapshot_source {
	/* Appends the elements of the answer to @answer. */
	void (*collect)(struct snapshot_source *source, enum pass pass, const struct query *query,
			GArray *answer);
	/* Gives the event's callers their names. It is NULL if they already have them. */
	void (*name_callers)(const struct event *event);
	/* Returns once LONG_SLEEP_NS has passed since @began. It may be NULL. */
	void (*outlast_short_sleeps)(__u64 began);
	/* Appends a struct activity for each of @tids, if it can. It may be NULL. */
	void (*watch)(const GArray *tids, GArray *activities);
};

/* activity.c */
void watch_awake_threads(const GArray *tids, GArray *activities);

/* attempts.c */
void watch_for_refused_lock(pid_t tid, unsigned int ms, GArray *answer);

/* collect.c: the running machine. The instance must exist. */
struct snapshot_source *live_source_create(void);
void live_source_destroy(struct snapshot_source *source);

/* snapshot.c. All that these return lasts as long as the snapshot. */
struct snapshot *snapshot_create(struct snapshot_source *source, enum pass pass);
void snapshot_destroy(struct snapshot *snapshot);
const GArray *snapshot_answer(struct snapshot *snapshot, const struct query *query);
const void *snapshot_first(struct snapshot *snapshot, const struct query *query);
struct stack *snapshot_callers(struct snapshot *snapshot, const struct event *event);

/* These take the members of a query, as in fact_list(snapshot, FACT_THREADS, .pid = pid). */
#define QUERY(...)			(&(const struct query){ .fact = __VA_ARGS__ })
#define fact_list(snapshot, ...)	snapshot_answer(snapshot, QUERY(__VA_ARGS__))
/* Returns the first element, or NULL. An answer of char is a string. */
#define fact_pointer(snapshot, ...)	snapshot_first(snapshot, QUERY(__VA_ARGS__))
/* Returns the first element, or 0. */
#define fact_value(type, snapshot, ...) \
	(*(const type *)(fact_pointer(snapshot, __VA_ARGS__) ?: (const type[]) { 0 }))

static inline const char *command_of(struct snapshot *snapshot, pid_t pid)
{
	return fact_pointer(snapshot, FACT_COMMAND, .pid = pid);
}

#endif
