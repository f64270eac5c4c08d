// SPDX-License-Identifier: GPL-2.0
/* Records of what is no call: a signal that is delivered, and the end of a process. */
#include <linux/ktime.h>
#include <linux/sched/signal.h>

#include "base/compat.h"
#include "decode/signal/signal.h"
#include "event.h"
#include "filter/filter.h"
#include "syscalls/gather.h"
#include "threads/task.h"

#define QUEUE_SEARCH_MAX	64

/* These are made from no place, so any symbols filter leaves them out. */
static bool is_wanted(unsigned int id)
{
	return sb_is_selected(id) && !(READ_ONCE(sb_filter.call_flags) & SB_CALL_NO_LINE) &&
	       !rcu_access_pointer(sb_filter.symbols) && sb_filter_targets_current();
}

static void submit(const struct task_struct *whose, unsigned int id, u64 value,
		   const kernel_siginfo_t *info)
{
	struct sb_call call = { .start = ktime_get_ns(), .args = { value }, .state = SB_DONE };
	struct sb_capture cap = SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX);

	sb_identify_caller(&call, whose, id);
	if (info)
		sb_capture_delivered(&cap, info);
	sb_write_in_order(sb_task_find(current), &call, cap.buffer, cap.view.size, call.start);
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
 * Every thread of a dying process is handed a SIGKILL with no @info. If a signal
 * began that, it is still in its queue, which the caller's siglock holds still.
 */
void sb_event_signal(int sig, const kernel_siginfo_t *info)
{
	if (current->flags & SB_PF_WORKER || !is_wanted(SB_ID_DELIVERED))
		return;
	if (!info) {
		sig = current->signal->group_exit_code;
		info = find_queued(&current->pending, sig);
	}
	if (!info && thread_group_leader(current))
		info = find_queued(&current->signal->shared_pending, sig);
	if (info && sb_filter_task(SB_ID_DELIVERED))
		submit(current, SB_ID_DELIVERED, sig, info);
}

/* Threads that exit together can all find that none is left. */
static bool is_first_to_tell(const struct task_struct *leader)
{
	static u64 told[256];
	u64 process = leader->start_time + leader->tgid;

	return xchg(&told[leader->tgid % ARRAY_SIZE(told)], process) != process;
}

void sb_event_task_exits(void)
{
	const struct signal_struct *signal = current->signal;
	struct task_struct *leader = current->group_leader;
	int status;

	if (current->flags & PF_KTHREAD || atomic_read(&signal->live) || !is_wanted(SB_ID_EXITED))
		return;
	/* It is the leader's line, whichever thread happens to be last. */
	if (!sb_filter_as(leader, SB_ID_EXITED) || !is_first_to_tell(leader))
		return;
	status = signal->flags & SIGNAL_GROUP_EXIT ? signal->group_exit_code : leader->exit_code;
	submit(leader, SB_ID_EXITED, status, NULL);
}
