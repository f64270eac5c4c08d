// SPDX-License-Identifier: GPL-2.0
/* Records of two events that are not calls: the delivery of a signal, and the end of a process. */
#include <linux/ktime.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "base/compat.h"
#include "call.h"
#include "decode/signal/signal.h"
#include "syscalls/gather.h"

#define QUEUE_SEARCH_MAX	64

/*
 * Returns the instances that want an event of @task. A filter on callers, files, the result or
 * the duration rejects it. The exception is a death by signal, which only
 * the filter on callers rejects, because someone who looks for failures wants to know of it.
 */
static u32 instances_for(struct task_struct *task, unsigned int id, bool is_death_by_signal)
{
	u32 instances = READ_ONCE(sb_gates[id].selected) & READ_ONCE(sb_needs.lines);
	const struct sb_instance *instance;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, instances) {
		const struct sb_filter *filter = &instance->filter;

		if (rcu_access_pointer(filter->symbols) || !sb_filter_lists(filter, task) ||
		    !sb_filter_targets_current(filter) ||
		    (sb_filter_has_outcome(filter) && !is_death_by_signal))
			instances &= ~sb_bit_of(instance);
	}
	return sb_test_thread(instances, task, id);
}

/* Adds the callers at which a signal has found current. Returns flags for the record. */
static u16 capture_callers(struct sb_capture *cap, const struct sb_instance *instance)
{
	const struct sb_wish wish = {
		.interpreters = sb_interpreters_of(&instance->filter),
		.frames = instance->is_recorder ? SB_STACK_MAX : READ_ONCE(instance->filter.frames),
	};

	return sb_capture_user_addrs(cap, task_pt_regs(current), &wish).deferred ?
	       SB_CALL_UNFINISHED : 0;
}

static void record(u32 instances, const struct task_struct *subject, unsigned int id, u64 value,
		   const kernel_siginfo_t *info, bool has_callers)
{
	struct sb_call call = { .start = ktime_get_ns(), .args = { value }, .state = SB_DONE };
	struct sb_capture cap = SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX);
	struct sb_task *task = sb_task_find(current);
	struct sb_instance *instance;
	u32 size;

	sb_identify_caller(&call, subject, id);
	call.nr = syscall_get_nr(current, task_pt_regs(current));
	if (info)
		sb_capture_delivered(&cap, info);
	else if (SB_EXIT_SIGNAL(value) == SIGKILL)
		sb_add_oom_context(&cap);
	size = cap.view.size;
	sb_for_each_instance(instance, instances) {
		sb_capture_rewind(&cap, size);
		call.flags = has_callers ? capture_callers(&cap, instance) : 0;
		sb_write_in_order(instance, task, &call, cap.buffer, cap.view.size, call.start);
	}
}

static const kernel_siginfo_t *find_queued(const struct sigpending *pending, int sig)
{
	const struct sigqueue *queued;
	int left = QUEUE_SEARCH_MAX;

	list_for_each_entry(queued, &pending->list, list) {
		if (queued->info.si_signo == sig)
			return &queued->info;
		if (!--left)
			break;
	}
	return NULL;
}

/*
 * Records that current is receiving @sig, with its callers if that is going to kill it.
 *
 * Every thread of a dying process is given a SIGKILL with no @info. If a signal caused the death,
 * that signal is still queued, and is recorded instead. The siglock keeps the queues from
 * changing.
 */
void sb_event_signal(int sig, const kernel_siginfo_t *info, const struct k_sigaction *action)
{
	bool kills = !info || (action->sa.sa_handler == SIG_DFL && !sig_kernel_ignore(sig) &&
			       !sig_kernel_stop(sig));
	u32 instances = current->flags & SB_PF_WORKER ? 0 :
			instances_for(current, SB_ID_DELIVERED, false);

	lockdep_assert_held(&current->sighand->siglock);
	if (!instances)
		return;
	if (!info) {
		sig = current->signal->group_exit_code;
		info = find_queued(&current->pending, sig);
	}
	if (!info && thread_group_leader(current))
		info = find_queued(&current->signal->shared_pending, sig);
	if (info)
		record(instances, current, SB_ID_DELIVERED, sig, info, kills);
}

/*
 * Returns true only once for each process. Threads that exit at the same time can each find that
 * no other is left.
 */
static bool is_first_to_report(const struct task_struct *leader)
{
	static u64 reported[256];
	u64 process = leader->start_time + leader->tgid;

	return xchg(&reported[leader->tgid % ARRAY_SIZE(reported)], process) != process;
}

/* Records the end of the process, if current is its last thread. */
void sb_event_task_exits(void)
{
	const struct signal_struct *signal = current->signal;
	struct task_struct *leader = current->group_leader;
	u32 instances;
	int status;

	if (current->flags & PF_KTHREAD || atomic_read(&signal->live))
		return;
	status = signal->flags & SIGNAL_GROUP_EXIT ? signal->group_exit_code : leader->exit_code;
	/* The line carries the leader's name and tid, whichever thread exits last. */
	instances = instances_for(leader, SB_ID_EXITED, SB_EXIT_SIGNAL(status));
	if (instances && is_first_to_report(leader))
		record(instances, leader, SB_ID_EXITED, status, NULL, false);
}
