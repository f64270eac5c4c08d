/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The encoder turns events into binary messages, for a .sb recording. It defines each name, thread,
 * ELF file and stack before its first use, and refers to it by number from then on.
 */
#ifndef ENCODER_H
#define ENCODER_H

#include "events/event.h"

struct encoder {
	/* The first @size bytes are the messages. The caller sets that to 0 when it has them. */
	GByteArray *buffer;
	size_t size;
	unsigned int depth;	/* how many of the module's frames to keep */
	unsigned int nr_ids;
	GArray *names;		/* their ids, by index */
	GHashTable *threads, *images, *stacks;
	/* Events mostly have the thread and the stack of the one before. */
	const struct thread *last_thread;
	__u16 last_thread_id;
	const struct defined_stack *last_stack;
};

/* encoder.c */
struct encoder *encoder_create(unsigned int depth);
void encoder_destroy(struct encoder *encoder);
void encoder_put(struct encoder *encoder, const struct event *event);

static inline void put_bytes(struct encoder *encoder, const void *bytes, size_t size)
{
	if (encoder->size + size > encoder->buffer->len)
		g_byte_array_set_size(encoder->buffer, 2 * (encoder->size + size));
	if (size)
		memcpy(encoder->buffer->data + encoder->size, bytes, size);
	encoder->size += size;
}

/* Writes a header and a struct. If more is to follow, pass the result to end_part() after that. */
static inline size_t begin_part(struct encoder *encoder, unsigned int type, const void *fixed,
				size_t size)
{
	const struct sysbeauty_part header = { sizeof(header) + size, type, size };
	size_t start = encoder->size;

	put_bytes(encoder, &header, sizeof(header));
	put_bytes(encoder, fixed, size);
	return start;
}

static inline void put_string(struct encoder *encoder, const char *text_or_null)
{
	put_bytes(encoder, text_or_null ?: "", strlen(text_or_null ?: "") + 1);
}

static inline void end_part(struct encoder *encoder, size_t start)
{
	__u32 size = encoder->size - start;

	memcpy(encoder->buffer->data + start, &size, sizeof(size));
}

/* encode_ids.c. Each function for an id returns 0 for NULL. */
void encoder_init_ids(struct encoder *encoder);
bool encoder_is_full(const struct encoder *encoder);
void encoder_restart(struct encoder *encoder);
__u16 id_of_name(struct encoder *encoder, const struct name *name);
__u16 id_of_thread(struct encoder *encoder, const struct thread *thread);
__u16 id_of_stack(struct encoder *encoder, struct stack *stack);

#endif
