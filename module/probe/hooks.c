// SPDX-License-Identifier: GPL-2.0
/*
 * Attaches the probes to the kernel's tracepoints, and detaches them. Each probe turns preemption
 * off itself, because newer kernels no longer do that for it. That is also what makes
 * synchronize_rcu() wait for the probes.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <trace/events/napi.h>
#include <trace/events/net.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/syscalls.h>
#include <trace/events/task.h>
#include <trace/events/tcp.h>

#include "base/arch.h"
#include "base/compat.h"
#include "decode/common/common.h"
#include "hooks.h"
#include "probe.h"
#include "recorder.h"
#include "uring.h"

static void on_sys_enter(void *unused, struct pt_regs *regs, long nr)
{
	if (!static_branch_unlikely(&sb_is_watching))
		sb_probe_entry(regs, nr);
	else if (static_branch_unlikely(&sb_keeps_history))
		sb_history_call_enters(regs, nr);
	else
		sb_watch_call_enters(regs, nr);
}

static void on_sys_exit(void *unused, struct pt_regs *regs, long ret)
{
	if (!static_branch_unlikely(&sb_is_watching))
		sb_probe_exit(regs, ret);
	else if (static_branch_unlikely(&sb_keeps_history))
		sb_history_call_exits(regs, ret);
	else
		sb_watch_call_exits(regs, ret);
}

static void on_task_newtask(void *unused, struct task_struct *child, SB_CLONE_FLAGS flags)
{
	sb_ids_task_born(child);
	sb_forget_listing(child);
	sb_begin_probe();
	if (READ_ONCE(sb_needs.watching))
		sb_watch_child(child);
	sb_end_probe();
}

static void on_sched_prepare_exec(void *unused, struct task_struct *task, struct linux_binprm *bprm)
{
	sb_call_task_will_exec();
}

static void on_sched_process_exec(void *unused, struct task_struct *task, pid_t old_tid,
				  struct linux_binprm *bprm)
{
	struct sb_instance *instance;

	sb_ids_task_renumbered(task, old_tid);
	sb_forget_listing(task);
	sb_begin_probe();
	sb_for_each_instance(instance, READ_ONCE(sb_needs.enabled))
		sb_filter_task_execs(&instance->filter);
	if (READ_ONCE(sb_needs.watching))
		sb_watch_execs(old_tid);
	sb_end_probe();
}

static void on_sched_process_exit(void *unused, SB_EXIT_PROBE_ARGS)
{
	sb_begin_probe();
	sb_exited_remember(task);
	sb_watch_exits();
	sb_event_task_exits();
	sb_watch_is_over();
	sb_call_task_exits();
	sb_end_probe();
}

/* A softirq that adds a route also reaches this tracepoint, in an unrelated thread. */
static void on_netlink_extack(void *unused, const char *text)
{
	if (in_task())
		sb_call_is_explained(text);
}

static void on_signal_deliver(void *unused, int sig, struct kernel_siginfo *info,
			      struct k_sigaction *action)
{
	sb_begin_probe();
	sb_event_signal(sig, info, action);
	sb_end_probe();
}

/*
 * The scheduler calls the next two probes with preemption off. They run for every thread on the
 * machine, so they have to return quickly.
 */
static void on_sched_waking(void *unused, struct task_struct *woken)
{
	if (static_branch_unlikely(&sb_is_watching))
		sb_watch_wakes(woken);
	else if (sb_may_be_traced(woken, current))
		sb_task_wakes(woken);
}

static void on_sched_switch(void *unused, bool preempt, struct task_struct *prev,
			    SB_SWITCH_PROBE_ARGS)
{
	if (!sb_may_be_traced(prev, next))
		return;
	if (static_branch_unlikely(&sb_is_watching))
		sb_watches_switch(prev, next, preempt ? TASK_RUNNING : sb_state_at_switch(prev));
	else
		sb_tasks_switch(prev, next, preempt ? TASK_RUNNING : sb_state_at_switch(prev));
}

static void on_contention_begin(void *unused, void *lock, unsigned int flags)
{
	sb_contention_begins(lock, flags);
}

static void on_contention_end(void *unused, void *lock, int result)
{
	sb_contention_ends(lock);
}

/* The next three probes run with softirqs off, which keeps them on one CPU. */
static void on_netif_rx(void *unused, struct sk_buff *skb)
{
	sb_packet_sent(skb);
}

static void on_netif_receive_skb(void *unused, struct sk_buff *skb)
{
	sb_packet_arrives(skb);
}

static void on_napi_poll(void *unused, struct napi_struct *napi, int work, int budget)
{
	sb_packets_polled();
}

static void on_tcp_probe(void *unused, struct sock *sk, SB_TCP_PROBE_SKB *skb)
{
	if (!in_task())
		return;
	preempt_disable();
	sb_backlog_is_delivered();
	preempt_enable();
}

/* In this order, a call is never opened unless there is a probe to close it. */
static struct sb_hook hooks[] = {
	SB_HOOK(sched_process_exit),
	SB_HOOK(task_newtask),
	SB_HOOK(sched_process_exec),
	SB_HOOK(sched_prepare_exec, .is_optional = true),
	SB_HOOK(netlink_extack, .is_optional = true),
	SB_HOOK(signal_deliver),
	SB_HOOK(napi_poll, .is_optional = true),
	SB_HOOK(netif_receive_skb, .is_optional = true),
	SB_HOOK(netif_rx, .is_optional = true),
	SB_HOOK(tcp_probe, .is_optional = true),
	SB_HOOK(contention_end, .is_optional = true),
	SB_HOOK(contention_begin, .is_optional = true),
	SB_HOOK(sched_waking),
	SB_HOOK(sched_switch),
	SB_HOOK(sys_exit),
	SB_HOOK(sys_enter),
};

/* This many hooks at the start of the table follow the births and deaths of tasks. */
#define NR_LIFETIME_HOOKS	3

static struct sb_hook_set hook_set = { hooks };

/* Tracepoints have to be found by name, because the kernel does not export them. */
static void match_tracepoint(struct tracepoint *tracepoint, void *arg)
{
	struct sb_hook *hook = arg;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

struct tracepoint *sb_find_tracepoint(const char *name)
{
	struct sb_hook hook = { name };

	for_each_kernel_tracepoint(match_tracepoint, &hook);
	return hook.tracepoint;
}

/* Attaches those of the first @count hooks that are not attached yet. Returns 0 or an error. */
int sb_attach_up_to(struct sb_hook_set *set, unsigned int count)
{
	sb_assert_settings_locked();
	for (; set->nr_attached < count; set->nr_attached++) {
		struct sb_hook *hook = &set->hooks[set->nr_attached];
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

/* Detaches the set, and waits until none of its probes is running. */
void sb_detach_all(struct sb_hook_set *set)
{
	sb_assert_settings_locked();
	while (set->nr_attached) {
		const struct sb_hook *hook = &set->hooks[--set->nr_attached];

		if (hook->tracepoint)
			tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
	}
	tracepoint_synchronize_unregister();
}

static void detach(void)
{
	sb_detach_all(&hook_set);
	sb_exited_forget_all();
	sb_packets_forget();
	sb_tasks_destroy_all();
}

static int attach(void)
{
	int err = sb_attach_up_to(&hook_set, NR_LIFETIME_HOOKS);

	sb_assert_settings_locked();
	if (!err) {
		/* Catch up with the forks and exits that happened while no probe was attached. */
		sb_exited_find_zombies();
		sb_ids_refresh();
		sb_forget_listings();
		err = sb_attach_up_to(&hook_set, ARRAY_SIZE(hooks));
	}
	if (err)
		detach();
	return err;
}

static void disable(struct sb_instance *instance)
{
	WRITE_ONCE(instance->is_enabled, false);
	sb_gates_update();
	sb_uring_update();
	sb_watches_update();
	if (!sb_needs.enabled) {
		detach();
		return;
	}
	sb_tasks_forget(sb_bit_of(instance));
	sb_inflight_forget(sb_bit_of(instance));
	/* Wait for exit probes that read their call's instances before this one was removed. */
	synchronize_rcu();
}

/**
 * sb_probes_enable() - start or stop recording for an instance
 * @instance: the instance. Stopping it drops its running calls.
 * @enable: nonzero to start, and zero to stop
 *
 * The probes are attached for as long as any instance is enabled. Once this has stopped an
 * instance, no probe looks at it any more.
 *
 * Return: 0, or the error that kept the probes or the history from starting. Stopping cannot fail.
 */
int sb_probes_enable(struct sb_instance *instance, unsigned int enable)
{
	int err;

	sb_assert_settings_locked();
	if (!!enable == instance->is_enabled)
		return 0;
	if (!enable) {
		disable(instance);
		if (!instance->is_recorder)
			sb_recorder_update();
		return 0;
	}
	err = hook_set.nr_attached ? 0 : attach();
	if (err)
		return err;
	sb_filter_stamp(&instance->filter);
	WRITE_ONCE(instance->is_enabled, true);
	sb_probes_update(instance);
	err = instance->is_recorder ? 0 : sb_recorder_update();
	if (err)
		sb_probes_enable(instance, false);
	return err;
}

/**
 * sb_probes_update() - put a changed setting into force
 * @instance: the instance whose setting has changed
 *
 * If the instance is enabled, this waits until no probe is using the old value.
 */
void sb_probes_update(struct sb_instance *instance)
{
	sb_assert_settings_locked();
	if (instance->is_enabled) {
		sb_gates_update();
		sb_uring_update();
		sb_watches_update();
	}
	sb_filter_stamp(&instance->filter);
}

/**
 * sb_probes_catch_up() - refresh the filters, for a reader that applies them itself
 *
 * While no probe is attached, the filters on ids do not learn of new tasks.
 */
void sb_probes_catch_up(void)
{
	sb_assert_settings_locked();
	if (!hook_set.nr_attached)
		sb_ids_refresh();
}
