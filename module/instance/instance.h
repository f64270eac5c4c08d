/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Instances
 *
 * An instance is one user's tracing: a filter, its rings, its counters and its settings.
 * The default one is behind the module's parameters and debugfs files, and lasts as long as
 * the module. A private one belongs to an open /dev/sysbeauty.
 *
 * Each has a number, and a set of instances is a mask with a bit for each number.
 */
#ifndef SB_INSTANCE_H
#define SB_INSTANCE_H

#include <linux/kref.h>
#include <linux/module.h>

#include "counters/counters.h"
#include "filter/filter.h"
#include "ring/ring.h"

#define SB_NR_INSTANCES		16

/* The narrowest masks of instances are those of struct sb_instance_masks and of the gates. */
static_assert(BIT(SB_NR_INSTANCES - 1) <= U16_MAX);

/* One parameter of one instance. */
struct sb_setting {
	char *text;		/* what reads back */
	struct sb_list *list;
};

/* What an instance asks of the history. Times are in nanoseconds, and 0 asks for nothing. */
struct sb_history_wishes {
	u64 keep;
	size_t bytes;
	u64 overdue;
	u64 overdue_request;
};

struct sb_instance {
	struct sb_buffer buffer;
	struct sb_summary summary;
	struct sb_lock_table *locks;
	u8 number;
	bool is_enabled;
	bool has_ended;			/* its owner has gone, and only readers are left */
	bool is_recorder;		/* see probe/recorder.h */
	u8 environment;			/* enum sb_environment */
	unsigned int string_size;
	struct sb_filter filter;
	struct sb_history_wishes wishes;

	struct sb_losses losses ____cacheline_aligned;
	u32 contexts[256];		/* recent ones, counted by a hash; see probe/context.c */
	struct sb_options options;	/* a reader copies them when it opens a file */
	atomic_t has_pipe_reader;
	u64 *settled;			/* by CPU; see reports/finish.c */
	struct kref users;		/* its owner, and each open file */
	struct sb_setting settings[];	/* in the order of THIS_MODULE->kp */
};

/* By number. An instance is here from before it is enabled until a grace period after. */
extern struct sb_instance *sb_instances[SB_NR_INSTANCES];

#define sb_for_each_instance(instance, mask)						\
	for (unsigned long left_ = (mask);						\
	     left_ && ((instance) = sb_instances[__ffs(left_)], true); left_ &= left_ - 1)

/* It is the first to be made and the last to go, so an open file needs no reference to it. */
static inline struct sb_instance *sb_default_instance(void)
{
	return sb_instances[0];
}

static inline u32 sb_bit_of(const struct sb_instance *instance)
{
	return 1U << instance->number;
}

/*
 * The settings lock protects the set of instances and all of their parameters. It
 * is the one that the kernel holds around a write to /sys/module/sysbeauty/parameters.
 */
static inline void sb_lock_settings(void)
{
	kernel_param_lock(THIS_MODULE);
}

static inline void sb_unlock_settings(void)
{
	kernel_param_unlock(THIS_MODULE);
}

struct sb_instance *sb_instance_create(void);
void sb_instance_end(struct sb_instance *instance);
struct sb_instance *sb_instance_get(struct sb_instance *instance);
/* This takes the settings lock itself. */
void sb_instance_put(struct sb_instance *instance);
void sb_instance_clear(struct sb_instance *instance);

/* subset.c */
u16 sb_flags_for(const struct sb_instance *instance, const struct sb_instance_masks *masks);
struct sb_fact_subset sb_subset_for(const struct sb_instance *instance,
				    const struct sb_instance_masks *masks, struct sb_view *view);
bool sb_restrict_record(const struct sb_instance *instance, const struct sb_instance_masks *masks,
			struct sb_record *record);

#endif
