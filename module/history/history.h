/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The history
 *
 * The history is the recent past of every thread on the machine, in a form that is cheap enough to
 * be kept all the time. An ordinary call takes eight bytes. Anything else is an ordinary record.
 *
 * A thread appends entries to a chunk of its own, so it writes to no memory that CPUs share. When
 * that chunk is full, it is copied into the store, which has a fixed size and divides it fairly
 * among processes. A reader copies all chunks, and replays their entries as records.
 *
 * This layer only stores. probe/history_calls.c decides what goes into it.
 */
#ifndef SB_HISTORY_H
#define SB_HISTORY_H

#include <linux/bitfield.h>

#include "syscalls/table.h"
#include "threads/task.h"

/*
 * An entry begins with a word. That of an ordinary call is the whole entry, unless its result is
 * SB_RESULT_FOLLOWS. Times are in ticks, and the gap counts from the return of the call before.
 */
#define SB_ENTRY_ID		GENMASK_ULL(10, 0)
#define SB_ENTRY_FILE		GENMASK_ULL(14, 11)	/* an index for SB_ENTRY_OF_FILE */
#define SB_ENTRY_HAS_FILE	BIT_ULL(15)
#define SB_ENTRY_GAP		GENMASK_ULL(29, 16)
#define SB_ENTRY_DURATION	GENMASK_ULL(46, 30)
#define SB_ENTRY_RESULT		GENMASK_ULL(63, 47)
/* Other entries have these in place of the times and the result. */
#define SB_ENTRY_CPU		GENMASK_ULL(46, 16)
#define SB_ENTRY_SIZE		GENMASK_ULL(63, 47)	/* in bytes, with the word */

#define SB_TICK_SHIFT		7
#define SB_GAP_MAX		FIELD_MAX(SB_ENTRY_GAP)
#define SB_RESULT_FOLLOWS	FIELD_MAX(SB_ENTRY_RESULT)
#define SB_HISTORY_FILES	16

static_assert(SB_LONG_CALL_NS >> SB_TICK_SHIFT < BIT(17));

/* These take the place of a call's id. Each comment says what follows the word. */
enum sb_entry_kind {
	SB_ENTRY_OF_THREAD = 2040,	/* struct sb_thread_entry; it begins every chunk */
	SB_ENTRY_OF_CLOCK,		/* a u64: the time from which the next gap counts */
	SB_ENTRY_OF_RETURN,		/* the same, after a call that has a record */
	SB_ENTRY_OF_FILE,		/* an SB_FACT_FILE, which later entries refer to */
	SB_ENTRY_OF_SLEEP,		/* struct sb_sleep_entry */
	SB_ENTRY_OF_RECORD,		/* struct sb_record_entry */
};

static_assert(SB_NR_IDS <= SB_ENTRY_OF_THREAD);

struct sb_thread_entry {
	struct sb_thread thread;
	u64 watched_since;
	u64 clock;
};

/* The members are those of struct sb_off_cpu, as durations. @rival is left out if there is none. */
struct sb_sleep_entry {
	u64 back_at;
	u32 ran;
	u32 asleep;
	u32 runnable;
	u16 flags;
	u16 call;		/* its id and its file, as in a word */
	struct sb_waker waker;
	struct sb_thread rival;
};

struct sb_record_entry {
	u64 end;
	struct sb_call call;
	u8 facts[];
};

#define SB_CHUNK_BYTES		1712

/* Only a record that is larger than a chunk goes on in the next. */
struct sb_chunk {
	u64 serial;		/* tells its thread from all others */
	u32 number;		/* among that thread's chunks */
	u16 used;
	bool is_continuation;	/* it holds nothing but more of a record */
	u8 bytes[SB_CHUNK_BYTES] __aligned(8);
};

/* What the history has to know about a socket or a pipe. */
enum sb_file_trait {
	SB_MAY_BRING_REPLY = BIT(0),
	SB_IS_NAMED_PIPE = BIT(1),
	SB_SERVES = BIT(2),
	SB_IS_CONNECTION = BIT(3),	/* it has a client and a server */
	SB_IS_TCP = BIT(4),
};

/* A value of sb_history.call with this bit needs more work at its exit than a word. */
#define SB_CALL_TAKES_DETOUR	BIT(16)
#define SB_IN_NO_CALL		U32_MAX

/**
 * struct sb_history - a thread's part of the history
 * @entered_at: when its last call began
 * @returned_at: when its last call returned, or else when the history began
 * @call: the id and the file of the call that it is in, as in a word
 * @overdue_for: the instances that have been told of the call or gap that began at @overdue_since
 * @overdue_since: see above. Only the search for overdue threads uses these two.
 * @files: the inode and the fd of each file that @chunk has defined, or 0
 * @inodes: of the file that each index last stood for
 * @traits: of those files
 * @thread: as @chunk knows it
 * @watched_since: when the history began
 * @link: in the store's list of living threads
 * @rcu: frees it
 * @chunk: the one that is being filled
 *
 * It is written in the same contexts as the thread's watch. A reader may copy the used part of
 * @chunk under the store's lock.
 */
struct sb_history {
	u64 entered_at;
	u64 returned_at;
	u32 call;
	u32 overdue_for;
	u64 overdue_since;
	u64 files[SB_HISTORY_FILES];
	u32 inodes[SB_HISTORY_FILES];
	u8 traits[SB_HISTORY_FILES];
	struct sb_thread thread;
	u64 watched_since;
	struct list_head link;
	struct rcu_head rcu;
	struct sb_chunk chunk;
};

#define SB_HISTORY_SIZE		SZ_2K

static_assert(sizeof(struct sb_history) <= SB_HISTORY_SIZE && SB_HISTORY_SIZE <= SB_TASK_SIZE);

/* Each number has to fit in its field. */
static __always_inline u64 sb_word_of_call(u16 call, u64 gap, u64 duration, u64 result)
{
	return call | gap << __bf_shf(SB_ENTRY_GAP) | duration << __bf_shf(SB_ENTRY_DURATION) |
	       result << __bf_shf(SB_ENTRY_RESULT);
}

/* Returns where the next entry goes. */
static __always_inline void *sb_history_tail(struct sb_history *history)
{
	return history->chunk.bytes + history->chunk.used;
}

static __always_inline bool sb_history_has_room(const struct sb_history *history, u32 size)
{
	return history->chunk.used <= SB_CHUNK_BYTES - size;
}

/* Adds the @size bytes that have been written at the tail. */
static __always_inline void sb_history_publish(struct sb_history *history, u32 size)
{
	/* Pairs with copy_chunk() in store.c. */
	smp_store_release(&history->chunk.used, history->chunk.used + size);
}

/* entries.c. These need preemption off, and may run under the scheduler's locks. */
void sb_history_begin(struct sb_history *history, const struct task_struct *thread, u64 now);
void sb_history_check_name(struct sb_history *history);
void sb_history_make_room(struct sb_history *history, u32 size);
void sb_history_add_call(struct sb_history *history, long result, u64 now);
void sb_history_skip_call(struct sb_history *history, u64 now);
void sb_history_add_file(struct sb_history *history, unsigned int index,
			 const struct sb_fact *file);
bool sb_history_add_sleep(struct sb_history *history, const struct sb_off_cpu *off_cpu,
			  u64 left_at);
void sb_history_add_record(struct sb_history *history, const struct sb_call *call,
			   const void *facts, u32 size, u64 end);

/* store.c */
#define SB_HISTORY_KB_MAX	SZ_1M

/* The history of @process, and of others too if @is_shared, lacks something before @since. */
struct sb_shortfall {
	struct sb_thread process;
	bool is_shared;
	u64 since;
};

/* A copy of the history. Its arrays are for sb_free(). */
struct sb_history_copy {
	struct sb_chunk *chunks;	/* in no order. One may be there twice, first in part */
	size_t nr_chunks;
	struct sb_shortfall *shortfalls;
	size_t nr_shortfalls;
};

int sb_store_configure(size_t bytes, u64 keep);
void sb_store_destroy(void);
size_t sb_store_bytes(void);
void sb_store_join(struct sb_history *history);
void sb_store_take(struct sb_history *history, bool is_continued);
void sb_store_leave(struct sb_history *history);
int sb_store_copy(struct sb_history_copy *copy, u64 since);

/* replay.c */
struct sb_replay;

struct sb_replay *sb_replay_create(const struct sb_history_copy *copy);
bool sb_replay_next(struct sb_replay *replay, struct sb_record *record);
bool sb_replay_has_ended(struct sb_replay *replay, const struct sb_record *state);
void sb_replay_destroy(struct sb_replay *replay);

#endif
