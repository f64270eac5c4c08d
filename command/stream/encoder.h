/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The encoder turns events into binary messages, for a .sb recording. It defines each name, thread,
 * ELF file and stack before its first use, and refers to it by number from then on.
 */
#ifndef ENCODER_H
#define ENCODER_H

#include "events/event.h"

struct encoder {
	GString *bytes;		/* the messages; the caller empties it */
	unsigned int depth;	/* how many of the module's frames to keep */
	unsigned int nr_ids;
	GHashTable *names, *threads, *images, *stacks;
};

/* encoder.c */
struct encoder *encoder_create(unsigned int depth);
void encoder_destroy(struct encoder *encoder);
void encoder_put(struct encoder *encoder, const struct event *event);

size_t begin_part(struct encoder *encoder, unsigned int type, const void *fixed, size_t size);
void put_string(struct encoder *encoder, const char *text_or_null);
void end_part(struct encoder *encoder, size_t start);

/* encode_ids.c. Each function for an id returns 0 for NULL. */
void encoder_init_ids(struct encoder *encoder);
bool encoder_is_full(const struct encoder *encoder);
void encoder_restart(struct encoder *encoder);
__u16 id_of_name(struct encoder *encoder, const struct name *name);
__u16 id_of_thread(struct encoder *encoder, const struct thread *thread);
__u16 id_of_stack(struct encoder *encoder, struct stack *stack);

#endif
