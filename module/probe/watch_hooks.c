// SPDX-License-Identifier: GPL-2.0
/*
 * The probes that are attached only while an instance watches threads. They follow a thread in and
 * out of calls and page faults, and note which interrupt or job each CPU is serving.
 */
#include <linux/interrupt.h>
#include <trace/events/irq.h>
#include <trace/events/syscalls.h>
#include <trace/events/timer.h>
#include <trace/events/workqueue.h>

#include "base/arch.h"
#include "decode/common/common.h"
#include "hooks.h"
#include "symbols/kernel.h"
#include "watch.h"

#define JOB_BITS	10

struct interrupts {
	const char *device;	/* the name of the handler that is running, or NULL */
	bool is_in_timer;
	unsigned int softirq;	/* the last one to begin */
};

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

/* Returns 1 if data comes from @file because the thread has asked someone for it. */
static long may_bring_reply(struct sb_capture *cap, struct file *file, void *unused)
{
	const struct socket *socket = sb_socket_of(file);

	if (socket)
		return socket->sk && !sb_socket_serves(socket->sk);
	return S_ISFIFO(file_inode(file)->i_mode);
}

/*
 * Only the program knows which fd an epoll has found ready, but it mostly uses that fd next. If
 * that may have brought a reply, the wait was not idle, and this records the fd.
 */
static noinline void note_use_after_poll(struct sb_watch *watch, struct pt_regs *regs,
					 unsigned int id)
{
	struct sb_capture cap = {};
	unsigned long args[SB_NR_ARGS];

	if (sb_syscalls[id].row->args[0].type != &sb_fd)
		return;
	watch->has_polled = false;
	syscall_get_arguments(current, regs, args);
	if (sb_look_at_file(&cap, args[0], may_bring_reply, NULL) > 0)
		sb_record_moment(watch, SB_SLEEP, SYSBEAUTY_SLEEP_AFTER_POLL,
				 sb_wanting_sleeps(watch));
}

static noinline void enter(struct pt_regs *regs, int nr)
{
	struct sb_watch *watch;

	sb_begin_probe();
	watch = sb_review_watch();
	if (watch) {
		unsigned int id = sb_syscall_id(nr, sb_in_32bit_call(current));

		/* The watch can have begun between a call's exit and the return to user space. */
		watch->is_in_call = false;
		sb_flush_pending(watch, current);
		if (unlikely(watch->gap.start))
			sb_gap_ends(watch, sb_wanting_gaps(watch));
		watch->phase = SB_PHASE_RUNNING;
		watch->is_in_call = true;
		watch->is_on_path = sb_syscalls[id].flags & SB_FILE;
		if (unlikely(watch->has_polled))
			note_use_after_poll(watch, regs, id);
	}
	sb_end_probe();
}

/* Returns false for a thread that the pids and tids of every watching instance leave out. */
static __always_inline bool may_be_watched(void)
{
	u32 listing = sb_cached_listing();

	return listing & READ_ONCE(sb_needs.watching) || !sb_listing_is_known(listing);
}

static void on_sys_enter(void *unused, struct pt_regs *regs, long nr)
{
	if (may_be_watched())
		enter(regs, nr);
}

static __always_inline void record_last_sleep(struct sb_watch *watch, struct pt_regs *regs,
					      long ret)
{
	unsigned int id = sb_syscall_id(syscall_get_nr(current, regs), sb_in_32bit_call(current));
	u32 flags = sb_syscalls[id].flags;

	if (watch->is_pending)
		sb_record_sleep(watch, current, true);
	else
		sb_record_moment(watch, SB_SLEEP, 0, sb_wanting_sleeps(watch));
	watch->owes_context = false;
	watch->has_polled = flags & SB_ZERO_IS_TIMEOUT && ret > 0;
	if (unlikely(ret == -ERESTART_RESTARTBLOCK) && !(flags & SB_RESUMES))
		watch->resumed = id;
}

static noinline void leave(struct pt_regs *regs, long ret)
{
	struct sb_watch *watch;

	sb_begin_probe();
	watch = sb_watch_of(sb_task_find(current));
	if (watch) {
		if (watch->is_in_call && (watch->is_pending || watch->owes_context))
			record_last_sleep(watch, regs, ret);
		watch->phase = SB_PHASE_RUNNING;
		watch->is_in_call = false;
		if (unlikely(sb_wanting_gaps(watch)))
			sb_time_gap_from(&watch->gap, sb_scheduler_time());
	}
	sb_end_probe();
}

static void on_sys_exit(void *unused, struct pt_regs *regs, long ret)
{
	if (may_be_watched())
		leave(regs, ret);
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
	SB_HOOK(sys_exit),
	SB_HOOK(sys_enter, .runs_first = true),
};

static struct sb_hook_set hook_set = { hooks };

int sb_watch_hooks_attach(void)
{
	return sb_attach_up_to(&hook_set, ARRAY_SIZE(hooks));
}

void sb_watch_hooks_detach(void)
{
	int cpu;

	sb_detach_all(&hook_set);
	for_each_possible_cpu(cpu)
		per_cpu(interrupts, cpu) = (struct interrupts){};
	memset(jobs, 0, sizeof(jobs));
}
