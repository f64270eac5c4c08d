// SPDX-License-Identifier: GPL-2.0
/* Symbolizes a stack, adding frames for inlined functions and for those that made a tail call. */
#include "config/display.h"
#include "config/words.h"
#include "languages.h"
#include "names.h"

/*
 * Returns true if the call instruction in @outer names a function other than that of the next
 * frame, @inner. The function that it names must then have left the stack by a tail call.
 */
static bool has_left_by_tail_call(const struct address_info *outer,
				  const struct address_info *inner)
{
	return outer->callee && !is_among(outer->callee_symbol, inner->aliases) &&
	       !(inner->nr_levels &&
		 is(outer->callee, inner->levels[inner->nr_levels - 1].function));
}

static void add_tail_call(struct stack *stack, const struct frame *caller,
			  const struct address_info *info)
{
	stack_add_named(stack, &(struct frame){
		.path = info->callee_address ? caller->path : NULL,
		.build_id = info->callee_address ? caller->build_id : NULL,
		.address = info->callee_address,
		.function = info->callee,
		.aliases = info->callee_symbol,
		.depth = caller->depth,
		.is_tail_call = true,
	});
}

static void add_levels(struct stack *stack, const struct frame *given,
		       const struct address_info *info)
{
	struct frame frame = *given;

	frame.aliases = info->aliases;
	if (!info->nr_levels)
		stack_add_named(stack, &frame);
	for (size_t i = 0; i < info->nr_levels; i++) {
		frame.function = info->levels[i].function;
		frame.file = info->levels[i].file;
		frame.line = info->levels[i].line;
		frame.language = info->language;
		/* Where a thread runs is worth showing, even if that is only the interpreter. */
		frame.is_engine = info->is_engine && given->depth;
		frame.offset = given->symbol ? given->offset : info->offset;
		frame.is_inlined = i + 1 < info->nr_levels;
		stack_add_named(stack, &frame);
	}
}

static void add_copied_frames(struct stack *stack)
{
	GArray *own = g_array_new(false, false, sizeof(struct frame));
	const struct frame *copied;

	fetch_copied_code();
	stack->lacks_code = false;
	for_each_element(copied, stack->copied)
		stack->lacks_code |= !name_copied_frame(copied, own);
	if (own->len)
		stack_add_own(stack, own);
	g_array_unref(own);
}

static bool has_final_names(const struct stack *stack)
{
	return !stack->traits.jit_pid && !stack->lacks_code;
}

/*
 * Fills in the named frames of @stack, unless it already has them and they are not stale. @pid is
 * the host's id of the process that the stack belongs to.
 */
void stack_name(struct stack *stack, pid_t pid)
{
	const struct address_info *inner = NULL;
	const struct frame *given;

	if (stack->named && (has_final_names(stack) || is_jit_name_fresh(stack->named_at)))
		return;
	names_make_room();
	stack_restart_naming(stack);
	for_each_element(given, stack->given) {
		const struct address_info *info =
			address_info(given, pid, inner ? !given[-1].is_signal :
							 stack->traits.is_in_call);

		if (inner && !given->is_likely && has_left_by_tail_call(info, inner))
			add_tail_call(stack, given, info);
		add_levels(stack, given, info);
		inner = info;
	}
	if (stack->copied)
		add_copied_frames(stack);
	stack->named_at = now_ns();
}

/*
 * Looks up the names of a stack with JIT frames again at the end of the run, because the JIT may
 * have written its map only by then. @stack may be NULL.
 */
void stack_name_at_last(struct stack *stack)
{
	if (stack && stack->traits.jit_pid && display.looks_up_names) {
		names_expire();
		stack_name(stack, stack->traits.jit_pid);
	}
}
