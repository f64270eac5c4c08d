/* SPDX-License-Identifier: GPL-2.0 */
/* Calls of which something is missing. The rings count the records that they lose. */
#ifndef SB_LOSSES_H
#define SB_LOSSES_H

#include <linux/atomic.h>

struct sb_losses {
	atomic64_t untracked;	/* there was no memory to open them, so they have no time */
	atomic64_t cut;		/* facts were left out, for lack of room or of budget */
	atomic64_t unresolved;	/* a place had no name, or a filter no sure verdict */
	atomic64_t unjudged;	/* those of them that the symbols filter left out */
	atomic64_t deferred;	/* they were left for a reader to apply that filter */
	atomic64_t decided;	/* and a reader has done so */
};

extern struct sb_losses sb_losses;

void sb_losses_clear(void);
void sb_count_unresolved(bool unjudged);
u64 sb_undecided_of(u64 deferred);

#endif
