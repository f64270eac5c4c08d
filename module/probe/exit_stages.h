/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The stages of a call's exit
 *
 * This header has the one list of all that may be done to a call between its return and its
 * delivery. Each entry pairs a test with the action that the test guards. call.c has the
 * actions, and expands the list twice. The fast path is taken only if every test is false, and
 * the slow path runs the action of each test that is true. So the fast path cannot skip a stage
 * that the slow path would have run, and a stage that has no test does not compile.
 *
 * A test returns true if its action may have work to do. The action can still find that it
 * has none. Every traced call pays for every test, so a test should be a load or two.
 */
#ifndef SB_EXIT_STAGES_H
#define SB_EXIT_STAGES_H

#include "call.h"

#define SB_FOR_EACH_EXIT_STAGE(stage)					\
do {									\
	stage(sb_exit_is_exec, filter_by_launch);			\
	stage(sb_exit_is_exec, choose_environment);			\
	stage(sb_exit_has_output, capture_output);			\
	stage(sb_exit_is_filtered, sb_filter_by_outcome);		\
	stage(sb_exit_may_have_wakeups, add_wakeups);			\
	stage(sb_exit_is_unseen, add_time_since_tracing);		\
	stage(sb_exit_slept_or_is_long, add_sleeps);			\
	stage(sb_exit_may_need_context, sb_add_context);		\
	stage(sb_exit_wants_user_addrs, add_user_addrs);		\
} while (0)

/**
 * struct sb_exit_state - all that the tests may look at
 * @call: the call, with its result
 * @open: the thread's state if the call is open there, or NULL if the call never was
 * @duration: how long the call has taken, if it is open
 * @row_flags: the flags of the call's row
 * @at_exit: the instances that still want the call, and that are in sb_needs.at_exit
 * @returning: the slots that may have output
 * @names_futexes: as in struct sb_call_ctx
 */
struct sb_exit_state {
	const struct sb_call *call;
	const struct sb_task *open;
	u64 duration;
	u32 row_flags;
	u32 at_exit;
	u8 returning;
	bool names_futexes;
};

/* Returns the state of @task's open call, before any stage has run. @wanting are its instances. */
static __always_inline struct sb_exit_state sb_exit_state_of(const struct sb_task *task,
							     u32 wanting, u64 end)
{
	return (struct sb_exit_state){
		.call = &task->call,
		.open = task,
		.duration = end - task->call.start,
		.row_flags = sb_syscalls[task->call.id].flags,
		.at_exit = wanting & READ_ONCE(sb_needs.at_exit),
		.returning = task->returning,
	};
}

static __always_inline bool sb_exit_is_exec(const struct sb_exit_state *state)
{
	return state->row_flags & SB_EXECS;
}

static __always_inline bool sb_exit_has_output(const struct sb_exit_state *state)
{
	return state->returning || (state->open && state->open->missed);
}

static __always_inline bool sb_exit_is_filtered(const struct sb_exit_state *state)
{
	return state->at_exit;
}

/* A futex wake that found no waiter is very common, and has nothing to add. */
static __always_inline bool sb_exit_may_have_wakeups(const struct sb_exit_state *state)
{
	return state->row_flags & SB_MAY_WAIT &&
	       (sb_futex_role(state->row_flags, state->call->args[1]) != SB_FUTEX_WAKES ||
		state->call->ret > 0 || (state->open && state->open->nr_woken));
}

static __always_inline bool sb_exit_is_unseen(const struct sb_exit_state *state)
{
	return state->call->flags & SB_CALL_UNSEEN;
}

static __always_inline bool sb_exit_slept_or_is_long(const struct sb_exit_state *state)
{
	return state->open && (state->open->has_slept || state->duration >= SB_LONG_CALL_NS);
}

static __always_inline bool sb_exit_may_need_context(const struct sb_exit_state *state)
{
	return state->at_exit && sb_failed(state->call);
}

static __always_inline bool sb_exit_wants_user_addrs(const struct sb_exit_state *state)
{
	return state->at_exit || state->names_futexes;
}

#endif
