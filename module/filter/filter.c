// SPDX-License-Identifier: GPL-2.0
#include "filter.h"

struct sb_filter sb_filter __read_mostly;

/* Call after any member has changed. */
void sb_filter_changed(void)
{
	struct sb_filter *f = &sb_filter;

	WRITE_ONCE(f->by_task,
		   rcu_access_pointer(f->tids) || rcu_access_pointer(f->comms) ||
		   rcu_access_pointer(f->uids) || rcu_access_pointer(f->cgroup) ||
		   rcu_access_pointer(f->launch));
	WRITE_ONCE(f->by_arguments,
		   rcu_access_pointer(f->ops) || rcu_access_pointer(f->target) ||
		   rcu_access_pointer(f->paths));
	WRITE_ONCE(f->by_outcome,
		   rcu_access_pointer(f->paths) || rcu_access_pointer(f->errors) ||
		   f->min_duration);
	synchronize_rcu();
}
