// SPDX-License-Identifier: GPL-2.0
/*
 * The probes that are attached only while an instance watches threads. They note a thread's page
 * faults, and which interrupt or job each CPU is serving.
 */
#include <linux/interrupt.h>
#include <trace/events/irq.h>
#include <trace/events/timer.h>
#include <trace/events/workqueue.h>

#include "base/arch.h"
#include "hooks.h"
#include "symbols/kernel.h"
#include "watch.h"

#define JOB_BITS	10

struct interrupts {
	const char *device;	/* the name of the handler that is running, or NULL */
	bool is_in_timer;
	unsigned int softirq;	/* the last one to begin */
};

DEFINE_STATIC_KEY_FALSE(sb_is_watching);
static DEFINE_PER_CPU(struct interrupts, interrupts);

/*
 * The latest job of each kernel worker, as its tid in the high half and its function in the low
 * half. Workers that collide overwrite each other, and the job is then not known.
 */
static u64 jobs[1 << JOB_BITS];

static u64 *job_of_current(void)
{
	return &jobs[current->pid % ARRAY_SIZE(jobs)];
}

static void name_device(struct sb_waker *waker, const char *name)
{
	waker->kind = SYSBEAUTY_BY_DEVICE;
	strscpy(waker->thread.comm, name, sizeof(waker->thread.comm));
}

static void name_softirq(struct sb_waker *waker, unsigned int softirq)
{
	if (softirq == TIMER_SOFTIRQ || softirq == HRTIMER_SOFTIRQ)
		waker->kind = SYSBEAUTY_BY_TIMER;
	else if (softirq == NET_RX_SOFTIRQ || softirq == NET_TX_SOFTIRQ)
		name_device(waker, "network");
	else if (softirq == BLOCK_SOFTIRQ)
		name_device(waker, "storage");
	else
		name_device(waker, "");
}

/* Fills in the zeroed @waker, for a wake-up that happens now and is no program's doing. */
void sb_name_interrupt_or_worker(struct sb_waker *waker)
{
	const struct interrupts *serving = this_cpu_ptr(&interrupts);
	u64 job = READ_ONCE(*job_of_current());

	if (in_hardirq() ? serving->is_in_timer : sb_is_firing_cpu_timers()) {
		waker->kind = SYSBEAUTY_BY_TIMER;
	} else if (in_hardirq()) {
		name_device(waker, serving->device ?: "");
	} else if (in_serving_softirq()) {
		name_softirq(waker, serving->softirq);
	} else if (current->flags & SB_PF_WORKER) {
		waker->kind = SYSBEAUTY_BY_WORKER;
		sb_name_thread(&waker->thread, current);
		if (current->flags & PF_WQ_WORKER && job >> 32 == current->pid)
			waker->job = job;
	} else {
		/* A thread is delivering packets that may be anyone's. */
		name_device(waker, "network");
	}
}

static void on_irq_handler_entry(void *unused, int irq, struct irqaction *action)
{
	this_cpu_write(interrupts.device, action->name);
}

static void on_irq_handler_exit(void *unused, int irq, struct irqaction *action, int ret)
{
	this_cpu_write(interrupts.device, NULL);
}

static void on_hrtimer_expire_entry(void *unused, struct hrtimer *timer, SB_HRTIMER_NOW now)
{
	if (in_hardirq())
		this_cpu_write(interrupts.is_in_timer, true);
}

static void on_hrtimer_expire_exit(void *unused, struct hrtimer *timer)
{
	this_cpu_write(interrupts.is_in_timer, false);
}

static void on_softirq_entry(void *unused, unsigned int softirq)
{
	this_cpu_write(interrupts.softirq, softirq);
}

static void on_workqueue_execute_start(void *unused, struct work_struct *work)
{
	if (in_task())
		WRITE_ONCE(*job_of_current(),
			   (u64)current->pid << 32 | (u32)sb_kernel_offset_of(work->func));
}

static void on_page_fault_user(void *unused, unsigned long address, struct pt_regs *regs,
			       unsigned long error_code)
{
	struct sb_watch *watch;

	sb_begin_probe();
	watch = sb_watch_of(sb_task_find(current));
	if (watch) {
		sb_flush_pending(watch, current);
		watch->phase = SB_PHASE_RUNNING;
		watch->is_in_call = false;
		watch->fault.address = address;
		watch->fault.ip = instruction_pointer(regs);
		watch->fault.has_slept = false;
	}
	sb_end_probe();
}

/* An exit comes before its entry, so that no CPU is left believing that it is in an interrupt. */
static struct sb_hook hooks[] = {
	SB_HOOK(irq_handler_exit),
	SB_HOOK(irq_handler_entry),
	SB_HOOK(hrtimer_expire_exit),
	SB_HOOK(hrtimer_expire_entry),
	SB_HOOK(softirq_entry),
	SB_HOOK(workqueue_execute_start),
	SB_HOOK(page_fault_user, .is_optional = true),
};

static struct sb_hook_set hook_set = { hooks };

int sb_watch_hooks_attach(void)
{
	return sb_attach_up_to(&hook_set, ARRAY_SIZE(hooks));
}

void sb_watch_hooks_detach(void)
{
	int cpu;

	static_branch_disable(&sb_is_watching);
	sb_detach_all(&hook_set);
	for_each_possible_cpu(cpu)
		per_cpu(interrupts, cpu) = (struct interrupts){};
	memset(jobs, 0, sizeof(jobs));
}
