/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_FINISH_H
#define SB_FINISH_H

#include "ring/merge.h"

/* These may read files. They return 1 if the record has a line, 0 if not, or -ERESTARTSYS. */
int sb_finish(struct sb_record *record);
int sb_finish_and_count(const struct sb_item *item);

/* Count all that waits in the live rings. @lost calls left them before they had a verdict. */
int sb_settle(u64 *lost);

#endif
