// SPDX-License-Identifier: GPL-2.0
/* What a stream defines once and then refers to by number: names, threads, ELF files and stacks. */
#include "stream.h"

/* The first word of a key holds the type of its message, so keys of two types always differ. */
#define KEY(type, rest)		((type) | (u64)(rest) << 8)

static char *begin_definition(struct sb_printer *p, u16 type,
			      struct sysbeauty_definition definition)
{
	return sb_begin_part(&p->out, type, &definition, sizeof(definition));
}

/* @name has to be static, since its address is the key. It may be NULL, whose id is 0. */
u16 sb_stream_name_id(struct sb_stream *stream, const char *name)
{
	const u64 key = KEY(SYSBEAUTY_NAME, (uintptr_t)name);
	struct sb_printer *p = &stream->printer;
	struct sysbeauty_definition definition = {};
	char *message;
	bool is_new;

	if (!name)
		return 0;
	definition.id = sb_dictionary_id(&stream->dictionary, &key, 1, &is_new);
	if (unlikely(is_new)) {
		message = begin_definition(p, SYSBEAUTY_NAME, definition);
		sb_stream_string(p, sb_puts(&p->out, name));
		sb_end_part(&p->out, message);
	}
	return definition.id;
}

u16 sb_stream_thread_id(struct sb_stream *stream, const struct sb_call *call)
{
	struct sysbeauty_definition definition = { .pid = call->pid, .tid = call->tid };
	u64 key[3] = { KEY(SYSBEAUTY_THREAD, (u64)call->pid << 32 | call->tid) };
	struct sb_printer *p = &stream->printer;
	char *message;
	bool is_new;

	memcpy(&key[1], call->comm, TASK_COMM_LEN);
	definition.id = sb_dictionary_id(&stream->dictionary, key, ARRAY_SIZE(key), &is_new);
	if (unlikely(is_new)) {
		message = begin_definition(p, SYSBEAUTY_THREAD, definition);
		sb_stream_string(p, sb_put_comm(&p->out, call->comm));
		sb_end_part(&p->out, message);
	}
	return definition.id;
}

static u16 image_id(struct sb_stream *stream, const struct sb_named_file *file)
{
	const u64 key = KEY(SYSBEAUTY_IMAGE, file->serial);
	struct sysbeauty_definition definition = {};
	struct sb_printer *p = &stream->printer;
	char *message;
	bool is_new;

	definition.id = sb_dictionary_id(&stream->dictionary, &key, 1, &is_new);
	if (is_new) {
		message = begin_definition(p, SYSBEAUTY_IMAGE, definition);
		sb_stream_string(p, sb_put_escaped(&p->out, sb_path_of_file(file), file->path_len,
						   SB_ESCAPE_STRING));
		sb_stream_string(p, sb_put_build_id(&p->out, file));
		sb_stream_string(p, sb_put_stamp(&p->out, file));
		sb_end_part(&p->out, message);
	}
	return definition.id;
}

static void put_frame(struct sb_printer *p, const struct sb_frames *frames, u16 image)
{
	const struct sb_named_addr *addr = frames->addr;
	const struct sysbeauty_frame frame = {
		.address = addr->address,
		.offset = addr->offset,
		.image = image,
		.flags = (addr->is_guess ? SYSBEAUTY_FRAME_LIKELY : 0) |
			 (addr->is_signal ? SYSBEAUTY_FRAME_SIGNAL : 0) |
			 (addr->has_futex ? SYSBEAUTY_FRAME_HAS_FUTEX : 0),
	};
	char *part = sb_begin_part(&p->out, SYSBEAUTY_FRAME, &frame, sizeof(frame));

	if (addr->symbol_len)
		sb_stream_string(p, sb_put_symbol(&p->out, frames->fact));
	sb_end_part(&p->out, part);
}

#define for_each_interpreted(frame, fact) \
	for ((frame) = (const void *)(fact)->data; \
	     (const u8 *)(frame) < (fact)->data + (fact)->len; (frame)++)

static void put_interpreted(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_interpreted_frame *each;

	for_each_interpreted(each, fact) {
		const struct sysbeauty_frame frame = {
			.address = each->code,
			.offset = (u32)each->position,
			.flags = fact->key << SYSBEAUTY_LANGUAGE_SHIFT |
				 (each->is_entry ? SYSBEAUTY_FRAME_ENTRY : 0),
		};

		sb_begin_part(&p->out, SYSBEAUTY_FRAME, &frame, sizeof(frame));
	}
}

/* The ids are random to a program, so it cannot make two lists of frames have the same sum. */
static u64 sum_of_interpreted(const struct sb_fact *fact)
{
	const struct sb_interpreted_frame *frame;
	u64 sum = 0;

	for_each_interpreted(frame, fact)
		sum = rol64(sum, 31) +
		      frame->code * (4ULL * frame->position + 2 * frame->is_entry + 1);
	return sum;
}

static noinline void define_stack(struct sb_stream *stream, struct sysbeauty_definition definition,
				  const struct sb_fact *interpreted)
{
	struct sb_printer *p = &stream->printer;
	struct sb_frames frames = {};
	unsigned int count = 0, i;
	u16 images[SB_STACK_MAX];
	char *message;

	for (; count < SB_STACK_MAX && sb_next_frame(&p->view, &frames); count++)
		images[count] = frames.addr->has_file ? image_id(stream, frames.file) : 0;
	message = begin_definition(p, SYSBEAUTY_STACK, definition);
	frames = (struct sb_frames){};
	for (i = 0; i < count && sb_next_frame(&p->view, &frames); i++)
		put_frame(p, &frames, images[i]);
	if (interpreted)
		put_interpreted(p, interpreted);
	sb_end_part(&p->out, message);
}

/*
 * A stack's key has a word for its type, and then one for each of its facts: a frame's address or
 * a file's serial. A symbol follows from those two. What else a frame can differ in is rare, and
 * takes a word of marks before the address. The top bits tell the three kinds of word apart, so an
 * address that has one of them set gets marks too. An interpreter's frames are a mark and a sum.
 */
#define FILE_IN_KEY	BIT_ULL(63)
#define MARKS_IN_KEY	BIT_ULL(62)
#define MARK_INTERPRETED BIT_ULL(3)

/*
 * Returns 0 if the viewed record has no callers. If they are its last facts and need no note, this
 * takes them out of the view, which spares all later searches most of their work.
 */
u16 sb_stream_stack_id(struct sb_stream *stream, bool is_in_call)
{
	struct sysbeauty_definition definition = {};
	struct sb_view *view = &stream->printer.view;
	const struct sb_named_addr *addr = NULL;
	const struct sb_fact *fact, *first = NULL, *interpreted = NULL;
	bool is_new, are_needed = false;
	u64 *key = stream->stack_key;
	size_t words = 1;

	sb_for_each_fact(fact, view) {
		if (WARN_ON_ONCE(words > ARRAY_SIZE(stream->stack_key) - 2))
			break;
		if (fact->kind == SB_FACT_IMAGE) {
			const struct sb_named_file *file = (const void *)fact->data;

			key[words++] = FILE_IN_KEY | file->serial;
			first = first ?: fact;
			continue;
		}
		if (fact->kind == SB_FACT_INTERPRETED) {
			key[words++] = MARKS_IN_KEY | MARK_INTERPRETED;
			key[words++] = sum_of_interpreted(fact);
			interpreted = fact;
			first = first ?: fact;
			continue;
		}
		if (fact->kind != SB_FACT_FRAME) {
			are_needed |= !!first;
			continue;
		}
		addr = (const struct sb_named_addr *)fact->data;
		if (unlikely(!addr->has_file || addr->is_guess || addr->has_futex ||
			     addr->is_too_large || addr->address >= MARKS_IN_KEY)) {
			key[words++] = MARKS_IN_KEY | addr->has_file << 2 | addr->is_guess << 1 |
				       addr->has_futex;
			/* An address that is in no file means something else in each process. */
			definition.pid |= addr->has_file ? 0 : view->call->pid;
			are_needed = true;
		}
		key[words++] = addr->address;
	}
	if (!addr)
		return 0;
	/* An interpreter's frames lead all the way out, even where its native ones are lost. */
	definition.flags = ((interpreted ? interpreted->cut : !addr->is_last) ?
			    SYSBEAUTY_STACK_CUT : 0) |
			   (is_in_call ? SYSBEAUTY_STACK_IN_CALL : 0);
	key[0] = KEY(SYSBEAUTY_STACK, (u64)definition.pid << 16 | definition.flags);
	definition.id = sb_dictionary_id(&stream->dictionary, key, words, &is_new);
	if (is_new)
		define_stack(stream, definition, interpreted);
	if (first && !are_needed)
		view->size = (const void *)first - view->facts;
	return definition.id;
}
