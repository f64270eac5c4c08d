// SPDX-License-Identifier: GPL-2.0
/* What kind of wait a thread is in. */
#include "source/source.h"
#include "why.h"
#include "config/words.h"

static struct wait *remarked(const char *on, const char *remark)
{
	struct wait *wait = new_wait(on, NULL);

	wait->remark = g_strdup(remark);
	return wait;
}

static struct wait *wait_on_timer(struct survey *survey, struct waiter *thread)
{
	return remarked("timer", "sleeps until a time");
}

static const struct {
	const char *calls;
	struct wait *(*find)(struct survey *survey, struct waiter *thread);
} finders[] = {
	{ "futex futex_time64 futex_wait futex_waitv", wait_on_futex },
	{ "read readv preadv2 recv recvfrom recvmsg recvmmsg accept accept4", wait_on_input },
	{ "write writev pwritev2 send sendto sendmsg sendmmsg sendfile connect", wait_on_output },
	{ "poll ppoll ppoll_time64 select _newselect pselect6 pselect6_time64", wait_on_poll },
	{ "epoll_wait epoll_pwait epoll_pwait2", wait_on_poll },
	{ "flock fcntl fcntl64", wait_on_file_lock },
	{ "open openat openat2 creat truncate", wait_on_lease },
	{ "wait4 waitid waitpid", wait_on_children },
	{ "pause", wait_in_pause },
	{ "rt_sigsuspend rt_sigtimedwait pause", wait_on_signal },
	{ "nanosleep clock_nanosleep clock_nanosleep_time64", wait_on_timer },
};

static bool is_at_frozen_file_system(const char *functions)
{
	return after(functions, "percpu_rwsem_wait") &&
	       (strstr(functions, "write") || strstr(functions, "mkwrite") ||
		strstr(functions, "fallocate") || strstr(functions, "truncate")) &&
	       !strstr(functions, "percpu_down_write") && !strstr(functions, "cgroup");
}

static struct wait *wait_in_kernel(struct waiter *thread)
{
	struct wait *wait = new_wait("kernel", NULL);
	const char *functions = slept_in(thread);
	const struct event *event = thread->event;
	const char *fd = event ? event_arg(event, "fd") : NULL;

	if (is_at_frozen_file_system(functions)) {
		char *mount = fd ? mount_point_of(thread->tid, (int)strtol(fd, NULL, 10)) : NULL;

		wait->remark = g_strconcat(mount ?: "its file system", " is likely frozen", NULL);
		wait->is_likely = true;
		free(mount);
	} else if (is_among("request_wait_answer", functions) ||
		   is_among("fuse_get_req", functions)) {
		wait->remark = g_strdup("a FUSE server has not answered");
	} else if (is_among("wait_for_partner", functions)) {
		wait->on = "pipe";
		wait->remark = g_strdup("nobody has opened the FIFO's other end");
	} else if (event && event->type == EVENT_PAUSED) {
		wait->remark = g_strdup(json_text(event->json, "reason") ?: "");
	}
	return wait;
}

static struct wait *wait_while_stopped(struct survey *survey, const struct waiter *thread)
{
	yajl_val json = thread->event ? thread->event->json : NULL;
	struct wait *wait = new_wait("stopped", "stopped by its tracer");
	struct waiter *tracer = thread->status.state == 't' ?
				thread_at(survey, thread->status.tracer) : NULL;

	if (tracer)
		add_other(wait, NULL, tracer);
	else
		wait->remark = g_strdup(json_text(json, "reason") ?: "stopped");
	return wait;
}

static bool is_stopped(const struct waiter *thread)
{
	if (!thread->event)
		return thread->status.state == 'T' || thread->status.state == 't';
	return is_among(json_text(thread->event->json, "state") ?: "", "stopped traced frozen");
}

/* The module lists each user thread that slept while it looked, and none of the kernel's. */
static bool is_running(struct waiter *thread)
{
	const struct task_status *status = &thread->status;

	if (thread->event)
		return false;
	return status->state == 'R' || !*slept_in(thread) ||
	       (status->state == 'S' && status->has_memory && !after(status->comm, "iou-"));
}

static struct wait *find_wait(struct survey *survey, struct waiter *thread)
{
	const struct event *event = thread->event;
	char state = thread->status.state;
	struct wait *wait = NULL;
	const char *name;

	if (is_stopped(thread))
		return wait_while_stopped(survey, thread);
	if (state == 'Z' || state == 'X')
		return remarked("unknown", "has exited");
	if (is_running(thread))
		return remarked("running", "running");
	if (!event || event->type != EVENT_CALL)
		return wait_in_kernel(thread);

	name = event_note(event, "resuming ") ?: event->name;
	if (is_among(name, "vfork clone clone3"))
		wait = wait_on_vfork(survey, thread);
	for (size_t i = 0; i < ARRAY_SIZE(finders) && !wait && state != 'D'; i++)
		if (is_among(name, finders[i].calls))
			wait = finders[i].find(survey, thread);
	return wait ?: wait_in_kernel(thread);
}

struct wait *wait_of(struct survey *survey, struct waiter *thread)
{
	if (!thread->wait) {
		read_calls_of(survey, thread->process);
		thread->wait = find_wait(survey, thread);
		/* After a handler a wait for a mutex goes on, but these calls can return. */
		thread->expects_timer = thread->wait->is_closed && thread->status.state == 'S' &&
					is_among(thread->wait->on, "pipe socket file_lock child") &&
					expects_timer_signal(&thread->status);
	}
	return thread->wait;
}
