// SPDX-License-Identifier: GPL-2.0
/* Turns a copy of the history into records, and merges those of all threads by their ends. */
#include <linux/sort.h>
#include <linux/timerqueue.h>
#include <linux/xarray.h>

#include "base/memory.h"
#include "capture/capture.h"
#include "history.h"

/* One thread's chunks, and what its entries have said so far. */
struct track {
	struct timerqueue_node node;	/* it expires at the end of the next record */
	const struct sb_chunk **chunk;
	const struct sb_chunk **last_chunk;
	u32 offset;
	u32 cpu;
	u64 clock;			/* in ticks */
	const struct sb_thread_entry *thread;
	const struct sb_fact *files[SB_HISTORY_FILES];

	/* The sleeps of the call that the thread is in. */
	struct sb_slept slept;
	struct sb_waker waker;
	u64 woken_at;
	u64 last_sleep;			/* when it began */
};

struct sb_replay {
	struct timerqueue_head queue;
	const struct sb_chunk **chunks;
	struct xarray ended;		/* for a tid, when its last watch that has ended began */
	struct track tracks[];
};

static int by_thread_and_number(const void *left, const void *right)
{
	const struct sb_chunk *a = *(const struct sb_chunk *const *)left;
	const struct sb_chunk *b = *(const struct sb_chunk *const *)right;

	if (a->serial != b->serial)
		return a->serial < b->serial ? -1 : 1;
	return (int)(a->number - b->number) ?: b->used - a->used;
}

/* Sorts the chunks, and keeps the longer of two copies. Returns how many are left. */
static size_t order_chunks(const struct sb_chunk **chunks, const struct sb_history_copy *copy)
{
	size_t i, count = 0;

	for (i = 0; i < copy->nr_chunks; i++)
		chunks[i] = &copy->chunks[i];
	sort(chunks, copy->nr_chunks, sizeof(*chunks), by_thread_and_number, NULL);
	for (i = 0; i < copy->nr_chunks; i++)
		if (!count || chunks[i]->serial != chunks[count - 1]->serial ||
		    chunks[i]->number != chunks[count - 1]->number)
			chunks[count++] = chunks[i];
	return count;
}

static const u64 *next_word(const struct track *track)
{
	return (const u64 *)((*track->chunk)->bytes + track->offset);
}

static bool goes_on_unbroken(const struct track *track)
{
	return track->chunk < track->last_chunk &&
	       track->chunk[1]->number == track->chunk[0]->number + 1;
}

/* Moves on to the next chunk that begins with an entry. Returns false if there is none. */
static bool turn_page(struct track *track)
{
	do {
		if (track->chunk == track->last_chunk)
			return false;
		if (!goes_on_unbroken(track)) {
			memset(track->files, 0, sizeof(track->files));
			track->last_sleep = 0;
		}
		track->chunk++;
	} while ((*track->chunk)->is_continuation);
	track->offset = 0;
	return true;
}

static u64 start_of_call(const struct track *track, u64 word)
{
	return track->clock + FIELD_GET(SB_ENTRY_GAP, word);
}

static u64 end_of_entry(const struct track *track, const u64 *word)
{
	switch (FIELD_GET(SB_ENTRY_ID, *word)) {
	case SB_ENTRY_OF_SLEEP:
		return ((const struct sb_sleep_entry *)(word + 1))->back_at;
	case SB_ENTRY_OF_RECORD:
		return ((const struct sb_record_entry *)(word + 1))->end;
	default:
		return (start_of_call(track, *word) + FIELD_GET(SB_ENTRY_DURATION, *word))
		       << SB_TICK_SHIFT;
	}
}

/* Returns false for an entry that makes a record, and otherwise takes it in. */
static bool take_definition(struct track *track, const u64 *word)
{
	switch (FIELD_GET(SB_ENTRY_ID, *word)) {
	case SB_ENTRY_OF_THREAD:
		track->thread = (const struct sb_thread_entry *)(word + 1);
		track->clock = track->thread->clock >> SB_TICK_SHIFT;
		break;
	case SB_ENTRY_OF_RETURN:
		track->last_sleep = 0;
		fallthrough;
	case SB_ENTRY_OF_CLOCK:
		track->clock = word[1] >> SB_TICK_SHIFT;
		break;
	case SB_ENTRY_OF_FILE:
		track->files[FIELD_GET(SB_ENTRY_FILE, *word)] = (const struct sb_fact *)(word + 1);
		break;
	default:
		return false;
	}
	track->cpu = FIELD_GET(SB_ENTRY_CPU, *word);
	track->offset += FIELD_GET(SB_ENTRY_SIZE, *word);
	return true;
}

/* Queues the track at its next entry that makes a record, if it has one. */
static void queue_track(struct sb_replay *replay, struct track *track)
{
	do {
		while (track->offset >= (*track->chunk)->used)
			if (!turn_page(track))
				return;
	} while (take_definition(track, next_word(track)));
	track->node.expires = max_t(u64, track->node.expires,
				    end_of_entry(track, next_word(track)));
	timerqueue_add(&replay->queue, &track->node);
}

/* Begins a record whose call is known only by its id and its file, which are in @word. */
static struct sb_capture begin_brief_record(const struct track *track, struct sb_record *record,
					    u64 word, enum sb_state state)
{
	unsigned int id = FIELD_GET(SB_ENTRY_ID, word);
	const struct sb_thread *thread = &track->thread->thread;

	record->size = sizeof(*record);
	record->call = (struct sb_call){
		.state = state, .pid = thread->pid, .tid = thread->tid, .nr = -1, .id = id,
	};
	if (id != SB_ID_PAUSED) {
		record->call.is_32bit = id >= SB_IDS_PER_ABI;
		record->call.nr = id % SB_IDS_PER_ABI;
		record->call.flags = SB_CALL_NO_ARGS;
	}
	memcpy(record->call.comm, thread->comm, sizeof(thread->comm));
	return sb_reopen(record);
}

static void finish_brief_record(const struct track *track, struct sb_record *record, u64 word,
				struct sb_capture *cap)
{
	const struct sb_fact *file = track->files[FIELD_GET(SB_ENTRY_FILE, word)];

	if (word & SB_ENTRY_HAS_FILE && file) {
		record->call.args[0] = file->key;
		record->call.flags |= SB_CALL_HAS_FD;
		cap->view.slot = 0;
		sb_capture_bytes(cap, SB_FACT_FILE, file->key, file->data, file->len);
	}
	record->size += cap->view.size;
}

static void replay_call(struct track *track, struct sb_record *record)
{
	const u64 *word = next_word(track);
	struct sb_capture cap = begin_brief_record(track, record, *word, SB_DONE);

	record->call.start = start_of_call(track, *word) << SB_TICK_SHIFT;
	record->end = end_of_entry(track, word);
	record->call.ret = FIELD_GET(SB_ENTRY_RESULT, *word);
	track->offset += sizeof(*word);
	if (record->call.ret == SB_RESULT_FOLLOWS) {
		record->call.ret = word[1];
		track->offset += sizeof(*word);
	}
	track->clock = record->end >> SB_TICK_SHIFT;
	finish_brief_record(track, record, *word, &cap);
}

static void replay_sleep(struct track *track, struct sb_record *record)
{
	const u64 *word = next_word(track);
	const struct sb_sleep_entry *entry = (const struct sb_sleep_entry *)(word + 1);
	struct sb_capture cap = begin_brief_record(track, record, entry->call, SB_SLEEP);
	u32 size = FIELD_GET(SB_ENTRY_SIZE, *word);
	struct sb_off_cpu off_cpu = {
		.woken_at = entry->back_at - entry->runnable, .back_at = entry->back_at,
		.waker = entry->waker, .flags = entry->flags,
	};

	record->end = entry->back_at;
	record->call.start = off_cpu.woken_at - entry->asleep;
	off_cpu.ran_since = record->call.start - entry->ran;
	if (size > sizeof(*word) + offsetof(struct sb_sleep_entry, rival))
		off_cpu.rival = entry->rival;
	sb_capture_note(&cap, SB_FACT_OFF_CPU, track->thread->watched_since, &off_cpu,
			sizeof(off_cpu));
	finish_brief_record(track, record, entry->call, &cap);
	record->call.shown = record->call.flags & SB_CALL_HAS_FD ? BIT(0) : 0;
	track->cpu = FIELD_GET(SB_ENTRY_CPU, *word);
	track->offset += size;
}

/* Returns false if the copy lacks the end of the record. */
static bool replay_record(struct track *track, struct sb_record *record)
{
	const u64 *word = next_word(track);
	const struct sb_record_entry *entry = (const struct sb_record_entry *)(word + 1);
	u32 size = FIELD_GET(SB_ENTRY_SIZE, *word) - sizeof(*word) - sizeof(*entry), copied = 0;

	record->end = entry->end;
	record->call = entry->call;
	record->size = sizeof(*record) + size;
	track->cpu = FIELD_GET(SB_ENTRY_CPU, *word);
	track->offset += sizeof(*word) + sizeof(*entry);
	for (;;) {
		u32 part = min(size - copied, (*track->chunk)->used - track->offset);

		memcpy(record->facts + copied, next_word(track), part);
		track->offset += part;
		copied += part;
		if (copied == size)
			return true;
		if (track->offset < SB_CHUNK_BYTES || !goes_on_unbroken(track))
			return false;
		track->chunk++;
		track->offset = 0;
	}
}

static void count_sleep(struct sb_replay *replay, struct track *track,
			const struct sb_record *record)
{
	const struct sb_fact *fact = (const struct sb_fact *)record->facts;
	const struct sb_off_cpu *off_cpu = (const struct sb_off_cpu *)fact->data;

	if (off_cpu->flags & SYSBEAUTY_SLEEP_LAST)
		xa_store(&replay->ended, record->call.tid, xa_mk_value(fact->key & LONG_MAX),
			 GFP_KERNEL);
	if (record->call.id == SB_ID_PAUSED || off_cpu->back_at == record->call.start)
		return;
	if (!track->last_sleep) {
		track->slept = (struct sb_slept){};
		track->waker.kind = SYSBEAUTY_BY_NOBODY;
	}
	track->last_sleep = record->call.start;
	track->slept.asleep += off_cpu->woken_at - record->call.start;
	track->slept.runnable += off_cpu->back_at - off_cpu->woken_at;
	if (off_cpu->waker.kind == SYSBEAUTY_BY_NOBODY ||
	    off_cpu->flags & SYSBEAUTY_SLEEP_UNINTERRUPTIBLE)
		return;
	track->waker = off_cpu->waker;
	track->woken_at = off_cpu->woken_at;
	if (off_cpu->flags & SYSBEAUTY_SLEEP_INTERRUPTED)
		track->waker.kind = SYSBEAUTY_BY_NOBODY;
}

/* A call that was never open has no facts about its sleeps, so it gets them from their entries. */
static void add_sleeps(struct track *track, struct sb_record *record)
{
	static const struct sb_slept none;
	u64 duration = record->end - record->call.start;
	bool has_slept = track->last_sleep >= record->call.start;
	struct sb_capture cap;

	track->last_sleep = 0;
	if (!(record->call.flags & (SB_CALL_NO_ARGS | SB_CALL_READ_AT_EXIT)) ||
	    record->call.flags & SB_CALL_UNSEEN || (!has_slept && duration < SB_LONG_CALL_NS))
		return;
	cap = sb_reopen(record);
	if (has_slept && track->waker.kind == SYSBEAUTY_BY_THREAD && !sb_failed(&record->call))
		sb_capture_note(&cap, SB_FACT_WAKER, track->woken_at, &track->waker,
				sizeof(track->waker));
	sb_capture_note(&cap, SB_FACT_SLEPT, duration, has_slept ? &track->slept : &none,
			sizeof(none));
	record->size = sizeof(*record) + cap.view.size;
}

static bool replay_entry(struct sb_replay *replay, struct track *track, struct sb_record *record)
{
	u64 kind = FIELD_GET(SB_ENTRY_ID, *next_word(track));

	if (kind == SB_ENTRY_OF_SLEEP)
		replay_sleep(track, record);
	else if (kind != SB_ENTRY_OF_RECORD)
		replay_call(track, record);
	else if (!replay_record(track, record))
		return false;
	record->cpu = track->cpu;
	if (sb_is_of_watch(&record->call))
		count_sleep(replay, track, record);
	else if (record->call.id < SB_ID_URING)
		add_sleeps(track, record);
	return true;
}

/* Fills @record, which has room for SB_READER_RECORD_MAX bytes. Returns false at the end. */
bool sb_replay_next(struct sb_replay *replay, struct sb_record *record)
{
	struct timerqueue_node *first;
	bool is_whole = false;

	while (!is_whole && (first = timerqueue_getnext(&replay->queue))) {
		struct track *track = container_of(first, struct track, node);

		timerqueue_del(&replay->queue, first);
		is_whole = replay_entry(replay, track, record);
		queue_track(replay, track);
	}
	return is_whole;
}

/* Returns true if the replay has shown the end of the watch to which the record @state belongs. */
bool sb_replay_has_ended(struct sb_replay *replay, const struct sb_record *state)
{
	u64 watched_since = ((const struct sb_fact *)state->facts)->key;

	return xa_load(&replay->ended, state->call.tid) == xa_mk_value(watched_since & LONG_MAX);
}

/* Returns NULL if there is no memory. @copy has to outlast the result. */
struct sb_replay *sb_replay_create(const struct sb_history_copy *copy)
{
	const struct sb_chunk **chunks = sb_alloc(array_size(copy->nr_chunks, sizeof(*chunks)));
	size_t i, nr_chunks, nr_tracks = 0;
	struct sb_replay *replay;
	struct track *track;

	if (!chunks)
		return NULL;
	nr_chunks = order_chunks(chunks, copy);
	for (i = 0; i < nr_chunks; i++)
		nr_tracks += !i || chunks[i]->serial != chunks[i - 1]->serial;
	replay = sb_alloc(struct_size(replay, tracks, nr_tracks));
	if (!replay) {
		sb_free(chunks);
		return NULL;
	}
	replay->chunks = chunks;
	timerqueue_init_head(&replay->queue);
	xa_init(&replay->ended);
	for (i = 0, track = replay->tracks; i < nr_chunks; i++, track++) {
		track->chunk = &chunks[i];
		track->offset = chunks[i]->is_continuation ? chunks[i]->used : 0;
		while (i + 1 < nr_chunks && chunks[i + 1]->serial == chunks[i]->serial)
			i++;
		track->last_chunk = &chunks[i];
		timerqueue_init(&track->node);
		queue_track(replay, track);
		cond_resched();
	}
	return replay;
}

/* @replay may be NULL. */
void sb_replay_destroy(struct sb_replay *replay)
{
	if (!replay)
		return;
	xa_destroy(&replay->ended);
	sb_free(replay->chunks);
	sb_free(replay);
}
