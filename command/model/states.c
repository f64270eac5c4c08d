// SPDX-License-Identifier: GPL-2.0
#include "config/words.h"
#include "events/futex.h"
#include "kinds.h"
#include "states.h"

#define FUNCTIONS_NAMED	2

/* The kernel's functions that tell why a thread sleeps, by prefix. The first row that fits wins. */
static const struct {
	enum state state;
	const char *prefixes[16];
} places[] = {
	{ ON_MEMORY, { "mem_cgroup_handle_over_high", "__mem_cgroup_handle_over_high",
		       "try_to_free_", "do_try_to_free_pages", "reclaim_throttle", "shrink_node",
		       "throttle_direct_reclaim", "try_to_compact_pages" } },
	{ ON_PAGE_FAULT, { "handle_mm_fault", "__handle_mm_fault", "do_user_addr_fault",
			   "do_page_fault", "filemap_fault", "do_swap_page", "handle_userfault" } },
	{ ON_PIPE, { "wait_for_partner" } },
	{ ON_FILE_LOCK, { "__break_lease" } },
	{ ON_DISK, { "folio_wait_", "wait_on_page_", "__wait_on_buffer", "__lock_buffer",
		     "balance_dirty_pages", "jbd2_", "wait_transaction_locked", "xlog_",
		     "btrfs_wait_", "blk_", "submit_bio_wait", "rq_qos_wait", "__iomap_dio_rw",
		     "p9_client_", "rpc_wait_bit_killable" } },
	{ ON_KERNEL_LOCK, { "rwsem_down_read_slowpath", "rwsem_down_write_slowpath",
			    "__mutex_lock" } },
};

/* Returns the name that reports have for @state. */
const char *state_name_of(enum state state)
{
	static const char *const names[NR_STATES] = {
		[ON_UNKNOWN] = "unknown", [ON_MUTEX] = "mutex", [ON_RWLOCK] = "rwlock",
		[ON_THREAD] = "thread", [ON_CHILD] = "child", [ON_PIPE] = "pipe",
		[ON_SOCKET] = "socket", [ON_FILE_LOCK] = "file_lock", [ON_POLL] = "poll",
		[ON_KERNEL] = "kernel", [ON_STOPPED] = "stopped", [ON_CONDITION] = "condition",
		[ON_TIMER] = "timer", [ON_RUNNING] = "running", [ON_RUNNABLE] = "runnable",
		[ON_THROTTLED] = "throttled", [ON_PAGE_FAULT] = "page_fault",
		[ON_MEMORY] = "memory", [ON_DISK] = "disk", [ON_KERNEL_LOCK] = "kernel_lock",
		[ON_TERMINAL] = "terminal", [ON_IPC] = "ipc",
	};

	return names[state];
}

static const struct {
	enum wait_family family;
	const char *reason;
} sleeping_calls[] = {
#define FOLLOWED(name, how)[CALL_##name] = { .family = (how) },
#define ENDS(name, why)[CALL_##name] = { .reason = (why) },
#include "sleeping_calls.def"
#undef FOLLOWED
#undef ENDS
};

enum wait_family wait_family_of(enum call_id call)
{
	return call < ARRAY_SIZE(sleeping_calls) ? sleeping_calls[call].family : WAITS_OTHERWISE;
}

/* Returns why a wait in @call leads to nobody, or NULL if there is nothing to say. */
const char *reason_for_no_party(enum call_id call)
{
	return call < ARRAY_SIZE(sleeping_calls) ? sleeping_calls[call].reason : NULL;
}

static bool has_function(struct strings functions, const char *const *prefixes)
{
	const char *function;

	for_each_string(function, functions)
		for (const char *const *prefix = prefixes; *prefix; prefix++)
			if (after(function, *prefix))
				return true;
	return false;
}

/*
 * Returns the state that follows from where a thread sleeps in the kernel, and from the flags of
 * its sleep. It returns ON_KERNEL if those do not tell.
 */
enum state state_in_kernel(struct strings functions, __u32 flags)
{
	if (flags & SYSBEAUTY_SLEEP_STOPPED)
		return ON_STOPPED;
	if (flags & SYSBEAUTY_SLEEP_RECLAIM)
		return ON_MEMORY;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (has_function(functions, places[i].prefixes) ||
		    (places[i].state == ON_PAGE_FAULT && flags & SYSBEAUTY_SLEEP_FAULT))
			return places[i].state;
	return flags & SYSBEAUTY_SLEEP_IO && flags & SYSBEAUTY_SLEEP_UNINTERRUPTIBLE ? ON_DISK :
										       ON_KERNEL;
}

/* @lock_kind is the name of a struct lock_kind. */
enum state state_of_lock(const char *lock_kind)
{
	if (is(lock_kind, "mutex"))
		return ON_MUTEX;
	if (is(lock_kind, "rwlock"))
		return ON_RWLOCK;
	if (is(lock_kind, "join"))
		return ON_THREAD;
	return is(lock_kind, "unknown") ? ON_UNKNOWN : ON_CONDITION;
}

/* Returns a shared text that names the cgroup, with its limit if that is known; or NULL. */
char *limit_text(const struct cgroup_limit *cgroup)
{
	return shared_text(cgroup->limit ?: cgroup->path);
}

/* Sets what the span waits for, and frees @text. */
static void take_what(struct span *span, char *text)
{
	text_unref(span->what);
	span->what = shared_text(text);
	g_free(text);
}

static char *innermost_functions(struct strings functions)
{
	GString *text = g_string_new(NULL);
	const char *function;
	size_t count = 0;

	for_each_string(function, functions)
		if (*function && count++ < FUNCTIONS_NAMED)
			g_string_append(g_string_append(text, text->len ? " < " : "in "), function);
	return g_string_free(text, false);
}

static char *path_text(const struct file_use *file)
{
	g_autofree char *path = NULL;

	if (file->kind == SYSBEAUTY_FILE_PATH && *file->names[1])
		path = g_build_filename(file->names[1], file->names[0], NULL);
	return escaped(path ?: file->names[0], IN_STRING);
}

/* Names a socket by its server's address, which all of that server's connections share. */
char *socket_text(const struct file_use *socket)
{
	bool is_own = socket->flags & SYSBEAUTY_FILE_SERVES || !*socket->names[1];
	const char *name = socket->names[!is_own];

	if (socket->kind == SYSBEAUTY_FILE_INET)
		return g_strconcat(socket->flags & SYSBEAUTY_FILE_UDP ? "UDP " : "TCP ", name,
				   NULL);
	return *name ? escaped(name, IN_STRING) : g_strdup("a unix socket");
}

static bool is_pipe(const struct file_use *file, __u32 flags)
{
	return flags & SYSBEAUTY_SLEEP_FIFO ||
	       (file->kind == SYSBEAUTY_FILE_OPEN && after(file->names[0], "pipe:["));
}

/* A path counts before the fd of the directory that it is relative to. */
static const struct file_use *file_of(const struct call *call)
{
	for (size_t i = 0; i < call->nr_files; i++)
		if (call->files[i].kind == SYSBEAUTY_FILE_PATH)
			return &call->files[i];
	return call->nr_files ? call->files : NULL;
}

static bool is_lock_of_a_file(enum sysbeauty_kernel_lock lock)
{
	return lock != SYSBEAUTY_OTHER_LOCK && lock != SYSBEAUTY_MMAP_LOCK;
}

/* Returns " of PATH" for the file whose lock @call waits for, or "" if that is not certain. */
static char *locked_file_text(const struct call *call)
{
	g_autofree char *path = NULL;

	if (call->nr_files == 1 && call->files->kind == SYSBEAUTY_FILE_OPEN)
		path = path_text(call->files);
	return g_strconcat(path ? " of " : "", path, NULL);
}

/* Names the kernel's lock that @holder has. @call is the one that waits for it. */
char *kernel_lock_text(const struct party *holder, const struct call *call)
{
	enum sysbeauty_kernel_lock lock = kernel_lock_of(holder);
	const char *readers = holder->flags & SYSBEAUTY_PARTY_READERS ? ", which readers hold" : "";
	g_autofree char *file = is_lock_of_a_file(lock) ? locked_file_text(call) : NULL;

	if (lock == SYSBEAUTY_OTHER_LOCK)
		return g_strconcat("a lock of the kernel", readers, NULL);
	return g_strdup_printf("the %s lock%s%s", kernel_lock_name(lock), file ?: "", readers);
}

/*
 * Describes the lock without its file, because only a call's last sleep has the call's files.
 * classify_by_call() later inserts the file after the lock's name, which ends at the first comma.
 */
static void classify_kernel_lock(struct span *span, const struct party *owner)
{
	g_autofree char *lock = kernel_lock_text(owner, &(struct call){});
	const struct thread *holder = &owner->thread;

	span->on = ON_KERNEL_LOCK;
	span->file_at = is_lock_of_a_file(kernel_lock_of(owner)) ? strcspn(lock, ",") : 0;
	take_what(span, holder->tid ? g_strdup_printf("%s, held by %s/%d", lock, holder->comm,
						      holder->tid) : g_strdup(lock));
}

static void add_locked_file(struct span *span, const struct call *call)
{
	g_autofree char *file = locked_file_text(call);

	take_what(span, g_strdup_printf("%.*s%s%s", span->file_at, span->what, file,
					span->what + span->file_at));
	span->file_at = 0;
}

/* Classifies a span by what its own sleep says. One in a call needs classify_by_call() next. */
void classify_sleep(struct span *span, const struct event *sleep)
{
	const struct file_use *file = sleep->call.name ? NULL : file_of(&sleep->call);

	span->on = state_in_kernel(sleep->slept_in, span->flags);
	if (span->on == ON_MEMORY)
		span->what = limit_text(&sleep->schedule->memory) ?: shared_text("reclaim");
	else if (span->on == ON_PAGE_FAULT && file)
		take_what(span, path_text(file));
	else if (span->on == ON_PAGE_FAULT && span->flags & SYSBEAUTY_SLEEP_ANONYMOUS)
		span->what = shared_text("swap, or other memory that is in no file");
	else if (span->on != ON_PAGE_FAULT && kernel_lock_of(sleep->call.owner))
		classify_kernel_lock(span, sleep->call.owner);
	else if ((span->on == ON_KERNEL || span->on == ON_KERNEL_LOCK) && sleep->slept_in.size)
		take_what(span, innermost_functions(sleep->slept_in));
}

/* Returns CLASS@ADDRESS, with the class of the lock's object. */
char *runtime_lock_text(const struct runtime_lock *lock)
{
	const char *package_end = lock->class ? strrchr(lock->class, '.') : NULL;

	return g_strdup_printf("%s@0x%llx", package_end ? package_end + 1 : lock->class ?: "lock",
			       lock->address);
}

static void classify_futex(struct span *span, const struct event *context)
{
	const struct futex *futex = context->call.nr_futexes ? context->call.futexes : NULL;
	const struct lock_kind *kind = kind_of(context, futex);

	span->on = is_shared_semaphore(kind, &context->call) ? ON_IPC : state_of_lock(kind->name);
	span->is_idle = kind->is_idle;
	span->is_likely |= kind->told && context->call.lock->is_likely;
	if (kind->told && !kind->is_idle)
		take_what(span, runtime_lock_text(context->call.lock));
	else if (kind->told)
		span->what = shared_text(context->call.lock->what);
	else if (kind->what || kind->extent == ALL_IN_PROCESS || span->on == ON_THREAD)
		span->what = shared_text(kind->what);
	else if (futex && futex->symbol && !futex->offset)
		span->what = shared_text(futex->symbol);
	else if (futex && futex->symbol)
		take_what(span, g_strdup_printf("%s+%#llx", futex->symbol, futex->offset));
	else
		take_what(span, g_strdup_printf("futex %#llx", context->call.registers[0] &
						(kind->extent == TWO_WORDS ? ~7ULL : ~0ULL)));
}

/* @is_input is true for a wait for data, which is idle if that data is the next piece of work. */
static void classify_file(struct span *span, const struct file_use *file, __u32 flags,
			  bool is_input)
{
	const char *name = file->names[0];

	if (is_socket(file)) {
		span->on = ON_SOCKET;
		span->is_idle = is_input && file->flags & SYSBEAUTY_FILE_SERVES;
		take_what(span, socket_text(file));
		return;
	}
	if (is_pipe(file, flags)) {
		span->on = ON_PIPE;
	} else if (is(name, "anon_inode:[timerfd]")) {
		span->on = ON_TIMER;
		span->is_idle = true;
	} else if (after(name, "/dev/pts/") || after(name, "/dev/tty") ||
		   is_among(name, "/dev/ptmx /dev/console")) {
		span->on = ON_TERMINAL;
		span->is_idle = is_input;
	} else if (is_input && (after(name, "anon_inode:") || file->kind == SYSBEAUTY_FILE_OTHER)) {
		span->is_idle = true;
	}
	take_what(span, path_text(file));
}

static bool is_ended_by_child(const struct span *span)
{
	return span->flags & SYSBEAUTY_SLEEP_INTERRUPTED &&
	       span->other.flags & SYSBEAUTY_PARTY_EXITING;
}

/* A poll of one socket or pipe is a wait for that. Any other is idle, unless its end tells more. */
static void classify_poll(struct span *span, const struct file_use *file, __u32 flags)
{
	span->on = is_ended_by_child(span) ? ON_CHILD : ON_POLL;
	span->is_idle = span->on == ON_POLL;
	if (span->is_idle && file && (is_socket(file) || is_pipe(file, flags))) {
		span->is_idle = false;
		classify_file(span, file, flags, true);
	}
}

/* Nothing tells which of two pipes or sockets a splice has slept on, so both are named. */
static void classify_splice(struct span *span, const struct call *call, __u32 flags)
{
	GString *both = g_string_new(NULL);
	size_t count = 0;

	for (size_t i = 0; i < call->nr_files; i++) {
		if (!is_socket(&call->files[i]) && !is_pipe(&call->files[i], i ? 0 : flags))
			continue;
		classify_file(span, &call->files[i], i ? 0 : flags, false);
		g_string_append_printf(both, "%s%s", count++ ? " or " : "", span->what ?: "?");
	}
	span->is_likely |= count > 1;
	take_what(span, g_string_free(both, false));
}

static bool is_on_posix_queue(const struct call *call)
{
	return after(call->name->text, "mq_");
}

static void classify_interruptible(struct span *span, const struct event *context,
				   const struct file_use *file)
{
	enum wait_family family = wait_family_of(context->call.name->id);
	__u32 flags = context->schedule->flags;

	switch (family) {
	case WAITS_ON_FUTEX:
		classify_futex(span, context);
		break;
	case WAITS_IN_POLL:
	case WAITS_IN_EPOLL:
	case WAITS_FOR_COMPLETIONS:
		classify_poll(span, family == WAITS_IN_POLL ? file : NULL, flags);
		break;
	case WAITS_FOR_CHILD:
		span->on = ON_CHILD;
		break;
	case WAITS_FOR_SIGNAL:
		span->on = span->other.flags & SYSBEAUTY_PARTY_EXITING ? ON_CHILD : ON_UNKNOWN;
		span->is_idle = span->on == ON_UNKNOWN;
		span->what = span->is_idle ? shared_text("a signal") : NULL;
		break;
	case WAITS_FOR_TIME:
		span->on = ON_TIMER;
		span->is_idle = true;
		break;
	case WAITS_FOR_FILE_LOCK:
		span->on = ON_FILE_LOCK;
		take_what(span, file ? path_text(file) : NULL);
		break;
	case WAITS_TO_SPLICE:
		classify_splice(span, &context->call, flags);
		break;
	case WAITS_ON_SEMAPHORE_SET:
	case WAITS_ON_MESSAGE_QUEUE:
		span->on = ON_IPC;
		take_what(span, g_strdup_printf("%s %d", family == WAITS_ON_MESSAGE_QUEUE ?
						"message queue" : "semaphore set",
						(int)context->call.registers[0]));
		break;
	default:
		if (file)
			classify_file(span, file, flags, family == WAITS_FOR_INPUT);
		if (is_on_posix_queue(&context->call))
			span->on = ON_IPC;
	}
}

/*
 * Completes the classification of a sleep in a call. @context is the sleep of that call that has
 * its files and callers, or else any of its sleeps.
 */
void classify_by_call(struct span *span, const struct event *context)
{
	enum wait_family family = wait_family_of(context->call.name->id);
	const struct file_use *file = file_of(&context->call);
	bool is_for_io = span->flags & SYSBEAUTY_SLEEP_IO && span->woken_by != SYSBEAUTY_BY_TIMER;

	span->stack = stack_ref(context->stack);
	if (span->file_at)
		add_locked_file(span, &context->call);
	if (span->on == ON_KERNEL &&
	    (family == WAITS_FOR_STORAGE ||
	     (family == WAITS_FOR_COMPLETIONS && is_for_io &&
	      span->woken_by == SYSBEAUTY_BY_DEVICE && !is(span->job, "network"))))
		span->on = ON_DISK;
	if (span->on == ON_DISK || span->on == ON_PIPE || span->on == ON_FILE_LOCK) {
		take_what(span, file && family != WAITS_FOR_COMPLETIONS ? path_text(file) : NULL);
	} else if (span->on == ON_KERNEL && !(span->flags & SYSBEAUTY_SLEEP_UNINTERRUPTIBLE)) {
		classify_interruptible(span, context, file);
	} else if (span->on == ON_KERNEL && family == WAITS_IN_VFORK &&
		   (!span->what || strstr(span->what, "wait_for_completion") ||
		    strstr(span->what, "vfork") || after(span->what, "in kernel_clone"))) {
		span->on = ON_CHILD;
		take_what(span, NULL);
	}
	if (span->on == ON_KERNEL && !span->what)
		take_what(span, g_strconcat("in ", context->call.name->text, NULL));
}

/*
 * Reclassifies a sleep in a poll, if the thread's next use of an fd shows that it was waiting for a
 * reply. A pipe that the process has written to itself only carries news of work.
 */
void classify_by_next_use(struct span *span, const struct event *use)
{
	const struct file_use *file = file_of(&use->call);
	enum call_id id = use->call.name ? use->call.name->id : CALL_UNKNOWN;

	if (!file || (wait_family_of(id) != WAITS_FOR_INPUT && id != CALL_getsockopt) ||
	    span->other.thread.pid == use->thread.pid || span->woken_by == SYSBEAUTY_BY_TIMER ||
	    !(is_socket(file) ? *file->names[1] : is_pipe(file, use->schedule->flags)))
		return;
	span->is_idle = false;
	span->is_likely = true;
	classify_file(span, file, use->schedule->flags, true);
}

/* Reclassifies a timed sleep that lay between two tries for the file lock of @request. */
void classify_as_retry(struct span *span, const struct call *request)
{
	span->on = ON_FILE_LOCK;
	span->is_idle = false;
	span->is_likely = true;
	take_what(span, request->nr_files ? path_text(request->files) : NULL);
}

void span_clear(struct span *span)
{
	text_unref(span->what);
	text_unref(span->job);
	stack_unref(span->stack);
}
