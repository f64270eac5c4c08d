// SPDX-License-Identifier: GPL-2.0
/*
 * The probes for a system call's entry and exit. A call goes through these steps:
 *
 *   entry  filter by caller, read the registers, capture input, filter by input, open
 *   exit   capture output, filter by outcome, add wake-ups, sleeps and callers, deliver, close
 *
 * A call that never returns, or whose entry was not seen, goes through all of them in one probe. A
 * call is captured once, however many instances want it. Most steps are implemented in stages.c,
 * and exit_stages.h lists those of the exit.
 */
#include <linux/ktime.h>

#include "call.h"
#include "exit_stages.h"
#include "syscalls/gather.h"

static void record_at_once(struct pt_regs *regs, struct sb_task *task, u32 instances,
			   struct sb_call *call);

/*
 * Saves the facts in @task until the call's exit. If they do not all fit, some are dropped, but
 * the call is still traced.
 */
static void keep_facts(struct sb_capture *cap, struct sb_task *task)
{
	if (unlikely(!sb_task_keep_facts(task, cap->buffer, cap->view.size))) {
		sb_shrink_facts(&(struct sb_call_ctx){ cap, &task->call, &task->masks },
				SB_OWN_FACTS_MAX);
		sb_task_keep_facts(task, cap->buffer, cap->view.size);
	}
	task->call.flags |= cap->call_flags;
	task->work = cap->view.work;
}

/*
 * Runs the stages of the entry that most calls skip. Returns false if no instance needs the call
 * to be opened.
 */
static noinline bool filter_entry(struct pt_regs *regs, struct sb_capture *cap,
				  struct sb_task *task)
{
	struct sb_call_ctx ctx = { cap, &task->call, &task->masks, task, regs };
	u32 flags = sb_syscalls[task->call.id].flags;

	if (flags & SB_RESUMES)
		sb_filter_by_resumed_call(&ctx);
	sb_filter_by_input(&ctx);
	if (flags & SB_ADDRS_AT_ENTRY)
		sb_add_user_addrs(&ctx);
	if (!task->masks.wanting)
		sb_capture_rewind(cap, 0);
	return task->masks.seen;
}

/* Captures and saves the input in @slots. Returns false if no instance needs the call opened. */
static __always_inline bool capture_entry(struct pt_regs *regs, struct sb_task *task, u32 instances,
					  const struct sb_syscall *syscall, u8 slots,
					  bool is_filtered)
{
	struct sb_capture cap = SB_BEGIN_CAPTURE(&task->call, 0, SB_ENTRY_FACTS_MAX);

	if (unlikely(instances & READ_ONCE(sb_needs.data)))
		cap.data_size = sb_data_size_for(instances);
	task->returning = sb_gather_input(&cap, syscall->row, slots);
	task->missed = cap.missed;
	if (unlikely(is_filtered) && !filter_entry(regs, &cap, task))
		return false;
	if (cap.view.size || cap.call_flags)
		keep_facts(&cap, task);
	return true;
}

static __always_inline void open_call(struct pt_regs *regs, struct sb_task *task, u32 instances,
				      unsigned int id, int nr)
{
	const struct sb_syscall *syscall = &sb_syscalls[id];
	u32 flags = syscall->flags, by_arguments = instances & READ_ONCE(sb_needs.by_arguments);
	bool is_filtered = by_arguments | (flags & (SB_RESUMES | SB_ADDRS_AT_ENTRY));
	u8 slots = 0;

	sb_read_call(&task->call, current, regs, id, nr);
	sb_init_masks(&task->masks, instances);
	task->returning = 0;
	task->missed = 0;
	task->has_left_cpu = false;
	task->has_slept = false;
	task->facts_size = 0;
	task->nr_woken = 0;

	if (flags & SB_COUNTED_BY_FACTS || instances & ~task->masks.lineless || by_arguments)
		slots = sb_capturing_slots(syscall, &task->call);
	else
		task->masks.lacks_facts = syscall->capturing;
	if ((slots || is_filtered) &&
	    !capture_entry(regs, task, instances, syscall, slots, is_filtered))
		return;

	task->call.start = sb_cheap_time();
	sb_task_open(task);
}

/*
 * Handles the unusual entries: a thread's first call, a call that never returns, and a call that
 * begins while another is open. Returns the state in which to open the call, or NULL if it is not
 * to be opened.
 */
static noinline struct sb_task *prepare_entry(struct pt_regs *regs, struct sb_task *task,
					      u32 instances, unsigned int id, int nr)
{
	struct sb_call call;

	if (task && sb_task_is_open(task)) {
		/* A ptracer changed the number of the last call, and we missed its exit. */
		sb_count_untracked(READ_ONCE(task->masks.wanting));
		sb_task_close(task);
	}
	if (sb_syscalls[id].flags & SB_NEVER_RETURNS) {
		sb_read_call(&call, current, regs, id, nr);
		call.state = SB_NORETURN;
		call.ret = 0;
		record_at_once(regs, task, instances, &call);
		return NULL;
	}
	instances &= READ_ONCE(sb_gates[id].selected);
	if (task || !instances)
		return task;
	task = sb_task_create();
	if (!task) {
		/* The call will still get a line at its exit, as one whose entry was not seen. */
		sb_count_untracked(instances);
		sb_entry_was_lost();
	}
	return task;
}

static noinline void enter(struct pt_regs *regs, int nr, unsigned int id, u32 instances)
{
	struct sb_task *task;

	instances = sb_filter_caller(instances, id);
	if (unlikely(!instances))
		return;
	task = sb_task_find(current);
	if (unlikely(!task || sb_task_is_open(task) || sb_syscalls[id].flags & SB_NEVER_RETURNS))
		task = prepare_entry(regs, task, instances, id, nr);
	if (likely(task))
		open_call(regs, task, instances, id, nr);
}

void sb_call_enter(struct pt_regs *regs, int nr)
{
	unsigned int id = sb_syscall_id(nr, sb_in_32bit_call(current));
	u32 instances;

	/* sb_gates_update() waits only for probes that have preemption off, so this comes first. */
	sb_begin_probe();
	instances = READ_ONCE(sb_gates[id].entry);
	if (instances)
		enter(regs, nr, id, instances);
	sb_end_probe();
}

/* Copies the open call's facts back into the probe's buffer, so that more can be added. */
static void resume_capture(struct sb_capture *cap, const struct sb_task *task, u32 instances)
{
	memcpy(cap->buffer, task->facts, task->facts_size);
	cap->missed = task->missed;
	if (instances & READ_ONCE(sb_needs.data))
		cap->data_size = sb_data_size_for(instances);
}

/*
 * Retries the strings of an exec that could not be read at its entry. By now the kernel has
 * faulted them in, and it is about to destroy the memory that holds them.
 */
void sb_call_task_will_exec(void)
{
	struct sb_capture cap;
	struct sb_task *task;

	sb_begin_probe();
	task = sb_task_find(current);
	if (task && sb_task_is_open(task) && task->missed && READ_ONCE(task->masks.wanting)) {
		cap = (struct sb_capture)SB_BEGIN_CAPTURE(&task->call, task->facts_size,
							  SB_ENTRY_FACTS_MAX);
		resume_capture(&cap, task, 0);
		sb_gather_missed(&cap, sb_syscalls[task->call.id].row);
		/* Readers assume that an open call's facts do not change, so close it meanwhile. */
		sb_task_close(task);
		task->missed = cap.missed;
		keep_facts(&cap, task);
		sb_task_open(task);
	}
	sb_end_probe();
}

/*
 * Saves the kernel's explanation of what is wrong with the open call's netlink request. If there
 * are several, the last one wins, as it does in the kernel's reply. The room for the text was
 * reserved at entry, so a reader never sees the call's facts move.
 */
void sb_call_is_explained(const char *text)
{
	struct sb_fact *fact = NULL;
	struct sb_task *task;

	sb_begin_probe();
	task = sb_task_find(current);
	if (task && sb_task_is_open(task)) {
		struct sb_view view = SB_VIEW(&task->call, task->facts, task->facts_size);

		fact = (struct sb_fact *)sb_first_fact(&view, SB_FACT_EXTACK);
	}
	if (fact)
		fact->cut = strscpy(fact->data, text, fact->len) < 0;
	sb_end_probe();
}

/* from_exec applies only to an exec whose entry was seen. */
static void filter_by_launch(struct sb_call_ctx *ctx)
{
	if (!(ctx->call->flags & SB_CALL_UNSEEN))
		sb_filter_by_launch(ctx);
}

static void choose_environment(struct sb_call_ctx *ctx)
{
	const struct sb_instance *instance;

	sb_for_each_instance(instance, ctx->masks->wanting)
		ctx->cap->environment |= READ_ONCE(instance->environment);
}

static void capture_output(struct sb_call_ctx *ctx)
{
	if (ctx->call->state != SB_DONE)
		return;
	sb_gather_output(ctx->cap, sb_syscalls[ctx->call->id].row, ctx->returning);
	ctx->call->flags |= ctx->cap->call_flags;
}

static void add_wakeups(struct sb_call_ctx *ctx)
{
	if (ctx->call->state == SB_DONE)
		sb_add_wakeups(ctx);
}

/* sb_add_wakeups() has already done this for a futex call. */
static void add_time_since_tracing(struct sb_call_ctx *ctx)
{
	if (sb_futex_role_of(&ctx->cap->view) == SB_FUTEX_NONE)
		sb_add_time_since_tracing(ctx, false);
}

static void add_sleeps(struct sb_call_ctx *ctx)
{
	if (ctx->call->state == SB_DONE && ctx->masks->wanting & ~ctx->masks->lineless) {
		if (ctx->task->has_slept)
			sb_add_waker(ctx);
		sb_add_sleeps(ctx);
	}
}

static void add_user_addrs(struct sb_call_ctx *ctx)
{
	if (ctx->regs)
		sb_add_user_addrs(ctx);
}

static __always_inline void run_stage(struct sb_call_ctx *ctx, struct sb_exit_state *state,
				      bool is_due, void (*action)(struct sb_call_ctx *ctx))
{
	if (!is_due)
		return;
	action(ctx);
	state->at_exit &= ctx->masks->wanting;
	state->names_futexes = ctx->names_futexes;
}

#define RUN_STAGE(test, action)		run_stage(ctx, state, (test)(state), action)
#define TEST_STAGE(test, ...)		(is_due = is_due || (test)(&state))

/*
 * The slow path of the exit: runs the stages that are due, and delivers the call. Put new work
 * into SB_FOR_EACH_EXIT_STAGE() and not here, where the fast path would not know of it.
 */
static void record_outcome(struct sb_call_ctx *ctx, struct sb_exit_state *state)
{
	lockdep_assert_preemption_disabled();
	ctx->returning = state->returning;
	SB_FOR_EACH_EXIT_STAGE(RUN_STAGE);
	sb_deliver(ctx);
}

/* Returns true if record_outcome() would do nothing but commit @task's open call as it stands. */
static __always_inline bool is_complete(const struct sb_task *task, u32 instances, u64 end)
{
	const struct sb_exit_state state = sb_exit_state_of(task, instances, end);
	bool is_due = sb_needs_full_delivery(&task->call, &task->masks);

	SB_FOR_EACH_EXIT_STAGE(TEST_STAGE);
	return !is_due;
}

/* Records the open call by the slow path. @regs is NULL if the thread has died in the call. */
static noinline void record_open_call(struct pt_regs *regs, struct sb_task *task, u64 end)
{
	/* Work on copies, because readers can still see the open call and treat it as running. */
	struct sb_instance_masks masks = task->masks;
	struct sb_call call = task->call;
	struct sb_capture cap = SB_BEGIN_CAPTURE(&call, task->facts_size, SB_FACTS_MAX);
	struct sb_call_ctx ctx = { &cap, &call, &masks, task, regs, end };
	struct sb_exit_state state = sb_exit_state_of(task, masks.wanting, end);

	if (!masks.wanting)
		return;
	if (state.row_flags & SB_ADDRS_AT_ENTRY)
		ctx.regs = NULL;
	resume_capture(&cap, task, masks.wanting);
	/* Carry over some of the entry's work, so that both probes mostly fit in one budget. */
	cap.view.work = task->facts_size ? min_t(int, task->work, SB_UNTIL_ARGUMENTS) / 2 : 0;
	record_outcome(&ctx, &state);
}

static __always_inline void close_call(struct pt_regs *regs, struct sb_task *task, long ret)
{
	u32 instances = READ_ONCE(task->masks.wanting);
	struct sb_call *call = &task->call;

	if (likely(instances)) {
		u64 end = max(sb_cheap_time(), call->start);

		call->ret = sb_narrow_result(ret, call->is_32bit);
		call->state = SB_DONE;
		if (is_complete(task, instances, end)) {
			struct sb_instance *instance = sb_instances[__ffs(instances)];

			sb_commit_call(instance, task, call, task->facts, task->facts_size, end,
				       !(instances & task->masks.lineless));
		} else {
			record_open_call(regs, task, end);
		}
		if (unlikely(ret == -ERESTART_RESTARTBLOCK))
			sb_remember_interruption(regs, task, call);
	}
	/* Close it last, so that a reader finds the call either open or in the ring. */
	sb_task_close(task);
}

/*
 * Records a call at its exit, for the instances that select it but did not see its entry. The same
 * call may be open for other instances.
 */
static noinline void record_unseen(struct pt_regs *regs, struct sb_task *task, unsigned int id,
				   long ret)
{
	bool is_32bit = id >= SB_IDS_PER_ABI, is_open = task && sb_task_is_open(task);
	int nr = syscall_get_nr(current, regs);
	struct sb_call call;
	u32 instances;

	if (nr == -1 && (is_open ? sb_syscalls[task->call.id].flags & SB_SIGRETURNS :
				   sb_can_be_sigreturn(ret)))
		id = sb_syscall_named("rt_sigreturn", is_32bit);
	instances = READ_ONCE(sb_gates[id].selected);
	if (is_open)
		instances &= ~READ_ONCE(task->masks.seen);
	instances = sb_filter_caller(instances, id);
	if (!instances || (sb_syscalls[id].flags & SB_FORKS && !ret))
		return;
	task = task ?: sb_task_create();
	sb_read_call(&call, current, regs, id, nr);
	call.state = SB_DONE;
	call.ret = sb_narrow_result(ret, is_32bit);
	call.flags = SB_CALL_UNSEEN;
	record_at_once(regs, task, instances, &call);
	if (task && ret == -ERESTART_RESTARTBLOCK)
		sb_remember_interruption(regs, task, &call);
}

static noinline void leave(struct pt_regs *regs, long ret, unsigned int id, u32 watching)
{
	struct sb_task *task = sb_task_find(current);

	if (likely(task && sb_task_is_open(task))) {
		if (unlikely(watching & ~READ_ONCE(task->masks.seen)))
			record_unseen(regs, task, id, ret);
		close_call(regs, task, ret);
	} else {
		record_unseen(regs, task, id, ret);
	}
}

void sb_call_exit(struct pt_regs *regs, int nr, long ret)
{
	unsigned int id = sb_syscall_id(nr, sb_in_32bit_call(current));
	u32 watching;

	sb_begin_probe();
	watching = READ_ONCE(sb_gates[id].exit);
	if (watching)
		leave(regs, ret, id, watching);
	sb_end_probe();
}

/*
 * Runs the stages of both entry and exit, for a call that never returns or whose entry was not
 * seen. @task may be NULL.
 */
static void record_at_once(struct pt_regs *regs, struct sb_task *task, u32 instances,
			   struct sb_call *call)
{
	struct sb_capture cap = SB_BEGIN_CAPTURE(call, 0, SB_FACTS_MAX);
	const struct sb_syscall *syscall = &sb_syscalls[call->id];
	struct sb_instance_masks masks;
	struct sb_call_ctx ctx = { &cap, call, &masks, task, regs };
	struct sb_exit_state state = { .call = call, .row_flags = syscall->flags };

	call->start = ktime_get_ns();
	ctx.end = call->start;
	sb_init_masks(&masks, instances);
	if (call->flags & SB_CALL_UNSEEN)
		sb_judge_unseen(&ctx);

	cap.data_size = sb_data_size_for(instances);
	if (!(call->flags & SB_CALL_NO_ARGS))
		state.returning = sb_gather_input(&cap, syscall->row, syscall->capturing);
	cap.missed = 0;
	sb_filter_by_input(&ctx);
	if (!masks.wanting)
		return;
	call->flags |= cap.call_flags;
	state.at_exit = masks.wanting & READ_ONCE(sb_needs.at_exit);
	record_outcome(&ctx, &state);
}

/* Frees the state of the current thread, which is exiting, and records any call that is open. */
void sb_call_task_exits(void)
{
	struct sb_task *task = sb_task_find(current);

	lockdep_assert_preemption_disabled();
	if (!task)
		return;
	/* A thread can die inside a call, as it does in reboot() or after an oops. */
	if (sb_task_is_open(task)) {
		task->call.state = SB_NORETURN;
		record_open_call(NULL, task, sb_time_for(&task->call));
	}
	sb_task_destroy(task);
}
