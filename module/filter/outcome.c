// SPDX-License-Identifier: GPL-2.0
/* Filters on how a call ended: errors and min_duration_us. */
#include <linux/bitmap.h>

#include "base/errors.h"
#include "filter.h"

/* Bit 0 of the rule stands for a call that did not fail. */
#define NR_OUTCOMES	(MAX_ERRNO + 1)

static const struct sb_name aliases[] = {
	SB_NAME(EWOULDBLOCK),
	SB_NAME(EDEADLOCK),
	SB_NAME_AS(ENOTSUP, EOPNOTSUPP),
	{}
};

static bool names_error(const struct sb_entry *entry, unsigned int error)
{
	const struct sb_name *alias = sb_find_name(aliases, error);

	if (sb_is_restart(error))
		return !strcmp(entry->word, "EINTR");
	return !strcmp(entry->word, "ANY") ||
	       (sb_error_name(error) && !strcmp(entry->word, sb_error_name(error))) ||
	       (alias && !strcmp(entry->word, alias->text.chars));
}

static bool mark_errors(const struct sb_entry *entry, unsigned long *outcomes)
{
	bool known = false;
	unsigned int error;

	for (error = 1; error < NR_OUTCOMES; error++) {
		if (names_error(entry, error)) {
			__assign_bit(error, outcomes, !entry->negated);
			known = true;
		}
	}
	cond_resched();
	return known;
}

int sb_filter_set_errors(struct sb_filter *filter, struct sb_list *list)
{
	static const struct sb_entry any = { .word = "ANY" };
	unsigned long *outcomes = sb_list_alloc_rule(list, BITS_TO_BYTES(NR_OUTCOMES));
	const struct sb_entry *entry;
	int negated;

	if (!outcomes)
		return -ENOMEM;
	sb_list_fold_case(list, true);
	if (!list->has_plain) {
		mark_errors(&any, outcomes);
		/* !any alone asks for the calls that did not fail. */
		sb_for_each_entry(entry, list)
			if (!strcmp(entry->word, any.word))
				__set_bit(0, outcomes);
	}
	for (negated = 0; negated < 2; negated++)
		sb_for_each_entry(entry, list)
			if (entry->negated == negated && !mark_errors(entry, outcomes))
				return sb_refuse(entry->word, "neither 'any' nor an errno name");
	rcu_assign_pointer(filter->errors, list->count ? outcomes : NULL);
	return 0;
}

int sb_filter_set_min_duration(struct sb_filter *filter, unsigned int us)
{
	WRITE_ONCE(filter->min_duration, (u64)us * NSEC_PER_USEC);
	return 0;
}

/* @duration is the least that the call can have taken. */
enum sb_passing sb_filter_outcome(const struct sb_filter *filter, struct sb_view *view,
				  u64 duration, bool lost_files)
{
	const unsigned long *errors = rcu_dereference_sched(filter->errors);
	const struct sb_list *paths = rcu_dereference_sched(filter->paths);
	const struct sb_call *call = view->call;
	struct sb_verdict verdict;

	if (duration < READ_ONCE(filter->min_duration) ||
	    (errors && !test_bit(sb_failed(call) ? -call->ret : 0, errors)))
		return SB_FAILS;
	if (!paths)
		return SB_PASSES;
	verdict = sb_paths_judge(paths, view, lost_files);
	if (verdict.unsure && !sb_verdict_is_final(verdict, paths))
		return SB_MAY_PASS;
	return sb_verdict_passes(verdict, paths) ? SB_PASSES : SB_FAILS;
}
