// SPDX-License-Identifier: GPL-2.0
/* Callers in JSON: a list of frames or, in release 0.1, only a note. */
#include "json_decoder.h"

#define CALLERS_KEY	",\"frames\":["
#define PID_KEY		",\"pid\":"
#define FRAME_IN_NO_FILE "{\"path\":null"
/* The cache of stacks is emptied at this size, since recursion can produce any number of them. */
#define STACKS_MAX	4096

static struct frame decode_frame(struct json_decoder *decoder, struct json_object *json)
{
	struct frame frame = {
		.path = harmless_text(decoder, json, "path"),
		.build_id = harmless_text(decoder, json, "build_id"),
		.stamp = harmless_text(decoder, json, "stamp"),
		.symbol = harmless_text(decoder, json, "symbol"),
		.function = harmless_text(decoder, json, "function"),
		.file = harmless_text(decoder, json, "file"),
		.address = strtoull(json_text(json, "address") ?: "0", NULL, 16),
		.offset = json_amount(json, "offset"),
		.is_likely = json_is_true(json, "likely"),
		.has_futex = json_is_true(json, "has_futex"),
		.is_signal = json_is_true(json, "signal"),
		.is_inlined = json_is_true(json, "inlined"),
		.is_tail_call = json_is_true(json, "tail_call"),
		.is_engine = json_is_true(json, "engine"),
		.language = index_in(language_keys, NR_LANGUAGES, json_text(json, "language")) %
			    NR_LANGUAGES,
	};

	frame.line = frame.file ? (unsigned int)json_amount(json, "line") : 0;
	return frame;
}

static struct stack *decode_frames(struct json_decoder *decoder, struct json_object *json,
				   pid_t pid, bool is_in_call)
{
	struct json_object *list = json_at(json, "frames");
	struct stack_traits traits = {
		.is_cut = json_is_true(json, "frames_cut"),
		.is_in_call = is_in_call,
		.has_names = json_has(json_element(list, 0), "function"),
	};
	const struct frame *frames = NULL;
	size_t count = 0;

	for (size_t i = 0; i < json_length(list); i++) {
		const struct frame frame = decode_frame(decoder, json_element(list, i));

		/* An address outside any file is meaningful only within its own process. */
		if (!frame.path && !frame.language)
			traits.jit_pid = pid;
		traits.has_names |= !!frame.language;
		frames = scratch_append(decoder->scratch.frames, &count, &frame);
	}
	return stack_of(frames, count, traits);
}

/* Parses NAME+0xOFFSET (FILE) or 0xADDRESS (FILE) in place. No name there has brackets. */
static struct frame parse_noted_frame(char *text)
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
	if (after(text, "0x"))
		return (struct frame){ .path = file, .address = strtoull(text, NULL, 16) };
	return (struct frame){
		.path = file, .symbol = text, .offset = strtoull(offset ?: "0", NULL, 16),
	};
}

static struct stack *parse_note(struct json_decoder *decoder, const char *callers)
{
	struct stack_traits traits = { .is_in_call = true };
	char **texts = g_strsplit(callers, " < ", -1);
	const struct frame *frames = NULL;
	struct stack *stack;
	size_t count = 0;

	for (char **text = texts; *text; text++) {
		struct frame frame;

		traits.is_cut = is(*text, "?");
		if (traits.is_cut)
			continue;
		frame = parse_noted_frame(*text);
		frames = scratch_append(decoder->scratch.frames, &count, &frame);
	}
	stack = stack_of(frames, count, traits);
	g_strfreev(texts);
	return stack;
}

/* Takes @key, and the reference to @stack. */
static struct stack *remember(struct json_decoder *decoder, char *key, struct stack *stack)
{
	if (g_hash_table_size(decoder->stacks) >= STACKS_MAX)
		g_hash_table_remove_all(decoder->stacks);
	g_hash_table_replace(decoder->stacks, key, stack);
	return stack;
}

/* Returns a reference to the callers of an object that was parsed whole, or NULL. */
struct stack *stack_in_json(struct json_decoder *decoder, struct json_object *json,
			    const struct event *event)
{
	const char *note = note_in(decoder, json, "at ");
	struct stack *stack;

	if (event->type == EVENT_GAP && !json_length(json_at(json, "frames")))
		return NULL;
	if (json_has(json, "frames"))
		stack = decode_frames(decoder, json, event->thread.pid,
				      has_call_fields(event) && event->call.name);
	else if (note)
		stack = parse_note(decoder, note);
	else
		return NULL;
	/* Cache a reference, so that the stack and its names can be reused if it occurs again. */
	return stack_ref(remember(decoder, g_strdup_printf("%p", stack), stack));
}

/*
 * Parses @text as a stack. Returns NULL unless it is an object that has "frames" and no other key
 * but "frames_cut".
 */
static struct stack *stack_of_text(struct json_decoder *decoder, const char *text, pid_t pid)
{
	char *key = strstr(text, FRAME_IN_NO_FILE) ? g_strdup_printf("%d %s", pid, text) : NULL;
	struct stack *stack = g_hash_table_lookup(decoder->stacks, key ?: text);
	struct json_object *json = stack ? NULL : json_parse_object(text);

	if (json && json_object_object_length(json) == 1 + json_has(json, "frames_cut"))
		stack = remember(decoder, g_strdup(key ?: text),
				 decode_frames(decoder, json, pid, true));
	json_object_put(json);
	g_free(key);
	return stack;
}

/*
 * Callers are most of a line, and they repeat. We write them last, so the line can be ended before
 * them, and only the first line that has these callers pays for parsing them. Returns a reference
 * to the stack, or NULL if the line has another shape and is left as it was.
 */
struct stack *cut_off_callers(struct json_decoder *decoder, char *line, size_t *len)
{
	char *callers = after(line, "{\"type\":\"call\",") ? strstr(line, CALLERS_KEY) : NULL;
	const char *pid = callers ? strstr(line, PID_KEY) : NULL;
	struct stack *stack;

	if (!pid)
		return NULL;
	*callers = '{';
	stack = stack_of_text(decoder, callers, (pid_t)strtol(pid + strlen(PID_KEY), NULL, 10));
	*callers = stack ? '}' : ',';
	if (stack)
		*len = callers + 1 - line;
	return stack_ref(stack);
}
