// SPDX-License-Identifier: GPL-2.0
#include "base/map.h"
#include "names.h"
#include "words.h"

/* Recursion makes new stacks without end. */
#define STACKS_MAX	16384

static struct map stacks;
static size_t nr_kept;

static void forget_unkept(void)
{
	struct map kept = {};
	struct stack *stack;

	map_for_each(stack, &stacks) {
		if (stack->is_kept) {
			map_add(&kept, TEXT_KEY(stack->key), stack);
			continue;
		}
		yajl_tree_free(stack->json);
		free(stack->given);
		free(stack->named);
		free(stack->note);
		free(stack->key);
		free(stack);
	}
	map_clear(&stacks, NULL);
	stacks = kept;
}

static struct frame frame_in(yajl_val json, unsigned int depth)
{
	return (struct frame){
		.path = json_text(json, "path"),
		.build_id = json_text(json, "build_id"),
		.stamp = json_text(json, "stamp"),
		.symbol = json_text(json, "symbol"),
		.address = strtoull(json_text(json, "address") ?: "0", NULL, 16),
		.offset = json_number(json, "offset"),
		.depth = depth,
		.is_likely = json_is_true(json, "likely"),
	};
}

/* @json is an object with the key "frames". Unless kept, the stack lasts until the next call. */
struct stack *stack_of(const char *json, pid_t pid, bool is_in_call)
{
	/* An address that is in no file means something else in each process. */
	pid_t jit_pid = strstr(json, "\"path\":null") ? pid : 0;
	char *own_key = jit_pid || !is_in_call ? xasprintf("%d %d %s", jit_pid, is_in_call, json) :
						 NULL;
	const char *key = own_key ?: json;
	struct stack *stack = map_find(&stacks, TEXT_KEY(key));
	yajl_val frames;

	if (stack) {
		free(own_key);
		return stack;
	}
	if (stacks.count - nr_kept >= STACKS_MAX)
		forget_unkept();
	stack = map_find_or_make(&stacks, TEXT_KEY(key), sizeof(*stack));
	stack->key = own_key ?: xstrdup(json);
	stack->json = yajl_tree_parse(json, NULL, 0);
	stack->is_cut = json_is_true(stack->json, "frames_cut");
	stack->is_in_call = is_in_call;
	stack->jit_pid = jit_pid;
	frames = json_at(stack->json, "frames");
	for (unsigned int i = 0; i < json_length(frames); i++)
		append(stack->given, stack->nr_given) = frame_in(json_element(frames, i), i);
	return stack;
}

struct stack *stack_keep(struct stack *stack)
{
	nr_kept += !stack->is_kept;
	stack->is_kept = true;
	return stack;
}

/* The function that @outer's code called is not the one that is on the stack. */
static bool has_left_by_tail_call(const struct place *outer, const struct place *inner)
{
	return outer->callee && !is_among(outer->callee_symbol, inner->aliases) &&
	       !(inner->nr_levels && is(outer->callee, inner->levels[inner->nr_levels - 1].function));
}

static void add_levels(struct stack *stack, const struct frame *given, const struct place *place)
{
	struct frame frame = *given;

	frame.aliases = place->aliases;
	if (!place->nr_levels)
		append(stack->named, stack->nr_named) = frame;
	for (size_t i = 0; i < place->nr_levels; i++) {
		frame.function = place->levels[i].function;
		frame.file = place->levels[i].file;
		frame.line = place->levels[i].line;
		frame.offset = given->symbol ? given->offset : place->offset;
		frame.is_inlined = i + 1 < place->nr_levels;
		append(stack->named, stack->nr_named) = frame;
	}
}

/* @pid is a process that has these callers, as lines number it. */
void stack_name(struct stack *stack, pid_t pid)
{
	const struct place *inner = NULL;

	if (stack->named && (!stack->jit_pid || now_ns() - stack->named_at < JIT_NAME_LIFE_NS))
		return;
	stack->nr_named = 0;
	for (size_t i = 0; i < stack->nr_given; i++) {
		const struct frame *given = &stack->given[i];
		const struct place *place = place_of(given, pid, i || stack->is_in_call);

		if (inner && !given->is_likely && has_left_by_tail_call(place, inner))
			append(stack->named, stack->nr_named) = (struct frame){
				.path = place->is_callee_local ? given->path : NULL,
				.build_id = place->is_callee_local ? given->build_id : NULL,
				.address = place->is_callee_local ? place->callee_address : 0,
				.function = place->callee,
				.aliases = place->callee_symbol,
				.depth = given->depth,
				.is_tail_call = true,
			};
		add_levels(stack, given, place);
		inner = place;
	}
	stack->named_at = now_ns();
	stack->verdict = 0;
	free(stack->note);
	stack->note = NULL;
}
