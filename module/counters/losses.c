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
}

void sb_count_unresolved(struct sb_losses *losses, bool is_counted, bool unjudged)
{
	if (!is_counted)
		atomic64_inc(&losses->unresolved);
	if (unjudged)
		atomic64_inc(&losses->unjudged);
}

/* How many of the first @deferred calls have no verdict. A reader can overtake a probe's count. */
u64 sb_undecided_of(const struct sb_losses *losses, u64 deferred)
{
	return max_t(s64, deferred - atomic64_read(&losses->decided), 0);
}
