// SPDX-License-Identifier: GPL-2.0
/* Callers, as text and as JSON. */
#include "format.h"

static void put_file_name(FILE *file, const char *path)
{
	char *bytes = unescaped(path), *name = escaped(lbasename(bytes), IN_NAME);

	fputs(name, file);
	free(name);
	free(bytes);
}

/* Cache::get(int) (cache.cc:41), or name+0x12 (libc.so.6) where there is no line. */
void put_frame_text(FILE *file, const struct frame *frame)
{
	const char *name = frame->function ?: frame->symbol;

	if (name)
		fputs(name, file);
	else
		fprintf(file, "0x%llx", frame->address);
	if (name && frame->offset && !frame->line && !frame->is_inlined)
		fprintf(file, "+0x%llx", frame->offset);
	if (frame->line && name) {
		fputs(" (", file);
		put_file_name(file, frame->file);
		fprintf(file, ":%u)", frame->line);
	} else if (frame->path) {
		fputs(" (", file);
		put_file_name(file, frame->path);
		fputc(')', file);
	} else if (name && !frame->is_tail_call) {
		fputs(" (JIT)", file);
	}
}

/* Returns how many of them are within the depth that is shown. */
size_t shown_frames(const struct stack *stack, const struct frame **frames)
{
	bool has_names = display.shows_names && stack->named;
	size_t count = has_names ? stack->nr_named : stack->nr_given;

	*frames = has_names ? stack->named : stack->given;
	while (count && (*frames)[count - 1].depth >= display.depth)
		count--;
	return count;
}

static bool stops_short(const struct stack *stack)
{
	return stack->is_cut && stack->nr_given <= display.depth;
}

char *callers_text(const struct stack *stack)
{
	const struct frame *frames;
	size_t count = shown_frames(stack, &frames), len;
	char *text = NULL;
	FILE *file = open_memstream(&text, &len);

	if (!file)
		die("out of memory");
	for (size_t i = 0; i < count; i++) {
		fputs(i ? " < " : "", file);
		put_frame_text(file, &frames[i]);
	}
	fputs(stops_short(stack) ? " < ?" : "", file);
	fclose(file);
	return text;
}

static void put_number_or_null(const char *key, bool is_known, __u64 number)
{
	if (is_known)
		json_put_number(key, (long long)number);
	else
		json_put_text(key, NULL);
}

static void put_frame_json(const struct frame *frame, bool has_names)
{
	json_begin_object(NULL);
	json_put_text("path", frame->path);
	json_put_text("build_id", frame->build_id);
	json_put_hex("address", frame->address);
	json_put_text("symbol", frame->symbol);
	put_number_or_null("offset", frame->symbol || frame->function, frame->offset);
	json_put_text("stamp", frame->stamp);
	if (has_names) {
		json_put_text("function", frame->function);
		json_put_text("file", frame->line ? frame->file : NULL);
		put_number_or_null("line", frame->line, frame->line);
	}
	if (frame->is_likely)
		json_put_bool("likely", true);
	if (frame->has_futex)
		json_put_bool("has_futex", true);
	if (frame->is_inlined)
		json_put_bool("inlined", true);
	if (frame->is_tail_call)
		json_put_bool("tail_call", true);
	json_end_object();
}

/* With no @stack, the list is empty. */
void put_frames_json(const struct stack *stack)
{
	const struct frame *frames = NULL;
	size_t count = stack ? shown_frames(stack, &frames) : 0;

	json_begin_array("frames");
	for (size_t i = 0; i < count; i++)
		put_frame_json(&frames[i], frames == stack->named);
	json_end_array();
	if (stack && stops_short(stack))
		json_put_bool("frames_cut", true);
}
