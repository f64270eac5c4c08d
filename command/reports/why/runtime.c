// SPDX-License-Identifier: GPL-2.0
/* Waits that a language's runtime knows more about than the kernel does. */
#include "model/kinds.h"
#include "survey.h"

static bool has_event_in(const struct why_thread *thread, enum wait_family family)
{
	return call_of(thread) && wait_family_of(effective_call(call_of(thread))) == family;
}

/*
 * Returns true if the process is worth asking about. The look at the whole machine has no callers,
 * but there only deadlocks matter, and those need two threads that wait for locks.
 */
static bool may_have_runtime(struct survey *survey, const struct why_process *process)
{
	const struct why_thread *thread;
	size_t nr_on_futexes = 0;

	for_each_pointer(thread, process->threads) {
		if (language_of(snapshot_callers(survey->snapshot, thread->event)))
			return true;
		nr_on_futexes += has_event_in(thread, WAITS_ON_FUTEX);
	}
	/* A thread that is running has no callers either. */
	if (process->lists_tasks && main_thread(process)->status->state == 'R')
		return true;
	return survey->pass == PASS_MACHINE && nr_on_futexes >= 2;
}

static void apply_account(struct survey *survey, struct why_thread *thread, struct account *account)
{
	struct event *event = thread->event;
	struct stack *native = snapshot_callers(survey->snapshot, event);

	thread->account = account;
	if (account->name)
		rename_thread(&thread->id, account->name);
	if (!event)
		return;
	event->thread = thread->id;
	if (account->stack) {
		event->stack = stack_with_own(native, account->stack, false);
		stack_unref(native);
	}
	if (account->has_lock && has_event_in(thread, WAITS_ON_FUTEX))
		event->call.lock = &account->lock;
}

/* Gives the threads of @process, which have their events, what its runtime says of them. */
void attach_accounts(struct survey *survey, struct why_process *process)
{
	struct json_object *threads;
	const char *text;

	if (process->has_accounts)
		return;
	process->has_accounts = true;
	if (!may_have_runtime(survey, process))
		return;
	text = fact_pointer(survey->snapshot,
			    process->lists_tasks ? FACT_RUNTIME_AND_TASKS : FACT_RUNTIME,
			    .pid = process->pid);
	process->runtime = json_parse_object(text ?: "");
	process->language = json_amount(process->runtime, "language") % NR_LANGUAGES;
	process->lack = text_in_answer(json_at(process->runtime, "lack"));
	threads = json_at(process->runtime, "threads");
	for (size_t i = 0; i < json_length(threads); i++) {
		struct json_object *each = json_element(threads, i);
		struct why_thread *thread = sibling_in(process, (pid_t)json_number(each, "tid"));

		/* A thread has a state in each of Python's interpreters that it has run in. */
		if (thread && !thread->account &&
		    (json_length(json_at(each, "frames")) || json_has(each, "name") ||
		     json_has(each, "lock")))
			apply_account(survey, thread, account_in(each, process->language));
	}
}

/*
 * Threads are read one after another, so a busy lock's owner may by now be waiting for it again.
 * Only a lock that is not reentrant could make a thread wait for itself, and these all are.
 */
static bool waits_for_same_lock(const struct why_thread *a, const struct why_thread *b)
{
	return a->account && a->account->lock.kind == b->account->lock.kind &&
	       a->account->lock.address == b->account->lock.address;
}

/*
 * Returns the thread's wait as its runtime describes it: a timed sleep, or a lock whose owner is
 * known. Returns NULL for any other wait.
 */
struct why_wait *wait_in_runtime(struct survey *survey, struct why_thread *thread)
{
	const struct account *account = thread->account;
	const struct runtime_lock *lock;
	struct why_thread *owner;
	struct why_wait *wait;
	enum state kind;

	if (!account || !account->has_lock)
		return NULL;
	lock = &account->lock;
	owner = sibling_in(thread->process, account->owner);
	if (lock->kind == SYSBEAUTY_LOCK_SLEEP)
		return remarked_wait(survey, ON_TIMER, "sleeps until a time");
	if (!account->absent_owner && (!owner || waits_for_same_lock(owner, thread)))
		return NULL;
	kind = state_of_lock(lock_kind_names[lock->kind]);
	wait = new_wait(survey, kind, lead_of_holder(kind));
	wait->lock = kind == ON_THREAD ? g_strdup("join") : runtime_lock_text(lock);
	wait->what = kind == ON_THREAD ? NULL : g_strdup(wait->lock);
	if (account->absent_owner) {
		wait->remark = g_strdup_printf("waits for %s, held by %s, which has exited",
					       wait->lock, account->absent_owner);
		return wait;
	}
	if (kind != ON_THREAD)
		wait->remark = g_strdup_printf("waits for %s, %s", lock->what ?: "a lock",
					       wait->lock);
	add_thread(wait, owner);
	wait->retries = lock->retries && (!call_of(thread) || may_time_out(call_of(thread)));
	wait->is_closed = lock->retries || (!account->is_timed && !may_time_out(call_of(thread)));
	return wait;
}

/*
 * Returns the wait of a Java thread that is awake only to try for a monitor again, or else NULL.
 * The JVM records which monitor a thread wants, even while it is awake. Python has no such record
 * for the GIL, so an awake Python thread may be doing real work.
 */
struct why_wait *wait_between_tries(struct survey *survey, struct why_thread *thread)
{
	struct why_wait *wait;

	if (thread->process->language != SYSBEAUTY_JAVA || !thread->account ||
	    !thread->account->lock.retries)
		return NULL;
	wait = wait_in_runtime(survey, thread);
	if (wait)
		thread->runs_at = thread->account->stack;
	return wait;
}
