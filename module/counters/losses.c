// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>

#include "counters.h"

void sb_losses_clear(struct sb_losses *losses)
{
	atomic64_set(&losses->untracked, 0);
	atomic64_set(&losses->cut, 0);
	atomic64_set(&losses->unresolved, 0);
	atomic64_set(&losses->unjudged, 0);
	atomic64_set(&losses->deferred, 0);
	atomic64_set(&losses->decided, 0);
	atomic64_set(&losses->unexamined, 0);
}

/*
 * Counts an unresolved call, unless @is_counted says that it has been counted already. With
 * @unjudged, it is also counted as left out by the symbols filter.
 */
void sb_count_unresolved(struct sb_losses *losses, bool is_counted, bool unjudged)
{
	if (!is_counted)
		atomic64_inc(&losses->unresolved);
	if (unjudged)
		atomic64_inc(&losses->unjudged);
}

/*
 * Returns how many of the first @deferred calls have no verdict yet. A reader can decide a call
 * before the probe has counted it, so the difference may be negative.
 */
u64 sb_undecided_of(const struct sb_losses *losses, u64 deferred)
{
	return max_t(s64, deferred - atomic64_read(&losses->decided), 0);
}
