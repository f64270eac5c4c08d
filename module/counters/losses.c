// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>

#include "losses.h"

struct sb_losses sb_losses;

void sb_losses_clear(void)
{
	atomic64_set(&sb_losses.untracked, 0);
	atomic64_set(&sb_losses.cut, 0);
	atomic64_set(&sb_losses.unresolved, 0);
	atomic64_set(&sb_losses.unjudged, 0);
	atomic64_set(&sb_losses.deferred, 0);
	atomic64_set(&sb_losses.decided, 0);
}

void sb_count_unresolved(bool unjudged)
{
	atomic64_inc(&sb_losses.unresolved);
	if (unjudged)
		atomic64_inc(&sb_losses.unjudged);
}

/* How many of the first @deferred calls have no verdict. A reader can overtake a probe's count. */
u64 sb_undecided_of(u64 deferred)
{
	return max_t(s64, deferred - atomic64_read(&sb_losses.decided), 0);
}
