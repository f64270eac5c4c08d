// SPDX-License-Identifier: GPL-2.0
/* The order of start-up and shut-down. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "base/compat.h"
#include "capture/path_text.h"
#include "counters/locks.h"
#include "counters/summary.h"
#include "debugfs/files.h"
#include "decode/common/common.h"
#include "probe/hooks.h"
#include "ring/buffer.h"
#include "settings/param.h"
#include "symbols/place.h"
#include "syscalls/gather.h"
#include "threads/task.h"

/* Each step copes with its init having failed, or never run. */
static void stop(void)
{
	sb_hooks_enable(false);
	sb_buffer_exit();
	rcu_barrier();
	sb_params_exit();
	sb_symbols_exit();
	sb_cache_exit();
	sb_locks_exit();
	sb_summary_exit();
	sb_gather_exit();
	sb_tasks_exit();
	sb_exited_exit();
}

static int __init sb_init(void)
{
	int err = sb_files_allowed();

	if (err) {
		pr_err("the kernel is locked down for confidentiality, which forbids tracing\n");
		return err;
	}
	sb_path_text_init();
	sb_syscalls_init();
	sb_cache_init();
	sb_buffer_init();
	err = sb_exited_init() ?: sb_tasks_init() ?: sb_gather_init() ?: sb_summary_init() ?:
	      sb_locks_init() ?: sb_params_init() ?: sb_files_init();
	if (err) {
		sb_params_close();
		stop();
	}
	return err;
}

static void __exit sb_exit(void)
{
	sb_params_close();
	sb_files_exit();
	stop();
}

module_init(sb_init);
module_exit(sb_exit);

MODULE_DESCRIPTION("System calls as readable lines, in /sys/kernel/debug/sysbeauty/");
MODULE_LICENSE("GPL");
MODULE_VERSION(SB_VERSION);
