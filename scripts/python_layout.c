// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the row of command/runtimes/python/layouts.c for the CPython whose headers it is built
 * with:  cc -I INCLUDE scripts/python_layout.c && ./a.out
 */
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>

#define MINOR	PY_MINOR_VERSION
#if MINOR >= 11
#include <internal/pycore_frame.h>
#endif

#define PUT(name, value)	printf("\t\t." #name " = %zu,\n", (size_t)(value))
#define AT(name, type, member)	PUT(name, offsetof(type, member))

#if MINOR >= 13
/* These can differ between releases of one version, so the process is asked for them. */
#define TOLD(name, member)	AT(threads.name, _Py_DebugOffsets, member)

static void put_threads(void)
{
	TOLD(first_interpreter, runtime_state.interpreters_head);
	TOLD(next_interpreter, interpreter_state.next);
	TOLD(first_thread, interpreter_state.threads_head);
	TOLD(collector, interpreter_state.gc);
	TOLD(gil, interpreter_state.ceval_gil);
	TOLD(next_thread, thread_state.next);
	TOLD(pthread, thread_state.thread_id);
	TOLD(top_frame, thread_state.current_frame);
}
#else
static void put_threads(void)
{
	AT(threads.first_interpreter, _PyRuntimeState, interpreters.head);
	AT(threads.next_interpreter, PyInterpreterState, next);
	AT(threads.collector, PyInterpreterState, gc);
	AT(threads.next_thread, PyThreadState, next);
	AT(threads.pthread, PyThreadState, thread_id);
#if MINOR >= 11
	AT(threads.first_thread, PyInterpreterState, threads.head);
	AT(threads.top_frame, PyThreadState, cframe);
	AT(top_frame_within, _PyCFrame, current_frame);
#else
	AT(threads.first_thread, PyInterpreterState, tstate_head);
	AT(threads.top_frame, PyThreadState, frame);
#endif
#if MINOR == 12
	AT(threads.gil, PyInterpreterState, ceval.gil);
#else
	AT(threads.gil, _PyRuntimeState, ceval.gil);
#endif
}
#endif

#if MINOR >= 11
static void put_frames(void)
{
	AT(frame.caller, _PyInterpreterFrame, previous);
	AT(frame.values, _PyInterpreterFrame, localsplus);
#if MINOR >= 13
	AT(frame.code, _PyInterpreterFrame, f_executable);
	AT(frame.position, _PyInterpreterFrame, instr_ptr);
#else
	AT(frame.code, _PyInterpreterFrame, f_code);
	AT(frame.position, _PyInterpreterFrame, prev_instr);
#endif
#if MINOR == 11
	AT(frame.mark, _PyInterpreterFrame, is_entry);
#else
	AT(frame.mark, _PyInterpreterFrame, owner);
#endif
#if MINOR >= 14
	AT(frame.top_value, _PyInterpreterFrame, stackpointer);
#else
	AT(frame.top_value, _PyInterpreterFrame, stacktop);
#endif
	AT(code.lines, PyCodeObject, co_linetable);
	AT(code.instructions, PyCodeObject, co_code_adaptive);
#if MINOR >= 12
	AT(code.version, PyCodeObject, co_version);
#endif
	AT(coroutine.frame, PyCoroObject, cr_iframe);
	AT(coroutine.state, PyCoroObject, cr_frame_state);
}
#else
static void put_frames(void)
{
	AT(frame.caller, PyFrameObject, f_back);
	AT(frame.values, PyFrameObject, f_localsplus);
	AT(frame.code, PyFrameObject, f_code);
	AT(frame.position, PyFrameObject, f_lasti);
#if MINOR == 10
	AT(frame.top_value, PyFrameObject, f_stackdepth);
	AT(frame.first_value, PyFrameObject, f_valuestack);
	AT(code.lines, PyCodeObject, co_linetable);
#else
	AT(frame.top_value, PyFrameObject, f_stacktop);
	AT(code.lines, PyCodeObject, co_lnotab);
#endif
	AT(coroutine.frame, PyCoroObject, cr_frame);
}
#endif

int main(void)
{
	printf("\t{\n");
	PUT(minor, MINOR);
	put_threads();
	put_frames();
	AT(code.name, PyCodeObject, co_name);
	AT(code.file, PyCodeObject, co_filename);
	AT(code.first_line, PyCodeObject, co_firstlineno);
	PUT(ascii_text, sizeof(PyASCIIObject));
	PUT(wide_text, sizeof(PyCompactUnicodeObject));
	printf("\t},\n");
	return 0;
}
