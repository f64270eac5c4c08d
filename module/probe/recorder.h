/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The recorder
 *
 * There is one history, which all instances share. While any enabled instance has keep_us,
 * overdue_us or overdue_request_us, the module runs an instance of its own, called the recorder.
 * It watches every thread, and its records go into the history in place of a ring.
 *
 * The recorder selects only the calls whose arguments have to be read at their entry. Every other
 * call is timed by history_calls.c, and is never opened.
 *
 * recorder.c starts and stops it. overdue.c tells instances of calls and gaps that last long, and
 * requests.c of requests. This header is private to probe/.
 */
#ifndef SB_RECORDER_H
#define SB_RECORDER_H

#include "counters/tallies.h"
#include "history/history.h"
#include "watch.h"

/* What the history does with a call. These share a word with its id and SB_CALL_TAKES_DETOUR. */
enum sb_treatment {
	SB_IS_SELECTED = BIT(17),	/* the ordinary probes record it */
	SB_USES_FD = BIT(18),
	SB_READS = BIT(19),
	SB_WRITES = BIT(20),
	SB_CLOSES = BIT(21),
	SB_TAKES_PATH = BIT(22),
};

extern u32 sb_treatments[SB_NR_IDS];

/* It is valid while sb_needs.history is not 0. */
extern struct sb_instance *sb_recorder;

/* While this is on, the probes on calls go through history_calls.c first. */
DECLARE_STATIC_KEY_FALSE(sb_keeps_history);

/**
 * struct sb_steady - all that the fast path needs, for the thread on one CPU
 * @watch: that of current, if only the recorder watches it and nothing has happened to it since its
 *   last probe; otherwise NULL. A switch, a tick and a change of settings each clear it.
 * @history: the thread's
 * @tallies: the recorder's, for this CPU
 */
struct sb_steady {
	struct sb_watch *watch;
	struct sb_history *history;
	struct sb_tallies *tallies;
};

DECLARE_PER_CPU(struct sb_steady, sb_steady);

static __always_inline void sb_unsettle(void)
{
	__this_cpu_write(sb_steady.watch, NULL);
}

/* Returns the history of the thread that has @watch, or NULL. */
static __always_inline struct sb_history *sb_history_of(const struct sb_watch *watch)
{
	return READ_ONCE(sb_needs.history) ? rcu_dereference_sched(watch->history) : NULL;
}

/* The same for the thread that has @task, which may be NULL. */
static inline struct sb_history *sb_history_of_task(const struct sb_task *task)
{
	const struct sb_watch *watch = sb_watch_of(task);

	return watch ? sb_history_of(watch) : NULL;
}

/* Lets the next probes of the thread that has @watch, and this CPU, take the fast path. */
static __always_inline void sb_settle_watch(struct sb_watch *watch, struct sb_history *history)
{
	if (READ_ONCE(sb_needs.watching) != READ_ONCE(sb_needs.history) || watch->is_pending ||
	    watch->owes_context || watch->gap.start)
		return;
	__this_cpu_write(sb_steady.history, history);
	__this_cpu_write(sb_steady.watch, watch);
}

/* Returns when the call or the gap that the thread is in began. */
static inline u64 sb_stretch_start(const struct sb_history *history)
{
	return max(READ_ONCE(history->entered_at), READ_ONCE(history->returned_at));
}

/* recorder.c */
void sb_unsettle_watches(void);

/* history_calls.c */
void sb_history_call_enters(struct pt_regs *regs, long nr);
void sb_history_call_exits(struct pt_regs *regs, long ret);
void sb_history_enter(struct sb_watch *watch, struct sb_history *history, struct pt_regs *regs,
		      unsigned int id);
void sb_history_leave(struct sb_watch *watch, struct sb_history *history, struct pt_regs *regs,
		      long ret, bool has_slept);
bool sb_history_takes_sleep(struct sb_watch *watch);
bool sb_history_takes_preemption(struct sb_watch *watch);

/* overdue.c */
void sb_overdue_update(void);
void sb_tell_of_end(const struct sb_watch *watch, u32 instances, enum sysbeauty_overdue_kind kind,
		    u64 since, u64 now);
u32 sb_finding_overdue(u32 instances, enum sysbeauty_overdue_kind kind, u64 duration);

/* requests.c */
#define SB_NR_REQUESTS	4096

/* A request that some instances have yet to be told of. */
struct sb_due_request {
	u64 since;
	pid_t tid;
	u32 instances;
};

void sb_requests_forget(void);
void sb_request_take_call(const struct sb_watch *watch, const struct sb_history *history,
			  long ret, u64 now);
bool sb_request_is_due(unsigned int index, u64 now, struct sb_due_request *due);

#endif
