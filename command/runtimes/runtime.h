/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A runtime is a plug-in that reads a language's own frames and locks out of a process's memory.
 * Each has a folder here, and a line in reader/answer.c. They run only in the sandboxed reader, and
 * stop no thread. What the command does with their accounts is the job of names/.
 *
 * Strings here are raw bytes. Those that are const are static, or come from keep_string().
 */
#ifndef RUNTIME_H
#define RUNTIME_H

#include "shared/interpreter.h"
#include "shared/stream.h"
#include "target.h"

#define SOURCE_FRAMES_MAX	64
#define SOURCE_NAME_MAX		1024
#define RUNTIME_THREADS_MAX	65536
#define TASK_OBJECTS_MAX	64

struct source_frame {
	const char *function;
	const char *file;	/* or NULL */
	unsigned int line;	/* or 0 */
	bool is_entry;		/* native code called it */
};

/* The innermost comes first. */
struct source_stack {
	struct source_frame frames[SOURCE_FRAMES_MAX];
	unsigned int count;
	bool is_cut;
};

/* What a thread waits for, by its runtime's own data. */
struct lock_account {
	enum sysbeauty_lock_kind kind;	/* 0 if that does not tell */
	const char *what;		/* such as "a Python RLock" */
	const char *class;		/* of the object, or NULL */
	__u64 address;
	pid_t owner;			/* or 0 */
	const char *absent_owner;	/* the name of an owner that has exited, or NULL */
	bool is_timed;
	bool retries;			/* it wakes up now and then, only to wait again */
};

/* Ids of threads are those of the process's own pid namespace. */
struct thread_account {
	pid_t tid;
	const char *name;	/* or NULL */
	struct source_stack stack;
	struct lock_account lock;
};

/* A goroutine, or a task of asyncio. */
struct task_account {
	const char *name;
	const char *state;	/* in the runtime's own words */
	const char *wait;	/* the name of an enum task_wait; see names/accounts.h */
	__u64 object;		/* the address of a lock or a channel, or an fd */
	bool has_object;
	__u64 ticket;		/* it stays the same for as long as one wait lasts */
	struct source_stack stack;
};

/* Takes the accounts that a runtime gives; see reader/accounts.c. */
struct listener {
	/* Returns the futex on which a thread sleeps, or 0 if that is not known. */
	__u64 (*futex_of)(struct listener *listener, pid_t tid);
	void (*take_thread)(struct listener *listener, const struct thread_account *thread);
	void (*take_task)(struct listener *listener, const struct task_account *task);
	const char *lack;	/* a sentence that says what could not be read, or NULL */
};

/* A plug-in embeds this in a struct of its own. */
struct runtime {
	struct target *target;
	const char *version;	/* such as "CPython 3.11" */
	bool is_known;		/* otherwise nothing but the version may be asked of it */
};

/* All members but the first three may be NULL. */
struct runtime_type {
	enum sysbeauty_language language;
	/* Returns NULL if the target does not have this runtime, or has yet to start it. */
	struct runtime *(*recognise)(struct target *target);
	void (*destroy)(struct runtime *runtime);
	bool is_costly_to_recognise;

	void (*list_threads)(struct runtime *runtime, struct listener *listener);
	void (*list_tasks)(struct runtime *runtime, struct listener *listener);
	/* Gives the frames of an address in code that the runtime has generated. */
	void (*name_address)(struct runtime *runtime, __u64 address, struct source_stack *stack);

	/* For an interpreter whose frames the module can copy, fills in the table that it needs. */
	void (*describe_frames)(struct runtime *runtime, struct sysbeauty_interpreter *table);
	/* Names such a frame. The target's memory has only what the module has copied of @code. */
	void (*name_copied_frame)(struct target *target, __u32 layout, __u64 code, __s32 position,
				  struct source_stack *stack);
};

extern const struct runtime_type python_runtime, java_runtime, go_runtime;

/* runtime.c */
typedef void read_thread_t(struct runtime *runtime, __u64 thread, struct listener *listener,
			   struct thread_account *account);

bool add_source_frame(struct source_stack *stack, struct source_frame frame);
bool are_same_stacks(const struct source_stack *a, const struct source_stack *b);
void account_for_thread(struct runtime *runtime, __u64 thread, struct listener *listener,
			read_thread_t *read);

#endif
