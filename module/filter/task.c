// SPDX-License-Identifier: GPL-2.0
/* Filters on who makes a call: pids, follow, tids, comms, uids and cgroup. */
#include <linux/cred.h>

#include "base/compat.h"
#include "filter.h"

#define UID_COST	6

/* By name, since a unit that restarts gets a new cgroup. Version 2 has no rename. */
struct sb_cgroup_path {
	int depth;
	char names[][NAME_MAX + 1];	/* from the root's child down */
};

int sb_filter_set_pids(struct sb_filter *filter, struct sb_list *list)
{
	return sb_ids_set(&filter->pids, list, PIDTYPE_TGID, filter->follow);
}

int sb_filter_set_follow(struct sb_filter *filter, unsigned int follow)
{
	struct sb_ids *pids = sb_settings_dereference(filter->pids);

	if (pids && follow != filter->follow)
		sb_ids_set_follow(pids, follow);
	filter->follow = follow;
	return 0;
}

int sb_filter_set_tids(struct sb_filter *filter, struct sb_list *list)
{
	return sb_ids_set(&filter->tids, list, PIDTYPE_PID, false);
}

int sb_filter_set_comms(struct sb_filter *filter, struct sb_list *list)
{
	struct sb_entry *entry;

	sb_for_each_entry(entry, list) {
		if (!entry->is_glob && entry->len >= TASK_COMM_LEN) {
			((char *)entry->word)[TASK_COMM_LEN - 1] = '\0';
			sb_entry_init(entry, entry->word, entry->negated);
		}
	}
	rcu_assign_pointer(filter->comms, list->count ? list : NULL);
	return 0;
}

/* A thread that cannot be judged within the budget is traced, so that nothing is lost. */
static bool comm_passes(const struct sb_list *comms, const struct task_struct *task, int *work)
{
	struct sb_verdict verdict = {};
	char comm[TASK_COMM_LEN];

	strscpy(comm, task->comm, sizeof(comm));
	sb_list_try(comms, &(struct sb_subject){ comm, strlen(comm), work, SB_COMMS_WORK },
		    &verdict);
	verdict.wanted |= verdict.unsure;
	return sb_verdict_passes(verdict, comms);
}

int sb_filter_set_uids(struct sb_filter *filter, struct sb_list *list)
{
	uid_t *uids = sb_list_alloc_rule(list, list->count * sizeof(*uids));
	unsigned int i;

	if (!uids)
		return -ENOMEM;
	for (i = 0; i < list->count; i++)
		if (kstrtouint(list->entries[i].word, 10, &uids[i]) || uids[i] == (uid_t)-1)
			return sb_refuse(list->entries[i].word, "not a numeric user id");
	rcu_assign_pointer(filter->uids, list->count ? list : NULL);
	return 0;
}

static bool uid_passes(const struct sb_list *list, const struct task_struct *task, int *work)
{
	uid_t uid = __kuid_val(task_uid(task));
	struct sb_verdict verdict = {};
	const uid_t *uids = list->rule;
	unsigned int i;

	if (!sb_afford(work, UID_COST * list->count, SB_COMMS_WORK))
		return true;
	for (i = 0; i < list->count; i++)
		if (uids[i] == uid)
			sb_verdict_add(&verdict, &list->entries[i]);
	return sb_verdict_passes(verdict, list);
}

static int compile_cgroup(struct sb_list *list, const char *text)
{
	static const char mount[] = "/sys/fs/cgroup";
	size_t skip = str_has_prefix(text, mount);
	struct sb_cgroup_path *path;
	struct cgroup *cgroup;
	int level;

	cgroup = sb_get_cgroup(skip && text[skip] && text[skip] != '/' ? text : text + skip);
	if (cgroup == ERR_PTR(-EOPNOTSUPP))
		return sb_refuse(text, "this kernel has no cgroups");
	if (IS_ERR(cgroup))
		return sb_refuse(text, "no such cgroup (version 2)");
	path = sb_list_alloc_rule(list, struct_size(path, names, sb_cgroup_level(cgroup)));
	if (path) {
		path->depth = sb_cgroup_level(cgroup);
		for (level = 0; level < path->depth; level++)
			strscpy(path->names[level], sb_cgroup_name(sb_cgroup_at(cgroup, level + 1)),
				NAME_MAX + 1);
	}
	sb_put_cgroup(cgroup);
	return path ? 0 : -ENOMEM;
}

static bool cgroup_passes(const struct sb_cgroup_path *path, struct task_struct *task)
{
	struct cgroup *cgroup;
	int level = path->depth;

	rcu_read_lock();
	cgroup = sb_cgroup_of(task);
	if (sb_cgroup_level(cgroup) >= level) {
		for (; level; level--) {
			cgroup = sb_cgroup_at(cgroup, level);
			if (strcmp(sb_cgroup_name(cgroup), path->names[level - 1]))
				break;
		}
	}
	rcu_read_unlock();
	return !level;
}

int sb_filter_set_cgroup(struct sb_filter *filter, struct sb_list *list)
{
	int err = list->count ? compile_cgroup(list, list->entries[0].word) : 0;

	if (!err)
		rcu_assign_pointer(filter->cgroup, list->rule);
	return err;
}

/* pids and tids, whose verdict on a thread lasts until one of them is set again. */
bool sb_filter_lists(const struct sb_filter *filter, const struct task_struct *task)
{
	const struct sb_ids *pids = rcu_dereference_sched(filter->pids);
	const struct sb_ids *tids = rcu_dereference_sched(filter->tids);

	return (!pids || sb_ids_pass(pids, task->tgid)) && (!tids || sb_ids_pass(tids, task->pid));
}

/* uids, comms and cgroup. @work is the sum that SB_COMMS_WORK bounds. */
bool sb_filter_traits(const struct sb_filter *filter, struct task_struct *task, int *work)
{
	const struct sb_cgroup_path *cgroup = rcu_dereference_sched(filter->cgroup);
	const struct sb_list *comms = rcu_dereference_sched(filter->comms);
	const struct sb_list *uids = rcu_dereference_sched(filter->uids);

	return (!uids || uid_passes(uids, task, work)) &&
	       (!comms || comm_passes(comms, task, work)) &&
	       (!cgroup || cgroup_passes(cgroup, task));
}

bool sb_filter_thread(const struct sb_filter *filter, struct task_struct *task)
{
	int work = 0;

	return sb_filter_lists(filter, task) && sb_filter_traits(filter, task, &work);
}
