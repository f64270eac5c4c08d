/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_IDS_H
#define SB_IDS_H

#include <linux/bitops.h>
#include <linux/sched.h>

#include "base/list.h"

struct sb_id {
	struct pid *pid;
	int given;		/* the number in the list: maybe a thread's, for its process */
	bool negated;
};

/* Processes or threads, as a bit for each number, so that a test costs the same for any list. */
struct sb_ids {
	unsigned long *wanted;		/* NULL if there is no plain entry */
	unsigned long *excluded;	/* NULL if there is no negated one */
	struct list_head node;
	enum pid_type type;
	bool follow;
	unsigned int count;
	struct sb_id ids[];
};

static __always_inline bool sb_ids_has(const unsigned long *bits, unsigned int nr)
{
	return READ_ONCE(bits[BIT_WORD(nr)]) & BIT_MASK(nr);
}

static __always_inline bool sb_ids_pass(const struct sb_ids *ids, unsigned int nr)
{
	return (!ids->wanted || sb_ids_has(ids->wanted, nr)) &&
	       (!ids->excluded || !sb_ids_has(ids->excluded, nr));
}

struct pid *sb_ids_look_up(int nr, enum pid_type type);
int sb_ids_set(struct sb_ids __rcu **filter, struct sb_list *list, enum pid_type type, bool follow);
bool sb_ids_names(const struct sb_ids *ids, const struct pid *pid);
void sb_ids_set_follow(struct sb_ids *ids, bool follow);
void sb_ids_refresh(void);

/* From probes. */
void sb_ids_task_born(struct task_struct *child);
void sb_ids_task_renumbered(struct task_struct *task, pid_t old_tid);

#endif
