// SPDX-License-Identifier: GPL-2.0
#include <linux/futex.h>

#include "futexes.h"
#include "words.h"

enum role { NO_ROLE, WAITS, UNLOCKS };

static enum role role_of(const struct event *event, unsigned int *op)
{
	*op = event_register(event, 1) & FUTEX_CMD_MASK;
	if (is_among(event->name, "futex_wait futex_waitv")) {
		*op = FUTEX_WAIT_BITSET;
		return WAITS;
	}
	if (is(event->name, "futex_wake"))
		return UNLOCKS;
	/* restart_syscall still has the registers of the wait that it resumes. */
	if (is(event->name, "restart_syscall"))
		return json_at(event->json, "waited_ns") ? WAITS : NO_ROLE;
	if (!is_among(event->name, "futex futex_time64"))
		return NO_ROLE;
	switch (*op) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return WAITS;
	case FUTEX_TRYLOCK_PI:
		return NO_ROLE;
	default:
		return UNLOCKS;
	}
}

/* @text is the address as a line has it. */
static struct futex *futex_at(struct futexes *futexes, const struct event *event, const char *text)
{
	const __u64 key[] = { event->thread.pid, strtoull(text, NULL, 16) };
	struct futex *futex = map_find_or_make(&futexes->all, KEY(key), sizeof(*futex));
	const char *symbol = after(text + strcspn(text, "<, "), "<");

	futex->pid = event->thread.pid;
	futex->address = key[1];
	futex->comm = futex->comm ?: xstrdup(event->thread.comm);
	if (symbol && !futex->symbol)
		futex->symbol = xstrndup(symbol, strcspn(symbol, ">"));
	return futex;
}

static struct party *party_in(const struct futexes *futexes, struct map *parties,
			      struct thread thread, struct stack *stack, bool still_holds)
{
	struct {
		const struct stack *stack;
		pid_t tid;
		int still_holds;
		char comm[64];
	} key = { .still_holds = still_holds };
	struct party *party;

	if (futexes->is_by_callers) {
		key.stack = stack;
		snprintf(key.comm, sizeof(key.comm), "%s", thread.comm);
	} else {
		key.tid = thread.tid;
	}
	party = map_find_or_make(parties, KEY(key), sizeof(*party));
	if (!party->comm) {
		party->tid = key.tid;
		party->comm = xstrdup(thread.comm);
		party->stack = key.stack ? stack_keep(stack) : NULL;
		party->still_holds = still_holds;
	}
	return party;
}

static void count_wait(struct futexes *futexes, struct futex *futex, const struct event *event,
		       unsigned int op, __u64 waited)
{
	struct party *party = party_in(futexes, &futex->waiters, event->thread, event->stack, false);
	yajl_val waker = json_at(event->json, "waker"), owner = json_at(event->json, "owner");
	struct wait wait = { .until = event->start + event->duration };

	wait.since = wait.until - MIN(waited, wait.until);
	futex->waits++;
	futex->timeouts += is(event->error, "ETIMEDOUT");
	futex->total += waited;
	futex->max = MAX(futex->max, waited);
	party->total += waited;
	party->count++;
	party->op = op;
	party->expected = (__u32)event_register(event, 2);
	if (waker) {
		wait.until = json_number(event->json, "woken_ns") ?: (long long)wait.until;
		wait.waker = thread_in(waker).tid;
		wait.fallback = party_in(futexes, &futex->releasers, thread_in(waker), NULL, false);
	} else if (owner && futexes->is_by_callers) {
		wait.fallback = party_in(futexes, &futex->releasers, thread_in(owner), NULL, true);
	}
	blame_add_wait(futex, &wait);
}

static void take_wait(struct futexes *futexes, const struct event *event, unsigned int op)
{
	const char *list = event_arg(event, "waiters");
	__u64 waited = json_number(event->json, "waited_ns");
	long long woken_by = event->state == CALL_RUNNING || event->error ? -1 :
			     json_number(event->json, "ret");
	char address[24];

	if (event->state == CALL_RUNNING)
		waited = waited ?: event->duration;
	else if (!json_at(event->json, "waited_ns"))
		return;
	futexes->nr_unseen += YAJL_IS_NULL(json_at(event->json, "dur_ns"));
	if (!list) {
		snprintf(address, sizeof(address), "%#llx", event_register(event, 0));
		count_wait(futexes, futex_at(futexes, event, event_arg(event, "uaddr") ?: address),
			   event, op, waited);
	}
	/* futex_waitv() tells which futex woke it. If none did, it has waited on all. */
	for (long long i = 0; list && (list = strstr(list, "uaddr: ")); i++) {
		list += strlen("uaddr: ");
		if (woken_by < 0 || woken_by == i)
			count_wait(futexes, futex_at(futexes, event, list), event, op, waited);
	}
}

void futexes_take(struct futexes *futexes, const struct event *event)
{
	unsigned int op;
	enum role role = event->type == EVENT_CALL ? role_of(event, &op) : NO_ROLE;

	if (role == WAITS) {
		take_wait(futexes, event, op);
	} else if (role == UNLOCKS && event->state == CALL_DONE && !event->error &&
		   event_arg(event, "uaddr")) {
		struct futex *futex = futex_at(futexes, event, event_arg(event, "uaddr"));

		blame_add_unlock(futex, &(struct unlock){
			event->start, event->start + event->duration, event->thread.tid,
			party_in(futexes, &futex->releasers, event->thread, event->stack, false),
		});
	}
}

/* For an array of pointers to parties. */
int by_total(const void *left, const void *right)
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

/* Futexes and their parties then come most time first. Those that nobody waited on are last. */
void futexes_finish(struct futexes *futexes)
{
	struct futex *futex;

	map_for_each(futex, &futexes->all) {
		blame_settle(futex);
		sort(futex->waiters.values, futex->waiters.count, by_total);
		sort(futex->releasers.values, futex->releasers.count, by_total);
	}
	sort(futexes->all.values, futexes->all.count, by_time);
}
