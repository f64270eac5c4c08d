// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/ktime.h>

#include "filter.h"

struct sb_filter sb_filter __read_mostly;
DECLARE_BITMAP(sb_ignored, PID_MAX_LIMIT);

/* Call with preemption off, in a thread that has no open call. */
void sb_ignore_if_unlisted(void)
{
	const struct sb_ids *tids = rcu_dereference_sched(sb_filter.tids);

	if (!sb_filter_process(current) || (tids && !sb_ids_pass(tids, current->pid)))
		set_bit(current->pid, sb_ignored);
}

int sb_filter_set_stack(unsigned int frames)
{
	WRITE_ONCE(sb_filter.frames, frames);
	return 0;
}

int sb_filter_set_lines(unsigned int lines)
{
	WRITE_ONCE(sb_filter.call_flags, lines ? 0 : SB_CALL_NO_LINE);
	return 0;
}

/* Call before any member changes, since probes use the new value at once. */
void sb_filter_changing(void)
{
	WRITE_ONCE(sb_filter.changed_at, ktime_get_ns());
}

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
	WRITE_ONCE(f->at_exit,
		   rcu_access_pointer(f->paths) || rcu_access_pointer(f->errors) ||
		   f->min_duration || rcu_access_pointer(f->symbols) || f->frames);
	synchronize_rcu();
	/* No probe can still be setting a bit by the old lists. */
	bitmap_zero(sb_ignored, PID_MAX_LIMIT);
	WRITE_ONCE(f->changed_at, ktime_get_ns());
}
