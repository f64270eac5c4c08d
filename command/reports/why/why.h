/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A survey is one look at the machine: threads, what each waits for, and who can end that. It
 * finds out only what it is asked. The command ends after three at most, so none is freed.
 */
#ifndef WHY_H
#define WHY_H

#include "reports/kinds.h"
#include "system/system.h"

/* A thread, a process, or something waited for. It can move if any node that it needs can. */
struct node {
	struct node **dependents;
	size_t nr_dependents;
	bool can_move;
};

struct process {
	struct node node;
	pid_t pid, host_pid;
	struct waiter **threads;
	size_t nr_threads;
	struct map by_own_id;
	bool was_read, is_reached, is_shown;
};

/* One who can end a wait: a single thread, or any thread of a process. */
struct other {
	struct process *process;
	struct waiter *thread;	/* NULL for any */
};

/* What one or more threads wait for. */
struct wait {
	struct node node;
	const char *on;		/* as in JSON */
	const char *lead;	/* the words before each of @others */
	char *lock;		/* its name in a cycle */
	char *remark;		/* or NULL */
	struct thread absent;	/* an owner that cannot be followed */
	struct other *others;	/* those to follow */
	size_t nr_others;
	struct map known;	/* the same, by process */
	struct process **sharers;	/* these could end it too, and are not shown */
	size_t nr_sharers;
	bool is_likely;
	bool is_closed;		/* nothing else can end it, but for a signal */
	bool is_by_fds;		/* so it is closed only if all fds were seen */
	bool may_end_unseen;	/* by something that we cannot see, so a cycle is only likely */
	bool shows_siblings;
	bool is_reached, is_shown;
	struct polled *polled;
	size_t nr_polled;
};

struct polled {
	char *fd;
	const struct wait *ends;	/* NULL if it has no other end */
};

struct waiter {
	struct node node;
	struct process *process;
	pid_t tid;
	struct thread id;	/* as lines have it */
	struct task_status status;
	struct event *event;	/* its line in blocked, or NULL */
	struct wait *wait;	/* NULL until wait_of() */
	char *slept_in;		/* NULL until it is needed */
	struct waiter *pi_waiter;	/* one that waits for a PI mutex of this one's */
	struct waiter *next;	/* in a cycle */
	__u64 robust_list;	/* its address, once that has been asked for */
	size_t walk;
	bool expects_timer;	/* whose signal will interrupt its call */
	bool is_reached, is_shown;
};

struct survey {
	struct map processes, threads, waits, families, requests, holdings;
	struct fd_index fds;
	size_t nr_read;
	bool has_requests, has_read_all, has_families, has_callers;
	struct waiter **reached;
	size_t nr_reached;
};

/* survey.c */
struct survey *survey_create(bool has_callers);
void survey_read_all(struct survey *survey);
struct process *process_at(struct survey *survey, pid_t pid);
struct waiter *thread_at(struct survey *survey, pid_t tid);
void read_calls_of(struct survey *survey, struct process *process);
const char *slept_in(struct waiter *thread);
struct wait *new_wait(const char *on, const char *lead);
struct wait *shared_wait(struct survey *survey, const char *key, const char *on, bool *is_new);
void add_other(struct wait *wait, struct process *process, struct waiter *thread);

/* waits.c. The others return NULL if the call turns out to be no wait of their kind. */
struct wait *wait_of(struct survey *survey, struct waiter *thread);
/* futex.c */
struct wait *wait_on_futex(struct survey *survey, struct waiter *thread);
struct wait *wait_in_pause(struct survey *survey, struct waiter *thread);
/* files.c */
struct wait *wait_on_input(struct survey *survey, struct waiter *thread);
struct wait *wait_on_output(struct survey *survey, struct waiter *thread);
struct wait *wait_on_poll(struct survey *survey, struct waiter *thread);
/* file_locks.c */
struct wait *wait_on_file_lock(struct survey *survey, struct waiter *thread);
struct wait *wait_on_lease(struct survey *survey, struct waiter *thread);
/* children.c */
struct wait *wait_on_children(struct survey *survey, struct waiter *thread);
struct wait *wait_on_vfork(struct survey *survey, struct waiter *thread);
struct wait *wait_on_signal(struct survey *survey, struct waiter *thread);

/* deadlock.c */
void reach_from(struct survey *survey, struct process *process);
bool find_stuck(struct survey *survey, struct survey *earlier);
struct waiter **find_cycles(struct survey *survey, size_t *count);

/* show.c */
void show_process(struct process *process);
void show_thread(struct waiter *thread);
void show_cycle(struct survey *survey, const struct waiter *first);

#endif
