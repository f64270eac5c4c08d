// SPDX-License-Identifier: GPL-2.0
/*
 * The probes. Each turns preemption off for itself, since newer kernels do not;
 * that is also what lets synchronize_rcu() wait for them.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/tracepoint.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/syscalls.h>
#include <trace/events/task.h>

#include "base/arch.h"
#include "base/compat.h"
#include "call.h"
#include "decode/common/common.h"
#include "event.h"
#include "filter/filter.h"
#include "hooks.h"
#include "wake.h"

static void on_sys_enter(void *unused, struct pt_regs *regs, long nr)
{
	unsigned int id;

	if (sb_is_ignored())
		return;
	id = sb_syscall_id(nr, sb_in_32bit_call(current));
	if (READ_ONCE(sb_gate[id]) & SB_GATE_ENTRY)
		sb_call_enter(regs, id, nr);
}

static void on_sys_exit(void *unused, struct pt_regs *regs, long ret)
{
	unsigned int id;

	if (sb_is_ignored())
		return;
	id = sb_syscall_id(syscall_get_nr(current, regs), sb_in_32bit_call(current));
	if (READ_ONCE(sb_gate[id]) & SB_GATE_EXIT)
		sb_call_exit(regs, id, ret);
}

static void on_task_newtask(void *unused, struct task_struct *child, SB_CLONE_FLAGS flags)
{
	sb_ids_task_born(child);
	sb_stop_ignoring(child);
}

static void on_sched_prepare_exec(void *unused, struct task_struct *task, struct linux_binprm *bprm)
{
	sb_call_task_will_exec();
}

static void on_sched_process_exec(void *unused, struct task_struct *task, pid_t old_tid,
				  struct linux_binprm *bprm)
{
	sb_ids_task_renumbered(task, old_tid);
	sb_stop_ignoring(task);
	sb_filter_task_execs();
}

static void on_sched_process_exit(void *unused, SB_EXIT_PROBE_ARGS)
{
	preempt_disable();
	sb_exited_remember(task);
	sb_event_task_exits();
	sb_call_task_exits();
	preempt_enable();
}

static void on_signal_deliver(void *unused, int sig, struct kernel_siginfo *info,
			      struct k_sigaction *action)
{
	preempt_disable();
	sb_event_signal(sig, info);
	preempt_enable();
}

/* The scheduler has interrupts off. */
static void on_sched_waking(void *unused, struct task_struct *woken)
{
	sb_task_wakes(woken);
}

struct hook {
	const char *name;
	void *probe;
	bool is_optional;
	struct tracepoint *tracepoint;
};

/* The expression fails to compile unless the probe has the tracepoint's type. */
#define HOOK(event, ...)								\
	{ #event, sizeof((check_trace_callback_type_##event(on_##event), 0)) ? on_##event : NULL, \
	  __VA_ARGS__ }

/* Attached in this order and detached in reverse: no call is opened that nothing would close. */
static struct hook hooks[] = {
	HOOK(sched_process_exit),
	HOOK(task_newtask),
	HOOK(sched_process_exec),
	HOOK(sched_prepare_exec, .is_optional = true),
	HOOK(signal_deliver),
	HOOK(sched_waking),
	HOOK(sys_exit),
	HOOK(sys_enter),
};

#define NR_LIFETIME_HOOKS	3

static unsigned int nr_attached;

/* The kernel does not export these tracepoints. */
static void match_tracepoint(struct tracepoint *tracepoint, void *arg)
{
	struct hook *hook = arg;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

static int attach_up_to(unsigned int count)
{
	for (; nr_attached < count; nr_attached++) {
		struct hook *hook = &hooks[nr_attached];
		int err;

		for_each_kernel_tracepoint(match_tracepoint, hook);
		if (!hook->tracepoint && hook->is_optional)
			continue;
		if (!hook->tracepoint) {
			pr_err("this kernel has no %s tracepoint\n", hook->name);
			return -ENODEV;
		}
		err = tracepoint_probe_register(hook->tracepoint, hook->probe, NULL);
		if (err)
			return err;
	}
	return 0;
}

static void detach(void)
{
	while (nr_attached) {
		const struct hook *hook = &hooks[--nr_attached];

		if (hook->tracepoint)
			tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
	}
	tracepoint_synchronize_unregister();
	sb_exited_forget_all();
	sb_tasks_destroy_all();
}

int sb_hooks_enable(unsigned int enable)
{
	int err;

	if (!!enable == !!nr_attached)
		return 0;
	if (!enable) {
		detach();
		return 0;
	}

	sb_filter_changing();
	err = attach_up_to(NR_LIFETIME_HOOKS);
	if (!err) {
		/* Catch up with the forks and exits that nothing saw. */
		sb_exited_find_zombies();
		sb_ids_refresh();
		bitmap_zero(sb_ignored, PID_MAX_LIMIT);
		err = attach_up_to(ARRAY_SIZE(hooks));
	}
	if (err)
		detach();
	WRITE_ONCE(sb_filter.changed_at, ktime_get_ns());
	return err;
}

bool sb_hooks_are_enabled(void)
{
	return READ_ONCE(nr_attached) == ARRAY_SIZE(hooks);
}

/* For a reader that applies the filters itself: with no probe attached, they go stale. */
void sb_hooks_catch_up(void)
{
	if (!nr_attached)
		sb_ids_refresh();
}
