/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A call's callers. Equal stacks are one object for as long as anything holds a reference, so they
 * can be compared by their addresses. Looking up their names is the job of names/.
 */
#ifndef STACK_H
#define STACK_H

#include "base/base.h"
#include "shared/stream.h"

#define NR_LANGUAGES	(SYSBEAUTY_GO + 1)

/* One stack frame. Its strings are escaped as in a line of output, and are NULL if unknown. */
struct frame {
	const char *path;	/* NULL for code that is in no file */
	const char *build_id;
	const char *stamp;
	const char *symbol;
	__u64 address;
	__u64 offset;		/* into the symbol or, if there is none, into the function */
	const char *function;
	const char *aliases;	/* all symbols of the function, as bytes, with spaces between */
	const char *file;
	unsigned int line;
	unsigned int depth;	/* the index of the module's frame that it comes from */
	bool is_likely;
	bool has_futex;		/* it is the only frame, and its stack holds the futex */
	bool is_signal;		/* a handler returns to it; the next frame was interrupted */
	bool is_inlined;	/* into the frame that follows */
	bool is_tail_call;	/* it has left the stack, and is known from its caller's code */
	enum sysbeauty_language language;	/* such a frame has no path */
	bool is_entry;		/* it is a language's, and native code called it */
	bool is_engine;		/* it is native, in the interpreter or the virtual machine */
};

/* What a decoder knows of a stack besides its frames. */
struct stack_traits {
	pid_t jit_pid;		/* the process whose code that is in no file it has, or 0 */
	bool is_cut;		/* the walk stopped short */
	bool is_in_call;	/* so its first address, too, follows an instruction that has run */
	bool has_names;		/* functions and lines were looked up before it was stored */
};

struct stack {
	GArray *given;		/* of struct frame: those that the module saw */
	GArray *named;		/* those with names, and inlined ones; NULL until it is named */
	GArray *copied;		/* an interpreter's frames as the module gave them, or NULL */
	struct stack_traits traits;
	__u64 named_at;		/* it changes whenever @named does */
	bool has_own_frames;	/* some of @named are a language's */
	bool lacks_code;	/* some of @copied could not be named */

	/* Others remember here what they have worked out from the names. */
	char *note;		/* formats/frames.c */
	int verdict;		/* filters/symbols.c */
	__u64 lock_kinds;	/* model/kinds.c */
	bool has_language;	/* names/runtimes.c, like the next */
	enum sysbeauty_language language;

	char *functions;	/* see stack_functions() */
	GStringChunk *strings;
	GString *key;
	unsigned int references;
};

struct stack *stack_of(const struct frame *frames, size_t count, struct stack_traits traits);
struct stack *stack_ref(struct stack *stack);
void stack_unref(struct stack *stack);
void stack_restart_naming(struct stack *stack);
void stack_add_named(struct stack *stack, const struct frame *frame);
void stack_add_own(struct stack *stack, const GArray *own);
const char *stack_functions(struct stack *stack);
size_t stack_frames(const struct stack *stack, bool with_names, unsigned int depth,
		    const struct frame **frames);

/* interleave.c */
GArray *interleave(const GArray *native, const GArray *own);
struct stack *stack_with_own(const struct stack *native, const struct stack *own, bool is_likely);

/* The names of enum sysbeauty_language in JSON, and in text. That of native code is NULL. */
extern const char *const language_keys[NR_LANGUAGES], *const language_names[NR_LANGUAGES];

/* Returns the frames with names if it has been named, and otherwise the module's. */
static inline const GArray *best_frames(const struct stack *stack)
{
	return stack->named ?: stack->given;
}

/* Returns true if callers are missing among the first @depth. */
static inline bool stack_stops_short(const struct stack *stack, unsigned int depth)
{
	return stack->traits.is_cut && stack->given->len <= depth;
}

static inline const char *frame_name(const struct frame *frame)
{
	return frame->function ?: frame->symbol;
}

/* Returns NULL if it is not known. Only a language's frame can have a file but no line. */
static inline const char *source_file_of(const struct frame *frame)
{
	return frame->line || frame->language ? frame->file : NULL;
}

/* Returns true for the native function in which CPython runs Python's. */
static inline bool is_eval_loop(const struct frame *frame)
{
	return after(frame->symbol ?: frame->function, "_PyEval_EvalFrameDefault");
}

#endif
