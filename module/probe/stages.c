// SPDX-License-Identifier: GPL-2.0
/*
 * The stages that a call goes through. call.c and uring.c decide their order. Each stage serves
 * all of the instances that still want the call.
 */
#include <linux/bitops.h>

#include "call.h"
#include "syscalls/gather.h"

static void reject(struct sb_call_ctx *ctx, const struct sb_instance *instance)
{
	ctx->masks->wanting &= ~sb_bit_of(instance);
}

/* Counts the call as unresolved for @instance. A call counts once, however much it lacks. */
static void count_unresolved(struct sb_call_ctx *ctx, struct sb_instance *instance, bool unjudged)
{
	sb_count_unresolved(&instance->losses, ctx->masks->unresolved & sb_bit_of(instance),
			    unjudged);
	ctx->masks->unresolved |= sb_bit_of(instance);
}

/* Returns the largest string_size among @instances. */
u16 sb_data_size_for(u32 instances)
{
	const struct sb_instance *instance;
	unsigned int size = 0;

	sb_for_each_instance(instance, instances)
		size = max(size, READ_ONCE(instance->string_size));
	return size;
}

void sb_count_untracked(u32 instances)
{
	struct sb_instance *instance;

	sb_for_each_instance(instance, instances)
		atomic64_inc(&instance->losses.untracked);
}

/*
 * Remembers @call as the one that a later restart_syscall will resume. If @call is itself a
 * restart_syscall, the original call stays remembered.
 */
void sb_remember_interruption(struct pt_regs *regs, struct sb_task *task,
			      const struct sb_call *call)
{
	if (!(sb_syscalls[call->id].flags & SB_RESUMES))
		task->interrupted = (struct sb_interrupted){
			current->restart_block.fn, instruction_pointer(regs),
			user_stack_pointer(regs), { call->args[0], call->args[1] }, call->id,
		};
}

/* For restart_syscall, keeps the instances that select either it or the call that it resumes. */
void sb_filter_by_resumed_call(struct sb_call_ctx *ctx)
{
	const struct sb_interrupted *interrupted = &ctx->task->interrupted;
	u32 selecting = READ_ONCE(sb_gates[ctx->call->id].selected);

	lockdep_assert_preemption_disabled();
	/*
	 * Check that the remembered call is the one being resumed. A signal handler may have
	 * turned its interruption into EINTR, and a different call may have been interrupted
	 * since.
	 */
	if (interrupted->fn == current->restart_block.fn &&
	    interrupted->ip == instruction_pointer(ctx->regs) &&
	    interrupted->sp == user_stack_pointer(ctx->regs) &&
	    !memcmp(interrupted->args, ctx->call->args, sizeof(interrupted->args))) {
		sb_capture_note(ctx->cap, SB_FACT_RESUMES, interrupted->id, "", 0);
		selecting |= READ_ONCE(sb_gates[interrupted->id].selected);
	}
	ctx->masks->wanting &= selecting;
	ctx->masks->seen &= selecting;
}

/*
 * For a call whose entry was not seen, works out whether its arguments can still be read, and
 * whether seccomp is the likely reason that the entry was missed.
 */
void sb_judge_unseen(struct sb_call_ctx *ctx)
{
	const struct sb_task *task = ctx->task;
	struct sb_call *call = ctx->call;
	u32 flags = sb_syscalls[call->id].flags;
	struct sb_instance *instance;
	struct sb_unseen unseen;
	bool has_traits = false;
	u64 changed_at = 0;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, ctx->masks->wanting) {
		changed_at = max(changed_at, READ_ONCE(instance->filter.changed_at));
		has_traits |= sb_filter_has_traits(&instance->filter);
	}
	unseen = sb_unseen_of(current, task, changed_at);

	if (flags & SB_SIGRETURNS || (flags & SB_EXECS && !call->ret)) {
		/* The call replaced the registers, so its arguments and its callers are gone. */
		call->flags |= SB_CALL_NO_ARGS;
		ctx->regs = NULL;
		sb_for_each_instance(instance, ctx->masks->wanting) {
			if (rcu_access_pointer(instance->filter.symbols)) {
				count_unresolved(ctx, instance, true);
				reject(ctx, instance);
			}
		}
	} else if (!task || !sb_task_is_open(task)) {
		/* A thread's name, user or cgroup can begin to pass the filters during a call. */
		u64 passed_at = !has_traits ? unseen.last_outside : task ? task->last_end : 0;

		sb_suspect_seccomp(call, ctx->regs, passed_at > unseen.traced_since);
	}
}

u64 sb_last_lost_op;

/*
 * Returns the least time that the call can have taken. If its entry was not seen, that depends on
 * when @instance began to trace.
 */
u64 sb_duration_for(const struct sb_call_ctx *ctx, const struct sb_instance *instance)
{
	u64 since;

	if (likely(!(ctx->call->flags & SB_CALL_UNSEEN)))
		return ctx->end - ctx->call->start;
	if (sb_may_have_begun_to_pass(&instance->filter, ctx->call))
		return 0;
	since = READ_ONCE(instance->filter.changed_at);
	if (sb_is_uring(ctx->call->id))
		since = max(since, READ_ONCE(sb_last_lost_op));
	return sb_unseen_duration(ctx->call, sb_unseen_of(current, ctx->task, since));
}

/* Applies the ops and target filters. */
void sb_filter_by_input(struct sb_call_ctx *ctx)
{
	const struct sb_instance *instance;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, ctx->masks->wanting)
		if (!sb_filter_arguments(&instance->filter, &ctx->cap->view))
			reject(ctx, instance);
}

static bool lost_files(const struct sb_call_ctx *ctx)
{
	return ctx->cap->call_flags & SB_CALL_FEW_FILES || ctx->masks->lacks_facts;
}

/*
 * Shrinks the facts to at most @most bytes. Each paths filter first judges the complete facts, and
 * its verdict is kept as a fact.
 */
void sb_shrink_facts(struct sb_call_ctx *ctx, size_t most)
{
	struct sb_verdict verdicts[SB_NR_INSTANCES];
	struct sb_capture *cap = ctx->cap;
	const struct sb_instance *instance;
	u32 judged = 0;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, READ_ONCE(ctx->masks->wanting)) {
		const struct sb_list *paths = rcu_dereference_sched(instance->filter.paths);

		if (!paths)
			continue;
		sb_set_fact_owner(ctx, instance);
		verdicts[instance->number] = sb_paths_judge(paths, &cap->view, lost_files(ctx));
		judged |= sb_bit_of(instance);
	}
	sb_capture_shrink(cap, most - hweight32(judged) * sb_fact_size(sizeof(*verdicts)));
	sb_for_each_instance(instance, judged) {
		sb_set_fact_owner(ctx, instance);
		sb_capture_note(cap, SB_FACT_VERDICT, 0, &verdicts[instance->number],
				sizeof(*verdicts));
	}
	sb_set_fact_owner(ctx, NULL);
}

/* Applies from_exec, which hides the failed execs with which a launcher searches PATH. */
void sb_filter_by_launch(struct sb_call_ctx *ctx)
{
	const struct sb_instance *instance;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, ctx->masks->wanting)
		if (sb_filter_awaits_exec(&instance->filter, current))
			reject(ctx, instance);
}

/* Applies the min_duration_us, errors and paths filters. */
void sb_filter_by_outcome(struct sb_call_ctx *ctx)
{
	struct sb_instance *instance;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, ctx->masks->wanting & READ_ONCE(sb_needs.at_exit)) {
		sb_set_fact_owner(ctx, instance);
		switch (sb_filter_outcome(&instance->filter, &ctx->cap->view,
					  sb_duration_for(ctx, instance), lost_files(ctx))) {
		case SB_FAILS:
			reject(ctx, instance);
			break;
		case SB_MAY_PASS:
			count_unresolved(ctx, instance, false);
			sb_capture_note(ctx->cap, SB_FACT_UNSURE, 0, "", 0);
			ctx->unsure |= sb_bit_of(instance);
			break;
		case SB_PASSES:
			break;
		}
	}
	sb_set_fact_owner(ctx, NULL);
}

/* Adds the callers and the names of futexes, and applies the symbols filter. */
void sb_add_user_addrs(struct sb_call_ctx *ctx)
{
	u32 instances = ctx->masks->wanting;
	struct sb_instance *instance;

	lockdep_assert_preemption_disabled();
	if (!ctx->names_futexes)
		instances &= READ_ONCE(sb_needs.at_exit);
	sb_for_each_instance(instance, instances) {
		bool has_line = !(ctx->masks->lineless & sb_bit_of(instance));
		const struct sb_wish wish = {
			.symbols = rcu_dereference_sched(instance->filter.symbols),
			.interpreters = sb_interpreters_of(&instance->filter),
			.frames = has_line ? READ_ONCE(instance->filter.frames) : 0,
			.name_futexes = has_line && ctx->names_futexes,
		};
		struct sb_finding finding;

		sb_set_fact_owner(ctx, instance);
		finding = sb_capture_user_addrs(ctx->cap, ctx->regs, &wish);
		if (finding.deferred)
			sb_defer(ctx->masks, instance, &wish);
		if (finding.unresolved)
			count_unresolved(ctx, instance, finding.unjudged);
		if (!finding.kept)
			reject(ctx, instance);
	}
	sb_set_fact_owner(ctx, NULL);
}

static void deliver_to(struct sb_instance *instance, struct sb_call_ctx *ctx, const void *facts,
		       u32 size)
{
	const struct sb_call *call = ctx->call;

	if (unlikely(call->flags & (SB_CALL_FEW_FILES | SB_CALL_CUT)))
		atomic64_inc(&instance->losses.cut);
	if (unlikely(sb_is_undecided(call))) {
		sb_write_in_order(instance, ctx->task, call, facts, size, ctx->end);
		sb_count_deferred(instance);
		return;
	}
	sb_commit_call(instance, ctx->task, call, facts, size, ctx->end,
		       !(call->flags & SB_CALL_NO_LINE));
	if (sb_syscalls[call->id].flags & SB_MAY_WAIT)
		sb_locks_count(instance->locks, ctx->cap, ctx->end);
}

/*
 * Gives the call to each instance's counters and ring, with only the facts that the instance asked
 * for. The fast path of the exit bypasses this. Any new work here must therefore either go into
 * sb_commit_call(), or have its condition in sb_needs_full_delivery().
 */
void sb_deliver(struct sb_call_ctx *ctx)
{
	u32 remaining = ctx->masks->wanting, size = ctx->cap->view.size;
	struct sb_view *view = &ctx->cap->view;
	const void *facts = view->facts;
	/* A note may have been left out for lack of room since the flags were last merged. */
	u16 flags = ctx->call->flags | (ctx->cap->call_flags & SB_CALL_CUT);
	struct sb_instance *instance;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, remaining) {
		ctx->call->flags = flags | sb_flags_for(instance, ctx->masks);
		if (unlikely(ctx->masks->is_shared)) {
			struct sb_fact_subset subset = sb_subset_for(instance, ctx->masks, view);
			void *copy = this_cpu_ptr(sb_subset_scratch);

			subset.is_unsure = ctx->unsure & sb_bit_of(instance);
			/*
			 * Divide what is left of the budget equally among the remaining instances.
			 */
			subset.mark = view->work +
				      (subset.mark - view->work) / (int)hweight32(remaining);
			remaining &= ~sb_bit_of(instance);
			size = sb_copy_subset(view, &subset, copy, &ctx->call->flags);
			facts = copy;
		}
		deliver_to(instance, ctx, facts, size);
	}
}
