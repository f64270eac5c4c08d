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
	size_t size = offsetof(struct sb_named_file, bytes) + file->build_id_len + file->path_len;
	size_t words = 1 + DIV_ROUND_UP(size, sizeof(u64));
	struct sysbeauty_definition definition = {};
	struct sb_printer *p = &stream->printer;
	char *message;
	bool is_new;

	if (WARN_ON_ONCE(words > ARRAY_SIZE(stream->key)))
		return 0;
	stream->key[0] = SYSBEAUTY_IMAGE;
	stream->key[words - 1] = 0;
	memcpy(&stream->key[1], file, size);
	definition.id = sb_dictionary_id(&stream->dictionary, stream->key, words, &is_new);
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

/* A symbol follows from its file and address, once that file's symbols have been loaded. */
struct frame_key {
	u64 address;
	u16 image;
	u16 flags;
	u32 symbol_len;
};

struct stack_key {
	u64 type_flags_and_pid;
	struct frame_key frames[SB_STACK_MAX];
};

static noinline void define_stack(struct sb_printer *p, struct sysbeauty_definition definition,
				  const struct frame_key *keys, unsigned int count)
{
	char *message = begin_definition(p, SYSBEAUTY_STACK, definition);
	struct sb_frames frames = {};

	for (; count && sb_next_frame(&p->view, &frames); keys++, count--) {
		const struct sysbeauty_frame frame = {
			.address = keys->address,
			.offset = keys->symbol_len ? frames.addr->offset : 0,
			.image = keys->image,
			.flags = keys->flags,
		};
		char *part = sb_begin_part(&p->out, SYSBEAUTY_FRAME, &frame, sizeof(frame));

		if (keys->symbol_len)
			sb_stream_string(p, sb_put_symbol(&p->out, frames.fact));
		sb_end_part(&p->out, part);
	}
	sb_end_part(&p->out, message);
}

/* Returns 0 if the viewed record has no callers. */
u16 sb_stream_stack_id(struct sb_stream *stream, bool is_in_call)
{
	struct sysbeauty_definition definition = {};
	struct sb_printer *p = &stream->printer;
	const struct sb_named_file *file = NULL;
	struct sb_frames frames = {};
	unsigned int count = 0;
	struct stack_key key;
	u16 image = 0;
	bool is_new;

	while (count < SB_STACK_MAX && sb_next_frame(&p->view, &frames)) {
		const struct sb_named_addr *addr = frames.addr;

		if (addr->has_file && frames.file != file) {
			file = frames.file;
			image = image_id(stream, file);
		}
		/* An address that is in no file means something else in each process. */
		if (!addr->has_file)
			definition.pid = p->view.call->pid;
		key.frames[count++] = (struct frame_key){
			.address = addr->address,
			.image = addr->has_file ? image : 0,
			.flags = (addr->is_guess ? SYSBEAUTY_FRAME_LIKELY : 0) |
				 (addr->has_futex ? SYSBEAUTY_FRAME_HAS_FUTEX : 0),
			.symbol_len = addr->symbol_len,
		};
	}
	if (!count)
		return 0;
	definition.flags = (frames.addr->is_last ? 0 : SYSBEAUTY_STACK_CUT) |
			   (is_in_call ? SYSBEAUTY_STACK_IN_CALL : 0);
	key.type_flags_and_pid = KEY(SYSBEAUTY_STACK, (u64)definition.pid << 16 | definition.flags);
	definition.id = sb_dictionary_id(&stream->dictionary, (const u64 *)&key,
					 offsetof(struct stack_key, frames[count]) / sizeof(u64),
					 &is_new);
	if (is_new)
		define_stack(p, definition, key.frames, count);
	return definition.id;
}
