// SPDX-License-Identifier: GPL-2.0
#include <linux/futex.h>

#include "futexes.h"
#include "words.h"

enum role { NO_ROLE, WAITS, LOCKS, UNLOCKS };

static enum role role_of(const struct event *event)
{
	if (is_among(event->name, "futex_wait futex_waitv"))
		return WAITS;
	if (is(event->name, "futex_wake"))
		return UNLOCKS;
	/* restart_syscall still has the registers of the wait that it resumes. */
	if (is(event->name, "restart_syscall"))
		return after(event_note(event, "resuming "), "futex") ? WAITS : NO_ROLE;
	if (!is_among(event->name, "futex futex_time64"))
		return NO_ROLE;
	switch (event_register(event, 1) & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
		return WAITS;
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return LOCKS;
	case FUTEX_TRYLOCK_PI:
		return NO_ROLE;
	default:
		return UNLOCKS;
	}
}

/* One call on one futex. */
struct use {
	struct futexes *futexes;
	const struct event *event;
	struct futex *futex;
	const struct lock_kind *kind;
};

/* @text is the address as a line has it. */
static struct use use_of(struct futexes *futexes, const struct event *event, const char *text)
{
	const char *symbol = after(text + strcspn(text, "<, "), "<");
	const struct lock_kind *kind = futexes->is_by_callers ? kind_of(event, symbol) : NULL;
	__u64 address = strtoull(text, NULL, 16), key[] = { event->thread.pid, address };
	struct futex *futex;

	if (kind && kind->extent != ONE_WORD)
		key[1] = kind->extent == TWO_WORDS ? address & ~7ULL : (__u64)(kind - lock_kinds);
	futex = map_find_or_make(&futexes->all, KEY(key), sizeof(*futex));
	if (!futex->pid || address < futex->address ||
	    (address == futex->address && !futex->symbol)) {
		futex->pid = event->thread.pid;
		futex->address = address;
		free(futex->symbol);
		futex->symbol = symbol ? xstrndup(symbol, strcspn(symbol, ">")) : NULL;
	}
	return (struct use){ futexes, event, futex, kind };
}

static void learn_process_name(struct futexes *futexes, struct thread thread)
{
	if (thread.pid == thread.tid && !map_find(&futexes->process_names, KEY(thread.pid)))
		map_add(&futexes->process_names, KEY(thread.pid), xstrdup(thread.comm));
}

/* @is_caller if @thread made the call of @use. */
static struct party *party_in(const struct use *use, struct map *parties, struct thread thread,
			      bool is_caller, bool still_holds)
{
	struct {
		struct stack *stack;
		const struct lock_kind *kind;
		pid_t tid;
		int still_holds;
		char comm[64];
	} key = { .kind = is_caller ? use->kind : NULL, .still_holds = still_holds };
	struct party *party;

	if (use->futexes->is_by_callers) {
		key.stack = is_caller ? use->event->stack : NULL;
		memcpy(key.comm, thread.comm, strnlen(thread.comm, sizeof(key.comm)));
	} else {
		key.tid = thread.tid;
	}
	party = map_find_or_make(parties, KEY(key), sizeof(*party));
	if (!party->comm)
		*party = (struct party){
			.tid = key.tid, .comm = xstrdup(thread.comm), .still_holds = still_holds,
			.stack = key.stack ? stack_keep(key.stack) : NULL, .kind = key.kind,
		};
	learn_process_name(use->futexes, thread);
	return party;
}

static void count_wait(struct use use, __u64 waited)
{
	const struct event *event = use.event;
	struct futex *futex = use.futex;
	struct party *party = party_in(&use, &futex->waiters, event->thread, true, false);
	yajl_val owner = json_at(event->json, "owner");
	struct wait wait = { .until = event->start + event->duration };
	struct thread waker;

	wait.since = wait.until - MIN(waited, wait.until);
	futex->waits++;
	futex->timeouts += is(event->error, "ETIMEDOUT");
	futex->total += waited;
	futex->max = MAX(futex->max, waited);
	party->total += waited;
	party->count++;
	if (use.kind && !map_find(&futex->threads, KEY(event->thread.tid)))
		map_add(&futex->threads, KEY(event->thread.tid),
			xmemdup(&event->thread.tid, sizeof(pid_t), sizeof(pid_t)));
	if (event_waker(event, &waker, &wait.until)) {
		wait.waker = waker.tid;
		wait.fallback = party_in(&use, &futex->releasers, waker, false, false);
	} else if (owner && use.kind) {
		wait.fallback = party_in(&use, &futex->releasers, thread_in(owner), false, true);
	}
	blame_add_wait(futex, &wait);
}

/* Release 0.1 does not say whether a call slept. */
static bool seems_to_have_slept(const struct event *event, enum role role)
{
	if (role == LOCKS && !event->error)
		return event_note(event, "woken by ");
	return !event->error || is_among(event->error, "ETIMEDOUT EINTR") ||
	       after(event->error, "ERESTART");
}

static void take_wait(struct futexes *futexes, const struct event *event, enum role role)
{
	const char *list = event_arg(event, "waiters");
	__u64 waited = json_time(event->json, "waited_ns") ?: event->duration;
	long long woken_by = event->state == CALL_RUNNING || event->error ? -1 :
			     json_number(event->json, "ret");
	char address[24];

	if (event->state != CALL_RUNNING && !json_at(event->json, "waited_ns") &&
	    !(event->is_bare && event->state == CALL_DONE && seems_to_have_slept(event, role)))
		return;
	futexes->nr_unseen += YAJL_IS_NULL(json_at(event->json, "dur_ns"));
	if (!list) {
		snprintf(address, sizeof(address), "%#llx", event_register(event, 0));
		count_wait(use_of(futexes, event, event_arg(event, "uaddr") ?: address), waited);
	}
	/* futex_waitv() tells which futex woke it. If none did, it has waited on all. */
	for (long long i = 0; list && (list = strstr(list, "uaddr: ")); i++) {
		list += strlen("uaddr: ");
		if (woken_by < 0 || woken_by == i)
			count_wait(use_of(futexes, event, list), waited);
	}
}

void futexes_take(struct futexes *futexes, const struct event *event)
{
	enum role role = event->type == EVENT_CALL ? role_of(event) : NO_ROLE;

	if (role == WAITS || role == LOCKS) {
		take_wait(futexes, event, role);
	} else if (role == UNLOCKS && event->state == CALL_DONE && !event->error &&
		   event_arg(event, "uaddr")) {
		const struct use use = use_of(futexes, event, event_arg(event, "uaddr"));

		/* Among many futexes that count as one, this is just a step on the way to sleep. */
		if (use.kind && use.kind->extent == ALL_IN_PROCESS &&
		    !json_number(event->json, "ret"))
			return;
		blame_add_unlock(use.futex, &(struct unlock){
			event->start, event->start + event->duration, event->thread.tid,
			party_in(&use, &use.futex->releasers, event->thread, true, false),
		});
	}
}

static int by_total(const void *left, const void *right)
{
	const struct party *a = *(const struct party *const *)left;
	const struct party *b = *(const struct party *const *)right;

	return order_of(b->total, a->total);
}

static int by_time(const void *left, const void *right)
{
	const struct futex *a = *(const struct futex *const *)left;
	const struct futex *b = *(const struct futex *const *)right;

	return order_of(b->total, a->total) ?: order_of(b->waits, a->waits);
}

/* That of most of the waiting. A wait that ended with a thread was a join in any case. */
static const struct lock_kind *kind_of_futex(const struct futex *futex)
{
	const struct party *party,
		*releaser = futex->releasers.count ? futex->releasers.values[0] : NULL;
	const struct lock_kind *most = NULL;
	__u64 totals[KINDS_MAX] = {};

	if (releaser && releaser->kind && is(releaser->kind->name, "join"))
		return releaser->kind;
	map_for_each(party, &futex->waiters) {
		/* A wait whose callers were not to be had says nothing against the others. */
		if (!is(party->kind->name, "unknown") ||
		    (party->stack && party->stack->nr_given > 1))
			totals[party->kind - lock_kinds] += party->total + 1;
		if (!most || totals[party->kind - lock_kinds] > totals[most - lock_kinds])
			most = party->kind;
	}
	return most;
}

static void describe(struct futexes *futexes, struct futex *futex)
{
	struct party *party;
	pid_t *tid;

	futex->kind = kind_of_futex(futex);
	map_for_each(party, &futex->waiters)
		name_at_last(party->stack);
	map_for_each(party, &futex->releasers)
		name_at_last(party->stack);
	map_for_each(tid, &futex->threads)
		if (futex->kind->is_idle && !map_find(&futexes->idle_threads, KEY(*tid)))
			map_add(&futexes->idle_threads, KEY(*tid), tid);
}

/* Futexes and their parties then come most time first. Those that nobody waited on are last. */
void futexes_finish(struct futexes *futexes)
{
	struct futex *futex;

	map_for_each(futex, &futexes->all) {
		blame_settle(futex);
		sort(futex->waiters.values, futex->waiters.count, by_total);
		sort(futex->releasers.values, futex->releasers.count, by_total);
		if (futexes->is_by_callers && futex->waits)
			describe(futexes, futex);
	}
	sort(futexes->all.values, futexes->all.count, by_time);
}
