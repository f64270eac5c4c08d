// SPDX-License-Identifier: GPL-2.0
/* from_exec: lets a launcher start a command, and the trace begin with that command's execve(). */
#include <linux/sched/signal.h>

#include "base/memory.h"
#include "filter.h"

struct sb_launch {
	struct pid *pid;
	bool done;
};

static void free_launch(const void *rule)
{
	put_pid(((const struct sb_launch *)rule)->pid);
	sb_free(rule);
}

int sb_filter_set_from_exec(struct sb_filter *filter, struct sb_list *list)
{
	struct sb_launch *launch = NULL;
	int nr;

	if (list->count) {
		launch = sb_list_alloc_rule(list, sizeof(*launch));
		if (!launch)
			return -ENOMEM;
		list->free_rule = free_launch;
		if (!kstrtoint(list->entries[0].word, 10, &nr))
			launch->pid = sb_ids_look_up(nr, PIDTYPE_TGID);
		if (!launch->pid)
			return sb_refuse(list->entries[0].word, "not the id of one process");
	}
	rcu_assign_pointer(filter->launch, launch);
	return 0;
}

bool sb_filter_awaits_exec(const struct sb_filter *filter, struct task_struct *task)
{
	const struct sb_launch *launch = rcu_dereference_sched(filter->launch);

	return launch && launch->pid == task_tgid(task) && !launch->done;
}

void sb_filter_task_execs(struct sb_filter *filter)
{
	struct sb_launch *launch = rcu_dereference_sched(filter->launch);

	lockdep_assert_preemption_disabled();
	if (launch && launch->pid == task_tgid(current))
		launch->done = true;
}
