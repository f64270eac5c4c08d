// SPDX-License-Identifier: GPL-2.0
/* Registers the parameters that shared/parameters.def lists, each with its setter. */
#include <linux/module.h>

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
STORE(time, options.wall_time)
STORE(format, options.json)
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

static int set_clear(struct sb_instance *instance, unsigned int clear)
{
	if (clear)
		sb_instance_clear(instance);
	return 0;
}

#include "shared/parameters.def"
