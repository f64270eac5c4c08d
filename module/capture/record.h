/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Records
 *
 * A record is what a probe passes to a reader: a call's registers, times and result, followed by
 * its facts. A fact is a copy of something that could change or vanish before the record is
 * printed, such as a string or the path of an fd.
 *
 * This header defines the layout, and how to find a fact. capture.h adds facts, and ring/ stores
 * records. The layout is private to the module, and user space never sees it.
 */
#ifndef SB_RECORD_H
#define SB_RECORD_H

#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/err.h>
#include <linux/ktime.h>
#include <linux/limits.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/threads.h>
#include <linux/time64.h>
#include <linux/types.h>

#include "base/budget.h"
#include "shared/stream.h"

#define SB_NR_ARGS		6

/* A fact's slot says what the fact belongs to: argument 0 to 5, the result, or the notes. */
#define SB_RESULT		6
#define SB_NOTES		7
/* This bit is added to the slot of a fact that describes output. */
#define SB_OUTPUT		8

/* A set of slots is a u8, and SB_OUTPUT must not collide with the number of a slot. */
static_assert(BIT(SB_NOTES) <= U8_MAX);
static_assert(SB_OUTPUT > SB_NOTES);

#define SB_ENTRY_FACTS_MAX	SZ_16K
#define SB_FACTS_MAX		SZ_32K
#define SB_RECORD_MAX		(sizeof(struct sb_record) + SB_FACTS_MAX)
/* A reader's copy has room for the facts that it adds. */
#define SB_READER_FACTS_MAX	(SB_FACTS_MAX + SZ_64K)
#define SB_READER_RECORD_MAX	(sizeof(struct sb_record) + SB_READER_FACTS_MAX)

enum sb_state {
	SB_RUNNING,
	SB_DONE,
	SB_NORETURN,
	/* These are not calls. Their id is that of the call that the thread was in, if any. */
	SB_SLEEP,	/* time off the CPU, asleep or not */
	SB_SAMPLE,
	SB_GAP,
	SB_NR_STATES
};

enum sb_call_flag_bit {
	SB_CALL_UNSEEN_BIT,	/* no probe saw the entry, so @start is when the call was noticed */
	SB_CALL_NO_ARGS_BIT,	/* the registers were gone by then, and @args means nothing */
	SB_CALL_UNFINISHED_BIT,	/* a reader still has facts to add */
	SB_CALL_UNDECIDED_BIT,	/* a reader also has to apply the symbols filter */
	SB_CALL_NO_LINE_BIT,	/* the record is only for summary and locks */
	SB_CALL_SECCOMP_BIT,	/* a seccomp filter probably refused the call */
	SB_CALL_FEW_FILES_BIT,	/* the facts of some files and paths may be missing */
	SB_CALL_CUT_BIT,	/* something other than the name of an fd was left out */
	SB_CALL_HAS_FD_BIT,	/* of its arguments, only the fd in the first is known */
	SB_CALL_READ_AT_EXIT_BIT,	/* its input was captured only when it had returned */
	SB_NR_CALL_FLAGS
};

#define SB_CALL_UNSEEN		BIT(SB_CALL_UNSEEN_BIT)
#define SB_CALL_NO_ARGS		BIT(SB_CALL_NO_ARGS_BIT)
#define SB_CALL_UNFINISHED	BIT(SB_CALL_UNFINISHED_BIT)
#define SB_CALL_UNDECIDED	BIT(SB_CALL_UNDECIDED_BIT)
#define SB_CALL_NO_LINE		BIT(SB_CALL_NO_LINE_BIT)
#define SB_CALL_SECCOMP		BIT(SB_CALL_SECCOMP_BIT)
#define SB_CALL_FEW_FILES	BIT(SB_CALL_FEW_FILES_BIT)
#define SB_CALL_CUT		BIT(SB_CALL_CUT_BIT)
#define SB_CALL_HAS_FD		BIT(SB_CALL_HAS_FD_BIT)
#define SB_CALL_READ_AT_EXIT	BIT(SB_CALL_READ_AT_EXIT_BIT)
/* The call may have overwritten what it was given before that was captured. */
#define SB_CALL_LATE_INPUT	(SB_CALL_UNSEEN | SB_CALL_READ_AT_EXIT)

/*
 * Why the thread of an SB_ID_PAUSED record is held up. This is the record's args[0]. For a stop,
 * args[1] is the signal.
 */
enum sb_pause {
	SB_PAUSE_STOPPED = SYSBEAUTY_STOPPED,
	SB_PAUSE_TRACED = SYSBEAUTY_TRACED,
	SB_PAUSE_FROZEN = SYSBEAUTY_FROZEN,
	SB_PAUSE_EXITING = SYSBEAUTY_EXITING,
	SB_PAUSE_FAULT = SYSBEAUTY_FAULT,
};

/* An SB_ID_EXITED record's args[0] is a wait status. */
#define SB_EXIT_SIGNAL(status)	((status) & 0x7f)
#define SB_EXIT_CORE(status)	((status) & 0x80)
#define SB_EXIT_CODE(status)	((u8)((status) >> 8))

/* The state takes the byte that no pid needs, which leaves a whole u16 for the flags. */
#define SB_PID_BITS		24
#define SB_STATE_BITS		7

struct sb_call {
	u64 start;
	u64 args[SB_NR_ARGS];
	union {
		s64 ret;
		u64 shown;	/* of a sleep or a sample: the slots that have been captured */
		u64 is_unfinished_gap;
	};
	char comm[TASK_COMM_LEN];
	u32 state : SB_STATE_BITS;
	u32 is_32bit : 1;
	u32 pid : SB_PID_BITS;
	u32 tid;
	s32 nr;
	u16 id;			/* index into sb_syscalls[] */
	u16 flags;
};

static_assert(BIT(SB_PID_BITS) >= PID_MAX_LIMIT);
static_assert(BIT(SB_STATE_BITS) >= SB_NR_STATES);
static_assert(BITS_PER_BYTE * sizeof_field(struct sb_call, flags) >= SB_NR_CALL_FLAGS);

struct sb_record {
	u64 seq;		/* how many records this CPU stored before this one */
	u64 dropped;		/* how many it dropped before this one */
	u64 end;
	u32 size;		/* in bytes, including the facts */
	u32 cpu;
	struct sb_call call;
	u8 facts[];
};

/* Every call writes this much to a ring, so a new member has to be worth its cost. */
static_assert(sizeof(struct sb_record) == 128);

/* Each comment gives the fact's data, and after "by" its key. */
enum sb_fact_kind {
	SB_FACT_MEMORY,		/* user memory, by address */
	SB_FACT_DATA,		/* user memory that is shown only with string_size, by address */
	SB_FACT_STRING,		/* a string without its NUL, by address */
	SB_FACT_NUMBER,		/* a u64, by a key of the type's choosing */
	SB_FACT_FILE,		/* struct sb_file, by fd */
	SB_FACT_NO_FILE,	/* the fd in the key was not open */
	SB_FACT_BOUND,		/* struct sb_file: where a socket with a relative name is */
	SB_FACT_SOCKADDR,	/* a socket address among the arguments */
	SB_FACT_TASK,		/* struct sb_task_name, by pid */
	SB_FACT_VARIABLE_NAMES,	/* those of a new program's environment, each with a NUL */
	SB_FACT_VARIABLES,	/* the same with their values, as NAME=VALUE */

	/* The remaining kinds are always in the slot SB_NOTES. */
	SB_FACT_RESUMES,	/* the key is the resumed call's id */
	SB_FACT_URING,		/* struct sb_uring_entry; always an operation's first fact */
	SB_FACT_MISSED,		/* the key is the set of slots that a running call could not read */
	SB_FACT_CWD,		/* struct sb_file; see sb_capture_path() for the key */
	SB_FACT_PROGRAM,	/* struct sb_file */
	SB_FACT_EXTACK,		/* a string: the kernel's message about a netlink request */
	SB_FACT_VERDICT,	/* struct sb_verdict of the paths filter, from before a cut */
	SB_FACT_UNSURE,		/* the call was kept because the paths filter could not judge it */
	SB_FACT_OFF_CPU,	/* struct sb_off_cpu; the key is when the watch began */
	SB_FACT_CGROUP,		/* a path without its NUL, by enum sb_controller */
	SB_FACT_MAPPED,		/* struct sb_file: the one in which a page fault waited */
	SB_FACT_WAITED,		/* a u64, the time when the wait began, by sb_run_of() the waiter */
	SB_FACT_WAKER,		/* struct sb_waker; the key is when it woke the caller */
	SB_FACT_SLEPT,		/* struct sb_slept; the key is the call's duration */
	SB_FACT_SLEPT_IN,	/* struct sb_kernel_stack */
	SB_FACT_TRACER,		/* struct sb_thread: the ptracer of a stopped thread */
	SB_FACT_WOKEN,		/* an array of struct sb_thread; the key is how many were woken */
	SB_FACT_OWNER,		/* struct sb_owner */
	SB_FACT_OVERDUE,	/* a u32 of enum sysbeauty_overdue_kind; the key is its start */
	SB_FACT_FRAME,		/* struct sb_named_addr, by depth */
	SB_FACT_INTERPRETED,	/* an array of struct sb_interpreted_frame, by their language */
	SB_FACT_LOCK,		/* the key is the interpreter's lock for which a futex stands */
	SB_FACT_SYMBOL,		/* struct sb_named_addr, by a futex's address */
	SB_FACT_IMAGE,		/* struct sb_named_file: the file of the frames that follow */
	SB_FACT_REQUEST,	/* struct sb_request: the addresses that a reader is to name */
	SB_FACT_STACK,		/* a slice of the user stack, by address */
	SB_FACT_MAPPING,	/* struct sb_mapping, by its start */
	SB_FACT_CONTEXT,	/* struct sysbeauty_context, and the path of a cgroup */
	SB_NR_FACT_KINDS
};

/* A set of kinds is a u64, with BIT_ULL(kind) for each. */
static_assert(SB_NR_FACT_KINDS <= BITS_PER_LONG_LONG);

struct sb_thread {
	char comm[TASK_COMM_LEN];
	u32 tid;
	u32 pid;
};

struct sb_waker {
	struct sb_thread thread;	/* of a device, only the name */
	u8 kind;			/* enum sysbeauty_waker */
	bool is_guess;
	bool is_exiting;
	s32 job;			/* a worker's function, as in a kernel stack, or 0 */
};

/* A thread ran from @ran_since to its record's start, and was then off the CPU until @back_at. */
struct sb_off_cpu {
	u64 ran_since;
	u64 woken_at;
	u64 back_at;
	u64 throttled;			/* a part of the time after @woken_at */
	struct sb_waker waker;
	struct sb_thread rival;		/* who had the CPU after @woken_at, unless its pid is 0 */
	u32 flags;			/* of enum sysbeauty_sleep_flag */
};

enum sb_controller { SB_CPU_CGROUP, SB_MEMORY_CGROUP };

/* From this duration on, a call says how much of it was spent on a CPU. */
#define SB_LONG_CALL_NS		(10 * NSEC_PER_MSEC)

/* How many nanoseconds of a call its thread spent off the CPU. */
struct sb_slept {
	u64 asleep;
	u64 runnable;
};

/* Return addresses, innermost first, in a form that only symbols/kernel.c knows. */
struct sb_kernel_stack {
	u32 count;
	s32 frames[16];
};

struct sb_owner {
	struct sb_thread thread;	/* the name is empty if the thread exited unseen */
	bool is_guess;
	bool has_exited;
	bool is_inherited;		/* it held the lock when the waiter's process forked */
	bool can_unlock;		/* it is alive, and shares the lock's memory */
	bool is_for_ever;		/* the wait has no timeout */
	bool is_readers;
	u8 kernel_lock;			/* an enum sysbeauty_kernel_lock */
};

struct sb_fact {
	u64 key;
	u32 len;
	u8 kind;
	u8 slot;
	bool cut;		/* there was more than @len bytes */
	u8 only_for;		/* used only in a probe; see struct sb_view */
	u8 data[];
};

/* A read-only view of a call and its facts. Types use it both to capture and to print. */
struct sb_view {
	const struct sb_call *call;
	const struct sb_row *row;	/* the row that @slot belongs to */
	const void *facts;
	u32 size;
	u32 next;		/* where the next search begins */
	int work;		/* the work spent on the call so far; see budget.h */
	u8 slot;		/* the slot that is being captured or printed */
	/*
	 * When several instances want the call, a fact can be private to one of them. This is one
	 * more than the number of the instance whose private facts are being added and can be
	 * found. 0 means that new facts are for all instances.
	 */
	u8 only_for;
	bool is_32bit;
};

static inline size_t sb_fact_size(size_t len)
{
	return sizeof(struct sb_fact) + ALIGN(len, sizeof(u64));
}

#define sb_for_each_fact(fact, view)					\
	for ((fact) = (view)->facts;					\
	     (const void *)(fact) < (view)->facts + (view)->size;	\
	     (fact) = (const void *)(fact) + sb_fact_size((fact)->len))

static inline bool sb_fact_is(const struct sb_fact *fact, enum sb_fact_kind kind,
			      const struct sb_view *view)
{
	return fact->kind == kind && (!fact->only_for || fact->only_for == view->only_for);
}

static inline bool sb_failed(const struct sb_call *call)
{
	return call->state == SB_DONE && IS_ERR_VALUE(call->ret);
}

static inline bool sb_succeeded(const struct sb_call *call)
{
	return call->state == SB_DONE && !IS_ERR_VALUE(call->ret);
}

/* Returns the time now. A probe's clock may be a little ahead, so it is at least @call's start. */
static inline u64 sb_time_for(const struct sb_call *call)
{
	return max_t(u64, ktime_get_ns(), call->start);
}

static inline bool sb_is_argument_known(const struct sb_call *call, unsigned int slot)
{
	return !(call->flags & SB_CALL_NO_ARGS) || (call->flags & SB_CALL_HAS_FD && !slot);
}

static inline bool sb_is_of_watch(const struct sb_call *call)
{
	return call->state >= SB_SLEEP;
}

#define SB_VIEW(of, bytes, len) \
	{ .call = (of), .facts = (bytes), .size = (len), .is_32bit = (of)->is_32bit }

static inline struct sb_view sb_view_of_record(const struct sb_record *record)
{
	struct sb_view view = SB_VIEW(&record->call, record->facts, record->size - sizeof(*record));

	view.work = -SB_READER_WORK;
	return view;
}

static __always_inline void sb_name_thread(struct sb_thread *thread, const struct task_struct *task)
{
	/* A rename may tear the name, as it can in /proc. Taking a lock would cause contention. */
	data_race(memcpy(thread->comm, task->comm, TASK_COMM_LEN));
	thread->tid = task->pid;
	thread->pid = task->tgid;
}

/* Names the process of @task, which has to be current or under RCU, by its main thread. */
static inline void sb_name_process(struct sb_thread *thread, const struct task_struct *task)
{
	/* A thread that has been reaped may have outlived its main thread. */
	sb_name_thread(thread, READ_ONCE(task->exit_state) ? task : READ_ONCE(task->group_leader));
}

/* Returns a number that tells this run of a program from others that had the same pid. */
static inline u64 sb_run_of(const struct task_struct *task)
{
	return task->group_leader->start_time + task->self_exec_id;
}

/* What a search costs for each fact that it passes. */
#define SB_FACT_STEP_COST	18

const struct sb_fact *sb_first_fact(struct sb_view *view, enum sb_fact_kind kind);
const struct sb_fact *sb_search_facts(struct sb_view *view, u8 slot, enum sb_fact_kind kind,
				      u64 key);

/*
 * Returns the fact with this slot, kind and key, or NULL. Facts are mostly looked up in the order
 * in which they were captured, so each search starts after the last hit. That keeps the cost of a
 * long array linear.
 */
static __always_inline const struct sb_fact *sb_fact_in(struct sb_view *view, u8 slot,
							enum sb_fact_kind kind, u64 key)
{
	const struct sb_fact *fact = view->facts + view->next;

	if (view->next >= view->size || fact->key != key || fact->kind != kind ||
	    fact->slot != slot)
		return view->size ? sb_search_facts(view, slot, kind, key) : NULL;
	view->work += SB_FACT_STEP_COST;
	view->next += sb_fact_size(fact->len);
	return fact;
}

static inline const struct sb_fact *sb_fact(struct sb_view *view, enum sb_fact_kind kind, u64 key)
{
	return sb_fact_in(view, view->slot, kind, key);
}

#endif
