// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which instances watch a thread. That is worked out for all threads when a setting
 * changes, for a new thread at its birth, and by a thread itself at each of its calls.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "base/arch.h"
#include "recorder.h"

/*
 * Serialises changes to who watches a thread, and orders them against the thread's exit. It is
 * never taken in an interrupt.
 */
static DEFINE_RAW_SPINLOCK(watch_lock);
static bool is_attached;

/* What a thread may need in order to be watched. It cannot be allocated under the lock. */
struct memory {
	void *task;
	void *watch;
	void *history;
};

/* Returns those of @instances whose filters on threads let @thread pass. */
u32 sb_instances_passing(u32 instances, struct task_struct *thread)
{
	const struct sb_instance *instance;

	sb_for_each_instance(instance, instances)
		if (!sb_filter_lists(&instance->filter, thread))
			instances &= ~sb_bit_of(instance);
	return sb_test_thread(instances, thread, SB_ID_PAUSED);
}

static u32 instances_for(struct task_struct *thread)
{
	return thread->flags & SB_PF_WORKER ? 0 :
	       sb_instances_passing(READ_ONCE(sb_needs.watching), thread);
}

static void begin_watching(struct sb_watch *watch, struct task_struct *thread, u64 now)
{
	struct pt_regs regs;

	sb_free_gap_samples(&watch->gap);
	memset(watch, 0, offsetof(struct sb_watch, rcu));
	*(struct sb_fact *)watch->fact = (struct sb_fact){
		.len = sizeof(watch->off_cpu), .kind = SB_FACT_OFF_CPU, .slot = SB_NOTES,
	};
	watch->off_cpu.ran_since = now;
	watch->left_at = now;
	/* The registers of a running thread may be stale, so its next probe finds this out. */
	watch->is_in_call = thread == current ||
			    (!sb_is_on_cpu(thread) && !sb_is_frozen_by_cgroup(thread) &&
			     sb_copy_registers(thread, &regs) &&
			     syscall_get_nr(thread, &regs) >= 0);
}

/* Gives the thread a history if the recorder is among @instances. Returns those that can watch. */
static u32 add_history(struct sb_watch *watch, struct task_struct *thread, u32 instances,
		       struct memory *memory, u64 now)
{
	u32 recorder = instances & READ_ONCE(sb_needs.history);
	struct sb_history *history = memory->history;

	if (!recorder || rcu_access_pointer(watch->history))
		return instances;
	if (!history) {
		sb_count_untracked(recorder);
		return instances & ~recorder;
	}
	memory->history = NULL;
	sb_history_begin(history, thread, now);
	rcu_assign_pointer(watch->history, history);
	return instances;
}

static void add_instances(struct sb_watch *watch, struct task_struct *thread, u32 instances,
			  struct memory *memory)
{
	u64 now = sb_cheap_time();
	const struct sb_instance *instance;

	instances = add_history(watch, thread, instances, memory, now);
	if (!watch->instances)
		begin_watching(watch, thread, now);
	sb_for_each_instance(instance, instances & ~watch->instances)
		watch->since[instance->number] = now;
	if (!watch->gap.start && !watch->is_in_call && instances & sb_needs.gaps)
		sb_time_gap_from(&watch->gap, now);
	/* The scheduler's probes must find it complete; pairs with sb_watch_of(). */
	smp_store_release(&watch->instances, instances);
}

/*
 * Makes @instances the watchers of @thread, and takes from @memory what that needs. Returns the
 * watch, or NULL if there is none.
 */
static struct sb_watch *set_instances(struct task_struct *thread, u32 instances,
				      struct memory *memory)
{
	struct sb_watch *watch = NULL;
	struct sb_task *task;

	raw_spin_lock(&watch_lock);
	if (thread->flags & PF_EXITING)
		goto out;
	task = instances ? sb_task_find_or_add(thread, &memory->task) : sb_task_find(thread);
	watch = task ? rcu_dereference_sched(task->watch) : NULL;
	if (!watch && task && instances && memory->watch) {
		swap(watch, memory->watch);
		memset(watch, 0, sizeof(*watch));
		rcu_assign_pointer(task->watch, watch);
		atomic_long_inc(&sb_nr_watches);
	}
	if (watch && instances)
		add_instances(watch, thread, instances, memory);
	else if (watch)
		WRITE_ONCE(watch->instances, 0);
	else
		sb_count_untracked(instances);
out:
	raw_spin_unlock(&watch_lock);
	return watch && READ_ONCE(watch->instances) ? watch : NULL;
}

static noinline struct sb_watch *set_in_probe(struct task_struct *thread, u32 instances)
{
	const struct sb_task *task = sb_task_find(thread);
	struct sb_watch *watch = task ? rcu_dereference_sched(task->watch) : NULL;
	bool lacks_history = instances & READ_ONCE(sb_needs.history) &&
			     !(watch && rcu_access_pointer(watch->history));
	struct memory memory = {
		.task = instances && !task ? sb_reserve_take(SB_TASK_SIZE) : NULL,
		.watch = instances && !watch ? sb_reserve_take(SB_WATCH_SIZE) : NULL,
		.history = lacks_history ? sb_reserve_take(SB_HISTORY_SIZE) : NULL,
	};

	watch = set_instances(thread, instances, &memory);
	sb_reserve_return(memory.history);
	sb_reserve_return(memory.task);
	sb_reserve_return(memory.watch);
	return watch;
}

/* Ends the account of current for @instances. */
static void take_leave(struct sb_watch *watch, u32 instances, u32 flags)
{
	sb_flush_pending(watch, current);
	if (!watch->is_in_call)
		sb_gap_ends(watch, instances & sb_wanting_gaps(watch));
	sb_record_moment(watch, SB_SAMPLE, SYSBEAUTY_SLEEP_LAST | flags,
			 instances & sb_wanting_sleeps(watch));
}

/* The slow path of sb_review_watch(). @watch is that of current, or NULL. */
struct sb_watch *sb_refilter_current(struct sb_watch *watch)
{
	u32 instances = sb_filter_caller(READ_ONCE(sb_needs.watching), SB_ID_PAUSED);
	unsigned long flags;

	if (instances == (watch ? READ_ONCE(watch->instances) : 0))
		return watch;
	if (watch && watch->instances & ~instances)
		take_leave(watch, watch->instances & ~instances, 0);
	watch = set_in_probe(current, instances);
	if (!watch)
		return NULL;
	watch->phase = SB_PHASE_RUNNING;
	local_irq_save(flags);
	sb_keep_ticking(sb_cheap_time());
	local_irq_restore(flags);
	return watch;
}

/* Begins the account of a thread that has not run yet. It waits for a CPU from now on. */
void sb_watch_child(struct task_struct *child)
{
	u32 instances = instances_for(child);
	struct sb_watch *watch = instances ? set_in_probe(child, instances) : NULL;

	if (!watch)
		return;
	watch->phase = SB_PHASE_ASLEEP;
	watch->is_in_call = false;
	watch->gap.start = 0;
	watch->off_cpu.flags = SYSBEAUTY_SLEEP_BIRTH;
	watch->wakeup.at = watch->left_at;
	watch->wakeup.by.kind = current->flags & SB_PF_WORKER ? SYSBEAUTY_BY_WORKER :
								SYSBEAUTY_BY_THREAD;
	sb_name_thread(&watch->wakeup.by.thread, current);
	local_irq_disable();
	sb_list_waiter(watch, child, watch->left_at);
	local_irq_enable();
}

/* An exec can give current another name, and the tid of its main thread. */
void sb_watch_execs(pid_t old_tid)
{
	struct sb_watch *watch = sb_watch_of(sb_task_find(current));
	const struct sb_instance *instance;

	if (watch && old_tid != current->pid) {
		/* What has not been recorded yet will be recorded under the new tid. */
		sb_for_each_instance(instance, watch->instances & READ_ONCE(sb_needs.watching))
			watch->since[instance->number] = watch->off_cpu.ran_since;
	}
	sb_review_watch();
}

static void free_watch(struct rcu_head *rcu)
{
	struct sb_watch *watch = container_of(rcu, struct sb_watch, rcu);

	sb_free_gap_samples(&watch->gap);
	kfree(watch);
	atomic_long_dec(&sb_nr_watches);
}

static void remove_history(struct sb_watch *watch)
{
	struct sb_history *history = unrcu_pointer(xchg(&watch->history, RCU_INITIALIZER(NULL)));

	if (history) {
		sb_store_leave(history);
		kfree_rcu(history, rcu);
	}
}

static void remove_watch(struct sb_task *task)
{
	struct sb_watch *watch = unrcu_pointer(xchg(&task->watch, RCU_INITIALIZER(NULL)));

	if (watch) {
		remove_history(watch);
		call_rcu(&watch->rcu, free_watch);
	}
}

/* Ends the account of current, which is exiting. */
void sb_watch_exits(void)
{
	struct sb_watch *watch;

	/* Whoever takes the lock after this sees PF_EXITING, and gives current no new state. */
	if (READ_ONCE(sb_needs.watching)) {
		raw_spin_lock(&watch_lock);
		raw_spin_unlock(&watch_lock);
	}
	watch = sb_watch_of(sb_task_find(current));
	if (watch)
		take_leave(watch, U32_MAX,
			   current->flags & PF_SIGNALED ? SYSBEAUTY_SLEEP_KILLED : 0);
}

/* Frees the watch of current, once its history has got the record of its exit. */
void sb_watch_is_over(void)
{
	struct sb_task *task = sb_task_find(current);

	sb_unsettle();
	if (task)
		remove_watch(task);
}

static void review_thread(struct task_struct *thread, struct memory *memory)
{
	struct sb_watch *watch = set_instances(thread, instances_for(thread), memory);

	if (watch && sb_state_of(thread) == TASK_RUNNING) {
		local_irq_disable();
		sb_list_waiter(watch, thread, sb_cheap_time());
		local_irq_enable();
	}
}

static void review_all_threads(void)
{
	const gfp_t gfp = GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN;
	struct memory memory = {};
	struct task_struct *thread;
	struct pid *pid;
	int tid = 0;

	do {
		memory.task = memory.task ?: kmalloc(SB_TASK_SIZE, gfp);
		memory.watch = memory.watch ?: kmalloc(SB_WATCH_SIZE, gfp);
		if (sb_needs.history && !memory.history)
			memory.history = kmalloc(SB_HISTORY_SIZE, gfp);
		rcu_read_lock();
		pid = sb_next_pid(tid + 1);
		tid = pid_nr(pid);
		thread = pid_task(pid, PIDTYPE_PID);
		preempt_disable();
		if (thread)
			review_thread(thread, &memory);
		preempt_enable();
		rcu_read_unlock();
		cond_resched();
	} while (pid);
	kfree(memory.task);
	kfree(memory.watch);
	kfree(memory.history);
}

/* An exec can hide a thread from the walk through the pids, so this goes through our own table. */
static void drop_former_watchers(struct sb_task *task, void *unused)
{
	struct sb_watch *watch = rcu_dereference(task->watch);

	if (!watch)
		return;
	raw_spin_lock(&watch_lock);
	WRITE_ONCE(watch->instances, watch->instances & sb_needs.watching);
	raw_spin_unlock(&watch_lock);
	if (!sb_needs.history)
		remove_history(watch);
	if (!sb_needs.watching)
		remove_watch(task);
}

/**
 * sb_watches_update() - make the watches agree with the settings
 *
 * Call it after sb_gates_update(), when no probe goes by earlier settings any more.
 * If the probes cannot be attached, the watching instances count that as a loss.
 */
void sb_watches_update(void)
{
	sb_assert_settings_locked();
	if (!sb_needs.watching && !is_attached)
		return;
	sb_unsettle_watches();
	sb_tasks_visit(drop_former_watchers, NULL);
	is_attached = sb_needs.watching;
	if (!is_attached) {
		sb_watch_hooks_detach();
		sb_ticks_stop();
	} else if (sb_watch_hooks_attach()) {
		pr_err("cannot attach the probes for sleeps and gaps\n");
		sb_count_untracked(sb_needs.watching);
	} else {
		sb_ticks_start();
		review_all_threads();
		sb_tick_everywhere();
	}
}
