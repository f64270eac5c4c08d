// SPDX-License-Identifier: GPL-2.0
#include "event.h"

struct copy {
	struct event event;
	GPtrArray *memory;	/* all that the event points to */
};

const char *const pause_names[] = {
	[SYSBEAUTY_STOPPED] = "stopped", [SYSBEAUTY_TRACED] = "traced",
	[SYSBEAUTY_FROZEN] = "frozen", [SYSBEAUTY_EXITING] = "exiting",
	[SYSBEAUTY_FAULT] = "fault", NULL
};

const char *const waker_names[] = SYSBEAUTY_WAKER_NAMES;

const char *const sleep_flag_names[] = SYSBEAUTY_SLEEP_FLAG_NAMES;

const size_t nr_sleep_flags = ARRAY_SIZE(sleep_flag_names);

const char *const remark_names[] = { SYSBEAUTY_REMARK_NAMES };

const char *const lock_kind_names[] = {
	NULL, "mutex", "rwlock", "semaphore", "condition", "join", "park", "sleep",
};

/* A name that is too long is cut between two characters. */
struct thread thread_named(pid_t pid, pid_t tid, const char *comm)
{
	struct thread thread = { pid, tid, "" };
	const char *end;

	if (g_strlcpy(thread.comm, comm, sizeof(thread.comm)) >= sizeof(thread.comm) &&
	    !g_utf8_validate(thread.comm, -1, &end))
		thread.comm[end - thread.comm] = '\0';
	return thread;
}

void rename_thread(struct thread *thread, const char *name)
{
	*thread = thread_named(thread->pid, thread->tid, name);
}

/* Takes the first string off @strings, and returns it. Past the last one, it returns "". */
const char *next_string(struct strings *strings)
{
	const char *string = strings->start;
	size_t size;

	if (!strings->size)
		return "";
	size = strlen(string) + 1;
	*strings = (struct strings){ string + size, strings->size - size };
	return string;
}

/* Returns the display text of an argument, or NULL if the call has none of that name. */
const char *argument_text(const struct call *call, const char *name)
{
	for (struct strings rest = call->arguments; rest.size;) {
		const char *found = next_string(&rest), *value = next_string(&rest);

		if (is(found, name))
			return value;
	}
	return NULL;
}

/* Returns the first file that the call used through that argument, or NULL. */
const struct file_use *file_in_argument(const struct call *call, unsigned int argument)
{
	for (size_t i = 0; i < call->nr_files; i++)
		if (call->files[i].argument == argument)
			return &call->files[i];
	return NULL;
}

/* For a decoder, once the event has its duration. What is not @asleep of that was runnable. */
void set_schedule(struct event *event, struct schedule *schedule, __u64 asleep)
{
	event->schedule = schedule;
	event->call.asleep = MIN(asleep, event->duration);
	event->call.runnable = event->duration - event->call.asleep;
}

static void *keep(struct copy *copy, const void *bytes, size_t size)
{
	void *kept = bytes ? g_memdup2(bytes, size) : NULL;

	if (kept)
		g_ptr_array_add(copy->memory, kept);
	return kept;
}

static const char *keep_text(struct copy *copy, const char *text)
{
	return text ? keep(copy, text, strlen(text) + 1) : NULL;
}

static void keep_strings(struct copy *copy, struct strings *strings)
{
	strings->start = keep(copy, strings->start, strings->size);
}

static const struct runtime_lock *keep_lock(struct copy *copy, const struct runtime_lock *lock)
{
	struct runtime_lock *kept = keep(copy, lock, sizeof(*lock));

	if (kept) {
		kept->what = keep_text(copy, kept->what);
		kept->class = keep_text(copy, kept->class);
	}
	return kept;
}

static const struct exec *keep_exec(struct copy *copy, const struct exec *exec)
{
	struct exec *kept = keep(copy, exec, sizeof(*exec));

	if (kept) {
		keep_strings(copy, &kept->argv.strings);
		keep_strings(copy, &kept->variables.strings);
	}
	return kept;
}

static void keep_call(struct copy *copy, struct call *call)
{
	struct futex *futexes = keep(copy, call->futexes, call->nr_futexes * sizeof(*futexes));
	struct file_use *files = keep(copy, call->files, call->nr_files * sizeof(*files));

	for (size_t i = 0; futexes && i < call->nr_futexes; i++)
		futexes[i].symbol = keep_text(copy, futexes[i].symbol);
	for (size_t i = 0; files && i < call->nr_files; i++) {
		files[i].names[0] = keep_text(copy, files[i].names[0]);
		files[i].names[1] = keep_text(copy, files[i].names[1]);
	}
	call->futexes = futexes;
	call->files = files;
	call->waker = keep(copy, call->waker, sizeof(*call->waker));
	call->owner = keep(copy, call->owner, sizeof(*call->owner));
	call->lock = keep_lock(copy, call->lock);
	call->woken = keep(copy, call->woken, call->nr_woken * sizeof(*call->woken));
	call->epoll_data = keep(copy, call->epoll_data, call->nr_epoll_data * sizeof(__u64));
	call->file_lock = keep(copy, call->file_lock, sizeof(*call->file_lock));
	call->file_status = keep(copy, call->file_status, sizeof(*call->file_status));
	call->exec = keep_exec(copy, call->exec);
	keep_strings(copy, &call->arguments);
	call->result_text = keep_text(copy, call->result_text);
	call->program = keep_text(copy, call->program);
	call->cwd = keep_text(copy, call->cwd);
	call->extack = keep_text(copy, call->extack);
}

static struct schedule *keep_schedule(struct copy *copy, const struct schedule *schedule)
{
	struct schedule *kept = keep(copy, schedule, sizeof(*schedule));

	if (kept) {
		kept->job = keep_text(copy, kept->job);
		kept->cpu.path = keep_text(copy, kept->cpu.path);
		kept->cpu.limit = keep_text(copy, kept->cpu.limit);
		kept->memory.path = keep_text(copy, kept->memory.path);
		kept->memory.limit = keep_text(copy, kept->memory.limit);
	}
	return kept;
}

static void keep_deadlock(struct copy *copy, struct deadlock_event *deadlock)
{
	struct cycle_link *cycle = keep(copy, deadlock->cycle, deadlock->length * sizeof(*cycle));

	for (size_t i = 0; cycle && i < deadlock->length; i++)
		cycle[i].lock = keep_text(copy, cycle[i].lock);
	deadlock->cycle = cycle;
}

/* Returns a copy that lasts until event_free(). It has no process. */
struct event *event_copy(const struct event *event)
{
	struct copy *copy = g_new(struct copy, 1);
	struct event *kept = &copy->event;

	*copy = (struct copy){ *event, g_ptr_array_new_with_free_func(g_free) };
	kept->process = NULL;
	stack_ref(kept->stack);
	kept->ancestors = keep(copy, kept->ancestors, kept->nr_ancestors * sizeof(pid_t));
	keep_strings(copy, &kept->slept_in);
	keep_strings(copy, &kept->notes);
	kept->added_note = keep_text(copy, kept->added_note);
	kept->cause.text = keep_text(copy, kept->cause.text);
	kept->context = NULL;
	kept->schedule = keep_schedule(copy, kept->schedule);
	switch (kept->type) {
	case EVENT_CALL:
	case EVENT_SLEEP:
	case EVENT_SAMPLE:
	case EVENT_GAP:
		keep_call(copy, &kept->call);
		break;
	case EVENT_SIGNAL:
		kept->signal.name = keep_text(copy, kept->signal.name);
		kept->signal.info = keep_text(copy, kept->signal.info);
		break;
	case EVENT_EXIT:
		kept->exit.signal = keep_text(copy, kept->exit.signal);
		break;
	case EVENT_PAUSE:
		kept->pause.tracer = keep(copy, kept->pause.tracer, sizeof(struct party));
		kept->pause.reason = keep_text(copy, kept->pause.reason);
		break;
	case EVENT_LOSS:
		kept->loss.what = keep_text(copy, kept->loss.what);
		break;
	case EVENT_DEADLOCK:
		keep_deadlock(copy, &kept->deadlock);
		break;
	case EVENT_REMARK:
		kept->remark.text = keep_text(copy, kept->remark.text);
		break;
	case EVENT_LINES:
		keep_strings(copy, &kept->lines);
		break;
	case EVENT_HEADER:
		kept->header.release = keep_text(copy, kept->header.release);
		kept->header.kernel = keep_text(copy, kept->header.kernel);
		keep_strings(copy, &kept->header.filters);
		break;
	case EVENT_END:
		break;
	}
	return kept;
}

/* @copy may be NULL. */
void event_free(struct event *copy)
{
	if (!copy)
		return;
	stack_unref(copy->stack);
	g_ptr_array_unref(((struct copy *)copy)->memory);
	g_free(copy);
}

/* Appends a copy of @event to the GPtrArray @copies. */
void keep_event(void *copies, struct event *event)
{
	g_ptr_array_add(copies, event_copy(event));
}
