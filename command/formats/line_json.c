// SPDX-License-Identifier: GPL-2.0
/* An event as a JSON object, with the keys of docs/lines.md in the order that the module has. */
#include <sys/wait.h>

#include "format.h"

/* Puts the keys into an object that is open. */
void put_thread_keys(const struct thread *thread)
{
	json_put_number_or_null("pid", thread->pid, thread->pid);
	json_put_number_or_null("tid", thread->tid, thread->tid);
	json_put_text("comm", thread->pid ? thread->comm : NULL);
}

static void put_thread(const char *key, const struct thread *thread)
{
	json_begin_object(key);
	put_thread_keys(thread);
	json_end_object();
}

static void put_text_if_any(const char *key, const char *marked)
{
	if (marked)
		json_put_text(key, full_text(marked));
}

static void put_times(const struct event *event)
{
	json_put_number("ts_ns", (long long)event->start);
	json_put_number("wall_us",
			(long long)((event->start + event->wall_offset) / NSEC_PER_USEC));
}

static void put_caller(const struct event *event)
{
	json_put_number_or_null("cpu", event->cpu >= 0, event->cpu);
	json_put_number("pid", event->thread.pid);
	json_put_number("tid", event->thread.tid);
	json_put_text("comm", event->thread.comm);
}

/* Puts the arguments into an object that is open. */
void put_arguments_json(const struct call *call)
{
	for (struct strings rest = call->arguments; rest.size;) {
		const char *name = next_string(&rest), *value = next_string(&rest);

		json_put_text(name, full_text(value));
	}
}

static void put_cause_note(const struct cause *cause)
{
	g_autofree char *note = g_strconcat(cause_prefix(cause), cause->text, NULL);

	json_put_text(NULL, note);
}

static void put_cause(const struct cause *cause)
{
	json_begin_object("cause");
	json_put_text("text", cause->text);
	json_put_bool("likely", cause->is_likely);
	json_end_object();
}

void put_notes_json(const struct event *event)
{
	const char *note;

	json_begin_array("notes");
	for_each_string(note, event->notes)
		if (is_note_shown(event, note))
			json_put_text(NULL, full_text(note));
	if (event->added_note)
		json_put_text(NULL, full_text(event->added_note));
	if (event->cause.text)
		put_cause_note(&event->cause);
	if (event->stack && display.depth)
		json_put_text(NULL, callers_note(event->stack));
	json_end_array();
}

static void put_slept_in(const struct event *event)
{
	const char *function;

	if (!event->has_slept_in && event->type != EVENT_GAP)
		return;
	json_begin_array("slept_in");
	for_each_string(function, event->slept_in)
		json_put_text(NULL, *function ? function : NULL);
	json_end_array();
	json_put_if_true("slept_in_cut", event->is_slept_in_cut);
}

static void put_lock(const struct runtime_lock *lock)
{
	json_begin_object("lock");
	json_put_hex("address", lock->address);
	json_put_text("kind", lock_kind_names[lock->kind]);
	json_put_text("what", lock->what);
	json_put_text("class", lock->class);
	if (lock->since)
		json_put_number("since_ns", (long long)lock->since);
	json_put_if_true("likely", lock->is_likely);
	json_put_if_true("retries", lock->retries);
	json_end_object();
}

/* What a decoder has only inferred is left out, since these keys state facts. */
static void put_waits(const struct call *call)
{
	if (call->has_waited && !(call->flags & SYSBEAUTY_CALL_WAIT_INFERRED))
		json_put_number("waited_ns", (long long)call->waited);
	if (call->waker && !(call->waker->flags & SYSBEAUTY_PARTY_INFERRED)) {
		json_begin_object("waker");
		put_thread_keys(&call->waker->thread);
		json_put_if_true("likely", call->waker->flags & SYSBEAUTY_LIKELY);
		json_put_if_true("exiting", call->waker->flags & SYSBEAUTY_PARTY_EXITING);
		json_end_object();
		json_put_number("woken_ns", (long long)call->waker->time);
	}
	if (call->has_slept) {
		json_put_number("sleep_ns", (long long)call->asleep);
		json_put_number("runqueue_ns", (long long)call->runnable);
	}
	if (call->nr_woken) {
		json_begin_array("woke");
		for (size_t i = 0; i < call->nr_woken; i++)
			put_thread(NULL, &call->woken[i].thread);
		json_end_array();
	}
	json_put_if_true("woke_cut", call->flags & SYSBEAUTY_CALL_WOKE_MORE);
	if (call->lock)
		put_lock(call->lock);
	if (call->owner) {
		json_begin_object("owner");
		put_thread_keys(&call->owner->thread);
		json_put_bool("likely", call->owner->flags & SYSBEAUTY_LIKELY);
		json_put_if_true("exited", call->owner->flags & SYSBEAUTY_PARTY_EXITED);
		json_put_if_true("inherited", call->owner->flags & SYSBEAUTY_PARTY_INHERITED);
		json_put_if_true("readers", call->owner->flags & SYSBEAUTY_PARTY_READERS);
		if (kernel_lock_of(call->owner))
			json_put_text("kernel_lock", kernel_lock_name(kernel_lock_of(call->owner)));
		json_end_object();
	}
}

static void put_registers(const struct call *call)
{
	if (call->flags & SYSBEAUTY_CALL_NO_REGISTERS) {
		json_put_text("raw", NULL);
		return;
	}
	json_begin_array("raw");
	for (size_t i = 0; i < NR_REGISTERS; i++)
		json_put_hex(NULL, call->registers[i]);
	json_end_array();
}

const char *state_name(const struct call *call)
{
	if (!has_returned(call))
		return is_running(call) ? "running" : "noreturn";
	return is_timed(call) ? "done" : "entry_unseen";
}

static void put_role(const struct call *call)
{
	for (size_t i = 0; i < call->nr_files; i++) {
		if (call->files[i].fd >= 0) {
			json_put_if_true("serves", call->files[i].flags & SYSBEAUTY_FILE_SERVES);
			return;
		}
	}
}

static void put_call(const struct event *event)
{
	const struct call *call = &event->call;

	json_put_text("type", "call");
	json_put_text("state", state_name(call));
	put_times(event);
	json_put_number_or_null("dur_ns", !(call->flags & (SYSBEAUTY_CALL_ENTRY_UNSEEN |
							   SYSBEAUTY_CALL_NORETURN)),
				(long long)event->duration);
	put_caller(event);
	json_put_text("name", call_name(call));
	json_begin_object("args");
	put_arguments_json(call);
	json_end_object();
	put_registers(call);
	json_put_number_or_null("ret", has_returned(call), call->result);
	json_put_text("result", full_text(call->result_text));
	json_put_text("error", call->error ? call->error->text : NULL);
	put_notes_json(event);
	put_text_if_any("program", call->program);
	put_text_if_any("cwd", call->cwd);
	put_text_if_any("extack", call->extack);
	put_waits(call);
	put_role(call);
}

static void put_schedule(const struct event *event)
{
	const struct schedule *schedule = event->schedule;

	json_put_number("watched_ns", (long long)schedule->watched_since);
	json_put_number("ran_ns", (long long)schedule->ran_since);
	json_put_number("sleep_ns", (long long)event->call.asleep);
	json_put_number("runqueue_ns", (long long)event->call.runnable);
	json_put_number("throttled_ns", (long long)schedule->throttled);
	json_begin_array("flags");
	for (size_t bit = 0; bit < nr_sleep_flags; bit++)
		if (schedule->flags >> bit & 1)
			json_put_text(NULL, sleep_flag_names[bit]);
	json_end_array();
	json_put_text("woken_by", waker_names[schedule->woken_by]);
	put_text_if_any("job", schedule->job);
	put_waits(&event->call);
	if (schedule->rival.pid)
		put_thread("rival", &schedule->rival);
}

static void put_mapped_file(const struct file_use *file)
{
	g_autofree char *path = escaped(file->names[0], IN_FUNCTION);
	g_autofree char *text = g_strconcat(path, file->flags & SYSBEAUTY_FILE_DELETED ?
						  " (deleted)" : "", NULL);

	json_put_text("mapped", file->flags & SYSBEAUTY_FILE_CUT ? "..." : text);
}

static void put_sleep(const struct event *event)
{
	const struct schedule *schedule = event->schedule;
	const struct call *call = &event->call;

	json_put_text("type", event->type == EVENT_SLEEP ? "sleep" : "sample");
	put_times(event);
	json_put_number("dur_ns", (long long)event->duration);
	put_caller(event);
	json_put_text("call", call->name ? call_name(call) : NULL);
	json_begin_object("args");
	put_arguments_json(call);
	json_end_object();
	if (call->name && !(call->flags & SYSBEAUTY_CALL_NO_REGISTERS))
		put_registers(call);
	else
		json_put_text("raw", NULL);
	put_schedule(event);
	put_notes_json(event);
	put_text_if_any("cwd", call->cwd);
	put_text_if_any("cpu_cgroup", schedule->cpu.path);
	put_text_if_any("cpu_limit", schedule->cpu.limit);
	put_text_if_any("memory_cgroup", schedule->memory.path);
	put_text_if_any("memory_limit", schedule->memory.limit);
	if (!call->name && call->nr_files)
		put_mapped_file(call->files);
	put_role(call);
}

static void put_gap(const struct event *event)
{
	json_put_text("type", "gap");
	put_times(event);
	json_put_number("dur_ns", (long long)event->duration);
	put_caller(event);
	json_put_number("cpu_ns", (long long)time_on_cpu(event));
	json_put_if_true("unfinished", is_running(&event->call));
	put_notes_json(event);
	put_waits(&event->call);
}

static void put_signal(const struct event *event)
{
	json_put_text("type", "signal");
	put_times(event);
	put_caller(event);
	json_put_text("signal", full_text(event->signal.name));
	json_put_text("info", full_text(event->signal.info));
	if (event->stack && display.depth)
		put_notes_json(event);
}

static void put_exit(const struct event *event)
{
	int status = event->exit.status;

	json_put_text("type", "exit");
	put_times(event);
	put_caller(event);
	json_put_number_or_null("status", WIFEXITED(status), WEXITSTATUS(status));
	json_put_text("signal", full_text(event->exit.signal));
	json_put_bool("core", WCOREDUMP(status));
}

static void put_pause(const struct event *event)
{
	json_put_text("type", "paused");
	json_put_text("state", pause_names[event->pause.kind]);
	put_times(event);
	put_caller(event);
	json_put_text("reason", full_text(event->pause.reason));
	put_notes_json(event);
	if (event->pause.tracer)
		put_thread("tracer", &event->pause.tracer->thread);
}

static void put_loss(const struct event *event)
{
	json_put_text("type", "lost");
	json_put_number_or_null("cpu", event->cpu >= 0, event->cpu);
	json_put_number("count", (long long)event->loss.count);
	put_text_if_any("what", event->loss.what);
}

static void put_deadlock(const struct deadlock_event *deadlock)
{
	json_put_text("type", "deadlock");
	json_put_bool("likely", deadlock->is_likely);
	json_begin_array("cycle");
	for (size_t i = 0; i < deadlock->length; i++) {
		json_begin_object(NULL);
		put_thread_keys(&deadlock->cycle[i].thread);
		json_put_text("lock", deadlock->cycle[i].lock);
		json_end_object();
	}
	json_end_array();
}

static void put_remark(const struct event *event)
{
	json_put_text("type", "remark");
	json_put_text("kind", remark_names[event->remark.kind]);
	put_times(event);
	if (event->thread.pid)
		put_thread_keys(&event->thread);
	if (event->remark.other.pid)
		put_thread("other", &event->remark.other);
	json_put_if_true("likely", event->remark.is_likely);
	json_put_text("text", event->remark.text);
}

/* Puts the keys into an object that is open. Callers come last, which makes reading them cheap. */
void put_event_keys(const struct event *event)
{
	if (event->type == EVENT_CALL)
		put_call(event);
	else if (event->type == EVENT_SIGNAL)
		put_signal(event);
	else if (event->type == EVENT_EXIT)
		put_exit(event);
	else if (event->type == EVENT_PAUSE)
		put_pause(event);
	else if (has_schedule(event))
		put_sleep(event);
	else if (event->type == EVENT_GAP)
		put_gap(event);
	else if (event->type == EVENT_LOSS)
		put_loss(event);
	else if (event->type == EVENT_DEADLOCK)
		put_deadlock(&event->deadlock);
	else if (event->type == EVENT_REMARK)
		put_remark(event);
	if (event->cause.text)
		put_cause(&event->cause);
	put_slept_in(event);
	if (event->nr_ancestors) {
		json_begin_array("ancestors");
		for (size_t i = 0; i < event->nr_ancestors; i++)
			json_put_number(NULL, event->ancestors[i]);
		json_end_array();
	}
	if (event->stack && display.depth)
		put_frames_json(event->stack);
	else if (event->type == EVENT_GAP)
		put_frames_json(NULL);
}

void put_event_json(const struct event *event)
{
	json_begin_line(out);
	put_event_keys(event);
	json_end_line();
}
