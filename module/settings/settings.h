/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Settings
 *
 * A parameter is defined once, in params.c, and each instance has a setting of it. A value
 * goes through the same parsers whether it comes from modprobe, from sysfs or from an
 * instance's owner.
 */
#ifndef SB_SETTINGS_H
#define SB_SETTINGS_H

#include <linux/moduleparam.h>

#include "instance/instance.h"

#define SB_VALUE_MAX	4094

/* units.c */
struct sb_unit {
	const char *const *names;
	u64 size;
};

/* What a parameter's number counts, and the units in which it may also be given. */
struct sb_quantity {
	const struct sb_unit *units;
	u64 base;		/* the size of what the plain number counts */
	const char *example;
};

extern const struct sb_quantity sb_in_bytes, sb_in_kib, sb_in_us;

bool sb_parse_quantity(const struct sb_quantity *quantity, const char *text, unsigned int *value);

/**
 * struct sb_param - a parameter
 * @initial: its default
 * @set_list: if it is a list, which is always part of the filter
 * @set_filter: else, if it is a number or a word in the filter
 * @set: else this
 * @words: its two or three values, if it is neither a number nor a boolean
 * @quantity: if its number may have a unit
 * @alias_of: if it is only another name for that parameter, under which the number needs a unit
 * @min: the least that a number can be
 * @max: the most
 * @is_bool: it is Y or N
 * @is_single: it is a list of at most one entry, taken as it is
 * @holds_ids: its entries are ids of processes or threads
 * @is_action: it keeps no value
 * @starts: it starts the recording. That comes last at load, and is left to a private owner.
 * @given: what modprobe gave, until there is an instance
 */
struct sb_param {
	const char *initial;
	int (*set_list)(struct sb_filter *filter, struct sb_list *list);
	int (*set_filter)(struct sb_filter *filter, unsigned int value);
	int (*set)(struct sb_instance *instance, unsigned int value);
	const char *const *words;
	const struct sb_quantity *quantity;
	const struct sb_param *alias_of;
	unsigned int min;
	unsigned int max;
	bool is_bool : 1;
	bool is_single : 1;
	bool holds_ids : 1;
	bool is_action : 1;
	bool starts : 1;
	char *given;
};

/* settings.c */
int sb_settings_apply(struct sb_instance *instance, const struct kernel_param *kp, char *text);
char *sb_copy_value(const struct kernel_param *kp, const char *value);
void sb_instance_stop(struct sb_instance *instance);
const char *sb_value_of(const struct sb_instance *instance, const struct kernel_param *kp);
void sb_settings_put(const struct sb_instance *instance, struct sb_out *out, bool only_filters);
const struct kernel_param *sb_resolve_alias(const struct kernel_param *given);

#define sb_for_each_param(kp) \
	for ((kp) = THIS_MODULE->kp; (kp) < THIS_MODULE->kp + THIS_MODULE->num_kp; (kp)++)

static inline bool sb_is_alias(const struct kernel_param *kp)
{
	return ((const struct sb_param *)kp->arg)->alias_of;
}

/* sysfs.c: the default instance, and the module's parameters. */
extern const struct kernel_param_ops sb_param_ops;

int sb_default_instance_init(void);
void sb_params_close(void);
void sb_default_instance_exit(void);

/* private.c: an instance for an owner. */
struct sb_instance *sb_private_create(void);
int sb_private_set(struct sb_instance *instance, char *assignment);

#endif
