// SPDX-License-Identifier: GPL-2.0
/* Copies the frames of an interpreter, by following the offsets in its table. */
#include <linux/hash.h>

#include "base/arch.h"
#include "interpreter.h"
#include "syscalls/futexes.h"

#define FRAME_COST	250
#define FAULT_COST	2500
#define THREAD_COST	80
#define KEEP_COST	300

/* A C library puts its struct for a thread at most this far below the thread pointer. */
#define PTHREAD_SIZE_MAX	SZ_4K
/* A futex this close to the stack pointer belongs to the frames that wait on it. */
#define WAITING_FRAMES_MAX	SZ_1K
/* A hint is an address, with the low bits of its thread's id above it. */
#define HINT_ADDRESS_BITS	48

struct walk {
	struct sb_capture *cap;
	struct sb_interpreters *interpreters;
	struct sysbeauty_interpreter table;
	u64 seed;
};

static bool afford(struct walk *walk, long cost)
{
	return sb_afford(&walk->cap->view.work, cost, SB_UNTIL_INTERPRETED);
}

/*
 * Reads the words at @offsets, which all lie within @span bytes of @object. Twenty frames take
 * hundreds of words, so a probe opens user memory once for each object. Page faults must be
 * disabled unless the capture is remote.
 */
static __always_inline bool read_words(struct sb_capture *cap, bool is_remote, u64 object,
				       size_t span, const u16 *offsets, u64 *words, size_t count)
{
	const void __user *base = u64_to_user_ptr(object);
	size_t i;

	for (i = 0; is_remote && i < count; i++)
		if (!sb_read_user(cap, &words[i], object + offsets[i], sizeof(*words)))
			return false;
	if (is_remote)
		return true;
	if (!user_read_access_begin(base, span))
		return false;
#pragma GCC unroll 4
	for (i = 0; i < count; i++)
		unsafe_get_user(words[i], (const u64 __user *)(base + offsets[i]), fault);
	user_read_access_end();
	return true;
fault:
	user_read_access_end();
	cap->view.work += FAULT_COST;
	return false;
}

/* Returns 0 if it cannot be read. */
static __always_inline u64 read_word(struct sb_capture *cap, bool is_remote, u64 address)
{
	u64 word;

	return read_words(cap, is_remote, address, sizeof(word), &(u16){ 0 }, &word, 1) ? word : 0;
}

static noinline u64 follow(struct walk *walk, u64 object, u32 offset)
{
	return object ? read_word(walk->cap, walk->cap->remote, object + offset) : 0;
}

/* Returns the top frame of @thread if that is the subject's state, and otherwise 0. */
static u64 top_if_own(struct walk *walk, u64 thread, u64 thread_pointer)
{
	u64 top;

	if (!thread || thread_pointer - follow(walk, thread, walk->table.pthread) >= PTHREAD_SIZE_MAX)
		return 0;
	top = follow(walk, thread, walk->table.top);
	return walk->table.flags & SYSBEAUTY_TOP_IS_INDIRECT ?
	       follow(walk, top, walk->table.top_within) : top;
}

/* Returns the subject's innermost frame, or 0 if it has none or the budget has run out. */
static u64 find_top_frame(struct walk *walk)
{
	const struct sysbeauty_interpreter *table = &walk->table;
	const struct task_struct *task = sb_subject(walk->cap);
	u64 *hint = &walk->interpreters->hints[hash_32(task->pid, SB_HINT_BITS)];
	u64 tag = (u64)task->pid << HINT_ADDRESS_BITS, pointer = sb_thread_pointer(task);
	u64 thread = READ_ONCE(*hint) ^ tag, group, top;

	top = thread >> HINT_ADDRESS_BITS ? 0 : top_if_own(walk, thread, pointer);
	if (top)
		return top;
	for (group = follow(walk, table->groups, 0); group && afford(walk, THREAD_COST);
	     group = follow(walk, group, table->next_group)) {
		for (thread = follow(walk, group, table->first_thread);
		     thread && afford(walk, THREAD_COST);
		     thread = follow(walk, thread, table->next_thread)) {
			top = top_if_own(walk, thread, pointer);
			if (top) {
				WRITE_ONCE(*hint, thread ^ tag);
				return top;
			}
		}
	}
	return 0;
}

/* Appends a piece, as far as it can be read and fits before @end. Returns its own end. */
static void *copy_piece(struct walk *walk, void *to, const void *end, u64 address, u64 size)
{
	struct sysbeauty_piece piece = { .address = address };
	size_t part;

	if (end - to < sizeof(piece))
		return to;
	size = min3(size, (u64)SYSBEAUTY_PART_MAX, (u64)(end - to - sizeof(piece)));
	for (; piece.size < size; piece.size += part) {
		part = min_t(u64, size - piece.size, PAGE_SIZE - offset_in_page(address + piece.size));
		if (!sb_read_user(walk->cap, to + sizeof(piece) + piece.size, address + piece.size,
				  part))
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

	if (end < first + SYSBEAUTY_PART_MAX / 2 || !afford(walk, KEEP_COST))
		return false;
	at = copy_piece(walk, first, end, code, table->code_size);
	for (i = 0; i < SYSBEAUTY_NR_PARTS; i++) {
		const struct sysbeauty_code_part *part = &table->parts[i];
		u64 address = follow(walk, code, part->pointer);
		u64 length = min_t(u64, follow(walk, address, table->length), SYSBEAUTY_PART_MAX);
		u64 size = min_t(u64, part->header_max + length * part->element_max,
				 SYSBEAUTY_PART_MAX);

		/* This pays for the second copy. The first is charged as it is made. */
		if (!afford(walk, size))
			return false;
		at = copy_piece(walk, at, end, address, size);
	}
	header.size = at - first;
	memcpy(start, &header, sizeof(header));
	return sb_keep_code(walk->interpreters, start, at - start);
}

/*
 * Returns an id for the code object, or 0 if it cannot be read. Another one may later have the same
 * address, and even its parts may. So the id also covers the length and the last bytes of each.
 */
static __always_inline u64 id_of_code(struct walk *walk, bool is_remote, u64 code)
{
	const struct sysbeauty_interpreter *table = &walk->table;
	const u16 offsets[] = {
		table->parts[0].pointer, table->parts[1].pointer, table->parts[2].pointer,
		table->code_number,
	};
	u64 words[ARRAY_SIZE(offsets)], id;
	unsigned int i;

	if (!read_words(walk->cap, is_remote, code, SB_OBJECT_SPAN, offsets, words,
			ARRAY_SIZE(words)))
		return 0;
	id = (walk->seed + code) * GOLDEN_RATIO_64 + (u32)words[SYSBEAUTY_NR_PARTS];
#pragma GCC unroll 3
	for (i = 0; i < SYSBEAUTY_NR_PARTS; i++) {
		u64 end = words[i] + table->parts[i].bytes +
			  (u32)read_word(walk->cap, is_remote, words[i] + table->length);

		id = (rol64(id, 29) + end) * GOLDEN_RATIO_64 +
		     read_word(walk->cap, is_remote, end - sizeof(u64));
	}
	return id * GOLDEN_RATIO_64;
}

/* Fills @fact, which has room for its length, and then sets that to what is used. */
static __always_inline void walk_frames(struct walk *walk, bool is_remote, u64 frame,
					struct sb_fact *fact)
{
	const struct sysbeauty_interpreter *table = &walk->table;
	const u16 offsets[] = { table->caller, table->code, table->position, table->mark };
	struct sb_interpreted_frame *first = (void *)fact->data, *next = first;
	void *end = fact->data + fact->len;
	enum { CALLER, CODE, POSITION, MARK };
	u64 words[ARRAY_SIZE(offsets)];

	for (; frame && afford(walk, FRAME_COST); frame = words[CALLER]) {
		u64 code, id, *known;
		bool is_entry;

		if (!read_words(walk->cap, is_remote, frame, SB_OBJECT_SPAN, offsets, words,
				ARRAY_SIZE(words)))
			break;
		is_entry = (u8)words[MARK] >= table->entry_mark;
		if (is_entry && table->flags & SYSBEAUTY_ENTRY_HAS_NO_CODE) {
			if (next != first)
				next[-1].is_entry = true;
			continue;
		}
		code = ALIGN_DOWN(words[CODE], sizeof(u64));
		id = next == end ? 0 : id_of_code(walk, is_remote, code);
		if (!id)
			break;
		known = &walk->interpreters->known[id >> (64 - SB_KNOWN_BITS)];
		if (unlikely(READ_ONCE(*known) != id) && copy_code(walk, id, code, end))
			WRITE_ONCE(*known, id);
		*next++ = (struct sb_interpreted_frame){
			id, words[POSITION] - (table->flags & SYSBEAUTY_POSITION_IS_POINTER ? code : 0),
			is_entry,
		};
	}
	fact->cut = frame;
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
	walk.seed = interpreters->secret ^ (u64)sb_subject(cap)->tgid << 32 ^ mm->start_stack;
	if (cap->remote) {
		capture(&walk, true, sp, frames);
		return;
	}
	pagefault_disable();
	capture(&walk, false, sp, frames);
	pagefault_enable();
}
