// SPDX-License-Identifier: GPL-2.0
/* Registers the parameters that shared/parameters.def lists, each with its setter. */
#include <linux/module.h>

#include "history/history.h"
#include "probe/probe.h"
#include "settings/settings.h"

#define PARAMETER(name, description, kind, value, ...)				\
	static struct sb_param name##_param = {					\
		kind, .initial = value, __VA_ARGS__				\
	};									\
	module_param_cb(name, &sb_param_ops, &name##_param, 0600);		\
	MODULE_PARM_DESC(name, description)

/* It has no file in sysfs, where each setting stands once. */
#define ALIAS(name, of, description)						\
	static struct sb_param name##_param = { .alias_of = &of##_param };	\
	module_param_cb(name, &sb_param_ops, &name##_param, 0);			\
	MODULE_PARM_DESC(name, description)

#define BOOL			.is_bool = true
#define NUMBER(from, to)	.min = (from), .max = (to)
#define IN(unit)		.quantity = &sb_in_##unit
#define EITHER(...)		.words = (const char *const []){ __VA_ARGS__, NULL }
#define ONE_OF_THREE(...)	EITHER(__VA_ARGS__)
#define LIST(name)		.set_list = sb_filter_set_##name
#define IDS(name)		LIST(name), .holds_ids = true
#define FILTER(name)		.set_filter = sb_filter_set_##name

/* A setter that only stores. */
#define STORE(name, member)						\
static int set_##name(struct sb_instance *instance, unsigned int value)	\
{									\
	WRITE_ONCE((*instance).member, value);				\
	return 0;							\
}

STORE(show_prefix, options.show_prefix)
STORE(show_zeros, options.show_zeros)
STORE(style, options.brief)
STORE(time, options.wall_time)
STORE(format, options.json)
STORE(environment, environment)
STORE(overwrite, buffer.overwrite)

static int set_string_size(struct sb_instance *instance, unsigned int bytes)
{
	WRITE_ONCE(instance->string_size, bytes);
	sb_probes_update(instance);
	return 0;
}

static int set_buffer_size(struct sb_instance *instance, unsigned int kb)
{
	return sb_buffer_resize(&instance->buffer, kb);
}

static int set_wishes(struct sb_instance *instance, struct sb_history_wishes wishes)
{
	int err;

	swap(instance->wishes, wishes);
	err = instance->is_enabled ? sb_recorder_update() : 0;
	if (err) {
		instance->wishes = wishes;
		sb_recorder_update();
	}
	return err;
}

/* A setter for one wish, which is the parameter's value times @unit, but at least @least. */
#define WISH(name, member, unit, least)					\
static int set_##name(struct sb_instance *instance, unsigned int value)	\
{									\
	struct sb_history_wishes wishes = instance->wishes;		\
									\
	wishes.member = value ? max_t(u64, (u64)value * (unit), least) : 0;	\
	return set_wishes(instance, wishes);				\
}

WISH(keep, keep, NSEC_PER_USEC, 0)
WISH(history_size, bytes, SZ_1K, 0)
WISH(overdue, overdue, NSEC_PER_USEC, SB_LONG_CALL_NS)
WISH(overdue_request, overdue_request, NSEC_PER_USEC, SB_LONG_CALL_NS)

static int set_clear(struct sb_instance *instance, unsigned int clear)
{
	if (clear)
		sb_instance_clear(instance);
	return 0;
}

#include "shared/parameters.def"
