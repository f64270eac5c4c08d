// SPDX-License-Identifier: GPL-2.0
/* Waits for child processes. */
#include <linux/kcmp.h>
#include <sys/wait.h>

#include "why.h"

#define P_PIDFD_TYPE	3

/* A process's children, and the processes that it traces. */
struct family {
	struct task_status *members;
	size_t count;
};

static void add_member(struct survey *survey, pid_t head, const struct task_status *status)
{
	struct family *family = map_find_or_make(&survey->families, KEY(head), sizeof(*family));

	append(family->members, family->count) = *status;
}

static const struct family *family_of(struct survey *survey, pid_t pid)
{
	static const struct family none;

	if (!survey->has_families) {
		size_t count;
		pid_t *pids = ids_in("/proc", &count);

		for (size_t i = 0; i < count; i++) {
			struct task_status status, tracer;

			if (!read_task_status(pids[i], &status))
				continue;
			add_member(survey, status.parent, &status);
			if (status.tracer && read_task_status(status.tracer, &tracer))
				add_member(survey, tracer.pid, &status);
		}
		free(pids);
		survey->has_families = true;
	}
	return map_find(&survey->families, KEY(pid)) ?: &none;
}

/* As wait4() has it, in the waiter's own numbers: a child, -1 for any, or a group negated. */
static pid_t wanted_by(const struct waiter *thread)
{
	const struct event *event = thread->event;
	bool is_waitid = is(event->name, "waitid");
	pid_t id = (pid_t)event_register(event, is_waitid);
	pid_t own_group = thread->status.groups[thread->status.depth];
	const char *pidfd;

	if (!is_waitid)
		return id ?: -own_group;
	switch ((int)event_register(event, 0)) {
	case P_PID:
		return id;
	case P_PGID:
		return -(id ?: own_group);
	case P_PIDFD_TYPE:
		pidfd = strstr(event_arg(event, "upid") ?: "", "<pidfd:");
		return pidfd ? (pid_t)strtol(pidfd + strlen("<pidfd:"), NULL, 10) : -1;
	default:
		return -1;
	}
}

struct wait *wait_on_children(struct survey *survey, struct waiter *thread)
{
	const struct family *family = family_of(survey, thread->process->pid);
	unsigned int depth = thread->status.depth;
	pid_t wanted = wanted_by(thread);
	struct wait *wait;
	char key[48];
	bool is_new;

	snprintf(key, sizeof(key), "child %d %d", thread->process->pid, wanted);
	wait = shared_wait(survey, key, "child", &is_new);
	if (!is_new)
		return wait;
	wait->lead = "waits for its child";
	wait->lock = g_strdup("child");
	wait->is_closed = true;
	for (const struct task_status *child = family->members;
	     child && child < family->members + family->count; child++) {
		if (wanted == -1 || child->ids[depth] == wanted || child->groups[depth] == -wanted)
			add_other(wait, process_at(survey, child->pid), NULL);
		/* Any stop of a tracee ends the wait. */
		wait->is_closed &= !child->tracer;
	}
	/* Another thread could start a child that ends at once. */
	if (wanted < 0)
		append(wait->sharers, wait->nr_sharers) = thread->process;
	if (!wait->nr_others)
		wait->remark = g_strdup("the child is not seen from here");
	return wait;
}

struct wait *wait_on_vfork(struct survey *survey, struct waiter *thread)
{
	const struct family *family = family_of(survey, thread->process->pid);
	struct wait *wait = new_wait("child", "waits for the exec or end of its child");

	for (size_t i = 0; i < family->count && !strstr(slept_in(thread), "copy_process"); i++)
		if (is_same(thread->tid, family->members[i].pid, KCMP_VM, 0, 0))
			add_other(wait, process_at(survey, family->members[i].pid), NULL);
	if (!wait->nr_others) {
		free(wait);
		return NULL;
	}
	wait->lock = g_strdup("vfork");
	wait->is_likely = wait->nr_others > 1;
	wait->is_closed = true;
	return wait;
}

/* Shells, and timeout, wait for their children by waiting for any signal. */
struct wait *wait_on_signal(struct survey *survey, struct waiter *thread)
{
	const struct family *family = family_of(survey, thread->process->pid);
	bool has_children = family->count && is(thread->event->name, "rt_sigsuspend");
	struct wait *wait = new_wait(has_children ? "child" : "unknown", "waits for its child");

	for (size_t i = 0; has_children && i < family->count; i++)
		add_other(wait, process_at(survey, family->members[i].pid), NULL);
	wait->is_likely = has_children;
	wait->remark = g_strdup("waits for a signal");
	return wait;
}
