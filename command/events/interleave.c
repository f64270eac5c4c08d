// SPDX-License-Identifier: GPL-2.0
/* Puts a language's own frames among the native ones. */
#include "stack.h"

/* Returns the file of the interpreter or virtual machine, or NULL if no frame is in it. */
static const char *engine_in(const GArray *native, enum sysbeauty_language language)
{
	const struct frame *frame;

	for_each_element(frame, native)
		if (is_eval_loop(frame))
			return frame->path;
	for_each_element(frame, native) {
		const char *file = frame->path ? basename(frame->path) : NULL;

		if (language == SYSBEAUTY_JAVA ? is(file, "libjvm.so") :
		    after(file, "python") || after(file, "libpython"))
			return frame->path;
	}
	return NULL;
}

/* Appends the frames of @own from @next on, up to the first that native code called if @stops. */
static size_t add_run(GArray *all, const GArray *own, size_t next, unsigned int depth, bool stops)
{
	while (next < own->len) {
		struct frame frame = g_array_index(own, struct frame, next++);

		frame.depth = depth;
		g_array_append_val(all, frame);
		if (stops && frame.is_entry)
			break;
	}
	return next;
}

/*
 * Returns the frames of both arrays in the order of their calls. The strings are borrowed, and @own
 * must not be empty.
 *
 * Each frame of an interpreter's loop runs the next few of @own. Java's stand for all from the
 * first generated code on, beyond which native frames are only guesses.
 */
GArray *interleave(const GArray *native, const GArray *own)
{
	enum sysbeauty_language language = g_array_index(own, struct frame, 0).language;
	GArray *all = g_array_new(false, false, sizeof(struct frame));
	const char *engine = engine_in(native, language);
	const struct frame *each;
	unsigned int depth = 0;
	size_t next = 0;

	for_each_element(each, native) {
		struct frame frame = *each;

		if (language == SYSBEAUTY_JAVA && !frame.path && !frame.is_tail_call)
			break;
		if (frame.language)
			continue;
		depth = frame.depth;
		if (is_eval_loop(&frame) && !frame.is_inlined)
			next = add_run(all, own, next, depth, true);
		frame.is_engine = engine && is(frame.path, engine);
		g_array_append_val(all, frame);
	}
	add_run(all, own, next, depth, false);
	return all;
}

/*
 * Returns a reference to a stack that has the frames of @own in place of any that @native has of a
 * language's. @native must have been named, or be NULL. If @is_likely, the new frames are guesses.
 */
struct stack *stack_with_own(const struct stack *native, const struct stack *own, bool is_likely)
{
	static const GArray none;
	GArray *all = interleave(native ? best_frames(native) : &none, own->named);
	struct stack *stack;
	struct frame *frame;

	for_each_element(frame, all)
		frame->is_likely |= frame->language && is_likely;
	stack = stack_of((const struct frame *)(void *)all->data, all->len, (struct stack_traits){
		.is_cut = own->traits.is_cut,
		.is_in_call = native && native->traits.is_in_call,
		.has_names = true,
	});
	g_array_unref(all);
	return stack;
}
