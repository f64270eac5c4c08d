// SPDX-License-Identifier: GPL-2.0
/* Handles threads that are waiting for child processes. */
#include <linux/kcmp.h>
#include <sys/wait.h>

#include "survey.h"

/* Older versions of glibc lack P_PIDFD. */
#define WAITID_PIDFD	3
#define ANY_CHILD	(-1)

static char *family_key(pid_t pid)
{
	return g_strdup_printf("%d", pid);
}

static void index_families(struct survey *survey)
{
	const GArray *pids = fact_list(survey->snapshot, FACT_PROCESSES);
	const pid_t *pid;

	survey->families = create_list_index();
	for_each_element(pid, pids) {
		const struct task_status *status, *tracer = NULL;

		status = fact_pointer(survey->snapshot, FACT_STATUS, .tid = *pid);
		if (!status)
			continue;
		add_to_index(survey->families, family_key(status->parent), status);
		if (status->tracer)
			tracer = fact_pointer(survey->snapshot, FACT_STATUS, .tid = status->tracer);
		if (tracer)
			add_to_index(survey->families, family_key(tracer->pid), status);
	}
}

/* Returns the struct task_status of each child of the process, and of each process it traces. */
static const GPtrArray *family_of(struct survey *survey, const struct why_process *process)
{
	if (!survey->families)
		index_families(survey);
	return list_in_index(survey->families, family_key(process->pid));
}

/*
 * Returns whom the thread waits for, in the form that wait4() takes and with the ids of its own pid
 * namespace: a child, ANY_CHILD, or a process group negated.
 */
static pid_t wanted_by(const struct why_thread *thread)
{
	pid_t own_group = thread->status->groups[thread->status->depth];
	const struct call *call = call_of(thread);
	const struct file_use *pidfd;

	if (effective_call(call) != CALL_waitid)
		return (pid_t)call->registers[0] ?: -own_group;
	switch ((int)call->registers[0]) {
	case P_PID:
		return (pid_t)call->registers[1];
	case P_PGID:
		return -((pid_t)call->registers[1] ?: own_group);
	case WAITID_PIDFD:
		pidfd = file_in_argument(call, 1);
		return pidfd && pidfd->kind == SYSBEAUTY_FILE_PIDFD ? (pid_t)pidfd->id : ANY_CHILD;
	default:
		return ANY_CHILD;
	}
}

struct why_wait *wait_on_children(struct survey *survey, struct why_thread *thread)
{
	const GPtrArray *family = family_of(survey, thread->process);
	unsigned int depth = thread->status->depth;
	pid_t wanted = wanted_by(thread);
	const struct task_status *child;
	struct why_wait *wait;
	bool is_new;

	wait = shared_wait(survey, g_strdup_printf("child %d %d", thread->process->pid, wanted),
			   ON_CHILD, &is_new);
	if (!is_new)
		return wait;
	wait->lead = "waits for its child";
	wait->lock = g_strdup("child");
	wait->is_closed = true;
	for_each_pointer(child, family) {
		if (wanted == ANY_CHILD || child->ids[depth] == wanted ||
		    child->groups[depth] == -wanted)
			add_process(wait, process_at(survey, child->pid));
		/*
		 * A traced child can also end the wait by stopping, which may happen at any time.
		 */
		wait->is_closed &= !child->tracer;
	}
	/* Another thread could end the wait by starting a child that exits at once. */
	if (wanted < 0)
		add_sharer(wait, thread->process);
	if (!wait->others->len)
		wait->remark = g_strdup("the child is not seen from here");
	return wait;
}

struct why_wait *wait_on_vfork(struct survey *survey, struct why_thread *thread)
{
	const GPtrArray *family = family_of(survey, thread->process);
	const struct task_status *child;
	struct why_wait *wait;

	/* A thread that is still in copy_process() has not made its child yet. */
	if (!family->len || strstr(kernel_stack(survey, thread), "copy_process"))
		return NULL;
	wait = new_wait(survey, ON_CHILD, "waits for the exec or end of its child");
	for_each_pointer(child, family) {
		bool shares_memory = fact_value(bool, survey->snapshot, FACT_SHARES,
						.tid = thread->tid, .other = child->pid,
						.resource = KCMP_VM);

		if (shares_memory)
			add_process(wait, process_at(survey, child->pid));
	}
	wait->lock = g_strdup("vfork");
	wait->is_likely = wait->others->len > 1;
	wait->is_closed = true;
	return wait->others->len ? wait : NULL;
}

struct why_wait *wait_on_signal(struct survey *survey, struct why_thread *thread)
{
	struct why_wait *wait = remarked_wait(survey, ON_UNKNOWN, "waits for a signal");
	const struct task_status *child;
	const GPtrArray *family;

	/* Shells and timeout(1) wait for their children by waiting for any signal. */
	if (!is_call(thread->event, CALL_rt_sigsuspend))
		return wait;
	family = family_of(survey, thread->process);
	for_each_pointer(child, family)
		add_process(wait, process_at(survey, child->pid));
	if (family->len) {
		wait->kind = ON_CHILD;
		wait->lead = "waits for its child";
		wait->is_likely = true;
	}
	return wait;
}
