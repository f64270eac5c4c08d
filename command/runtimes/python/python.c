// SPDX-License-Identifier: GPL-2.0
/* Recognises CPython, and lists its threads. */
#include <elf.h>

#include "python.h"

/* The start of _Py_DebugOffsets, with which _PyRuntime begins from 3.13. */
#define DEBUG_FREE_THREADED	16
/* Entry frames have no code, and so do not count towards the limit of a stack. */
#define STEPS_MAX		(2 * SOURCE_FRAMES_MAX + 1)
#define OFFSET_MAX		0x100000

/* Where glibc and musl keep a thread's id in the struct that a pthread_t points to. */
static __u32 tid_in_pthread(const struct target *target, unsigned int machine)
{
	if (mapping_named(target, "libc.so.6") || mapping_named(target, "libc-2.*.so"))
		return machine == EM_AARCH64 ? 208 : 720;
	return machine == EM_AARCH64 ? 32 : 48;
}

/* Before 3.11 no symbol holds the version, but each version added functions. */
static unsigned int minor_version_of(const struct library *library)
{
	__u64 version = exported(library, "Py_Version");

	if (version)
		return byte_at(library->memory, version + 2);
	if (exported(library, "Py_NewRef"))
		return 10;
	return exported(library, "PyThreadState_GetID") ? 9 : 0;
}

/* Returns true if the process has told all of the offsets that the layout asks it for. */
static bool look_up_offsets(struct python *python)
{
	__u32 *offsets = (__u32 *)&python->layout.threads;

	for (size_t i = 0; i < sizeof(struct thread_offsets) / sizeof(*offsets); i++) {
		__u64 offset = word_at(python->memory, python->state + offsets[i]);

		if (offset > OFFSET_MAX)
			return false;
		offsets[i] = offset;
	}
	return python->layout.threads.first_interpreter;
}

static void choose_layout(struct python *python, const struct library *library)
{
	unsigned int minor = minor_version_of(library);
	const struct python_layout *layout = python_layout_of(minor);
	const char *variant = "";

	if (layout && minor >= 13 && word_at(python->memory, python->state + DEBUG_FREE_THREADED))
		variant = " without the GIL";
	else if (minor < 13 && exported(library, "_Py_ForgetReference"))
		variant = " with Py_TRACE_REFS";
	python->runtime.version = keep_string(python->runtime.target,
					      minor ? g_strdup_printf("CPython 3.%u%s", minor,
								      variant) :
						      g_strdup("CPython before 3.9"));
	if (!layout || *variant)
		return;
	python->layout = *layout;
	python->runtime.is_known = minor < 13 || look_up_offsets(python);
}

/* The interpreter is a library of its own, or is linked into the program, which is mapped first. */
static struct runtime *recognise(struct target *target)
{
	const struct mapping *mapping = mapping_named(target, "libpython[23].*") ?:
					mapping_named(target, "*");
	struct library library;
	struct python *python;

	if (!open_library(target, mapping, &library) || !exported(&library, "PyEval_EvalCode"))
		return NULL;
	python = g_new(struct python, 1);
	*python = (struct python){
		.runtime.target = target,
		.memory = target->memory,
		.state = exported(&library, "_PyRuntime"),
		.code_type = exported(&library, "PyCode_Type"),
		.coroutine_type = exported(&library, "PyCoro_Type"),
		.tid_in_pthread = tid_in_pthread(target, library.machine),
	};
	choose_layout(python, &library);
	return &python->runtime;
}

static void destroy(struct runtime *runtime)
{
	g_free(runtime);
}

/* The id that Python itself keeps is missing before 3.11, and can be stale after a fork. */
pid_t python_tid_of(struct python *python, __u64 pthread)
{
	return pthread ? int_at(python->memory, pthread + python->tid_in_pthread) : 0;
}

static void read_thread(struct runtime *runtime, __u64 thread, struct listener *listener,
			struct thread_account *account)
{
	struct python *python = (struct python *)runtime;
	const struct python_layout *layout = &python->layout;
	__u64 top = python_top_frame(python, thread), frame = top, futex;
	struct source_stack *stack = &account->stack;

	account->tid = python_tid_of(python, word_at(python->memory,
						     thread + layout->threads.pthread));
	for (int i = 0; frame && i < STEPS_MAX && python_add_frame(python, frame, stack); i++)
		frame = word_at(python->memory, frame + layout->frame.caller);
	stack->is_cut |= !!frame;
	for (size_t i = 0; i < stack->count; i++)
		python->runs_asyncio |= !!strstr(stack->frames[i].file ?: "", "/asyncio/");
	futex = listener->futex_of(listener, account->tid);
	if (futex)
		python_find_lock(python, top, futex, &account->lock);
}

static void list_threads(struct runtime *runtime, struct listener *listener)
{
	struct python *python = (struct python *)runtime;
	const struct thread_offsets *offsets = &python->layout.threads;
	size_t count = 0;

	python->runs_asyncio = false;
	for_each_interpreter(interpreter, python) {
		__u64 thread = word_at(python->memory, interpreter + offsets->first_thread);

		for (; thread && count < RUNTIME_THREADS_MAX; count++) {
			account_for_thread(runtime, thread, listener, read_thread);
			thread = word_at(python->memory, thread + offsets->next_thread);
		}
	}
}

const struct runtime_type python_runtime = {
	.language = SYSBEAUTY_PYTHON,
	.recognise = recognise,
	.destroy = destroy,
	.list_threads = list_threads,
	.list_tasks = python_list_tasks,
	.describe_frames = python_describe_frames,
	.name_copied_frame = python_name_copied_frame,
};
