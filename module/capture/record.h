/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Records
 *
 * A record is what the probes and the readers share: a call's registers, times and
 * result, followed by facts. A fact is a copy of something that could change or vanish
 * before the record is printed, such as a string or the path of an fd.
 */
#ifndef SB_RECORD_H
#define SB_RECORD_H

#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/err.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/threads.h>
#include <linux/types.h>

#include "base/budget.h"

#define SB_NR_ARGS		6

/* A fact's slot says whose it is: argument 0 to 5, or one of these. */
#define SB_RESULT		6
#define SB_NOTES		7
/* Joins the slot of a fact that describes output. */
#define SB_OUTPUT		8

/* A set of slots is a u8, and SB_OUTPUT must not collide with the number of a slot. */
static_assert(SB_NOTES < BITS_PER_TYPE(u8) && SB_NOTES < SB_OUTPUT);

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

/* What holds up the thread of an SB_ID_PAUSED record: its args[0]. A stop's signal is args[1]. */
enum sb_pause {
	SB_PAUSE_STOPPED,
	SB_PAUSE_TRACED,
	SB_PAUSE_FROZEN,
	SB_PAUSE_EXITING,
	SB_PAUSE_FAULT,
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
	s64 ret;
	char comm[TASK_COMM_LEN];
	u32 state : SB_STATE_BITS;
	u32 is_32bit : 1;
	u32 pid : SB_PID_BITS;
	u32 tid;
	s32 nr;
	u16 id;			/* index into sb_syscalls[] */
	u16 flags;
};

static_assert(PID_MAX_LIMIT <= BIT(SB_PID_BITS));
static_assert(SB_NR_STATES <= BIT(SB_STATE_BITS));
static_assert(SB_NR_CALL_FLAGS <= BITS_PER_BYTE * sizeof_field(struct sb_call, flags));

struct sb_record {
	u64 seq;		/* records stored on this CPU before it */
	u64 dropped;		/* records dropped on this CPU before it */
	u64 end;
	u32 size;		/* with the facts */
	u32 cpu;
	struct sb_call call;
	u8 facts[];
};

/* Every call writes this much to a ring, so a new member has to be worth its cost. */
static_assert(sizeof(struct sb_record) == 128);

enum sb_fact_kind {
	SB_FACT_MEMORY,		/* user memory, by address */
	SB_FACT_DATA,		/* the same, for what string_size has to ask for */
	SB_FACT_STRING,		/* without its NUL, by address */
	SB_FACT_NUMBER,		/* a u64, by a key of the type's choosing */
	SB_FACT_FILE,		/* struct sb_file, by fd */
	SB_FACT_NO_FILE,	/* the fd in the key was not open */
	SB_FACT_BOUND,		/* struct sb_file: where a socket with a relative name is */
	SB_FACT_SOCKADDR,	/* a socket address among the arguments */
	SB_FACT_TASK,		/* struct sb_task_name, by pid */

	/* The rest stand in SB_NOTES. */
	SB_FACT_RESUMES,	/* the key is the resumed call's id */
	SB_FACT_URING,		/* struct sb_uring_entry; always an operation's first fact */
	SB_FACT_MISSED,		/* the key has the slots that a running call could not read */
	SB_FACT_CWD,		/* struct sb_file; see sb_capture_path() for the key */
	SB_FACT_PROGRAM,	/* struct sb_file */
	SB_FACT_EXTACK,		/* room for a string: what the kernel says of a netlink request */
	SB_FACT_VERDICT,	/* struct sb_verdict: of paths, on the facts before a cut */
	SB_FACT_UNSURE,		/* the call was kept since paths could not be applied */
	SB_FACT_WAITED,		/* a u64: since when. The key is sb_run_of() the waiter */
	SB_FACT_WAKER,		/* struct sb_waker; the key is when it woke the caller */
	SB_FACT_SLEPT,		/* struct sb_slept; the key is the call's duration */
	SB_FACT_SLEPT_IN,	/* struct sb_kernel_stack */
	SB_FACT_TRACER,		/* struct sb_thread: the ptracer of a stopped thread */
	SB_FACT_WOKEN,		/* an array of them; the key is how many there were */
	SB_FACT_OWNER,		/* struct sb_owner */
	SB_FACT_FRAME,		/* struct sb_named_addr, by depth */
	SB_FACT_SYMBOL,		/* the same, by a futex's address */
	SB_FACT_IMAGE,		/* struct sb_named_file: that of the frames which follow */
	SB_FACT_REQUEST,	/* struct sb_request: the addresses that a reader is to name */
	SB_FACT_STACK,		/* a slice of it, by address */
	SB_FACT_MAPPING,	/* struct sb_mapping, by its start */
	SB_NR_FACT_KINDS
};

/* A set of kinds is a u64, with BIT_ULL(kind) for each. */
static_assert(SB_NR_FACT_KINDS <= BITS_PER_TYPE(u64));

struct sb_thread {
	char comm[TASK_COMM_LEN];
	u32 tid;
	u32 pid;
};

struct sb_waker {
	struct sb_thread thread;
	bool is_guess;
	bool is_exiting;
};

/* Nanoseconds of a call that its thread spent off the CPU. */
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
	struct sb_thread thread;	/* with no name if it exited unseen */
	bool is_guess;
	bool has_exited;
	bool is_inherited;		/* it held the lock when the waiter's process forked */
	bool can_unlock;		/* it is alive, and shares the lock's memory */
	bool is_for_ever;		/* the wait has no timeout */
};

struct sb_fact {
	u64 key;
	u32 len;
	u8 kind;
	u8 slot;
	bool cut;		/* there was more than @len bytes */
	u8 only_for;		/* in a probe: see struct sb_view */
	u8 data[];
};

/* A call and its facts, as both halves of a type see them. */
struct sb_view {
	const struct sb_call *call;
	const struct sb_row *row;	/* that @slot is of */
	const void *facts;
	u32 size;
	u32 next;		/* where the next search begins */
	int work;		/* spent on the call so far; see budget.h */
	u8 slot;		/* the one being captured or printed */
	/*
	 * While several instances share a call: one more than the number of the instance
	 * whose own facts are being added and can be found. 0 stands for all of them.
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

#define SB_VIEW(of, bytes, len) \
	{ .call = (of), .facts = (bytes), .size = (len), .is_32bit = (of)->is_32bit }

static inline struct sb_view sb_view_of_record(const struct sb_record *record)
{
	struct sb_view view = SB_VIEW(&record->call, record->facts, record->size - sizeof(*record));

	view.work = -SB_READER_WORK;
	return view;
}

static inline void sb_name_thread(struct sb_thread *thread, const struct task_struct *task)
{
	/* A rename may tear it, as in /proc; a lock here would be shared. */
	data_race(memcpy(thread->comm, task->comm, TASK_COMM_LEN));
	thread->tid = task->pid;
	thread->pid = task->tgid;
}

/* Tells this run of a program from others that had its pid. */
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
 * Facts are mostly asked for in the order in which they were captured, so a
 * search goes on from the last hit. That keeps long arrays linear.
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
