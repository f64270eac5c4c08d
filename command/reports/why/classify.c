// SPDX-License-Identifier: GPL-2.0
/* Decides what kind of wait a thread is in, and handles threads that are stopped or awake. */
#include "formats/format.h"
#include "survey.h"

static struct why_wait *wait_in_call(struct survey *survey, struct why_thread *thread)
{
	switch (wait_family_of(effective_call(call_of(thread)))) {
	case WAITS_ON_FUTEX:
		return wait_in_runtime(survey, thread) ?: wait_on_futex(survey, thread);
	case WAITS_FOR_INPUT:
		return wait_on_fd(survey, thread, true);
	case WAITS_FOR_OUTPUT:
		return wait_on_fd(survey, thread, false);
	case WAITS_IN_POLL:
		return wait_on_poll(survey, thread);
	case WAITS_IN_EPOLL:
		return wait_on_epoll(survey, thread);
	case WAITS_FOR_FILE_LOCK:
		return wait_on_file_lock(survey, thread);
	case WAITS_TO_OPEN:
		return wait_on_lease(survey, thread);
	case WAITS_FOR_CHILD:
		return wait_on_children(survey, thread);
	case WAITS_FOR_SIGNAL:
		if (is_call(thread->event, CALL_pause))
			return wait_in_pause(survey, thread) ?: wait_on_signal(survey, thread);
		return wait_on_signal(survey, thread);
	case WAITS_FOR_TIME:
		return wait_between_attempts(survey, thread) ?:
		       remarked_wait(survey, ON_TIMER, "sleeps until a time");
	case WAITS_TO_SPLICE:
		return wait_to_splice(survey, thread);
	case WAITS_FOR_COMPLETIONS:
		return wait_for_completions(survey, thread);
	case WAITS_ON_SEMAPHORE_SET:
		return wait_on_semaphore_set(survey, thread);
	case WAITS_ON_MESSAGE_QUEUE:
		return wait_on_message_queue(survey, thread);
	default:
		return is_call(thread->event, CALL_ioctl) ? wait_in_ioctl(survey, thread) : NULL;
	}
}

static struct why_wait *wait_while_stopped(struct survey *survey, const struct why_thread *thread)
{
	const char *reason = is_paused(thread) ? thread->event->pause.reason : NULL;
	struct why_thread *tracer = NULL;
	struct why_wait *wait;

	if (thread->status->state == 't')
		tracer = thread_at(survey, thread->status->tracer);
	if (!tracer)
		return remarked_wait(survey, ON_STOPPED, full_text(reason) ?: "stopped");
	wait = new_wait(survey, ON_STOPPED, "stopped by its tracer");
	add_thread(wait, tracer);
	return wait;
}

static bool is_stopped(const struct why_thread *thread)
{
	const struct event *event = thread->event;

	if (!event)
		return thread->status->state == 'T' || thread->status->state == 't';
	return is_paused(thread) &&
	       (event->pause.kind == SYSBEAUTY_STOPPED || event->pause.kind == SYSBEAUTY_TRACED ||
		event->pause.kind == SYSBEAUTY_FROZEN);
}

/*
 * Returns true if the thread was not asleep. The module lists every user thread that slept while it
 * looked, but it lists no kernel thread and no io_uring worker.
 */
static bool was_awake(struct survey *survey, const struct why_thread *thread)
{
	const struct task_status *status = thread->status;

	if (thread->event)
		return false;
	return status->state == 'R' ||
	       (status->state == 'S' && status->has_memory && !after(status->comm, "iou-")) ||
	       !*kernel_stack(survey, thread);
}

static struct why_wait *classify(struct survey *survey, struct why_thread *thread)
{
	enum call_id id = call_of(thread) ? effective_call(call_of(thread)) : CALL_UNKNOWN;
	char state = thread->status->state;
	struct why_wait *wait = NULL;

	if (is_stopped(thread))
		return wait_while_stopped(survey, thread);
	if (state == 'Z' || state == 'X')
		return remarked_wait(survey, ON_UNKNOWN, "has exited");
	if (was_awake(survey, thread))
		return wait_between_tries(survey, thread) ?:
		       remarked_wait(survey, ON_RUNNING, "running");
	/* The registers still have the call that the fatal signal has interrupted. */
	if (thread->status->is_dumping)
		return wait_in_kernel(survey, thread);
	/* Of the waits that we can follow, only that of vfork is uninterruptible. */
	if (wait_family_of(id) == WAITS_IN_VFORK)
		wait = wait_on_vfork(survey, thread);
	else if (call_of(thread) && state != 'D')
		wait = wait_in_call(survey, thread);
	return wait ?: wait_in_kernel(survey, thread);
}

/* Returns true if the signal of one of the process's own timers can end the thread's wait. */
static bool expects_timer(struct survey *survey, const struct why_thread *thread)
{
	enum state kind = thread->wait->kind;

	/* A wait for a mutex goes on after a signal handler, but these calls can return. */
	if (kind != ON_PIPE && kind != ON_SOCKET && kind != ON_FILE_LOCK && kind != ON_CHILD)
		return false;
	return thread->wait->is_closed && thread->status->state == 'S' &&
	       thread->status->has_handlers &&
	       fact_value(bool, survey->snapshot, FACT_TIMER_SIGNAL, .pid = thread->process->pid);
}

/* Returns what the thread waits for. Every thread has a wait, even one that is running. */
struct why_wait *wait_of(struct survey *survey, struct why_thread *thread)
{
	if (!thread->wait) {
		attach_events(survey, thread->process);
		attach_accounts(survey, thread->process);
		thread->wait = classify(survey, thread);
		thread->wait->is_idle |= thread->wait->kind == ON_TIMER ||
					 (thread->wait->kind == ON_POLL &&
					  !thread->wait->others->len);
		thread->expects_timer = expects_timer(survey, thread);
	}
	return thread->wait;
}

static void clear_activity(void *activity)
{
	g_free(((struct activity *)activity)->what);
	stack_unref(((struct activity *)activity)->callers);
}

static void apply_activity(struct why_thread *thread, const struct activity *activity)
{
	struct why_wait *wait = thread->wait;

	thread->runs_at = activity->callers;
	wait->kind = activity->on;
	wait->what = activity->what && *activity->what ? g_strdup(activity->what) : NULL;
	g_free(wait->remark);
	wait->remark = g_strconcat(state_name_of(wait->kind), wait->what ? ": " : NULL, wait->what,
				   NULL);
}

/* Tells the threads that really run from those that are held back, if @source can watch them. */
void classify_awake_threads(struct survey *survey, struct snapshot_source *source)
{
	GArray *tids = g_array_new(false, false, sizeof(pid_t));
	const struct activity *activity;
	const struct why_thread *thread;

	for_each_pointer(thread, survey->reached)
		if (thread->wait->kind == ON_RUNNING)
			g_array_append_val(tids, thread->tid);
	survey->activities = g_array_new(false, false, sizeof(struct activity));
	g_array_set_clear_func(survey->activities, clear_activity);
	if (tids->len && source->watch)
		source->watch(tids, survey->activities);
	for_each_element(activity, survey->activities) {
		struct why_thread *awake = known_thread(survey, activity->tid);

		if (awake && awake->wait && awake->wait->kind == ON_RUNNING)
			apply_activity(awake, activity);
	}
	g_array_unref(tids);
}

/* Returns the thread's callers with their names, or NULL if they are not known. */
struct stack *callers_of(struct snapshot *snapshot, const struct why_thread *thread)
{
	return thread->runs_at ?: snapshot_callers(snapshot, thread->event);
}
