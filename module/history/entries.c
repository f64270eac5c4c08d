// SPDX-License-Identifier: GPL-2.0
/* Appends entries to a thread's chunk. */
#include "history.h"

#define WORD	sizeof(u64)

static __always_inline void *begin_entry(struct sb_history *history, u64 kind, u32 size)
{
	u64 *word = sb_history_tail(history);

	*word = kind | FIELD_PREP(SB_ENTRY_CPU, smp_processor_id()) |
		FIELD_PREP(SB_ENTRY_SIZE, WORD + size);
	return word + 1;
}

static void add_thread(struct sb_history *history)
{
	struct sb_thread_entry *entry = begin_entry(history, SB_ENTRY_OF_THREAD, sizeof(*entry));

	*entry = (struct sb_thread_entry){
		history->thread, history->watched_since, history->returned_at,
	};
	sb_history_publish(history, WORD + sizeof(*entry));
}

/* The chunks before a new one may be dropped, so it defines anew all that it refers to. */
static noinline void turn_over(struct sb_history *history)
{
	sb_store_take(history, false);
	memset(history->files, 0, sizeof(history->files));
	add_thread(history);
}

/* @size must leave room in a chunk for the entry of its thread. */
void sb_history_make_room(struct sb_history *history, u32 size)
{
	if (unlikely(!sb_history_has_room(history, size)))
		turn_over(history);
}

/* Initialises @history, and makes it a part of the store until sb_store_leave(). */
void sb_history_begin(struct sb_history *history, const struct task_struct *thread, u64 now)
{
	memset(history, 0, offsetof(struct sb_history, chunk.bytes));
	history->returned_at = now;
	history->call = SB_IN_NO_CALL;
	history->watched_since = now;
	sb_name_thread(&history->thread, thread);
	add_thread(history);
	sb_store_join(history);
}

/* Follows a change of the name or the id of current, whose history this is. */
void sb_history_check_name(struct sb_history *history)
{
	struct sb_thread now;

	sb_name_thread(&now, current);
	if (!memcmp(&now, &history->thread, sizeof(now)))
		return;
	history->thread = now;
	sb_history_make_room(history, WORD + sizeof(struct sb_thread_entry));
	add_thread(history);
}

static void add_clock(struct sb_history *history, enum sb_entry_kind kind, u64 time)
{
	*(u64 *)begin_entry(history, kind, WORD) = time;
	sb_history_publish(history, 2 * WORD);
	WRITE_ONCE(history->returned_at, time);
}

/* Adds the call that the thread is in, which has to have taken less than SB_LONG_CALL_NS. */
void sb_history_add_call(struct sb_history *history, long result, u64 now)
{
	u64 start = history->entered_at >> SB_TICK_SHIFT, *words;
	bool is_wide = (unsigned long)result >= SB_RESULT_FOLLOWS;

	sb_history_make_room(history, 4 * WORD);
	if (start - (history->returned_at >> SB_TICK_SHIFT) > SB_GAP_MAX)
		add_clock(history, SB_ENTRY_OF_CLOCK, history->entered_at);
	words = sb_history_tail(history);
	words[0] = sb_word_of_call(history->call, start - (history->returned_at >> SB_TICK_SHIFT),
				   (now >> SB_TICK_SHIFT) - start,
				   is_wide ? SB_RESULT_FOLLOWS : result);
	words[1] = result;
	sb_history_publish(history, WORD + is_wide * WORD);
	WRITE_ONCE(history->returned_at, now);
}

/* Notes that a call has returned which has a record in place of a word. */
void sb_history_skip_call(struct sb_history *history, u64 now)
{
	sb_history_make_room(history, 2 * WORD);
	add_clock(history, SB_ENTRY_OF_RETURN, now);
}

/* Defines the file of @index. Its fact has to be much smaller than a chunk. */
void sb_history_add_file(struct sb_history *history, unsigned int index, const struct sb_fact *file)
{
	u32 size = sb_fact_size(file->len);

	sb_history_make_room(history, WORD + size);
	memcpy(begin_entry(history, SB_ENTRY_OF_FILE | FIELD_PREP(SB_ENTRY_FILE, index), size),
	       file, size);
	sb_history_publish(history, WORD + size);
}

/*
 * Adds a time off the CPU in the call that the thread is in, if any. Returns false if it is too
 * long for such an entry, and so needs a record.
 */
bool sb_history_add_sleep(struct sb_history *history, const struct sb_off_cpu *off_cpu, u64 left_at)
{
	u32 size = sizeof(struct sb_sleep_entry) -
		   (off_cpu->rival.pid ? 0 : sizeof(off_cpu->rival));
	struct sb_sleep_entry *entry;

	if (off_cpu->back_at - off_cpu->ran_since > U32_MAX)
		return false;
	if (unlikely(!sb_history_has_room(history, WORD + sizeof(*entry))))
		turn_over(history);
	entry = begin_entry(history, SB_ENTRY_OF_SLEEP, size);
	entry->back_at = off_cpu->back_at;
	entry->ran = left_at - off_cpu->ran_since;
	entry->asleep = off_cpu->woken_at - left_at;
	entry->runnable = off_cpu->back_at - off_cpu->woken_at;
	entry->flags = off_cpu->flags;
	entry->call = history->call == SB_IN_NO_CALL ? SB_ID_PAUSED : history->call;
	entry->waker = off_cpu->waker;
	entry->rival = off_cpu->rival;
	sb_history_publish(history, WORD + size);
	return true;
}

static void add_bytes(struct sb_history *history, const void *bytes, u32 size)
{
	while (size) {
		u32 part;

		if (history->chunk.used == SB_CHUNK_BYTES)
			sb_store_take(history, true);
		part = min_t(u32, size, SB_CHUNK_BYTES - history->chunk.used);
		memcpy(sb_history_tail(history), bytes, part);
		sb_history_publish(history, part);
		bytes += part;
		size -= part;
	}
}

void sb_history_add_record(struct sb_history *history, const struct sb_call *call,
			   const void *facts, u32 size, u64 end)
{
	struct sb_record_entry *entry;

	sb_history_make_room(history, min_t(u32, WORD + sizeof(*entry) + size, SB_CHUNK_BYTES));
	entry = begin_entry(history, SB_ENTRY_OF_RECORD, sizeof(*entry) + size);
	entry->end = end;
	entry->call = *call;
	sb_history_publish(history, WORD + sizeof(*entry));
	add_bytes(history, facts, size);
	if (history->chunk.is_continuation)
		turn_over(history);
}
