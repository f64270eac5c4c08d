// SPDX-License-Identifier: GPL-2.0
#include "stack.h"

#define STRINGS_PIECE	512

const char *const language_keys[NR_LANGUAGES] = { NULL, "python", "java", "go" };
const char *const language_names[NR_LANGUAGES] = { NULL, "Python", "Java", "Go" };

/* All stacks that have a reference, by their keys. */
static GHashTable *stacks;

static void add_to_key(GString *key, const struct frame *frame)
{
	const char *const texts[] = {
		frame->path, frame->build_id, frame->stamp, frame->symbol, frame->function,
		frame->file,
	};
	const __u64 numbers[] = {
		frame->address, frame->offset, frame->line,
		frame->is_likely | frame->has_futex << 1 | frame->is_inlined << 2 |
			frame->is_tail_call << 3 | frame->is_entry << 4 | frame->is_engine << 5 |
			frame->is_signal << 6,
		frame->language,
	};

	g_string_append_len(key, (const char *)numbers, sizeof(numbers));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		g_string_append_c(g_string_append(key, texts[i] ?: "\t"), '\n');
}

static void add_frame(struct stack *stack, GArray *frames, struct frame frame)
{
	const char **const texts[] = {
		&frame.path, &frame.build_id, &frame.stamp, &frame.symbol, &frame.function,
		&frame.aliases, &frame.file,
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (*texts[i])
			*texts[i] = g_string_chunk_insert_const(stack->strings, *texts[i]);
	g_array_append_val(frames, frame);
}

/* The module's own frames are the native ones that are on the stack, and those of a JIT. */
static bool is_given(const struct frame *frame)
{
	return !frame->is_inlined && !frame->is_tail_call && (!frame->language || frame->address);
}

static void add_copied(struct stack *stack, const struct frame *frame)
{
	stack->copied = stack->copied ?: g_array_new(false, false, sizeof(*frame));
	g_array_append_vals(stack->copied, frame, 1);
}

static struct stack *create(const struct frame *frames, size_t count, struct stack_traits traits)
{
	struct stack *stack = g_new0(struct stack, 1);
	unsigned int nr_given = 0;

	for (size_t i = 0; i < count; i++)
		nr_given += is_given(&frames[i]);
	stack->traits = traits;
	stack->strings = g_string_chunk_new(STRINGS_PIECE);
	stack->given = g_array_sized_new(false, false, sizeof(struct frame), count);
	if (traits.has_names)
		stack_restart_naming(stack);
	for (size_t i = 0; i < count; i++) {
		struct frame frame = frames[i];

		if (frame.language && !traits.has_names) {
			add_copied(stack, &frame);
			continue;
		}
		/* A language's frames can go on after the last native one, and count with that. */
		frame.depth = MIN(stack->given->len, MAX(nr_given, 1) - 1);
		if (traits.has_names)
			stack_add_named(stack, &frame);
		if (!is_given(&frame))
			continue;
		frame.language = SYSBEAUTY_NATIVE;
		frame.function = NULL;
		frame.file = NULL;
		frame.line = 0;
		add_frame(stack, stack->given, frame);
	}
	return stack;
}

/* Returns a reference to the stack with these frames, whose strings are copied. */
struct stack *stack_of(const struct frame *frames, size_t count, struct stack_traits traits)
{
	GString *key = g_string_new(NULL);
	struct stack *stack;

	/* Stored names are never looked up again, so the process of any JIT code is irrelevant. */
	if (traits.has_names)
		traits.jit_pid = 0;
	g_string_printf(key, "%d %d %d %d", traits.jit_pid, traits.is_cut, traits.is_in_call,
			traits.has_names);
	for (size_t i = 0; i < count; i++)
		add_to_key(key, &frames[i]);
	stacks = stacks ?: g_hash_table_new((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal);
	stack = g_hash_table_lookup(stacks, key);
	if (stack) {
		g_string_free(key, true);
	} else {
		stack = create(frames, count, traits);
		stack->key = key;
		g_hash_table_insert(stacks, key, stack);
	}
	return stack_ref(stack);
}

/* Here and in stack_unref(), @stack may be NULL. */
struct stack *stack_ref(struct stack *stack)
{
	if (stack)
		stack->references++;
	return stack;
}

void stack_unref(struct stack *stack)
{
	if (!stack || --stack->references)
		return;
	g_hash_table_remove(stacks, stack->key);
	g_string_free(stack->key, true);
	g_string_chunk_free(stack->strings);
	g_array_unref(stack->given);
	if (stack->named)
		g_array_unref(stack->named);
	g_clear_pointer(&stack->copied, g_array_unref);
	g_free(stack->note);
	g_free(stack->functions);
	g_free(stack);
}

/* Empties the named frames, and forgets what was worked out from them. */
void stack_restart_naming(struct stack *stack)
{
	stack->named = stack->named ?: g_array_new(false, false, sizeof(struct frame));
	g_array_set_size(stack->named, 0);
	stack->verdict = 0;
	stack->lock_kinds = 0;
	stack->has_own_frames = false;
	stack->has_language = false;
	g_free(stack->note);
	stack->note = NULL;
}

void stack_add_named(struct stack *stack, const struct frame *frame)
{
	add_frame(stack, stack->named, *frame);
	stack->has_own_frames |= !!frame->language;
}

/* Puts the frames of @own, which has at least one, among the named native ones. */
void stack_add_own(struct stack *stack, const GArray *own)
{
	GArray *all = interleave(stack->named, own);
	const struct frame *frame;

	stack_restart_naming(stack);
	for_each_element(frame, all)
		stack_add_named(stack, frame);
	g_array_unref(all);
}

/*
 * Returns a text that two stacks share if they differ only in the places within their functions.
 * It never changes, even if the stack is named anew. @stack may be NULL.
 */
const char *stack_functions(struct stack *stack)
{
	const struct frame *frame;
	GString *text;

	if (!stack || stack->functions)
		return stack ? stack->functions : "";
	text = g_string_new(NULL);
	for_each_element(frame, best_frames(stack)) {
		if (frame->is_engine)
			continue;
		g_string_append(text, frame_name(frame) ?: frame->path ?: "");
		/* A caller that has no name is told by its address. */
		if (!frame_name(frame) && (frame->depth || !frame->path))
			g_string_append_printf(text, "%llx", frame->address);
		g_string_append_c(text, '\n');
	}
	stack->functions = g_string_free(text, false);
	return stack->functions;
}

/* Sets *@frames, and returns how many of them stem from the module's first @depth frames. */
size_t stack_frames(const struct stack *stack, bool with_names, unsigned int depth,
		    const struct frame **frames)
{
	const GArray *all = with_names ? best_frames(stack) : stack->given;
	size_t count = all->len;

	*frames = (const struct frame *)(void *)all->data;
	while (count && (*frames)[count - 1].depth >= depth)
		count--;
	return count;
}
