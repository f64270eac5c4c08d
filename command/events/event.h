/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The event, which every source yields and every report takes. It has a field for all that an
 * analysis needs. Its display text is only for showing, and must never be searched.
 *
 * An event borrows all that it points to from its source, until that yields the next one;
 * event_copy() makes one that lasts. Strings have the escapes of lines unless they are called
 * bytes. Display text also has the marks of shared/stream.h, which formats/text.c removes.
 */
#ifndef EVENT_H
#define EVENT_H

#include "name.h"
#include "shared/context.h"
#include "shared/stream.h"
#include "stack.h"

/* A thread's name has 15 bytes, and each takes at most four when it is escaped. */
#define COMM_SIZE	64
#define NR_REGISTERS	6

enum event_type {
	EVENT_CALL,
	EVENT_SIGNAL,
	EVENT_EXIT,
	EVENT_PAUSE,
	EVENT_SLEEP,	/* time off the CPU, asleep or not */
	EVENT_SAMPLE,
	EVENT_GAP,
	/* The remaining types do not belong to a thread. */
	EVENT_LOSS,
	EVENT_DEADLOCK,
	EVENT_REMARK,
	/* These never reach a report. */
	EVENT_LINES,
	EVENT_HEADER,
	EVENT_END,
};

/* Ids are the host's. One that is not known is 0, and a name that is not known is "". */
struct thread {
	pid_t pid;
	pid_t tid;
	char comm[COMM_SIZE];
};

/* Another thread that has a part in an event. */
struct party {
	struct thread thread;
	__u32 flags;		/* SYSBEAUTY_LIKELY and SYSBEAUTY_PARTY_* */
	__u64 time;		/* when a waker woke the caller */
};

/* Returns the kind of the kernel's lock that @owner, which may be NULL, holds; or 0. */
static inline enum sysbeauty_kernel_lock kernel_lock_of(const struct party *owner)
{
	__u8 kind = owner ? owner->flags >> SYSBEAUTY_KERNEL_LOCK_SHIFT : 0;

	return kind < SYSBEAUTY_NR_KERNEL_LOCKS ? kind : SYSBEAUTY_OTHER_LOCK;
}

static inline const char *kernel_lock_name(enum sysbeauty_kernel_lock kind)
{
	return ((const char *const[])SYSBEAUTY_KERNEL_LOCK_NAMES)[kind];
}

/* Strings that follow each other, each with its NUL. */
struct strings {
	const char *start;
	size_t size;
};

#define for_each_string(string, strings) \
	for ((string) = (strings).start; (string) && (string) < (strings).start + (strings).size; \
	     (string) += strlen(string) + 1)

struct futex {
	__u64 address;
	const char *symbol;	/* of the object that holds it, or NULL */
	__u64 offset;		/* from the start of that */
};

#define NR_LOCK_KINDS	(SYSBEAUTY_LOCK_SLEEP + 1)

/* The lock of a language's runtime for which a futex stands; see struct sysbeauty_lock. */
struct runtime_lock {
	__u64 address;
	__u64 since;
	enum sysbeauty_lock_kind kind;
	bool is_likely;
	bool retries;		/* its waiters wake up now and then, only to wait again */
	const char *what;	/* or NULL, like the next */
	const char *class;
};

/* A file, a path or a socket's address that a call used; see struct sysbeauty_file. */
struct file_use {
	enum sysbeauty_file_kind kind;
	int fd;
	unsigned int argument;
	unsigned int flags;
	__u64 id, peer;
	const char *names[2];	/* as bytes; "" if there is none */
};

/* A list that an exec has passed on. Its strings are bytes. */
struct exec_list {
	struct strings strings;
	bool is_known;
	bool is_cut;
};

struct exec {
	struct exec_list argv;
	struct exec_list variables;	/* each is NAME, or NAME=VALUE if values were recorded */
};

/*
 * A sleep and a sample have this too, with the name NULL outside calls. They have the times, the
 * waker, the registers, and only the arguments that are waited on. A gap has only the times.
 */
struct call {
	const struct name *name;
	const struct name *operation;	/* of futex() or ioctl(), or NULL */
	const struct name *error;	/* NULL unless it has failed */
	const struct name *resumed;	/* by restart_syscall(), or NULL */
	__u32 flags;			/* SYSBEAUTY_CALL_* */
	int number;			/* if the name is SYSBEAUTY_UNNAMED_CALL */
	__u64 registers[NR_REGISTERS];	/* 0 if they are not known */
	__s64 result;

	/*
	 * The time that it slept on a futex or, if it began before tracing, the time that we saw.
	 */
	bool has_waited;
	__u64 waited;
	bool has_slept;
	__u64 asleep;
	__u64 runnable;
	const struct party *waker;	/* NULL if there is none, like the next */
	const struct party *owner;
	const struct party *woken;
	size_t nr_woken;
	const struct runtime_lock *lock;	/* or NULL */
	pid_t child;			/* the process that it has started, or 0 */
	int socket_error;		/* what getsockopt(SO_ERROR) gave; with DETAIL_FILES */

	/* With DETAIL_FUTEXES. */
	const struct futex *futexes;
	size_t nr_futexes;

	/* With DETAIL_FILES. Epoll's calls have these with DETAIL_TEXT too. */
	const struct file_use *files;
	size_t nr_files;
	const __u64 *epoll_data;
	size_t nr_epoll_data;
	const struct sysbeauty_file_lock *file_lock;	/* or NULL, like the next two */
	const struct sysbeauty_file_status *file_status;
	const struct exec *exec;

	/* Display text, with DETAIL_TEXT. One that the call lacks is NULL. */
	struct strings arguments;	/* a name and a value for each */
	const char *result_text;
	const char *program;
	const char *cwd;
	const char *extack;
};

struct cgroup_limit {
	const char *path;		/* NULL if the cgroup has no part in the event */
	const char *limit;		/* a description, or NULL if it is not known */
};

/* What a sleep or a sample says of its thread's time; see struct sysbeauty_schedule. */
struct schedule {
	__u64 watched_since;
	__u64 ran_since;
	__u64 throttled;
	__u32 flags;			/* of enum sysbeauty_sleep_flag */
	enum sysbeauty_waker woken_by;
	struct thread rival;
	const char *job;		/* or NULL */
	struct cgroup_limit cpu, memory;
};

struct signal_event {
	int number;
	const char *name;		/* display text, like the next */
	const char *info;
};

struct exit_event {
	int status;			/* as wait() gives it */
	const char *signal;		/* display text, if one has killed it */
};

struct pause_event {
	enum sysbeauty_pause kind;
	const struct party *tracer;	/* or NULL */
	const char *reason;		/* display text */
};

struct loss_event {
	__u64 count;
	const char *what;		/* NULL for events of one CPU's ring */
};

struct cycle_link {
	struct thread thread;
	const char *lock;
};

struct deadlock_event {
	const struct cycle_link *cycle;
	size_t length;
	bool is_likely;
};

/* Its event has a time, and most have a thread; see enum sysbeauty_remark_kind. */
struct remark_event {
	enum sysbeauty_remark_kind kind;
	bool is_likely;
	struct thread other;
	const char *text;		/* display text */
};

#define NR_REMARK_KINDS	(SYSBEAUTY_REMARK_WHY_JSON + 1)

/* What a recording begins with. */
struct header {
	unsigned int version;
	const char *release;		/* ours; it may be NULL, like the next */
	const char *kernel;
	struct strings filters;		/* a name and a value for each */
	bool has_end;			/* so it was cut short if it has no EVENT_END */
};

/* The calls that a report has not seen; docs/files.md explains the first three under stats. */
struct losses {
	__u64 lost;
	__u64 unjudged;
	__u64 untracked;
	__u64 unexamined;		/* failed calls for which no cause could be sought */
	__u64 damaged;			/* parts of a recording that could not be read */
	bool is_cut;			/* a recording lacks its end */
};

/* Why a call failed, or why a process was killed. */
struct cause {
	const char *text;		/* what follows "because", or NULL if no cause is known */
	bool is_likely;
};

/* What the module has recorded for finding a cause. Only a live event has it, and no copy does. */
struct context {
	struct sysbeauty_context facts;
	const char *cgroup;		/* as bytes; "" if there is none */
};

struct event {
	enum event_type type;
	bool is_filtered_out;		/* it goes on only to the model of processes */
	int cpu;			/* -1 if it is not known */
	__u64 start;			/* on the monotonic clock */
	__u64 duration;			/* 0 if it is not known */
	__u64 wall_offset;		/* what to add to @start to get nanoseconds since 1970 */
	struct thread thread;
	struct process *process;	/* set by the model, just before a report takes it */
	struct stack *stack;		/* NULL if it has no callers */
	struct schedule *schedule;	/* of a sleep or a sample, and otherwise NULL */
	const pid_t *ancestors;		/* of its process, the parent first */
	size_t nr_ancestors;
	bool has_slept_in;
	bool is_slept_in_cut;
	struct strings slept_in;	/* the kernel's functions; "" for one that is not known */
	struct strings notes;		/* display text; not that of the callers */
	const char *added_note;		/* one that the command has worked out, or NULL */
	struct cause cause;
	const struct context *context;	/* or NULL */
	struct sysbeauty_overdue overdue;	/* its kind is 0 in all but a few live events */
	union {
		struct call call;
		struct signal_event signal;
		struct exit_event exit;
		struct pause_event pause;
		struct loss_event loss;
		struct deadlock_event deadlock;
		struct remark_event remark;
		struct strings lines;	/* that the module has written, with no NUL */
		struct header header;
		struct losses end;
	};
};

/* The parts of an event that cost time to make. A source may leave out those not asked for. */
enum detail {
	DETAIL_TEXT = 1,
	DETAIL_FUTEXES = 2,
	DETAIL_FILES = 4,
	DETAIL_ALL = 7,
};

/* The names of enum sysbeauty_pause in JSON. The list ends with NULL. */
extern const char *const pause_names[];

/* The same for enum sysbeauty_waker, and for the bits of enum sysbeauty_sleep_flag. */
#define NR_WAKER_KINDS	(SYSBEAUTY_BY_DEVICE + 1)

extern const char *const waker_names[NR_WAKER_KINDS], *const sleep_flag_names[];
extern const size_t nr_sleep_flags;

/* The same for enum sysbeauty_lock_kind and enum sysbeauty_remark_kind. */
extern const char *const remark_names[NR_REMARK_KINDS];
extern const char *const lock_kind_names[NR_LOCK_KINDS];

void rename_thread(struct thread *thread, const char *name);
struct thread thread_named(pid_t pid, pid_t tid, const char *comm);
const char *next_string(struct strings *strings);
const char *argument_text(const struct call *call, const char *name);
const struct file_use *file_in_argument(const struct call *call, unsigned int argument);
struct event *event_copy(const struct event *event);
void event_free(struct event *copy);
void keep_event(void *copies, struct event *event);
void set_schedule(struct event *event, struct schedule *schedule, __u64 asleep);

static inline bool is_of_a_thread(const struct event *event)
{
	return event->type <= EVENT_GAP;
}

static inline bool has_schedule(const struct event *event)
{
	return event->type == EVENT_SLEEP || event->type == EVENT_SAMPLE;
}

/* Returns true if the event's member @call is valid. */
static inline bool has_call_fields(const struct event *event)
{
	return event->type == EVENT_CALL || has_schedule(event) || event->type == EVENT_GAP;
}

static inline bool is_call(const struct event *event, enum call_id id)
{
	return event->type == EVENT_CALL && event->call.name->id == id;
}

/* Returns the call that is being made, which restart_syscall() does on behalf of another. */
static inline enum call_id effective_call(const struct call *call)
{
	return (call->resumed ?: call->name)->id;
}

static inline bool is_socket(const struct file_use *file)
{
	return file->kind == SYSBEAUTY_FILE_INET || file->kind == SYSBEAUTY_FILE_UNIX;
}

static inline bool is_running(const struct call *call)
{
	return call->flags & SYSBEAUTY_CALL_RUNNING;
}

static inline bool has_returned(const struct call *call)
{
	return !(call->flags & (SYSBEAUTY_CALL_RUNNING | SYSBEAUTY_CALL_NORETURN));
}

/* Returns true if the call was seen from its entry to its return, so that it has a duration. */
static inline bool is_timed(const struct call *call)
{
	return has_returned(call) && !(call->flags & SYSBEAUTY_CALL_ENTRY_UNSEEN);
}

/* Returns true if it was under way when tracing began. Its @start is then when it was last seen. */
static inline bool began_earlier(const struct event *event)
{
	return event->type == EVENT_CALL && !event->duration && event->call.waited;
}

static inline __u64 end_of(const struct event *event)
{
	return event->start + event->duration;
}

/* Returns the part of a gap in which its thread was on a CPU. */
static inline __u64 time_on_cpu(const struct event *gap)
{
	return gap->duration - MIN(gap->call.asleep + gap->call.runnable, gap->duration);
}

/* Returns a call's duration or, if it began earlier, the part of that since tracing began. */
static inline __u64 time_seen(const struct event *event)
{
	return began_earlier(event) ? event->call.waited : event->duration;
}

/* Returns when the time that time_seen() gives began. */
static inline __u64 seen_from(const struct event *event)
{
	return end_of(event) - MIN(time_seen(event), end_of(event));
}

#endif
