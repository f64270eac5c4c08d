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

static void add_frame(struct stack *stack, yajl_val json)
{
	struct frame frame = {
		.path = json_text(json, "path"),
		.build_id = json_text(json, "build_id"),
		.stamp = json_text(json, "stamp"),
		.symbol = json_text(json, "symbol"),
		.address = strtoull(json_text(json, "address") ?: "0", NULL, 16),
		.offset = json_time(json, "offset"),
		.depth = (unsigned int)stack->nr_given,
		.is_likely = json_is_true(json, "likely"),
		.has_futex = json_is_true(json, "has_futex"),
	};

	if (!json_is_true(json, "inlined") && !json_is_true(json, "tail_call"))
		append(stack->given, stack->nr_given) = frame;
	if (!stack->came_with_names)
		return;
	frame.function = json_text(json, "function");
	frame.file = json_text(json, "file");
	frame.line = frame.file ? (unsigned int)json_time(json, "line") : 0;
	frame.is_inlined = json_is_true(json, "inlined");
	frame.is_tail_call = json_is_true(json, "tail_call");
	append(stack->named, stack->nr_named) = frame;
}

static struct stack *parse(const char *text)
{
	static struct json_reader reader;
	yajl_val json = json_read(&reader, text, strlen(text)), frames = json_at(json, "frames");
	struct stack *stack;

	if (!json)
		json_restart(&reader);
	if (!json || !frames || json->u.object.len != 1U + !!json_at(json, "frames_cut"))
		return NULL;
	stack = xcalloc(1, sizeof(*stack));
	stack->json = json_copy(json);
	stack->is_cut = json_is_true(json, "frames_cut");
	stack->came_with_names = json_at(json_element(frames, 0), "function");
	frames = json_at(stack->json, "frames");
	for (size_t i = 0; i < json_length(frames); i++)
		add_frame(stack, json_element(frames, i));
	return stack;
}

/*
 * @json is an object with the key "frames", and perhaps "frames_cut"; NULL if it is not.
 * Unless it is kept, the stack lasts until the next call.
 */
struct stack *stack_of(const char *json, pid_t pid, bool is_in_call)
{
	/* An address that is in no file means something else in each process. */
	pid_t jit_pid = strstr(json, "\"path\":null,\"build_id\":null,\"address\":\"0x") &&
			!strstr(json, "\"function\":") ? pid : 0;
	char *own_key = jit_pid || !is_in_call ? formatted("%d %d %s", jit_pid, is_in_call, json) :
						 NULL;
	const char *key = own_key ?: json;
	struct stack *stack = map_find(&stacks, TEXT_KEY(key));

	if (stack) {
		free(own_key);
		return stack;
	}
	if (stacks.count - nr_kept >= STACKS_MAX)
		forget_unkept();
	stack = parse(json);
	if (!stack) {
		free(own_key);
		return NULL;
	}
	stack->key = own_key ?: xstrdup(json);
	stack->is_in_call = is_in_call;
	stack->jit_pid = jit_pid;
	return map_add(&stacks, TEXT_KEY(stack->key), stack);
}

struct draft {
	FILE *file;
	char *text;
	size_t len;
};

static void begin_draft(struct draft *draft)
{
	draft->file = open_memstream(&draft->text, &draft->len);
	if (!draft->file)
		die("out of memory");
	json_begin_line(draft->file);
}

static struct stack *end_draft(struct draft *draft, bool is_cut, pid_t pid, bool is_in_call)
{
	struct stack *stack;

	if (is_cut)
		json_put_bool("frames_cut", true);
	json_end_line();
	fclose(draft->file);
	stack = stack_of(draft->text, pid, is_in_call);
	free(draft->text);
	return stack;
}

/* For an event that was parsed whole. */
struct stack *stack_in(yajl_val event, pid_t pid, bool is_in_call)
{
	struct draft draft;

	begin_draft(&draft);
	json_put_value("frames", json_at(event, "frames"));
	return end_draft(&draft, json_is_true(event, "frames_cut"), pid, is_in_call);
}

/* NAME+0xOFFSET (FILE), or 0xADDRESS (FILE). No name there has a bracket of its own. */
static void put_noted_frame(char *text)
{
	char *file = strstr(text, " ("), *offset;

	if (file) {
		*file = '\0';
		file += strlen(" (");
		file[strcspn(file, ")")] = '\0';
	}
	offset = strstr(text, "+0x");
	if (offset)
		*offset++ = '\0';
	json_begin_object(NULL);
	json_put_text("path", file);
	json_put_text(after(text, "0x") ? "address" : "symbol", text);
	json_put_number("offset", strtoll(offset ?: "0", NULL, 16));
	json_end_object();
}

/* Release 0.1 has the callers only as a note. */
struct stack *stack_in_note(const char *callers)
{
	char *copy = xstrdup(callers), *next;
	struct draft draft;
	bool is_cut = false;

	begin_draft(&draft);
	json_begin_array("frames");
	for (char *frame = copy; frame; frame = next) {
		next = strstr(frame, " < ");
		if (next) {
			*next = '\0';
			next += strlen(" < ");
		}
		is_cut = is(frame, "?");
		if (!is_cut)
			put_noted_frame(frame);
	}
	json_end_array();
	free(copy);
	return end_draft(&draft, is_cut, 0, true);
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
	       !(inner->nr_levels &&
		 is(outer->callee, inner->levels[inner->nr_levels - 1].function));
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

	if (stack->named && (!stack->jit_pid || is_jit_name_fresh(stack->named_at)))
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
	stack->kinds = 0;
	free(stack->note);
	stack->note = NULL;
}
