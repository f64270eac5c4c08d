/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_MUTE_H
#define SB_MUTE_H

#include <linux/sched.h>

#define SB_MUTE_BUCKETS	1024

struct sb_mute;

/* How many muted processes have a pid that falls in each bucket. */
extern unsigned int sb_muted[SB_MUTE_BUCKETS];

static inline bool sb_may_be_muted(const struct task_struct *task)
{
	return READ_ONCE(sb_muted[(u32)task->tgid % SB_MUTE_BUCKETS]);
}

bool sb_is_muted(void);
struct sb_mute *sb_mute_reader(bool with_relays);
void sb_unmute(struct sb_mute *mute);

#endif
