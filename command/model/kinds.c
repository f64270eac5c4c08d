// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "events/futex.h"
#include "kinds.h"
#include "processes.h"

/* None of the functions below calls a program's code, so only the innermost frames count. */
#define INNERMOST	12

#define SHAPE(operation, value)	.has_shape = true, .op = (operation), .expected = (value)
#define CONTENDED	2
#define MUSL_CONTENDED	0x80000010

/* Before 2.34, glibc's file names contain its version, and libpthread is a separate library. */
#define GLIBC		"libc.so.6 libc-2.*.so libpthread.so.0 libpthread-2.*.so"
#define MUSL		"ld-musl-* libc.musl-* libc.so"

#define GO_LIBRARY	"runtime.* internal/* sync.* syscall.* time.* os.* net.* bufio.* io.*"
#define PYTHON_LOCKING	"PyThread_acquire_lock* PyThread_release_lock _PyMutex_* _PyParkingLot_*"
#define PYTHON_LOCK	"a Python lock"

/* The first matching row wins, so a runtime comes before the C library that it is built on. */
const struct lock_kind lock_kinds[] = {
	{ "mutex", "take_gil drop_gil", PYTHON_STATE, .extent = ALL_IN_PROCESS,
	  .what = "Python's GIL" },

	{ "mutex", .told = SYSBEAUTY_LOCK_MUTEX, .extent = BY_RUNTIME },
	{ "rwlock", .told = SYSBEAUTY_LOCK_RWLOCK, .extent = BY_RUNTIME },
	{ "semaphore", .told = SYSBEAUTY_LOCK_SEMAPHORE, .extent = BY_RUNTIME },
	{ "condition", .told = SYSBEAUTY_LOCK_CONDITION, .extent = BY_RUNTIME, .is_idle = true },
	{ "condition", .told = SYSBEAUTY_LOCK_SLEEP, .extent = BY_RUNTIME, .is_idle = true },
	{ "join", .told = SYSBEAUTY_LOCK_JOIN, .extent = BY_RUNTIME, .is_idle = true },
	{ "park", .told = SYSBEAUTY_LOCK_PARK, .extent = BY_RUNTIME, .is_idle = true },

	/* Python's library builds all its other waits on locks, with a new one for each wait. */
	{ "semaphore", .own = "threading.py:wait<acquire", .extent = ALL_IN_PROCESS,
	  .what = "Python's Semaphore" },
	{ "condition", .own = "threading.py:wait<* threading.py:notify<* thread.py:_worker<*",
	  .extent = ALL_IN_PROCESS, .is_idle = true },
	{ "condition", "_queue_SimpleQueue_* _queue.cpython-*", .extent = ALL_IN_PROCESS,
	  .is_idle = true },
	{ "join", .own = "threading.py:_wait_for_tstate_lock<* threading.py:join<*",
	  .is_idle = true },
	{ "join", .own = "threading.py:_shutdown<*", .is_idle = true },
	{ "join", .frames = "_PyThreadState_DeleteCurrent PyThreadState_Clear", .is_idle = true },
	{ "semaphore", PYTHON_LOCKING, .own = "*", .extent = BY_RUNTIME, .what = PYTHON_LOCK },
	{ "semaphore", SHAPE(FUTEX_WAIT_BITSET, 0), .is_of_engine = true, .own = "*",
	  .extent = BY_RUNTIME, .what = PYTHON_LOCK },
	/* When Python exits, it drops the frames of its daemon threads, which are mostly idle. */
	{ "condition", PYTHON_LOCKING, .is_cut_short = true, .extent = ALL_IN_PROCESS,
	  .is_idle = true },
	{ "semaphore", PYTHON_LOCKING, .what = PYTHON_LOCK,
	  .caveat = "without Python's frames, its Event, Queue and join look like locks" },

	{ "mutex", "ObjectMonitor::*[Ee]nter* ObjectMonitor::[Ee]xit*", .extent = ALL_IN_PROCESS,
	  .what = "Java's synchronized", .sampled_as = SAMPLED_AS_MONITOR,
	  .caveat = "Java's monitors count as one in waits that were too short to be seen" },
	{ "mutex", "*.locks.ReentrantLock*.lock *.locks.ReentrantLock.unlock",
	  .extent = ALL_IN_PROCESS, .what = "Java's ReentrantLock", .sampled_as = SAMPLED_AS_PARK },
	{ "park", "Unsafe_Park* Unsafe_Unpark* Parker::*", .extent = ALL_IN_PROCESS,
	  .is_idle = true, .sampled_as = SAMPLED_AS_PARK,
	  .caveat = "waits for java.util.concurrent locks look idle if none lasted to be seen" },
	{ "condition", "ObjectMonitor::wait* JVM_Sleep* JavaThread::sleep* *PlatformMonitor::wait*",
	  .extent = ALL_IN_PROCESS, .is_idle = true },
	{ "condition", "Monitor::wait*", .extent = ALL_IN_PROCESS, .is_idle = true },
	{ "park", "PosixSemaphore::* *WaitBarrier::*", .extent = ALL_IN_PROCESS, .is_idle = true },

	{ "park", "runtime.futex*", .extent = ALL_IN_PROCESS, .is_idle = true,
	  .what = "Go's scheduler",
	  .caveat = "Go hides its locks and channels from the kernel; why lists its goroutines" },

	{ "mutex", .frames = "std::*Mutex*::lock_contended std::*Mutex*::wake" },
	{ "mutex", .frames = "parking_lot::raw_mutex::*" },
	{ "rwlock", .frames = "std::*RwLock*_contended std::*RwLock*::wake*" },
	{ "rwlock", .frames = "parking_lot::raw_rwlock::*" },
	{ "condition", "std::*Condvar*::wait* std::*Condvar*::notify*", .is_idle = true },
	{ "join", "std::*::Thread::join", .is_idle = true },
	{ "park", "std::thread::*park* std::*::Parker::*park*", .is_idle = true },

	/*
	 * musl has no unwind tables, so only the frame that made the call is known. A condition
	 * variable waits on a word in the waiter's own stack, while a join waits on one in the
	 * stack of the thread being joined.
	 */
	{ "condition", SHAPE(FUTEX_WAIT, JOINABLE), .is_on_stack = true, .extent = ALL_IN_PROCESS,
	  .is_idle = true },
	{ "join", SHAPE(FUTEX_WAIT, JOINABLE), .file = MUSL, .is_idle = true },
	{ "join", "sccp __syscall_cp_* __cp_*", SHAPE(FUTEX_WAIT, JOINABLE), .is_idle = true },

	/* A lock that calls syscall() is not glibc's own, so the value 2 need not mean a mutex. */
	{ "unknown", "syscall", SHAPE(FUTEX_WAIT, CONTENDED) },
	/*
	 * glibc also locks mutexes inside other functions, such as pthread_cond_wait() and
	 * malloc(), so match on the file and not on the function.
	 */
	{ "mutex", SHAPE(FUTEX_WAIT, CONTENDED), .file = GLIBC },
	{ "mutex", .frames = "pthread_mutex_*lock _*pthread_mutex_*lock* _*lll_lock_wa*" },
	{ "rwlock", "pthread_rwlock_* _*pthread_rwlock_*", .extent = TWO_WORDS },
	{ "condition", "pthread_cond_* _*pthread_cond_*", .extent = TWO_WORDS, .is_idle = true },
	{ "condition", "std::__atomic_futex_unsigned_base::*", .is_idle = true },
	{ "join", "pthread_*join* _*pthread_*join* thrd_join", .is_idle = true },
	{ "semaphore", .frames = "sem_*wait sem_post *new_sem_wait* do_futex_wait" },

	/* These recognise musl's mutex and Rust's when their functions have no names. */
	{ "mutex", SHAPE(FUTEX_WAIT, MUSL_CONTENDED) },
	{ "mutex", "syscall", SHAPE(FUTEX_WAIT_BITSET, CONTENDED) },
	{ .name = "unknown" },
};

#define UNKNOWN		(&lock_kinds[ARRAY_SIZE(lock_kinds) - 1])

_Static_assert(ARRAY_SIZE(lock_kinds) <= KINDS_MAX, "too many kinds");

/*
 * Copies a function's name without its parameters, whose types say nothing of what it does. Newer
 * versions of Rust write a method as <TYPE>::NAME, and that becomes TYPE::NAME.
 */
static void copy_bare_name(char *to, size_t size, const char *name)
{
	const char *type_end = *name == '<' ? strstr(name, ">::") : NULL;

	if (type_end)
		snprintf(to, size, "%.*s%s", (int)(type_end - name - 1), name + 1, type_end + 1);
	else
		snprintf(to, size, "%s", name);
	to[strcspn(to, "(")] = '\0';
}

static bool matches_any(const char *globs, const char *whole_name)
{
	char glob[80], name[256];

	if (!whole_name)
		return false;
	copy_bare_name(name, sizeof(name), whole_name);
	for (size_t len; (len = strcspn(globs, " ")); globs += len + !!globs[len]) {
		snprintf(glob, sizeof(glob), "%.*s", (int)len, globs);
		if (!fnmatch(glob, name, 0))
			return true;
	}
	return false;
}

/* Returns the text that a row's @own is matched with, or NULL if there is no such frame. */
static char *innermost_own(const struct stack *stack)
{
	const struct frame *frame, *first = NULL;
	const char *second = "";

	if (!stack || !stack->has_own_frames)
		return NULL;
	for_each_element(frame, stack->named) {
		if (frame->language && first) {
			second = frame->function ?: "";
			break;
		}
		first = frame->language == SYSBEAUTY_PYTHON ? frame : first;
	}
	if (!first || !first->function || !first->file)
		return NULL;
	return g_strdup_printf("%s:%s<%s", basename(first->file), first->function, second);
}

static bool is_called_by_engine(const struct frame *frames, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (frames[i].path && !matches_any(GLIBC, basename(frames[i].path)))
			return frames[i].is_engine;
	return false;
}

/* Returns a bit for each row whose frames and file fit. @stack may be NULL. */
static __u64 rows_fitting(const struct stack *stack)
{
	g_autofree char *own = innermost_own(stack);
	const struct frame *frames = NULL;
	size_t count = stack ? stack_frames(stack, true, INNERMOST, &frames) : 0;
	__u64 rows = 0;

	for (const struct lock_kind *kind = lock_kinds; kind <= UNKNOWN; kind++) {
		bool fits = !kind->frames;

		for (size_t i = 0; i < count && !fits; i++)
			fits = (!frames[i].language || frames[i].address) &&
			       matches_any(kind->frames, frame_name(&frames[i]) ?:
							 basename(frames[i].path ?: ""));
		if (kind->own)
			fits &= matches_any(kind->own, own);
		if (kind->is_of_engine)
			fits &= is_called_by_engine(frames, count);
		if (kind->file)
			fits &= count && frames->path &&
				matches_any(kind->file, basename(frames->path));
		if (kind->is_on_stack)
			fits &= count && frames->has_futex;
		rows |= (__u64)fits << (kind - lock_kinds);
	}
	return rows;
}

static const struct lock_kind *plain_kind(const char *name)
{
	const struct lock_kind *kind = lock_kinds;

	while (!is(kind->name, name) || kind->what || kind->told || kind->own || kind->is_cut_short)
		kind++;
	return kind;
}

/*
 * Returns true if the wait seems to have been woken by the exit of a thread, as a join is. When a
 * thread exits, the kernel wakes a shared futex for its joiner, and the waker is marked as exiting.
 * The kernel also wakes any robust lock that the thread held, but those have FUTEX_WAITERS set.
 * Before glibc 2.43, a join also expects the futex to hold the thread's id.
 */
static bool has_ended_with_a_thread(const struct call *call)
{
	const struct party *waker = call->waker;
	__u32 expected = (__u32)call->registers[2];

	return waker && !(waker->flags & SYSBEAUTY_PARTY_INFERRED) &&
	       !(call->registers[1] & FUTEX_PRIVATE_FLAG) && !(expected & FUTEX_WAITERS) &&
	       (waker->flags & SYSBEAUTY_PARTY_EXITING || expected == (__u32)waker->thread.tid);
}

static bool was_cut_short(const struct event *event)
{
	if (event->schedule)
		return event->schedule->flags & SYSBEAUTY_SLEEP_INTERRUPTED;
	return event->call.error && after(event->call.error->text, "ERESTART");
}

/*
 * Returns the futex's symbol, or NULL. The module can fail to find a symbol while a process's
 * mappings are being changed, as when a thread starts or exits, and Python's threads often wait for
 * the GIL just then. So an address that earlier calls have shown to lie in PYTHON_STATE gets that
 * symbol too.
 */
static const char *symbol_of(const struct futex *futex, const struct process *process)
{
	if (futex->symbol || !process)
		return futex->symbol;
	return futex->address - process->python_state < process->python_state_size ? PYTHON_STATE :
										     NULL;
}

/* Returns the kind of lock that a call uses. @futex is one of the call's, or NULL. */
const struct lock_kind *kind_of(const struct event *event, const struct futex *futex)
{
	const char *symbol = futex ? symbol_of(futex, event->process) : NULL;
	static __u64 rows_without_callers;
	__u64 *rows = event->stack ? &event->stack->lock_kinds : &rows_without_callers;
	const struct call *call = &event->call;
	unsigned int op = futex_command(call);

	*rows = *rows ?: rows_fitting(event->stack);
	for (const struct lock_kind *kind = lock_kinds; kind < UNKNOWN; kind++) {
		if (kind->object && is(symbol, kind->object))
			return kind;
		if (*rows >> (kind - lock_kinds) & 1 &&
		    (!kind->is_cut_short || was_cut_short(event)) &&
		    (!kind->told || (call->lock && call->lock->kind == kind->told)) &&
		    (!kind->has_shape ||
		     (op == kind->op && (__u32)call->registers[2] == kind->expected)))
			return kind;
	}
	if (op == FUTEX_LOCK_PI || op == FUTEX_LOCK_PI2 || call->owner)
		return plain_kind("mutex");
	return has_ended_with_a_thread(call) ? plain_kind("join") : UNKNOWN;
}

/* Returns true for a POSIX semaphore that processes share, unless a runtime has built on it. */
bool is_shared_semaphore(const struct lock_kind *kind, const struct call *call)
{
	return is(kind->name, "semaphore") && !kind->what && !kind->told &&
	       !(call->registers[1] & FUTEX_PRIVATE_FLAG);
}

static bool is_in_standard_library(const struct frame *frame)
{
	switch (frame->language) {
	case SYSBEAUTY_PYTHON:
		return after(frame->file, "<frozen ") || (strstr(frame->file ?: "", "/python3.") &&
							  !strstr(frame->file, "-packages/"));
	case SYSBEAUTY_JAVA:
		return matches_any("java.* jdk.* sun.*", frame->function);
	default:
		return matches_any(GO_LIBRARY, frame->function);
	}
}

/* Returns true if the frame tells how a thread waits, and not where in its program. */
bool is_runtime_frame(const struct frame *frame)
{
	const char *file = frame->path ? basename(frame->path) : NULL;
	const char *name = frame_name(frame);

	if (frame->language)
		return is_in_standard_library(frame);
	return frame->is_engine || strstr(frame->path ?: "", "/lib-dynload/") ||
	       matches_any("libc.so* libc-2* libpthread* ld-musl*", file) ||
	       matches_any("libstdc++* libc++* libjvm* libjli.so libjava.so libstd-*", file) ||
	       matches_any("std::* core::* alloc::* <std::* <core::* <alloc::* runtime.*", name) ||
	       matches_any("__* pthread_* sem_* _start", name);
}

/* Returns true if @stack, which may be NULL, has a frame that is known to be the program's own. */
bool has_own_callers(const struct stack *stack)
{
	const struct frame *frame;

	if (!stack)
		return false;
	for_each_element(frame, best_frames(stack))
		if (!is_runtime_frame(frame) && (frame->path || frame_name(frame)))
			return true;
	return false;
}
