/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions that take a call from its entry to the rings. This header is private to probe/,
 * and other layers use probe.h. Unless a comment says otherwise, each function needs preemption
 * off.
 */
#ifndef SB_CALL_H
#define SB_CALL_H

#include <linux/ktime.h>

#include "base/arch.h"
#include "base/cheap_clock.h"
#include "gate.h"
#include "reports/reports.h"
#include "syscalls/futexes.h"

/**
 * struct sb_call_ctx - the state of one call during one run of a probe
 * @cap: the facts that have been captured so far
 * @call: the call that @cap views, as a writable pointer
 * @masks: the call's instances. A stage removes those whose filters reject the call.
 * @task: the thread's state, or NULL if there was no memory for it
 * @regs: the thread's registers, or NULL if they no longer describe the caller or if the callers
 *   have already been captured
 * @end: the time at which the call returned
 * @unsure: the instances whose paths filter could not judge the call
 * @returning: at exit, the slots that may have output
 * @names_futexes: the call slept or woke a thread, so it is worth naming its futexes
 */
struct sb_call_ctx {
	struct sb_capture *cap;
	struct sb_call *call;
	struct sb_instance_masks *masks;
	struct sb_task *task;
	struct pt_regs *regs;
	u64 end;
	u32 unsure;
	u8 returning;
	bool names_futexes;
};

/*
 * Makes the facts that are added from now on private to @instance. If @instance is NULL, they
 * belong to all instances again.
 */
static inline void sb_set_fact_owner(struct sb_call_ctx *ctx, const struct sb_instance *instance)
{
	ctx->cap->view.only_for = instance && ctx->masks->is_shared ? instance->number + 1 : 0;
}

static __always_inline void sb_init_masks(struct sb_instance_masks *masks, u32 instances)
{
	*masks = (struct sb_instance_masks){
		.wanting = instances, .seen = instances, .lineless = ~READ_ONCE(sb_needs.lines),
		.is_shared = instances & (instances - 1),
	};
}

/* recorder.c */
void sb_recorder_write(const struct sb_task *task, const struct sb_call *call, const void *facts,
		       u32 size, u64 end);

/*
 * Writes a record to @instance's ring on this CPU. The records of one thread get strictly rising
 * end times even if the clock is coarse. @task may be NULL.
 */
static __always_inline void sb_write_in_order(struct sb_instance *instance, struct sb_task *task,
					      const struct sb_call *call, const void *facts,
					      u32 size, u64 end)
{
	struct sb_ring *ring = this_cpu_ptr(instance->buffer.rings);

	RCU_LOCKDEP_WARN(!irqs_disabled() && !__this_cpu_read(sb_probe_is_running),
			 "a sample could interrupt this write");
	if (unlikely(instance->is_recorder))
		sb_recorder_write(task, call, facts, size, end);
	else if (task)
		task->last_end = sb_ring_write(ring, call, facts, size,
					       max(end, task->last_end + 1));
	else
		sb_ring_write(ring, call, facts, size, end);
}

/*
 * Counts a finished call for @instance, and stores its record if it is to have a line. Both paths
 * of the exit end here, so work that every call needs belongs in this macro. As a function it
 * would cost the fast path several instructions, to keep its arguments across the first call.
 */
#define sb_commit_call(instance, task, call, facts, size, end, has_line)	\
do {										\
	sb_summary_count(&(instance)->summary, call, facts, size, end);		\
	if (likely(has_line))							\
		sb_write_in_order(instance, task, call, facts, size, end);	\
} while (0)

/*
 * Returns true if sb_deliver() may do more than one sb_commit_call(), for a call to which no
 * exit stage has added anything. Any flag of the call counts, including those yet to be defined.
 */
static __always_inline bool sb_needs_full_delivery(const struct sb_call *call,
						   const struct sb_instance_masks *masks)
{
	return call->flags || masks->is_shared || masks->deferred;
}

/* call.c. These four run in the traced task, and turn preemption off themselves. */
void sb_call_enter(struct pt_regs *regs, int nr);
void sb_call_exit(struct pt_regs *regs, int nr, long ret);
void sb_call_task_will_exec(void);
void sb_call_is_explained(const char *text);

/* call.c, after sb_begin_probe(). */
void sb_call_task_exits(void);

/* stages.c */
u16 sb_data_size_for(u32 instances);
void sb_count_untracked(u32 instances);
void sb_filter_by_resumed_call(struct sb_call_ctx *ctx);
void sb_filter_by_input(struct sb_call_ctx *ctx);
void sb_shrink_facts(struct sb_call_ctx *ctx, size_t most);
void sb_filter_by_launch(struct sb_call_ctx *ctx);
void sb_filter_by_outcome(struct sb_call_ctx *ctx);
void sb_add_user_addrs(struct sb_call_ctx *ctx);
void sb_deliver(struct sb_call_ctx *ctx);
void sb_remember_interruption(struct pt_regs *regs, struct sb_task *task,
			      const struct sb_call *call);
void sb_judge_unseen(struct sb_call_ctx *ctx);
/*
 * The last time that there was no room to track an io_uring operation. It says nothing about
 * system calls.
 */
extern u64 sb_last_lost_op;
u64 sb_duration_for(const struct sb_call_ctx *ctx, const struct sb_instance *instance);

/* sleeps.c */
void sb_tasks_switch(struct task_struct *prev, struct task_struct *next, unsigned int prev_state);
void sb_add_sleeps(struct sb_call_ctx *ctx);

/*
 * Sign-extends an error for a 32-bit program. Such a program sees only 32 bits of the result, and
 * sigreturn restores no more than those.
 */
static inline long sb_narrow_result(long ret, bool is_32bit)
{
	return is_32bit && IS_ERR_VALUE((long)(int)ret) ? (int)ret : ret;
}

/* The work of the probes on calls for the instances that select this one. */
static __always_inline void sb_probe_entry(struct pt_regs *regs, long nr)
{
	if (sb_may_be_watched(nr) && sb_cached_listing())
		sb_call_enter(regs, nr);
}

static __always_inline void sb_probe_exit(struct pt_regs *regs, long ret)
{
	int nr = syscall_get_nr(current, regs);

	if (sb_may_be_watched(nr) && sb_cached_listing())
		sb_call_exit(regs, nr, ret);
}

/* @task may be NULL, and may belong to any thread. */
static inline bool sb_has_open_call(const struct sb_task *task)
{
	return task && READ_ONCE(task->seq) & 1;
}

DECLARE_PER_CPU(pid_t, sb_last_with_backlog);

/* If this is false, so is sb_may_be_delivering_backlog(). */
static inline bool sb_has_delivered_backlog(void)
{
	return __this_cpu_read(sb_last_with_backlog) == current->pid;
}

/* wakers.c */
bool sb_name_waking_thread(struct sb_waker *waker);
void sb_task_wakes(struct task_struct *woken);
void sb_add_waker(struct sb_call_ctx *ctx);
void sb_add_futex_waker(struct sb_capture *cap, const struct sb_task *task);

/* packets.c */
struct sk_buff;
void sb_packet_sent(const struct sk_buff *skb);
void sb_packet_arrives(const struct sk_buff *skb);
void sb_packets_polled(void);
void sb_backlog_is_delivered(void);
void sb_packets_forget(void);
bool sb_is_delivering_own_packet(void);
bool sb_may_be_delivering_backlog(void);

/* waits.c */
bool sb_is_futex_wake(struct task_struct *woken);
void sb_remember_woken(const struct task_struct *woken);
void sb_add_wakeups(struct sb_call_ctx *ctx);
void sb_add_time_since_tracing(struct sb_call_ctx *ctx, bool even_if_none);

/* context.c */
void sb_add_context(struct sb_call_ctx *ctx);
void sb_add_oom_context(struct sb_capture *cap);

/* event.c */
void sb_event_signal(int sig, const kernel_siginfo_t *info, const struct k_sigaction *action);
void sb_event_task_exits(void);

#endif
