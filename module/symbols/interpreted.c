// SPDX-License-Identifier: GPL-2.0
/* Copies the frames of an interpreter, by following the offsets in its table. */
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/nospec.h>

#include "base/arch.h"
#include "interpreter.h"
#include "syscalls/futexes.h"

#define FRAME_COST	150
#define PARTS_COST	300
#define FAULT_COST	2500
#define THREAD_COST	120
#define PIECE_COST	250

/* A C library puts its struct for a thread at most this far below the thread pointer. */
#define PTHREAD_SIZE_MAX	SZ_4K
/* A futex this close to the stack pointer belongs to the frames that wait on it. */
#define WAITING_FRAMES_MAX	SZ_1K
#define CHECKED_BYTES_MAX	128

/*
 * A hint is the address of a thread's state, with the low bits of its id above it. A search that
 * ran out of budget leaves the address at which the next one is to go on, with the lowest bit set.
 */
#define HINT_ADDRESS_BITS	48
#define HINT_IS_CURSOR		BIT(0)

struct walk {
	struct sb_capture *cap;
	struct sb_interpreters *interpreters;
	struct sysbeauty_interpreter table;
	u64 *hint;
	u64 seed;
	u64 limit;		/* any object that begins below this lies in user space */
	unsigned long tick;
};

/* What is read of one frame. */
struct frame {
	u64 caller, code, position;
	u64 key;		/* a sum of the code object's address, number and pointers */
	bool is_entry;
};

static bool afford(struct walk *walk, long cost)
{
	return sb_afford(&walk->cap->view.work, cost, SB_UNTIL_INTERPRETED);
}

/*
 * A frame takes eight reads of two objects, so a probe opens all of user memory once for them.
 * Each object's address goes through confine(), which makes it 0 unless it is the user's, even in
 * speculation. Page faults must be disabled, unless the capture is remote.
 */
static __always_inline bool open_memory(const struct walk *walk, bool is_remote)
{
	return is_remote ||
	       user_read_access_begin((void __user *)NULL, walk->limit + SB_OBJECT_SPAN);
}

static __always_inline void close_memory(bool is_remote)
{
	if (!is_remote)
		user_read_access_end();
}

static __always_inline u64 confine(const struct walk *walk, u64 object)
{
	return array_index_nospec(object, walk->limit);
}

static __always_inline bool read_remote(struct sb_capture *cap, u64 *word, u64 address)
{
	u64 copy;
	bool is_read = sb_read_user(cap, &copy, address, sizeof(copy));

	*word = copy;
	return is_read;
}

static __always_inline bool get_word(struct walk *walk, bool is_remote, u64 *word, u64 address)
{
	const u64 __user *at = u64_to_user_ptr(address);

	if (is_remote)
		return read_remote(walk->cap, word, address);
	unsafe_get_user(*word, at, fault);
	return true;
fault:
	return false;
}

/* Returns the word at @offset in @object, or 0 if it cannot be read. */
static noinline u64 follow(struct walk *walk, u64 object, u32 offset)
{
	int work = walk->cap->view.work;
	u64 word;

	if (!object || !sb_read_user(walk->cap, &word, object + offset, sizeof(word)))
		return 0;
	/* The callers have charged for a read that succeeds. */
	walk->cap->view.work = work;
	return word;
}

/* Returns the top frame of @thread if that is the subject's state, and otherwise 0. */
static u64 top_if_own(struct walk *walk, u64 thread)
{
	u64 pthread = follow(walk, thread, walk->table.pthread), top;

	if (!pthread || sb_thread_pointer(sb_subject(walk->cap)) - pthread >= PTHREAD_SIZE_MAX)
		return 0;
	top = follow(walk, thread, walk->table.top);
	return walk->table.flags & SYSBEAUTY_TOP_IS_INDIRECT ?
	       follow(walk, top, walk->table.top_within) : top;
}

/* Searches a list from @thread on, and leaves a hint. Returns the subject's top frame, or 0. */
static u64 search_threads(struct walk *walk, u64 thread, u64 tag)
{
	u64 top = 0;

	while (thread && afford(walk, THREAD_COST) && !(top = top_if_own(walk, thread)))
		thread = follow(walk, thread, walk->table.next_thread);
	WRITE_ONCE(*walk->hint, thread ? (thread | (top ? 0 : HINT_IS_CURSOR)) ^ tag : 0);
	return top;
}

/* Returns the subject's innermost frame, or 0 if it has none or the budget has run out. */
static u64 find_top_frame(struct walk *walk)
{
	const struct sysbeauty_interpreter *table = &walk->table;
	u64 tag = (u64)sb_subject(walk->cap)->pid << HINT_ADDRESS_BITS;
	u64 hint = READ_ONCE(*walk->hint) ^ tag, group, top = 0;

	if (!(hint >> HINT_ADDRESS_BITS))
		top = hint & HINT_IS_CURSOR ? search_threads(walk, hint - HINT_IS_CURSOR, tag) :
					      top_if_own(walk, hint);
	if (top)
		return top;
	for (group = follow(walk, table->groups, 0); !top && group && afford(walk, THREAD_COST);
	     group = follow(walk, group, table->next_group))
		top = search_threads(walk, follow(walk, group, table->first_thread), tag);
	return top;
}

/* Appends a piece, as far as it can be read and fits before @end. Returns its own end. */
static void *copy_piece(struct walk *walk, void *to, const void *end, u64 address, u64 size)
{
	struct sysbeauty_piece piece = { .address = address };
	size_t part;

	if (end - to < sizeof(piece))
		return to;
	size = min3(size, (u64)SYSBEAUTY_PART_MAX, (u64)(end - to - sizeof(piece)));
	for (; piece.size < size; piece.size += part, address += part) {
		part = min_t(u64, size - piece.size, PAGE_SIZE - offset_in_page(address));
		if (!sb_read_user(walk->cap, to + sizeof(piece) + piece.size, address, part))
			break;
	}
	memcpy(to, &piece, sizeof(piece));
	return to + sizeof(piece) + piece.size;
}

/* Puts the code object together at @start, in the unused end of the record, and then stores it. */
static noinline bool copy_code(struct walk *walk, u64 id, u64 code, void *start)
{
	const struct sysbeauty_interpreter *table = &walk->table;
	const void *end = walk->cap->buffer + walk->cap->capacity;
	struct sysbeauty_code header = { .id = id, .layout = table->layout };
	void *first = start + sizeof(header), *at;
	unsigned int i;

	if (end < first + SYSBEAUTY_PART_MAX / 2 || !afford(walk, PIECE_COST))
		return false;
	at = copy_piece(walk, first, end, code, table->code_size);
	for (i = 0; i < SYSBEAUTY_NR_PARTS; i++) {
		const struct sysbeauty_code_part *part = &table->parts[i];
		u64 address = follow(walk, code, part->pointer);
		u64 length = min_t(u64, follow(walk, address, table->length), SYSBEAUTY_PART_MAX);
		u64 size = min_t(u64, part->header_max + length * part->element_max,
				 SYSBEAUTY_PART_MAX);

		/* There are two copies, and the first is charged as it is made. */
		if (!afford(walk, 2 * size + PIECE_COST))
			return false;
		walk->cap->view.work -= size;
		at = copy_piece(walk, at, end, address, size);
	}
	header.size = at - first;
	memcpy(start, &header, sizeof(header));
	return sb_keep_code(walk->interpreters, start, at - start);
}

static __always_inline u64 mix(u64 sum, u64 word)
{
	return rol64(sum, 13) + word;
}

/* Returns a sum of what the parts of @code hold. Of one that is not in memory, it has nothing. */
static __always_inline u64 sum_of_parts(struct walk *walk, bool is_remote, u64 code)
{
	const struct sysbeauty_interpreter *table = &walk->table;
	const struct sysbeauty_code_part *shape, *last = &table->parts[SYSBEAUTY_NR_PARTS - 1];
	u64 length, word, part, sum = 0;
	long at;

	if (!open_memory(walk, is_remote))
		return 0;
	code = confine(walk, code);
	if (!get_word(walk, is_remote, &part, code + last->pointer))
		goto fault;
	if (!get_word(walk, is_remote, &length, confine(walk, part) + table->length))
		goto fault;
	at = min_t(u64, length, CHECKED_BYTES_MAX);
	/* The first word may begin in the part's header, which does not change. */
	part = confine(walk, part + last->check + length - at - sizeof(word));
	for (sum = length; at > 0; at -= sizeof(word)) {
		if (!get_word(walk, is_remote, &word, part + at))
			goto fault;
		sum = mix(sum, word);
	}
	/* An index would make UBSAN call its handler while user memory is open. */
	for (shape = table->parts; shape < last; shape++) {
		if (!get_word(walk, is_remote, &part, code + shape->pointer))
			goto fault;
		part = confine(walk, part);
		if (!get_word(walk, is_remote, &length, part + table->length))
			goto fault;
		if (!get_word(walk, is_remote, &word, part + shape->check))
			goto fault;
		sum = mix(sum * GOLDEN_RATIO_64 + length, word);
	}
	close_memory(is_remote);
	return sum;
fault:
	close_memory(is_remote);
	walk->cap->view.work += FAULT_COST;
	return sum;
}

/*
 * Returns the id of the code object that has @key, and copies it to the store, by way of @scratch,
 * if it is new. Once it has been the same for a second, the answer is sealed for this tick.
 */
static noinline u64 identify(struct walk *walk, struct sb_known_code *known, u64 key, u64 code,
			     void *scratch)
{
	bool is_unique = walk->table.flags & SYSBEAUTY_NUMBER_IS_UNIQUE;
	u64 id = key;

	walk->cap->view.work += is_unique ? 0 : PARTS_COST;
	if (!is_unique && walk->cap->remote)
		id += sum_of_parts(walk, true, code) * GOLDEN_RATIO_64;
	else if (!is_unique)
		id += sum_of_parts(walk, false, code) * GOLDEN_RATIO_64;
	if (READ_ONCE(known->id) == id) {
		if (is_unique || walk->tick - READ_ONCE(known->since) >= HZ)
			WRITE_ONCE(known->seal, (key ^ id) + key + walk->tick);
	} else if (copy_code(walk, id, code, scratch)) {
		WRITE_ONCE(known->since, walk->tick);
		WRITE_ONCE(known->id, id);
	}
	return id;
}

/* Returns false if the frame cannot be read. One that has no code gets the key 0. */
static __always_inline bool read_frame(struct walk *walk, bool is_remote, u64 address,
				       struct frame *frame)
{
	const struct sysbeauty_interpreter *table = &walk->table;
	unsigned int i;
	u64 word, sum;

	if (!open_memory(walk, is_remote))
		return false;
	address = confine(walk, address);
	if (!get_word(walk, is_remote, &frame->caller, address + table->caller))
		goto fault;
	if (!get_word(walk, is_remote, &word, address + table->mark))
		goto fault;
	frame->is_entry = (u8)word >= table->entry_mark;
	frame->key = 0;
	if (!frame->is_entry || !(table->flags & SYSBEAUTY_ENTRY_HAS_NO_CODE)) {
		if (!get_word(walk, is_remote, &frame->position, address + table->position))
			goto fault;
		if (!get_word(walk, is_remote, &word, address + table->code))
			goto fault;
		frame->code = confine(walk, ALIGN_DOWN(word, sizeof(word)));
		if (!get_word(walk, is_remote, &word, frame->code + table->code_number))
			goto fault;
		sum = mix(walk->seed + frame->code, (u32)word);
#pragma GCC unroll 3
		for (i = 0; i < SYSBEAUTY_NR_PARTS; i++) {
			if (!get_word(walk, is_remote, &word,
				      frame->code + table->parts[i].pointer))
				goto fault;
			sum = sum * GOLDEN_RATIO_64 + word;
		}
		frame->key = sum * GOLDEN_RATIO_64 | 1;
	}
	close_memory(is_remote);
	return true;
fault:
	close_memory(is_remote);
	walk->cap->view.work += FAULT_COST;
	return false;
}

/* Fills @fact, which has room for its length, and then sets that to what is used. */
static __always_inline void walk_frames(struct walk *walk, bool is_remote, u64 address,
					struct sb_fact *fact)
{
	u64 code_mask = walk->table.flags & SYSBEAUTY_POSITION_IS_POINTER ? U64_MAX : 0;
	struct sb_interpreted_frame *first = (void *)fact->data, *next = first;
	void *end = fact->data + fact->len;
	struct frame frame;

	for (; address && afford(walk, FRAME_COST) && read_frame(walk, is_remote, address, &frame);
	     address = frame.caller) {
		struct sb_known_code *known;
		u64 id;

		if (!frame.key) {
			if (next != first)
				next[-1].is_entry = true;
			continue;
		}
		if (next == end)
			break;
		known = &walk->interpreters->known[frame.key >> (64 - SB_KNOWN_BITS)];
		id = READ_ONCE(known->id);
		if (unlikely(READ_ONCE(known->seal) != (frame.key ^ id) + frame.key + walk->tick))
			id = identify(walk, known, frame.key, frame.code, end);
		*next++ = (struct sb_interpreted_frame){
			id, frame.position - (frame.code & code_mask), frame.is_entry,
		};
	}
	fact->cut = address;
	fact->len = (void *)next - (void *)first;
}

static void capture_lock(struct walk *walk, u64 sp)
{
	struct sb_capture *cap = walk->cap;
	u64 futex, lock;

	if (sb_futex_role_of(&cap->view) != SB_FUTEX_WAITS ||
	    !sb_futex_address_at(&cap->view, 0, &futex) || futex - sp >= WAITING_FRAMES_MAX)
		return;
	lock = follow(walk, futex - walk->table.lock_before_futex, 0);
	if (lock)
		sb_capture_note(cap, SB_FACT_LOCK, lock, "", 0);
}

static __always_inline void capture(struct walk *walk, bool is_remote, u64 sp, unsigned int frames)
{
	struct sb_capture *cap = walk->cap;
	u64 top = find_top_frame(walk);
	struct sb_fact *fact;

	if (!top)
		return;
	if (walk->table.lock_before_futex)
		capture_lock(walk, sp);
	cap->view.slot = SB_NOTES;
	fact = sb_fact_begin(cap, SB_FACT_INTERPRETED, walk->table.language,
			     frames * sizeof(struct sb_interpreted_frame));
	if (!fact)
		return;
	walk_frames(walk, is_remote, top, fact);
	if (fact->len)
		sb_fact_commit(cap, fact);
	else
		WRITE_ONCE(*walk->hint, 0);	/* It may have led to a state that was freed. */
}

/* Adds up to @frames frames, if @interpreters has a table for @mm. @sp is the stack pointer. */
void sb_capture_interpreted(struct sb_capture *cap, struct sb_interpreters *interpreters,
			    const struct mm_struct *mm, u64 sp, unsigned int frames)
{
	struct walk walk;

	if (cap->view.is_32bit || !sb_find_interpreter(interpreters, mm, &walk.table))
		return;
	walk.cap = cap;
	walk.interpreters = interpreters;
	walk.hint = &interpreters->hints[hash_32(sb_subject(cap)->pid, SB_HINT_BITS)];
	walk.limit = TASK_SIZE_MAX - SB_OBJECT_SPAN;
	walk.tick = jiffies;
	walk.seed = interpreters->secret ^ (u64)sb_subject(cap)->tgid << 32 ^ mm->start_stack;
	if (cap->remote) {
		capture(&walk, true, sp, frames);
		return;
	}
	pagefault_disable();
	capture(&walk, false, sp, frames);
	pagefault_enable();
}
