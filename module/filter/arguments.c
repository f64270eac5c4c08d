// SPDX-License-Identifier: GPL-2.0
/* Filters on what a call is given, tested at entry: ops and target. */
#include <linux/bitmap.h>
#include <linux/sched/signal.h>

#include "decode/common/common.h"
#include "filter.h"

#define MEMBER_COST	40

static bool mark_ops(const struct sb_entry *entry, unsigned long *ops)
{
	bool known = false;
	unsigned int op;

	for (op = 0; op < sb_nr_ops(); op++) {
		if (sb_entry_matches(entry, sb_op_name(op))) {
			__assign_bit(op, ops, !entry->negated);
			known = true;
		}
	}
	cond_resched();
	return known;
}

int sb_filter_set_ops(struct sb_filter *filter, struct sb_list *list)
{
	size_t longs = BITS_TO_LONGS(sb_nr_ops() + 1);
	unsigned long *ops = sb_list_alloc_rule(list, longs * sizeof(*ops));
	const struct sb_entry *entry;
	int negated;

	if (!ops)
		return -ENOMEM;
	if (!list->has_plain)
		bitmap_fill(ops, sb_nr_ops() + 1);
	sb_list_fold_case(list, true);
	for (negated = 0; negated < 2; negated++)
		sb_for_each_entry(entry, list)
			if (entry->negated == negated && !mark_ops(entry, ops))
				return sb_refuse(entry->word, "no such futex or ioctl operation");
	rcu_assign_pointer(filter->ops, list->count ? ops : NULL);
	return 0;
}

int sb_filter_set_target(struct sb_filter *filter, struct sb_list *list)
{
	return sb_ids_set(&filter->target, list, PIDTYPE_TGID, false);
}

static void judge_process(const struct sb_ids *target, pid_t tgid, struct sb_verdict *verdict)
{
	verdict->wanted |= target->wanted && sb_ids_has(target->wanted, tgid);
	verdict->excluded |= target->excluded && sb_ids_has(target->excluded, tgid);
}

/* A NULL @group is kill(-1): every process in the caller's namespace but itself and init. */
static void judge_group(const struct sb_ids *target, const struct pid *group,
			struct sb_verdict *verdict)
{
	const struct sb_id *id;

	for (id = target->ids; id < target->ids + target->count; id++) {
		struct task_struct *task = pid_task(id->pid, PIDTYPE_TGID);

		if (task && (group ? task_pgrp(task) == group :
				     pid_vnr(id->pid) > 1 && !same_thread_group(task, current)))
			judge_process(target, task->tgid, verdict);
	}
}

/* Returns whether the argument is a group, whose leader's name is then beside the point. */
static bool judge_group_argument(const struct sb_ids *target, struct sb_view *view,
				 unsigned int slot, struct sb_verdict *verdict)
{
	const struct sb_row *row = sb_syscalls[view->call->id].row;
	const struct sb_type *type = sb_open_slot(view, row, slot);
	long nr = (int)view->call->args[slot];
	struct pid *group;

	if (!type || !(type->flags & (nr > 0 ? SB_GROUP : SB_SIGNED_GROUP)))
		return false;
	view->work += target->count * MEMBER_COST;
	rcu_read_lock();
	group = nr ? find_vpid(abs(nr)) : task_pgrp(current);
	if (nr == -1 ? row->flags & SB_SIGNAL : !!group)
		judge_group(target, nr == -1 ? NULL : group, verdict);
	rcu_read_unlock();
	return true;
}

static bool target_passes(const struct sb_ids *target, struct sb_view *view)
{
	struct sb_verdict verdict = {};
	const struct sb_fact *fact;
	unsigned int slot, groups = 0;

	for (slot = 0; slot < SB_NR_ARGS; slot++)
		groups |= judge_group_argument(target, view, slot, &verdict) << slot;

	sb_for_each_fact(fact, view) {
		const struct sb_task_name *name = (const void *)fact->data;
		const struct sb_pidfd *pidfd = (const void *)sb_file_of(fact)->name;

		if (fact->kind == SB_FACT_TASK && !(groups & BIT(fact->slot)))
			judge_process(target, name->host_tgid, &verdict);
		if (fact->kind == SB_FACT_FILE && sb_file_of(fact)->kind == SB_FILE_PIDFD &&
		    pidfd->alive)
			judge_process(target, pidfd->name.host_tgid, &verdict);
	}
	return (verdict.wanted || !target->wanted) && !verdict.excluded;
}

bool sb_filter_targets_current(const struct sb_filter *filter)
{
	const struct sb_ids *target = rcu_dereference_sched(filter->target);

	return !target || sb_ids_pass(target, current->tgid);
}

bool sb_filter_arguments(const struct sb_filter *filter, struct sb_view *view)
{
	const struct sb_ids *target = rcu_dereference_sched(filter->target);
	const unsigned long *ops = rcu_dereference_sched(filter->ops);

	if (ops && sb_syscalls[view->call->id].flags & (SB_FUTEX_OPS | SB_IOCTL_OPS) &&
	    !test_bit(sb_op_of(view), ops))
		return false;
	return !target || target_passes(target, view);
}
