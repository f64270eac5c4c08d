// SPDX-License-Identifier: GPL-2.0
/* The filter as a whole, and the parameters that only store something in it. */
#include <linux/ktime.h>

#include "filter.h"

/* Call before a member changes, since probes use the new value at once, and again after. */
void sb_filter_stamp(struct sb_filter *filter)
{
	sb_assert_settings_locked();
	WRITE_ONCE(filter->changed_at, ktime_get_ns());
}

/* Tests of a thread whose outcome can change at any moment. */
bool sb_filter_has_traits(const struct sb_filter *filter)
{
	return rcu_access_pointer(filter->comms) || rcu_access_pointer(filter->uids) ||
	       rcu_access_pointer(filter->cgroup);
}

/* Tests that need a call's facts from its entry. */
bool sb_filter_by_arguments(const struct sb_filter *filter)
{
	return rcu_access_pointer(filter->ops) || rcu_access_pointer(filter->target) ||
	       rcu_access_pointer(filter->paths);
}

/* Tests of a call's files, its result or its duration. */
bool sb_filter_has_outcome(const struct sb_filter *filter)
{
	return rcu_access_pointer(filter->paths) || rcu_access_pointer(filter->errors) ||
	       READ_ONCE(filter->min_duration);
}

/* Anything that is done for each call at its exit. */
bool sb_filter_at_exit(const struct sb_filter *filter)
{
	return sb_filter_has_outcome(filter) || rcu_access_pointer(filter->symbols) ||
	       filter->frames || filter->causes;
}

int sb_filter_set_symbols(struct sb_filter *filter, struct sb_list *list)
{
	const struct sb_symbols *symbols = NULL;
	int err = sb_symbols_compile(list);

	if (err)
		return err;
	if (list->count)
		symbols = sb_symbols_add(&filter->symbols_history, list, filter->addr_range);
	rcu_assign_pointer(filter->symbols, symbols);
	return 0;
}

int sb_filter_set_addr_range(struct sb_filter *filter, unsigned int bytes)
{
	const struct sb_symbols *symbols = sb_settings_dereference(filter->symbols);

	filter->addr_range = bytes;
	if (symbols)
		rcu_assign_pointer(filter->symbols,
				   sb_symbols_add(&filter->symbols_history, symbols->list, bytes));
	return 0;
}

int sb_filter_set_stack(struct sb_filter *filter, unsigned int frames)
{
	WRITE_ONCE(filter->frames, frames);
	return 0;
}

int sb_filter_set_sleep_stack(struct sb_filter *filter, unsigned int frames)
{
	WRITE_ONCE(filter->sleep_frames, frames);
	return 0;
}

int sb_filter_set_sleeps(struct sb_filter *filter, unsigned int sleeps)
{
	WRITE_ONCE(filter->sleeps, sleeps);
	return 0;
}

int sb_filter_set_causes(struct sb_filter *filter, unsigned int causes)
{
	WRITE_ONCE(filter->causes, causes);
	return 0;
}

int sb_filter_set_min_gap(struct sb_filter *filter, unsigned int us)
{
	WRITE_ONCE(filter->min_gap, (u64)us * NSEC_PER_USEC);
	return 0;
}

int sb_filter_set_lines(struct sb_filter *filter, unsigned int lines)
{
	WRITE_ONCE(filter->lines, lines);
	return 0;
}
