// SPDX-License-Identifier: GPL-2.0
/* The parameters. docs/parameters.md is their reference. */
#include <linux/module.h>

#include "probe/probe.h"
#include "settings/settings.h"

#define PARAMETER(name, value, description, ...)				\
	static struct sb_param name##_param = { .initial = value, __VA_ARGS__ };	\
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

PARAMETER(enabled, "Y", "N detaches every probe; what was recorded stays readable (default Y)",
	  BOOL, .set = sb_probes_enable, .starts = true);
PARAMETER(syscalls, "%futex,%perf,%pid,ioctl",
	  "Calls to trace: names, globs, %classes or all; !entry leaves out (default %futex,%perf,%pid,ioctl)",
	  LIST(syscalls));
PARAMETER(ops, "", "Operations of futex and ioctl to trace, by name or glob (default all)",
	  LIST(ops));
PARAMETER(pids, "", "Processes to trace, with all their threads (default all)", IDS(pids));
PARAMETER(follow, "Y", "Trace the descendants of pids too (default Y)",
	  BOOL, FILTER(follow));
PARAMETER(from_exec, "", "One process that is not traced until an execve of its own succeeds",
	  IDS(from_exec), .is_single = true);
PARAMETER(tids, "", "Single threads to trace (default all)", IDS(tids));
PARAMETER(comms, "", "Thread names or globs to trace (default all)", LIST(comms));
PARAMETER(uids, "", "Real user ids to trace (default all)", LIST(uids));
PARAMETER(cgroup, "", "One cgroup v2 path to trace, with its descendants (default all)",
	  LIST(cgroup), .is_single = true);
PARAMETER(target, "", "Keep calls whose pid, pidfd or group argument names one of these processes",
	  IDS(target));
PARAMETER(paths, "", "Keep calls with a path or an fd that matches one of these globs",
	  LIST(paths));
PARAMETER(errors, "", "Keep failed calls: any, or errno names (default all calls)",
	  LIST(errors));
PARAMETER(min_duration_us, "0", "Keep calls that took at least this many microseconds (default 0)",
	  NUMBER(0, UINT_MAX), IN(us), FILTER(min_duration));
ALIAS(min_duration, min_duration_us, "min_duration_us with a unit, such as 10ms");
PARAMETER(symbols, "", "Keep calls made from, or waiting on, these functions, objects or addresses",
	  LIST(symbols));
PARAMETER(addr_range, "0", "Widens each address in symbols to this many bytes (default 0)",
	  NUMBER(0, UINT_MAX), IN(bytes), FILTER(addr_range));
PARAMETER(stack, "0", "How many callers to show, up to 32 (default 0)",
	  NUMBER(0, SB_STACK_MAX), FILTER(stack));
PARAMETER(string_size, "0", "Bytes of data buffers to show; they may hold secrets (default 0)",
	  NUMBER(0, SB_STRING_SIZE_MAX), IN(bytes), .set = set_string_size);
PARAMETER(show_prefix, "Y", "N shortens constants: WAKE for FUTEX_WAKE (default Y)",
	  BOOL, .set = set_show_prefix);
PARAMETER(show_zeros, "Y", "N leaves out arguments that are zero or NULL (default Y)",
	  BOOL, .set = set_show_zeros);
PARAMETER(time, "mono", "Start times as mono (CLOCK_MONOTONIC, the default) or wall (UTC)",
	  EITHER("mono", "wall"), .set = set_time);
PARAMETER(format, "text", "text (the default), or json for one object a line",
	  EITHER("text", "json"), .set = set_format);
PARAMETER(lines, "Y", "N records no lines, and feeds only summary and locks (default Y)",
	  BOOL, FILTER(lines));
PARAMETER(buffer_size_kb, "2048", "The ring's size for each CPU, in KiB (default 2048)",
	  NUMBER(1, SB_BUFFER_KB_MAX), IN(kib), .set = set_buffer_size);
ALIAS(buffer_size, buffer_size_kb, "buffer_size_kb with a unit, such as 64M");
PARAMETER(overwrite, "Y", "A full ring drops its oldest records; with N, the newest (default Y)",
	  BOOL, .set = set_overwrite);
PARAMETER(clear, "0", "Write 1 to empty the ring and zero stats, summary and locks",
	  BOOL, .set = set_clear, .is_action = true);
