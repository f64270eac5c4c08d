// SPDX-License-Identifier: GPL-2.0
/* Writes the frames of a stack as text or as JSON. */
#include "format.h"
#include "model/kinds.h"

#define RUNTIME_FRAMES	6

/* Python calls code that is in no file <string> or <stdin>, and so these may have brackets. */
static void add_file_name(GString *text, const struct frame *frame, const char *path)
{
	char *bytes = unescaped(path);
	char *name = escaped(basename(bytes), frame->language && !strstr(bytes, " < ") ? "()[]" :
											 IN_NAME);

	g_string_append(text, name);
	g_free(name);
	g_free(bytes);
}

/* Adds "Cache::get(int) (cache.cc:41)", or "name+0x12 (libc.so.6)" where there is no line. */
void add_frame_text(GString *text, const struct frame *frame)
{
	const char *name = frame_name(frame);

	if (frame->language && !name) {
		g_string_append_printf(text, "? (%s code that can no longer be named)",
				       language_names[frame->language]);
		return;
	}
	if (frame->is_signal) {
		g_string_append(text, "signal handler");
		if (frame->path) {
			add_file_name(g_string_append(text, " ("), frame, frame->path);
			g_string_append_c(text, ')');
		}
		return;
	}
	if (name)
		g_string_append(text, name);
	else
		g_string_append_printf(text, "0x%llx", frame->address);
	if (name && frame->offset && !frame->line && !frame->is_inlined && !frame->language)
		g_string_append_printf(text, "+0x%llx", frame->offset);
	if (frame->line && name) {
		add_file_name(g_string_append(text, " ("), frame, frame->file);
		g_string_append_printf(text, ":%u)", frame->line);
	} else if (frame->path || source_file_of(frame)) {
		add_file_name(g_string_append(text, " ("), frame, frame->path ?: frame->file);
		g_string_append_c(text, ')');
	} else if (name && !frame->is_tail_call && !frame->language) {
		g_string_append(text, " (JIT)");
	}
}

static void add_function(GString *text, const struct frame *frame)
{
	if (frame_name(frame) || frame->path)
		g_string_append(text, frame_name(frame) ?: frame->path);
}

/*
 * Returns true for a native frame that only serves to run a language's own. @is_outside is whether
 * one of those has come before it, and is kept up to date.
 */
bool is_scaffolding(const struct frame *frame, bool *is_outside)
{
	*is_outside |= !!frame->language;
	return frame->is_engine || (*is_outside && !frame->language && is_runtime_frame(frame));
}

/* A language's frames say more than native ones, even if they are all of its standard library. */
static bool is_worth_showing(const struct stack *stack, const struct frame *frame, bool has_own,
			     bool is_last)
{
	if (frame->is_engine || (stack->has_own_frames && !frame->language))
		return false;
	return has_own ? !is_runtime_frame(frame) : frame_name(frame) || is_last;
}

static bool has_own_in_language(const struct stack *stack)
{
	const struct frame *frame;

	for_each_element(frame, stack->named)
		if (frame->language && !is_runtime_frame(frame))
			return true;
	return false;
}

/*
 * Appends up to @most of the innermost functions of the program's own code. If the stack has none
 * that can be identified, it uses those of the runtime instead. Unless it is to be exact, the text
 * leaves out the places within the functions.
 */
void add_own_callers(GString *text, const struct stack *stack, size_t most, bool is_exact)
{
	const GArray *frames = best_frames(stack);
	const struct frame *frame;
	size_t shown = 0, left = frames->len;
	bool has_own = stack->has_own_frames ? has_own_in_language(stack) : has_own_callers(stack);

	for_each_element(frame, frames) {
		if (!is_worth_showing(stack, frame, has_own, !--left))
			continue;
		if (!shown && frame->language && frame->is_likely && !frame->address)
			g_string_append(text, "likely ");
		g_string_append(text, shown ? " < " : "");
		(is_exact ? add_frame_text : add_function)(text, frame);
		if (++shown == (has_own || stack->has_own_frames ? most : RUNTIME_FRAMES))
			break;
	}
	if (!has_own && stack->traits.is_cut)
		g_string_append(text, " < ?");
}

/* Returns "in CALL, at CALLERS", with as much of that as is known. Either may be NULL. */
char *site_text(const struct stack *stack, const char *call, size_t most, bool is_exact)
{
	GString *text = g_string_new(NULL);

	if (call)
		g_string_printf(text, "in %s%s", call, stack && display.depth ? ", " : "");
	if (stack && display.depth)
		add_own_callers(g_string_append(text, "at "), stack, most, is_exact);
	return g_string_free(text, false);
}

/* Sets *@frames, and returns how many of them are shown. @stack may be NULL, which has none. */
size_t shown_frames(const struct stack *stack, const struct frame **frames)
{
	*frames = NULL;
	return stack ? stack_frames(stack, display.shows_names, display.depth, frames) : 0;
}

/* Returns "at A < B", which lasts until the stack is named anew. */
const char *callers_note(struct stack *stack)
{
	const struct frame *frames;
	bool is_outside = false;
	size_t count;
	GString *text;

	if (stack->note)
		return stack->note;
	text = g_string_new("at ");
	count = shown_frames(stack, &frames);
	for (size_t i = 0, shown = 0; i < count; i++) {
		bool begins_guess = !is_outside && frames[i].language && frames[i].is_likely;

		if (is_scaffolding(&frames[i], &is_outside))
			continue;
		g_string_append(text, shown++ ? " < " : "");
		add_frame_text(g_string_append(text, begins_guess ? "likely " : ""), &frames[i]);
	}
	if (stack_stops_short(stack, display.depth))
		g_string_append(text, " < ?");
	stack->note = g_string_free(text, false);
	return stack->note;
}

static void put_frame_json(const struct frame *frame, bool has_names)
{
	json_begin_object(NULL);
	json_put_text("path", frame->path);
	json_put_text("build_id", frame->build_id);
	json_put_hex("address", frame->address);
	json_put_text("symbol", frame->symbol);
	json_put_number_or_null("offset", frame_name(frame), (long long)frame->offset);
	json_put_text("stamp", frame->stamp);
	if (has_names) {
		json_put_text("function", frame->function);
		json_put_text("file", source_file_of(frame));
		json_put_number_or_null("line", frame->line, frame->line);
	}
	if (frame->language)
		json_put_text("language", language_keys[frame->language]);
	json_put_if_true("engine", frame->is_engine);
	json_put_if_true("likely", frame->is_likely);
	json_put_if_true("signal", frame->is_signal);
	json_put_if_true("has_futex", frame->has_futex);
	json_put_if_true("inlined", frame->is_inlined);
	json_put_if_true("tail_call", frame->is_tail_call);
	json_end_object();
}

/* If @stack is NULL, the list is empty. */
void put_frames_json(const struct stack *stack)
{
	const struct frame *frames;
	size_t count = shown_frames(stack, &frames);

	json_begin_array("frames");
	for (size_t i = 0; i < count; i++)
		put_frame_json(&frames[i], display.shows_names && stack->named);
	json_end_array();
	json_put_if_true("frames_cut", stack && stack_stops_short(stack, display.depth));
}
