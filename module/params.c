// SPDX-License-Identifier: GPL-2.0
/* The parameters. docs/parameters.md is their reference. */
#include <linux/module.h>

#include "debugfs/files.h"
#include "decode/values.h"
#include "filter/filter.h"
#include "output/print.h"
#include "probe/hooks.h"
#include "ring/buffer.h"
#include "settings/param.h"
#include "symbols/place.h"

#define PARAMETER(name, value, description, ...)				\
	static struct sb_param name##_param = { .initial = value, __VA_ARGS__ };	\
	module_param_cb(name, &sb_param_ops, &name##_param, 0600);		\
	MODULE_PARM_DESC(name, description)

#define BOOL(setter)		.set = (setter), .is_bool = true
#define NUMBER(setter, from, to)	.set = (setter), .min = (from), .max = (to)
#define EITHER(setter, ...) \
	.set = (setter), .words = (const char *const []){ __VA_ARGS__, NULL }
#define FILTER(name)		.set_list = sb_filter_set_##name, .is_filter = true

/* A setter that only stores. */
#define STORE(name, variable)			\
static int set_##name(unsigned int value)	\
{						\
	WRITE_ONCE(variable, value);		\
	return 0;				\
}

STORE(string_size, sb_string_size)
STORE(show_prefix, sb_options.show_prefix)
STORE(show_zeros, sb_options.show_zeros)
STORE(time, sb_options.wall_time)
STORE(format, sb_options.json)
STORE(overwrite, sb_overwrite)

static int set_clear(unsigned int clear)
{
	if (clear)
		sb_clear();
	return 0;
}

PARAMETER(enabled, "Y", "N detaches every probe; what was recorded stays readable (default Y)",
	  BOOL(sb_hooks_enable), .is_last = true);
PARAMETER(syscalls, "%futex,%perf,%pid,ioctl",
	  "Calls to trace: names, globs, %classes or all; !entry leaves out (default %futex,%perf,%pid,ioctl)",
	  FILTER(syscalls));
PARAMETER(ops, "", "Operations of futex and ioctl to trace, by name or glob (default all)",
	  FILTER(ops));
PARAMETER(pids, "", "Processes to trace, with all their threads (default all)", FILTER(pids));
PARAMETER(follow, "Y", "Trace the descendants of pids too (default Y)",
	  BOOL(sb_filter_set_follow), .is_filter = true);
PARAMETER(from_exec, "", "One process that is not traced until an execve of its own succeeds",
	  FILTER(from_exec), .is_single = true);
PARAMETER(tids, "", "Single threads to trace (default all)", FILTER(tids));
PARAMETER(comms, "", "Thread names or globs to trace (default all)", FILTER(comms));
PARAMETER(uids, "", "Real user ids to trace (default all)", FILTER(uids));
PARAMETER(cgroup, "", "One cgroup v2 path to trace, with its descendants (default all)",
	  FILTER(cgroup), .is_single = true);
PARAMETER(target, "", "Keep calls whose pid, pidfd or group argument names one of these processes",
	  FILTER(target));
PARAMETER(paths, "", "Keep calls with a path or an fd that matches one of these globs",
	  FILTER(paths));
PARAMETER(errors, "", "Keep failed calls: any, or errno names (default all calls)",
	  FILTER(errors));
PARAMETER(min_duration_us, "0", "Keep calls that took at least this many microseconds (default 0)",
	  NUMBER(sb_filter_set_min_duration, 0, UINT_MAX), .is_filter = true);
PARAMETER(symbols, "", "Keep calls made from, or waiting on, these functions, objects or addresses",
	  FILTER(symbols));
PARAMETER(addr_range, "0", "Widens each address in symbols to this many bytes (default 0)",
	  NUMBER(sb_filter_set_addr_range, 0, UINT_MAX), .is_filter = true);
PARAMETER(stack, "0", "How many callers to show, up to 32 (default 0)",
	  NUMBER(sb_filter_set_stack, 0, SB_STACK_MAX), .is_filter = true);
PARAMETER(string_size, "0", "Bytes of data buffers to show; they may hold secrets (default 0)",
	  NUMBER(set_string_size, 0, SB_STRING_SIZE_MAX));
PARAMETER(show_prefix, "Y", "N shortens constants: WAKE for FUTEX_WAKE (default Y)",
	  BOOL(set_show_prefix));
PARAMETER(show_zeros, "Y", "N leaves out arguments that are zero or NULL (default Y)",
	  BOOL(set_show_zeros));
PARAMETER(time, "mono", "Start times as mono (CLOCK_MONOTONIC, the default) or wall (UTC)",
	  EITHER(set_time, "mono", "wall"));
PARAMETER(format, "text", "text (the default), or json for one object a line",
	  EITHER(set_format, "text", "json"));
PARAMETER(lines, "Y", "N records no lines, and feeds only summary and locks (default Y)",
	  BOOL(sb_filter_set_lines), .is_filter = true);
PARAMETER(buffer_size_kb, "2048", "The ring's size for each CPU, in KiB (default 2048)",
	  NUMBER(sb_buffer_resize, 1, SB_BUFFER_KB_MAX));
PARAMETER(overwrite, "Y", "A full ring drops its oldest records; with N, the newest (default Y)",
	  BOOL(set_overwrite));
PARAMETER(clear, "0", "Write 1 to empty the ring and zero stats, summary and locks",
	  BOOL(set_clear), .is_action = true);
