/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CPython. Its structs are private and change with each version, so layouts.c has a row of offsets
 * for each, which scripts/python_layout.c prints from that version's headers.
 */
#ifndef PYTHON_H
#define PYTHON_H

#include "runtimes/runtime.h"

/* These members of objects are the same in all versions. */
#define OBJECT_TYPE	8
#define OBJECT_LENGTH	16
#define BYTES_DATA	32
#define TYPE_NAME	24

/* From 3.13, a thread that waits for a lock has its address in the word before its semaphore. */
#define LOCK_BEFORE_FUTEX	8

struct python_layout {
	unsigned int minor;
	/* From 3.13, each is the offset in _Py_DebugOffsets of the word that holds the value. */
	struct thread_offsets {
		__u32 first_interpreter;		/* in _PyRuntime */
		__u32 next_interpreter, first_thread, collector;
		__u32 gil;		/* in _PyRuntime; from 3.12, the interpreter's pointer */
		__u32 next_thread, pthread, top_frame;
	} threads;
	__u32 top_frame_within;		/* in 3.11 and 3.12, in the struct that it points to */
	struct {
		__u32 caller, code, position, mark, values, first_value, top_value;
	} frame;
	struct {
		__u32 name, file, first_line, lines, instructions, version;
	} code;
	struct {
		__u32 frame, state;
	} coroutine;
	__u32 ascii_text, wide_text;	/* where the characters of a str begin */
};

struct python {
	struct runtime runtime;
	struct memory *memory;
	struct python_layout layout;	/* with the offsets of threads looked up */
	__u64 state;			/* the address of _PyRuntime */
	__u64 code_type, coroutine_type;
	__u32 tid_in_pthread;
	bool runs_asyncio;		/* the last listing of threads saw its event loop */
};

/* layouts.c */
const struct python_layout *python_layout_of(unsigned int minor);

/* objects.c */
bool python_is_alive(struct memory *memory, __u64 object);
bool python_has_type(struct memory *memory, __u64 object, const char *name);
char *python_string(struct memory *memory, const struct python_layout *layout, __u64 object);

/* frames.c */
void python_describe_frames(struct runtime *runtime, struct sysbeauty_interpreter *table);
void python_name_copied_frame(struct target *target, __u32 minor, __u64 code, __s32 position,
			      struct source_stack *stack);
bool python_add_frame(struct python *python, __u64 frame, struct source_stack *stack);
__u64 python_top_frame(struct python *python, __u64 thread);

/* lines.c */
unsigned int python_line(unsigned int minor, GBytes *table, long line, long offset);

/* locks.c */
void python_find_lock(struct python *python, __u64 frame, __u64 futex, struct lock_account *lock);

/* tasks.c */
void python_list_tasks(struct runtime *runtime, struct listener *listener);

/* python.c */
pid_t python_tid_of(struct python *python, __u64 pthread);

#define INTERPRETERS_MAX	64

#define for_each_interpreter(interpreter, python) \
	for (__u64 nr_##interpreter = 0, interpreter = word_at((python)->memory, \
		(python)->state + (python)->layout.threads.first_interpreter); \
	     interpreter && nr_##interpreter++ < INTERPRETERS_MAX; \
	     interpreter = word_at((python)->memory, \
				   interpreter + (python)->layout.threads.next_interpreter))

/* From 3.14, the low bits of a reference in a frame are flags. */
static inline __u64 reference_at(struct memory *memory, __u64 address)
{
	return word_at(memory, address) & ~(WORD - 1);
}

#endif
