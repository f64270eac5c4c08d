// SPDX-License-Identifier: GPL-2.0
/* Python's frames: reading them here, and telling the module how to copy them. */
#include "python.h"

#define LINES_MAX		0x100000
/* A name is interned, so its hash has been worked out. */
#define STRING_HASH		24
#define CHARACTER_MAX		4
/* From 3.12 the mark is a frame's owner. From this value on, it stands for a call from C. */
#define OWNED_BY_C		3

static bool has_entry_frames(const struct python_layout *layout)
{
	return layout->minor >= 12;
}

/* Before 3.11, C calls every function, and no mark is needed. */
static __u8 entry_mark(const struct python_layout *layout)
{
	return has_entry_frames(layout) ? OWNED_BY_C : layout->minor == 11;
}

static bool has_cframe(const struct python_layout *layout)
{
	return layout->minor == 11 || layout->minor == 12;
}

void python_describe_frames(struct runtime *runtime, struct sysbeauty_interpreter *table)
{
	const struct python *python = (struct python *)runtime;
	const struct python_layout *layout = &python->layout;

	*table = (struct sysbeauty_interpreter){
		.groups = python->state + layout->threads.first_interpreter,
		.layout = layout->minor,
		.flags = (has_cframe(layout) ? SYSBEAUTY_TOP_IS_INDIRECT : 0) |
			 (layout->code.instructions ? SYSBEAUTY_POSITION_IS_POINTER : 0) |
			 (has_entry_frames(layout) ? SYSBEAUTY_ENTRY_HAS_NO_CODE : 0) |
			 (layout->code.version ? SYSBEAUTY_NUMBER_IS_UNIQUE : 0),
		.next_group = layout->threads.next_interpreter,
		.first_thread = layout->threads.first_thread,
		.next_thread = layout->threads.next_thread,
		.pthread = layout->threads.pthread,
		.top = layout->threads.top_frame,
		.top_within = layout->top_frame_within,
		.caller = layout->frame.caller,
		.code = layout->frame.code,
		.position = layout->frame.position,
		.mark = layout->frame.mark,
		.entry_mark = entry_mark(layout),
		.lock_before_futex = layout->minor >= 13 ? LOCK_BEFORE_FUTEX : 0,
		.code_size = layout->code.lines + WORD,
		.code_number = layout->code.version ?: layout->code.first_line,
		.length = OBJECT_LENGTH,
		.language = SYSBEAUTY_PYTHON,
		.parts = {
			{ layout->code.name, STRING_HASH, layout->wide_text, CHARACTER_MAX },
			{ layout->code.lines, BYTES_DATA, BYTES_DATA, 1 },
			{ layout->code.file, layout->ascii_text, layout->wide_text, CHARACTER_MAX },
		},
	};
}

/* The module copies only the start of a long table, so this reads as much as there is. */
static GBytes *line_table(struct memory *memory, __u64 object)
{
	size_t size = at_most(word_at(memory, object + OBJECT_LENGTH), LINES_MAX);
	char *bytes = string_at(memory, object + BYTES_DATA, size);

	if (!bytes && size > SYSBEAUTY_PART_MAX - BYTES_DATA) {
		size = SYSBEAUTY_PART_MAX - BYTES_DATA;
		bytes = string_at(memory, object + BYTES_DATA, size);
	}
	return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

static unsigned int line_at(struct memory *memory, const struct python_layout *layout, __u64 code,
			    __s32 position)
{
	__u64 object = word_at(memory, code + layout->code.lines);
	GBytes *table = line_table(memory, object);
	/* Only 3.10 counts in instructions, which have two bytes each. */
	long offset = layout->minor == 10 ? 2L * position :
					    (long)position - layout->code.instructions;
	unsigned int line = 0;

	/*
	 * In 3.9 the last line has no end, so a table that is cut would seem to cover any offset.
	 */
	if (table && (layout->minor > 9 ||
		      g_bytes_get_size(table) == word_at(memory, object + OBJECT_LENGTH)))
		line = python_line(layout->minor, table,
				   int_at(memory, code + layout->code.first_line), offset);
	g_bytes_unref(table);
	return line;
}

static bool add_code(struct target *target, const struct python_layout *layout, __u64 code,
		     __s32 position, struct source_stack *stack)
{
	struct memory *memory = target->memory;
	__u64 name = word_at(memory, code + layout->code.name);
	__u64 file = word_at(memory, code + layout->code.file);
	const struct source_frame frame = {
		.function = keep_string(target, python_string(memory, layout, name)),
		.file = keep_string(target, python_string(memory, layout, file)),
		.line = line_at(memory, layout, code, position),
	};

	/* The interpreter puts a frame of its own below an __init__, and hides it in tracebacks. */
	return (name == file && is(frame.function, "__init__")) || add_source_frame(stack, frame);
}

void python_name_copied_frame(struct target *target, __u32 minor, __u64 code, __s32 position,
			      struct source_stack *stack)
{
	if (python_layout_of(minor))
		add_code(target, python_layout_of(minor), code, position, stack);
}

/* Adds what the frame at @frame stands for. Returns false if the stack has to end there. */
bool python_add_frame(struct python *python, __u64 frame, struct source_stack *stack)
{
	const struct python_layout *layout = &python->layout;
	struct memory *memory = python->memory;
	bool is_entry = byte_at(memory, frame + layout->frame.mark) >= entry_mark(layout);
	__u64 code = reference_at(memory, frame + layout->frame.code);
	__u64 position = word_at(memory, frame + layout->frame.position);

	if (!is_entry || !has_entry_frames(layout)) {
		stack->is_cut |= word_at(memory, code + OBJECT_TYPE) != python->code_type;
		if (stack->is_cut ||
		    !add_code(python->runtime.target, layout, code,
			      (__s32)(position - (layout->code.instructions ? code : 0)), stack))
			return false;
	}
	if (is_entry && stack->count)
		stack->frames[stack->count - 1].is_entry = true;
	return true;
}

/* Returns 0 if the thread runs no Python code. */
__u64 python_top_frame(struct python *python, __u64 thread)
{
	const struct python_layout *layout = &python->layout;
	__u64 top = word_at(python->memory, thread + layout->threads.top_frame);

	return has_cframe(layout) ? word_at(python->memory, top + layout->top_frame_within) : top;
}
