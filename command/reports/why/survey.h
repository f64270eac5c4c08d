/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The second step of why: classifying. A survey is the interpretation of one snapshot: its threads,
 * what each of them waits for, and who can end that wait. Like the snapshot, it works out only what
 * it is asked for. Whether anyone is stuck is decided in findings.h.
 *
 * A survey owns its snapshot, and every process, thread and wait that these functions return.
 */
#ifndef SURVEY_H
#define SURVEY_H

#include "model/states.h"
#include "names/languages.h"
#include "snapshot.h"

/* A thread, process or wait in the graph of deadlock.c. It can move if any that it needs can. */
struct node {
	GSList *dependents;	/* the nodes that need this one */
	bool is_reached;	/* it is in the graph */
	bool can_move;
};

struct why_process {
	struct node node;
	pid_t pid;
	GPtrArray *threads;	/* the main thread comes first */
	GHashTable *by_own_id;	/* the same, by their ids in their own pid namespace */
	bool has_events;	/* those of its threads that sleep have their events */

	/* What its runtime says; see runtime.c. */
	bool lists_tasks;	/* the user has asked about it */
	bool has_accounts;
	enum sysbeauty_language language;
	struct json_object *runtime;	/* the reader's answer, or NULL */
	char *lack;		/* display text for what could not be read, or NULL */
	GPtrArray *tasks;	/* of struct why_tasks, suspicious ones first; NULL unless listed */
	bool seems_deadlocked;	/* see ownerless.c */
};

/* Goroutines or tasks of asyncio that wait in the same way, at the same place. */
struct why_tasks {
	__u64 count;
	GPtrArray *names;	/* of the first few */
	GArray *objects;	/* the addresses of the first few locks or channels */
	bool has_more_objects;
	struct stack *callers;	/* or NULL */
	struct why_wait *wait;	/* its remark is the runtime's word for their state */
	size_t rank;
	__u64 sum;		/* of each one's name, object and way of waiting */
	size_t nr_unlisted;	/* fds that are not among those that the wait has polled */
};

struct why_thread {
	struct node node;
	struct why_process *process;
	pid_t tid;
	struct thread id;		/* with the host's ids, as lines have it */
	const struct task_status *status;
	struct event *event;		/* its entry in blocked, or NULL */
	struct account *account;	/* or NULL */
	struct why_wait *wait;		/* NULL until wait_of() has been called */
	struct why_thread *pi_waiter;	/* a thread that waits for a PI mutex that this one holds */
	struct stack *runs_at;		/* the callers of a thread that is awake, or NULL */
	bool expects_timer;		/* the signal of its own timer will interrupt its call */
};

/* Someone who can end a wait: one thread, or any thread of a process. */
struct other {
	struct why_process *process;
	struct why_thread *thread;	/* NULL for any */
};

/* What one or more threads wait for. */
struct why_wait {
	struct node node;
	enum state kind;
	GArray *others;		/* of struct other: those who can end it, and are followed */
	GHashTable *processes;	/* the set of their processes, or NULL if there is none */
	GSList *sharers;	/* processes that could end it too, but are not shown */
	struct thread absent;	/* an owner that cannot be followed; if none, its tid is 0 */
	GArray *polled;		/* of struct polled, or NULL if there is none */
	bool is_closed;		/* only @others, @sharers or a signal can end it */
	bool has_lost_someone;	/* one of them has gone, and may have been about to end it */
	bool is_likely;		/* @others is a guess */
	bool relies_on_fds;	/* @others is complete only if every fd was seen */
	bool may_end_unseen;	/* something that we cannot see may end it */
	bool shows_siblings;	/* one of the other threads of the process is likely the cause */
	bool is_idle;		/* it is only a wait for work */
	bool is_untimed;	/* it is on a futex, with no time-out */
	bool is_ownerless;	/* the same, for a lock of one process that records no owner */
	bool retries;		/* the thread wakes up now and then, only to wait again */

	/* Display text. */
	const char *lead;	/* the words before each of @others */
	char *lock;		/* its name in a cycle, or NULL */
	char *remark;		/* or NULL */
	char *what;		/* the object of a state that the classifier has found, or NULL */
	const char *slept_in;	/* for ON_KERNEL, the kernel's functions with spaces between them */
};

struct polled {
	char *fd;			/* display text */
	const struct open_file *file;
	const struct why_wait *ends;	/* the wait for its other end, or NULL if it has none */
};

struct survey {
	struct snapshot *snapshot;
	enum pass pass;
	__u64 began;
	GPtrArray *processes;	/* in the order in which they were found */
	GPtrArray *waits;
	GHashTable *by_pid, *by_tid, *shared_waits;
	unsigned int nr_readings;	/* of blocked */
	unsigned int watched_ms;	/* for attempts at file locks */
	bool has_all_events;
	GArray *activities;	/* of struct activity, or NULL; they own what threads point to */
	GPtrArray *reached;	/* the threads that are in the graph of deadlock.c */

	/* Indexes of the snapshot. Each is NULL until it is needed. */
	GHashTable *families;		/* children.c */
	GHashTable *requests, *holdings;	/* file_locks.c */
	struct fd_index *fds;		/* fd_index.c */
};

/* survey.c */
struct survey *survey_create(struct snapshot_source *source, enum pass pass);
void survey_destroy(struct survey *survey);
void survey_whole_machine(struct survey *survey);
struct why_process *process_at(struct survey *survey, pid_t pid);
struct why_thread *thread_at(struct survey *survey, pid_t tid);
struct why_thread *thread_with_host_id(struct survey *survey, pid_t host);
void attach_events(struct survey *survey, struct why_process *process);
const char *kernel_stack(struct survey *survey, const struct why_thread *thread);
GHashTable *create_list_index(void);
void add_to_index(GHashTable *index, char *key, const void *element);
const GPtrArray *list_in_index(GHashTable *index, char *key);

/* Returns the thread if the survey has already met it, and otherwise NULL. */
static inline struct why_thread *known_thread(const struct survey *survey, pid_t tid)
{
	return g_hash_table_lookup(survey->by_tid, GINT_TO_POINTER(tid));
}

static inline struct why_thread *main_thread(const struct why_process *process)
{
	return process->threads->pdata[0];
}

/* Returns the call in which the thread sleeps, or NULL. */
static inline const struct call *call_of(const struct why_thread *thread)
{
	return thread->event && thread->event->type == EVENT_CALL ? &thread->event->call : NULL;
}

static inline bool is_paused(const struct why_thread *thread)
{
	return thread->event && thread->event->type == EVENT_PAUSE;
}

/* Returns @size bytes of the thread's memory, or NULL if they cannot be read. */
static inline const void *memory_at(struct survey *survey, const struct why_thread *thread,
				    __u64 address, unsigned int size)
{
	return fact_pointer(survey->snapshot, FACT_MEMORY, .pid = thread->process->pid,
			    .tid = thread->tid, .address = address, .size = size);
}

/* Returns the thread of @process that has @own_id in its pid namespace, or NULL. */
static inline struct why_thread *sibling_in(const struct why_process *process, pid_t own_id)
{
	return g_hash_table_lookup(process->by_own_id, GINT_TO_POINTER(own_id));
}

/* Returns what tells apart the locks for which threads sleep on futexes. */
static inline __u64 lock_address_of(const struct why_thread *thread)
{
	const struct call *call = call_of(thread);

	return call->lock ? call->lock->address : call->registers[0];
}

/* wait.c */
struct why_wait *new_wait(struct survey *survey, enum state kind, const char *lead);
struct why_wait *remarked_wait(struct survey *survey, enum state kind, const char *remark);
struct why_wait *shared_wait(struct survey *survey, char *key, enum state kind, bool *is_new);
void wait_destroy(void *pointer);
void add_process(struct why_wait *wait, struct why_process *process);
void add_thread(struct why_wait *wait, struct why_thread *thread);
void add_sharer(struct why_wait *wait, struct why_process *process);
bool waits_for_process(const struct why_wait *wait, const struct why_process *process);

static inline const struct other *other_at(const struct why_wait *wait, size_t index)
{
	return &g_array_index(wait->others, struct other, index);
}

/* fd_index.c. The lists are of const struct open_fd. */
const GPtrArray *fds_of_same_file(struct survey *survey, const struct open_file *file);
const GPtrArray *fds_of_peer(struct survey *survey, const struct open_file *socket,
			     bool *is_listener);
const GPtrArray *fds_of_process(struct survey *survey, pid_t pid);
const GPtrArray *fds_of_fuse_servers(struct survey *survey);
const GPtrArray *fds_bound_to(struct survey *survey, const struct open_file *sender,
			      const char *name);
bool may_have_missed_fds(struct survey *survey);
bool uses_io_uring(const struct survey *survey, pid_t pid);
void fd_index_destroy(struct fd_index *index);

/* classify.c */
struct why_wait *wait_of(struct survey *survey, struct why_thread *thread);
void classify_awake_threads(struct survey *survey, struct snapshot_source *source);
struct stack *callers_of(struct snapshot *snapshot, const struct why_thread *thread);

/* runtime.c */
void attach_accounts(struct survey *survey, struct why_process *process);

/* tasks.c */
bool is_for_requests(struct survey *survey, pid_t pid, const struct open_file *socket);
void classify_tasks(struct survey *survey, struct why_process *process);

/* What those two share with futex.c, files.c and polls.c. */
bool may_time_out(const struct call *call);
const char *lead_of_holder(enum state kind);
struct why_wait *wait_on_file(struct survey *survey, const struct described_fd *fd, bool is_input);
bool add_polled(struct survey *survey, struct why_wait *wait, pid_t tid, int number);

/* in_kernel.c */
void blame_memory(struct survey *survey, const struct why_thread *thread, struct why_wait *wait);
struct why_wait *wait_in_kernel(struct survey *survey, const struct why_thread *thread);

/* Each of the rest takes a thread that is in a call. It returns NULL for a wait of another kind. */

/* futex.c and runtime.c */
struct why_wait *wait_in_runtime(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_between_tries(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_on_futex(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_in_pause(struct survey *survey, struct why_thread *thread);

/* files.c */
struct why_wait *wait_on_fd(struct survey *survey, struct why_thread *thread, bool is_input);
struct why_wait *wait_to_splice(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_in_ioctl(struct survey *survey, struct why_thread *thread);

/* polls.c */
struct why_wait *wait_for_completions(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_on_poll(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_on_epoll(struct survey *survey, struct why_thread *thread);

/* ipc.c */
const char *semaphore_name(struct survey *survey, const struct why_thread *thread);
struct why_wait *wait_on_semaphore_set(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_on_posix_semaphore(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_on_message_queue(struct survey *survey, struct why_thread *thread);

/* file_locks.c */
struct why_wait *wait_between_attempts(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_on_file_lock(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_on_lease(struct survey *survey, struct why_thread *thread);

/* children.c */
struct why_wait *wait_on_children(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_on_vfork(struct survey *survey, struct why_thread *thread);
struct why_wait *wait_on_signal(struct survey *survey, struct why_thread *thread);

#endif
