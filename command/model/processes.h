/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes that events are about. An id can be used again, so a process is an object that
 * lasts from its first event to its exit, or to a fork that gives its id to another. It is freed
 * when it has ended and nothing holds a reference.
 *
 * The module's filters can hide exits. So when the table has grown, it forgets the processes that
 * nothing refers to. One that is still alive then gets a new object at its next event.
 */
#ifndef PROCESSES_H
#define PROCESSES_H

#include "events/event.h"

/* The variable that holds Python's GIL. */
#define PYTHON_STATE	"_PyRuntime"

struct process {
	pid_t pid;
	char name[COMM_SIZE];	/* its main thread's latest; "" if that has not been seen */
	__u64 first_seen;
	__u64 nr_events;	/* the present one included */
	unsigned int nr_execs;	/* each gives its addresses another meaning */
	__u64 python_state;	/* the address of PYTHON_STATE, if its size is not 0 */
	__u64 python_state_size;	/* up to the last futex that was seen in it */
	struct epolls *epolls;	/* NULL unless model/epolls.c has learnt something */
	unsigned int references;
};

struct processes *processes_create(void);
void processes_destroy(struct processes *processes);
struct process *processes_take(struct processes *processes, const struct event *event);
struct process *process_with_id(struct processes *processes, pid_t pid, __u64 time);
bool changes_a_lifetime(const struct event *event);
void processes_forget_all(struct processes *processes);
struct process *process_ref(struct process *process);
void process_unref(struct process *process);

#endif
