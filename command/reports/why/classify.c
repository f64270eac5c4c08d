// SPDX-License-Identifier: GPL-2.0
/* Decides what kind of wait a thread is in, and handles the kinds that lead to no file or lock. */
#include "config/words.h"
#include "formats/format.h"
#include "survey.h"

static struct why_wait *wait_in_call(struct survey *survey, struct why_thread *thread)
{
	switch (effective_call(call_of(thread))) {
	case CALL_futex:
	case CALL_futex_time64:
	case CALL_futex_wait:
	case CALL_futex_waitv:
		return wait_on_futex(survey, thread);
	case CALL_read:
	case CALL_readv:
	case CALL_preadv2:
	case CALL_recv:
	case CALL_recvfrom:
	case CALL_recvmsg:
	case CALL_recvmmsg:
	case CALL_accept:
	case CALL_accept4:
		return wait_on_fd(survey, thread, true);
	case CALL_write:
	case CALL_writev:
	case CALL_pwritev2:
	case CALL_send:
	case CALL_sendto:
	case CALL_sendmsg:
	case CALL_sendmmsg:
	case CALL_sendfile:
	case CALL_connect:
		return wait_on_fd(survey, thread, false);
	case CALL_poll:
	case CALL_ppoll:
	case CALL_ppoll_time64:
	case CALL_select:
	case CALL__newselect:
	case CALL_pselect6:
	case CALL_pselect6_time64:
		return wait_on_poll(survey, thread);
	case CALL_epoll_wait:
	case CALL_epoll_pwait:
	case CALL_epoll_pwait2:
		return wait_on_epoll(survey, thread);
	case CALL_flock:
	case CALL_fcntl:
	case CALL_fcntl64:
		return wait_on_file_lock(survey, thread);
	case CALL_open:
	case CALL_openat:
	case CALL_openat2:
	case CALL_creat:
	case CALL_truncate:
		return wait_on_lease(survey, thread);
	case CALL_wait4:
	case CALL_waitid:
	case CALL_waitpid:
		return wait_on_children(survey, thread);
	case CALL_pause:
		return wait_in_pause(survey, thread) ?: wait_on_signal(survey, thread);
	case CALL_rt_sigsuspend:
	case CALL_rt_sigtimedwait:
		return wait_on_signal(survey, thread);
	case CALL_nanosleep:
	case CALL_clock_nanosleep:
	case CALL_clock_nanosleep_time64:
		return remarked_wait(survey, ON_TIMER, "sleeps until a time");
	default:
		return NULL;
	}
}

static bool is_at_frozen_file_system(const char *functions)
{
	return after(functions, "percpu_rwsem_wait") &&
	       (strstr(functions, "write") || strstr(functions, "fallocate") ||
		strstr(functions, "truncate")) &&
	       !strstr(functions, "percpu_down_write") && !strstr(functions, "cgroup");
}

/* Returns the mount point of the file that the thread's call uses, or NULL if that is not clear. */
static const char *mount_in_use(struct survey *survey, const struct why_thread *thread)
{
	const struct call *call = call_of(thread);

	if (!call || call->nr_files != 1 || call->files->fd < 0)
		return NULL;
	return fact_pointer(survey->snapshot, FACT_MOUNT_POINT, .tid = thread->tid,
			    .fd = call->files->fd);
}

static bool is_paused(const struct why_thread *thread)
{
	return thread->event && thread->event->type == EVENT_PAUSE;
}

static struct why_wait *wait_in_kernel(struct survey *survey, const struct why_thread *thread)
{
	const char *functions = kernel_stack(survey, thread);
	struct why_wait *wait;

	if (is_among("wait_for_partner", functions))
		return remarked_wait(survey, ON_PIPE, "nobody has opened the FIFO's other end");
	wait = new_wait(survey, ON_KERNEL, NULL);
	wait->slept_in = functions;
	if (is_at_frozen_file_system(functions)) {
		wait->remark = g_strconcat(mount_in_use(survey, thread) ?: "its file system",
					   " is likely frozen", NULL);
		wait->is_likely = true;
	} else if (is_among("request_wait_answer", functions) ||
		   is_among("fuse_get_req", functions)) {
		wait->remark = g_strdup("a FUSE server has not answered");
	} else if (is_paused(thread)) {
		wait->remark = g_strdup(full_text(thread->event->pause.reason) ?: "");
	}
	return wait;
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
		return remarked_wait(survey, ON_RUNNING, "running");
	/* Of the waits that we can follow, only that of vfork is uninterruptible. */
	if (id == CALL_vfork || id == CALL_clone || id == CALL_clone3)
		wait = wait_on_vfork(survey, thread);
	else if (call_of(thread) && state != 'D')
		wait = wait_in_call(survey, thread);
	return wait ?: wait_in_kernel(survey, thread);
}

/* Returns true if the signal of one of the process's own timers can end the thread's wait. */
static bool expects_timer(struct survey *survey, const struct why_thread *thread)
{
	enum wait_kind kind = thread->wait->kind;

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
		thread->wait = classify(survey, thread);
		thread->expects_timer = expects_timer(survey, thread);
	}
	return thread->wait;
}
