// SPDX-License-Identifier: GPL-2.0
/* Definitions: each function returns an id, after writing the message that defines a new one. */
#include "encoder.h"

/* A live run makes no stack nearly this deep, but a recording can contain one. */
#define FRAMES_MAX	4096
/* A thread, a stack, four names, and a file for each frame. */
#define IDS_PER_EVENT	(6 + FRAMES_MAX)

struct defined_stack {
	struct stack *stack;
	__u64 named_at;		/* the names of a JIT's code can change */
	__u16 id;
};

static guint hash_thread(const void *thread)
{
	return ((const struct thread *)thread)->tid;
}

static gboolean are_same_thread(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return a->tid == b->tid && a->pid == b->pid && !strcmp(a->comm, b->comm);
}

static void release_stack(void *defined)
{
	stack_unref(((struct defined_stack *)defined)->stack);
	g_free(defined);
}

void encoder_init_ids(struct encoder *encoder)
{
	encoder->names = g_array_new(false, true, sizeof(__u16));
	encoder->threads = g_hash_table_new_full(hash_thread, are_same_thread, g_free, NULL);
	encoder->images = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	encoder->stacks = g_hash_table_new_full(NULL, NULL, NULL, release_stack);
}

/* Returns true if encoder_restart() has to be called before the next event. */
bool encoder_is_full(const struct encoder *encoder)
{
	return encoder->nr_ids + IDS_PER_EVENT > G_MAXUINT16;
}

/* From now on no message refers to an earlier definition. */
void encoder_restart(struct encoder *encoder)
{
	encoder->last_thread = NULL;
	encoder->last_stack = NULL;
	g_array_set_size(encoder->names, 0);
	g_hash_table_remove_all(encoder->threads);
	g_hash_table_remove_all(encoder->images);
	g_hash_table_remove_all(encoder->stacks);
	encoder->nr_ids = 0;
}

/* Gives @key the next id, and begins its message. Returns what end_part() takes. */
static size_t define(struct encoder *encoder, GHashTable *table, void *key, unsigned int type,
		     struct sysbeauty_definition definition)
{
	definition.id = ++encoder->nr_ids;
	if (table)
		g_hash_table_insert(table, key, GUINT_TO_POINTER(definition.id));
	return begin_part(encoder, type, &definition, sizeof(definition));
}

__u16 id_of_name(struct encoder *encoder, const struct name *name)
{
	size_t message;
	__u16 *id;

	if (!name)
		return 0;
	if (name->index >= encoder->names->len)
		g_array_set_size(encoder->names, name->index + 1);
	id = &g_array_index(encoder->names, __u16, name->index);
	if (*id)
		return *id;
	message = define(encoder, NULL, NULL, SYSBEAUTY_NAME, (struct sysbeauty_definition){});
	put_string(encoder, name->text);
	end_part(encoder, message);
	*id = encoder->nr_ids;
	return *id;
}

__u16 id_of_thread(struct encoder *encoder, const struct thread *thread)
{
	void *known, *id;
	size_t message;

	if (encoder->last_thread && are_same_thread(encoder->last_thread, thread))
		return encoder->last_thread_id;
	if (!g_hash_table_lookup_extended(encoder->threads, thread, &known, &id)) {
		known = g_memdup2(thread, sizeof(*thread));
		message = define(encoder, encoder->threads, known, SYSBEAUTY_THREAD,
				 (struct sysbeauty_definition){
			.pid = thread->pid, .tid = thread->tid,
		});
		put_string(encoder, thread->comm);
		end_part(encoder, message);
		id = GUINT_TO_POINTER(encoder->nr_ids);
	}
	encoder->last_thread = known;
	encoder->last_thread_id = GPOINTER_TO_UINT(id);
	return encoder->last_thread_id;
}

static __u16 id_of_image(struct encoder *encoder, const struct frame *frame)
{
	size_t message;
	char *key;
	__u16 id;

	if (!frame->path)
		return 0;
	key = g_strjoin("\n", frame->path, frame->build_id ?: "", frame->stamp ?: "", NULL);
	id = GPOINTER_TO_UINT(g_hash_table_lookup(encoder->images, key));
	if (id) {
		g_free(key);
		return id;
	}
	message = define(encoder, encoder->images, key, SYSBEAUTY_IMAGE,
			 (struct sysbeauty_definition){});
	put_string(encoder, frame->path);
	put_string(encoder, frame->build_id);
	put_string(encoder, frame->stamp);
	end_part(encoder, message);
	return encoder->nr_ids;
}

static void put_frame(struct encoder *encoder, const struct frame *frame, __u16 image)
{
	const struct sysbeauty_frame stored = {
		.address = frame->address,
		.offset = frame->offset,
		.line = frame->line,
		.image = image,
		.flags = (frame->is_likely ? SYSBEAUTY_FRAME_LIKELY : 0) |
			 (frame->has_futex ? SYSBEAUTY_FRAME_HAS_FUTEX : 0) |
			 (frame->is_signal ? SYSBEAUTY_FRAME_SIGNAL : 0) |
			 (frame->is_inlined ? SYSBEAUTY_FRAME_INLINED : 0) |
			 (frame->is_tail_call ? SYSBEAUTY_FRAME_TAIL_CALL : 0) |
			 (frame->is_entry ? SYSBEAUTY_FRAME_ENTRY : 0) |
			 (frame->is_engine ? SYSBEAUTY_FRAME_ENGINE : 0) |
			 frame->language << SYSBEAUTY_LANGUAGE_SHIFT,
	};
	size_t part = begin_part(encoder, SYSBEAUTY_FRAME, &stored, sizeof(stored));

	put_string(encoder, frame->symbol);
	put_string(encoder, frame->function);
	put_string(encoder, source_file_of(frame));
	end_part(encoder, part);
}

static __u16 define_stack(struct encoder *encoder, const struct stack *stack)
{
	const struct frame *frames;
	size_t count = stack_frames(stack, true, encoder->depth, &frames), message;
	bool is_cut = stack_stops_short(stack, encoder->depth) || count > FRAMES_MAX;
	const struct sysbeauty_definition definition = {
		.flags = (is_cut ? SYSBEAUTY_STACK_CUT : 0) |
			 (stack->traits.is_in_call ? SYSBEAUTY_STACK_IN_CALL : 0) |
			 (stack->named ? SYSBEAUTY_STACK_NAMED : 0),
		.pid = stack->traits.jit_pid,
	};
	__u16 images[FRAMES_MAX];

	count = MIN(count, FRAMES_MAX);
	for (size_t i = 0; i < count; i++)
		images[i] = id_of_image(encoder, &frames[i]);
	message = define(encoder, NULL, NULL, SYSBEAUTY_STACK, definition);
	for (size_t i = 0; i < count; i++)
		put_frame(encoder, &frames[i], images[i]);
	end_part(encoder, message);
	return encoder->nr_ids;
}

__u16 id_of_stack(struct encoder *encoder, struct stack *stack)
{
	const struct defined_stack *known = encoder->last_stack;
	struct defined_stack *defined;

	if (!stack || !encoder->depth)
		return 0;
	if (!known || known->stack != stack)
		known = g_hash_table_lookup(encoder->stacks, stack);
	if (!known || known->named_at != stack->named_at) {
		defined = g_new(struct defined_stack, 1);
		*defined = (struct defined_stack){
			stack_ref(stack), stack->named_at, define_stack(encoder, stack),
		};
		g_hash_table_replace(encoder->stacks, stack, defined);
		known = defined;
	}
	encoder->last_stack = known;
	return known->id;
}
