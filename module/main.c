// SPDX-License-Identifier: GPL-2.0
/* The order of start-up and shut-down. docs/architecture.md has the map of the layers. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "base/cheap_clock.h"
#include "base/wall_clock.h"
#include "capture/path_text.h"
#include "capture/place.h"
#include "debugfs/files.h"
#include "decode/common/common.h"
#include "settings/settings.h"
#include "symbols/kernel.h"
#include "symbols/trail.h"
#include "syscalls/gather.h"

/* Each step copes with its init having failed, or never run. */
static void stop(void)
{
	sb_params_close();
	sb_files_exit();
	sb_default_instance_exit();
	rcu_barrier();
	sb_cache_exit();
	sb_kernel_names_exit();
	sb_trails_exit();
	sb_recent_exit();
	sb_gather_exit();
	sb_open_files_exit();
	sb_tasks_exit();
	sb_exited_exit();
	sb_wall_clock_exit();
}

static int __init sb_init(void)
{
	int err = sb_files_allowed();

	if (err) {
		pr_err("the kernel is locked down for confidentiality, which forbids tracing\n");
		return err;
	}
	sb_cheap_clock_init();
	sb_path_text_init();
	sb_places_init();
	sb_syscalls_init();
	sb_cache_init();
	err = sb_wall_clock_init() ?: sb_exited_init() ?: sb_tasks_init() ?: sb_gather_init() ?:
	      sb_recent_init() ?: sb_trails_init() ?: sb_kernel_names_init() ?:
	      sb_default_instance_init() ?: sb_files_init();
	if (err)
		stop();
	return err;
}

static void __exit sb_exit(void)
{
	stop();
}

module_init(sb_init);
module_exit(sb_exit);

MODULE_DESCRIPTION("System calls as readable lines, in /sys/kernel/debug/sysbeauty/");
MODULE_LICENSE("GPL");
MODULE_VERSION(SB_VERSION);
