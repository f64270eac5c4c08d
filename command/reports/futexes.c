// SPDX-License-Identifier: GPL-2.0
#include "events/futex.h"
#include "formats/format.h"
#include "futexes.h"
#include "model/states.h"
#include "names/names.h"

#define LOCKS_MAX	8192
/* Limits for each lock. Further users are merged into one, and further threads are not counted. */
#define USERS_MAX	1024
#define THREADS_MAX	1024
#define OTHER_USERS	"(others)"
/* The unlocks that all busy locks together keep after a trim, and that any lock may keep. */
#define UNLOCKS_SHARED	125000
#define UNLOCKS_EACH	8
#define WAKES_MAX	4096

/* Only the thread that is woken can tell which of a runtime's locks a wake has released. */
struct wake {
	__u64 address;
	struct thread thread;
	__u64 start, end;
	struct stack *stack;
};

/* One call on one futex. */
struct use {
	const struct event *event;
	struct lock *lock;
	const struct lock_kind *kind;	/* NULL unless users go by callers */
	const struct runtime_lock *told;	/* NULL unless that identifies the lock */
};

static guint hash_lock(const void *key)
{
	const struct lock *lock = key;

	return g_int64_hash(&lock->identity) + lock->process->pid * 0x9e3779b1U;
}

static gboolean are_same_lock(const void *left, const void *right)
{
	const struct lock *a = left, *b = right;

	return a->identity == b->identity && a->process == b->process && a->nr_execs == b->nr_execs;
}

static void release_users(struct users *users)
{
	g_clear_pointer(&users->sorted, g_ptr_array_unref);
	g_clear_pointer(&users->table, g_hash_table_unref);
}

static void release_lock(void *row)
{
	struct lock *lock = row;

	release_users(&lock->waiters);
	release_users(&lock->releasers);
	g_clear_pointer(&lock->threads, g_hash_table_unref);
	blame_release(&lock->blame);
	text_unref(lock->waiters_throttled.limit);
	process_unref(lock->process);
	g_free(lock->symbol);
	g_free(lock->what);
	g_free(lock);
}

static void release_wake(void *wake)
{
	stack_unref(((struct wake *)wake)->stack);
	g_free(wake);
}

static guint hash_wake(const void *key)
{
	const struct wake *wake = key;

	return g_int64_hash(&wake->address) + wake->thread.tid;
}

static gboolean are_same_wake(const void *left, const void *right)
{
	const struct wake *a = left, *b = right;

	return a->address == b->address && a->thread.tid == b->thread.tid;
}

/* With @is_by_callers, locks have kinds, and their users are stacks and not threads. */
struct futexes *futexes_create(bool is_by_callers)
{
	struct futexes *futexes = g_new0(struct futexes, 1);

	futexes->is_by_callers = is_by_callers;
	futexes->delays = delays_create();
	futexes->table = g_hash_table_new_full(hash_lock, are_same_lock, release_lock, NULL);
	futexes->wakes = g_hash_table_new_full(hash_wake, are_same_wake, release_wake, NULL);
	return futexes;
}

void futexes_destroy(void *self)
{
	struct futexes *futexes = self;

	g_clear_pointer(&futexes->locks, g_ptr_array_unref);
	g_hash_table_unref(futexes->table);
	g_hash_table_unref(futexes->wakes);
	delays_destroy(futexes->delays);
	g_free(futexes);
}

static int by_time(const void *left, const void *right)
{
	const struct lock *a = *(const struct lock *const *)left;
	const struct lock *b = *(const struct lock *const *)right;

	return order_of(b->total, a->total) ?: order_of(b->waits, a->waits) ?:
	       order_of(b->last_use, a->last_use);
}

/* Idle threads wait for longest, and must not push a real lock out of the table. */
static int by_worth(const void *left, const void *right)
{
	const struct lock *a = *(const struct lock *const *)left;
	const struct lock *b = *(const struct lock *const *)right;

	return order_of(b->kind && !b->kind->is_idle, a->kind && !a->kind->is_idle) ?:
	       by_time(left, right);
}

static __u64 add_to_dropped(void *self, const void *row)
{
	struct futexes *futexes = self;
	const struct lock *lock = row;

	futexes->nr_dropped += !!lock->waits;
	futexes->nr_dropped_unused += !lock->waits;
	futexes->dropped_waits += lock->waits;
	futexes->dropped_total += lock->total;
	return lock->total;
}

static const struct row_limit limit = {
	LOCKS_MAX, by_worth, offsetof(struct lock, last_use), add_to_dropped,
};

static struct lock *lock_with(struct futexes *futexes, struct process *process, __u64 identity)
{
	struct lock key, *lock;

	key.process = process;
	key.nr_execs = process->nr_execs;
	key.identity = identity;
	lock = g_hash_table_lookup(futexes->table, &key);
	if (lock)
		return lock;
	futexes->shortfall += limit_rows(futexes->table, &limit, futexes);
	lock = g_new(struct lock, 1);
	*lock = (struct lock){
		process_ref(process), key.nr_execs, identity, .address = ULLONG_MAX,
	};
	g_hash_table_add(futexes->table, lock);
	return lock;
}

static __u64 identity_of(const struct lock_kind *kind, __u64 address)
{
	if (!kind || kind->extent == ONE_WORD || kind->extent == BY_RUNTIME)
		return address;
	/* The kind's index can serve as an identity, since no futex has so low an address. */
	return kind->extent == TWO_WORDS ? address & ~7ULL : (__u64)(kind - lock_kinds);
}

static struct use use_of(struct futexes *futexes, const struct event *event,
			 const struct futex *futex)
{
	const struct lock_kind *kind = futexes->is_by_callers ? kind_of(event, futex) : NULL;
	const struct runtime_lock *told = kind && kind->extent == BY_RUNTIME ? event->call.lock :
									       NULL;
	const struct futex object = { told ? told->address : 0, told ? told->class : NULL, 0 };
	struct lock *lock;

	futex = told ? &object : futex;
	/* Threads can wait for a Java object's monitor, and be idle on the same object. */
	lock = lock_with(futexes, event->process,
			 identity_of(kind, futex->address) + (told ? (__u64)told->kind << 56 : 0));
	if (told && !lock->what)
		lock->what = g_strdup(told->what);
	if (futex->address < lock->address || (futex->address == lock->address && !lock->symbol)) {
		g_free(lock->symbol);
		lock->address = futex->address;
		lock->symbol = g_strdup(futex->symbol);
		lock->offset = futex->offset;
	}
	memcpy(lock->process_name, event->process->name, sizeof(lock->process_name));
	lock->last_use = ++futexes->nr_uses;
	return (struct use){ event, lock, kind, told };
}

static guint hash_user(const void *key)
{
	const struct user *user = key;

	return (guint)user->tid ?: g_direct_hash(user->stack) ^ g_str_hash(user->comm);
}

static gboolean are_same_user(const void *left, const void *right)
{
	const struct user *a = left, *b = right;

	return a->tid == b->tid && a->stack == b->stack && a->kind == b->kind &&
	       a->still_holds == b->still_holds && (a->tid || is(a->comm, b->comm));
}

static void release_user(void *user)
{
	stack_unref(((struct user *)user)->stack);
	g_free(user);
}

/*
 * When the table is full, a new user gives up what matters less: its name if users go by callers,
 * and otherwise its id. When that has filled the table again, all further users count as one.
 */
static struct user *user_like(struct users *users, struct user key)
{
	struct user *user;

	users->table = users->table ?:
		       g_hash_table_new_full(hash_user, are_same_user, release_user, NULL);
	user = g_hash_table_lookup(users->table, &key);
	if (!user && g_hash_table_size(users->table) >= USERS_MAX) {
		if (!key.tid)
			g_strlcpy(key.comm, OTHER_USERS, sizeof(key.comm));
		key.tid = 0;
		user = g_hash_table_lookup(users->table, &key);
	}
	if (!user && g_hash_table_size(users->table) >= 2 * USERS_MAX) {
		key = (struct user){ .comm = OTHER_USERS, .kind = key.kind };
		user = g_hash_table_lookup(users->table, &key);
	}
	if (user)
		return user;
	key.rank = g_hash_table_size(users->table);
	stack_ref(key.stack);
	user = g_memdup2(&key, sizeof(key));
	g_hash_table_add(users->table, user);
	return user;
}

/*
 * Returns the entry for @thread in @users. It has a stack only if @thread made the call, since the
 * callers of other threads are not known.
 */
static struct user *user_of(const struct use *use, struct users *users, const struct thread *thread,
			    bool still_holds)
{
	bool is_caller = thread == &use->event->thread;
	struct user key = {
		.tid = use->kind ? 0 : thread->tid,
		.stack = use->kind && is_caller ? use->event->stack : NULL,
		.kind = is_caller ? use->kind : NULL,
		.still_holds = still_holds,
	};

	g_strlcpy(key.comm, comm_of(thread), sizeof(key.comm));
	return user_like(users, key);
}

static void count_thread(struct lock *lock, pid_t tid)
{
	lock->threads = lock->threads ?: g_hash_table_new(NULL, NULL);
	if (g_hash_table_size(lock->threads) < THREADS_MAX)
		g_hash_table_add(lock->threads, GINT_TO_POINTER(tid));
}

static void add_unlock(struct futexes *futexes, struct lock *lock, __u64 start, __u64 end,
		       pid_t tid, struct user *releaser)
{
	blame_add_unlock(&lock->blame, start, end, tid, &releaser->charge, futexes->delays);
	futexes->nr_new_unlocks++;
}

/* The rest of a waiter's way to a CPU has its own line already, as time that nobody is charged. */
static void count_throttling(struct futexes *futexes, struct use use, __u64 since)
{
	GArray *delays = delays_within(futexes->delays, use.event->thread.tid, since,
				       end_of(use.event));

	if (!delays)
		return;
	add_delays(&use.lock->waiters_throttled, delays, since, end_of(use.event), 1);
	use.lock->waiters_throttled.runnable = 0;
	g_array_unref(delays);
}

/* A waiter for one of Java's monitors may sleep with a time-out, but it never gives up. */
static bool is_retry(const struct runtime_lock *told)
{
	return told && told->retries;
}

/* Adds the unlock that has ended a wait for a runtime's lock, if its wake has been seen. */
static void claim_wake(struct futexes *futexes, struct use use, const struct wait *wait)
{
	const struct call *call = &use.event->call;
	const struct wake key = { .address = call->futexes->address, .thread.tid = wait->waker };
	const struct wake *wake = g_hash_table_lookup(futexes->wakes, &key);
	struct user user = {};

	if (!wake || wait->until < wake->start || wait->until > wake->end)
		return;
	/* The frames of a JVM's own code say nothing about who has released one of Java's locks. */
	user.stack = !use.told->kind || has_own_callers(wake->stack) ? wake->stack : NULL;
	g_strlcpy(user.comm, comm_of(&wake->thread), sizeof(user.comm));
	add_unlock(futexes, use.lock, wake->start, wake->end, wait->waker,
		   user_like(&use.lock->releasers, user));
}

static void keep_wake(struct futexes *futexes, const struct event *event)
{
	struct wake *wake = g_new(struct wake, 1);

	if (g_hash_table_size(futexes->wakes) >= WAKES_MAX)
		g_hash_table_remove_all(futexes->wakes);
	*wake = (struct wake){
		event->call.futexes->address, event->thread, event->start, end_of(event),
		stack_ref(event->stack),
	};
	g_hash_table_add(futexes->wakes, wake);
}

static void count_wait(struct futexes *futexes, struct use use, __u64 waited)
{
	const struct call *call = &use.event->call;
	const struct thread *releaser = NULL;
	bool has_timed_out = call->error && is(call->error->text, "ETIMEDOUT") &&
			     !is_retry(use.told);
	struct lock *lock = use.lock;
	__u64 end = end_of(use.event);
	struct wait wait;

	if (use.told && use.told->since)
		waited = MIN(waited, end - MIN(use.told->since, end));
	wait = (struct wait){
		.since = end - MIN(waited, end),
		.until = end,
		.ending = has_timed_out				 ? UNCHARGED_TIMED_OUT :
			  is_running(call) || is_retry(use.told) ? UNCHARGED_STILL_WAITING :
								   UNCHARGED_OTHER,
	};
	lock->likely += use.told && use.told->is_likely ? waited : 0;
	lock->waits++;
	lock->timeouts += has_timed_out;
	lock->total += waited;
	lock->max = MAX(lock->max, waited);
	lock->kind = use.kind;
	user_of(&use, &lock->waiters, &use.event->thread, false)->charge.total += waited;
	if (use.kind)
		count_thread(lock, use.event->thread.tid);
	if (call->waker && call->waker->thread.tid) {
		wait.until = CLAMP(call->waker->time, wait.since, end);
		wait.waker = call->waker->thread.tid;
		releaser = &call->waker->thread;
		lock->blame.uncharged[UNCHARGED_FOR_A_CPU] += end - wait.until;
	} else if (call->owner && use.kind && (!use.told || is_running(call))) {
		releaser = &call->owner->thread;
	}
	count_throttling(futexes, use, end - MIN(waited, end));
	if (use.told && wait.waker)
		claim_wake(futexes, use, &wait);
	/*
	 * We have seen no unlock if the waker is in another process or was exiting, or if the owner
	 * still holds the lock. Add one, so that the wait can be charged to that thread.
	 */
	if (releaser && !blame_has_waking_unlock(&lock->blame, &wait))
		add_unlock(futexes, lock, wait.until, wait.until, wait.waker,
			   user_of(&use, &lock->releasers, releaser, !wait.waker));
	blame_add_wait(&lock->blame, &wait);
}

static void take_wait(struct futexes *futexes, const struct event *event)
{
	const struct call *call = &event->call;
	bool is_on_all = effective_call(call) == CALL_futex_waitv;
	/* futex_waitv() returns which of its futexes woke it. If none did, it has waited on all. */
	bool knows_which = is_on_all && has_returned(call) && call->result >= 0;

	if (!is_running(call) && !call->has_waited)
		return;
	futexes->nr_unseen += !!(call->flags & SYSBEAUTY_CALL_ENTRY_UNSEEN);
	for (size_t i = 0; i < (is_on_all ? call->nr_futexes : 1); i++)
		if (!knows_which || (__u64)call->result == i)
			count_wait(futexes, use_of(futexes, event, &call->futexes[i]),
				   call->waited ?: event->duration);
}

static void take_unlock(struct futexes *futexes, const struct event *event)
{
	const struct use use = use_of(futexes, event, event->call.futexes);

	if (use.kind && event->call.result && event->stack &&
	    (event->stack->has_own_frames || use.kind->extent == ALL_IN_PROCESS))
		keep_wake(futexes, event);
	/*
	 * Where many futexes count as one lock, a wake that woke nobody is not an unlock. It is
	 * only a step that the thread takes before it sleeps.
	 */
	if (use.kind && use.kind->extent == ALL_IN_PROCESS && !event->call.result)
		return;
	add_unlock(futexes, use.lock, event->start, end_of(event), event->thread.tid,
		   user_of(&use, &use.lock->releasers, &event->thread, false));
}

static bool is_busy(const struct futexes *futexes, const struct lock *lock)
{
	return lock->last_use > futexes->trimmed_at;
}

/* Returns how many unlocks the busy locks would keep, if each kept at most @share. */
static size_t kept_with(const struct futexes *futexes, size_t share)
{
	const struct lock *lock;
	size_t total = 0;

	for_each_value(lock, futexes->table)
		if (is_busy(futexes, lock))
			total += MIN(blame_nr_unlocks(&lock->blame), share);
	return total;
}

/* The longest histories are cut first, so that a hot lock does not cost a slow one its past. */
static void trim_histories(struct futexes *futexes)
{
	size_t share = UNLOCKS_SHARED;
	struct lock *lock;

	while (share / 2 >= UNLOCKS_EACH && kept_with(futexes, share) > UNLOCKS_SHARED)
		share /= 2;
	for_each_value(lock, futexes->table)
		blame_trim(&lock->blame, is_busy(futexes, lock) ? share : UNLOCKS_EACH);
	futexes->nr_new_unlocks = 0;
	futexes->trimmed_at = futexes->nr_uses;
}

void futexes_take(void *self, const struct event *event)
{
	const struct call *call = &event->call;
	struct futexes *futexes = self;
	enum futex_role role;

	delays_take(futexes->delays, event);
	if (event->type != EVENT_CALL || !call->nr_futexes)
		return;
	role = futex_role(call);
	if (role == FUTEX_ROLE_WAITS || role == FUTEX_ROLE_LOCKS)
		take_wait(futexes, event);
	else if (role == FUTEX_ROLE_UNLOCKS && is_timed(call) && !call->error)
		take_unlock(futexes, event);
	if (futexes->nr_new_unlocks >= UNLOCKS_SHARED)
		trim_histories(futexes);
}

static int by_total(const void *left, const void *right)
{
	const struct user *a = *(const struct user *const *)left;
	const struct user *b = *(const struct user *const *)right;

	return order_of(b->charge.total, a->charge.total) ?: order_of(a->rank, b->rank);
}

static void finish_users(struct users *users)
{
	const struct user *user;

	users->sorted = users->table ? sorted_rows(users->table, by_total) : g_ptr_array_new();
	for_each_pointer(user, users->sorted)
		stack_name_at_last(user->stack);
}

/* Returns the kind of most of the waiting. A wait that ended with a thread was a join anyway. */
static const struct lock_kind *kind_of_lock(const struct lock *lock)
{
	const GPtrArray *releasers = lock->releasers.sorted;
	const struct user *user = releasers->len ? releasers->pdata[0] : NULL;
	const struct lock_kind *most = NULL;
	__u64 totals[KINDS_MAX] = {};

	if (user && user->kind && is(user->kind->name, "join"))
		return user->kind;
	for_each_pointer(user, lock->waiters.sorted) {
		/* Waits whose callers were not found must not outvote those of a known kind. */
		if (!is(user->kind->name, "unknown") ||
		    (user->stack && user->stack->given->len > 1))
			totals[user->kind - lock_kinds] += user->charge.total + 1;
		if (!most || totals[user->kind - lock_kinds] > totals[most - lock_kinds])
			most = user->kind;
	}
	return most;
}

static void count_idle_threads(struct futexes *futexes)
{
	GHashTable *idle = g_hash_table_new(NULL, NULL);
	const struct lock *lock;
	void *tid;

	for_each_pointer(lock, futexes->locks) {
		if (!lock->kind || !lock->kind->is_idle)
			continue;
		futexes->has_more_idle_threads |= g_hash_table_size(lock->threads) == THREADS_MAX;
		for_each_value(tid, lock->threads)
			g_hash_table_add(idle, tid);
	}
	futexes->nr_idle_threads = g_hash_table_size(idle);
	g_hash_table_unref(idle);
}

static gboolean is_unused(void *lock, void *same, void *unused)
{
	return !((const struct lock *)lock)->waits;
}

void futexes_finish(void *self, const struct losses *losses)
{
	struct futexes *futexes = self;
	struct lock *lock;

	g_hash_table_foreach_remove(futexes->table, is_unused, NULL);
	futexes->locks = sorted_rows(futexes->table, by_time);
	for_each_pointer(lock, futexes->locks) {
		blame_finish(&lock->blame);
		finish_users(&lock->waiters);
		finish_users(&lock->releasers);
		if (futexes->is_by_callers)
			lock->kind = kind_of_lock(lock);
		/* The main thread may have shown up only after the lock's last use. */
		if (lock->nr_execs == lock->process->nr_execs)
			memcpy(lock->process_name, lock->process->name, sizeof(lock->process_name));
	}
	count_idle_threads(futexes);
	futexes->losses = *losses;
}

/* Returns SYMBOL or SYMBOL+0xOFFSET, with @symbol in place of the lock's own. */
char *address_text(const struct lock *lock, const char *symbol)
{
	return lock->offset ? g_strdup_printf("%s+%#llx", symbol, lock->offset) : g_strdup(symbol);
}

/* Prints, under the table, what the results leave out. */
void put_what_futexes_lack(const struct futexes *futexes)
{
	char *dropped = g_strdup_printf("locks with %llu waits of %.3f ms in all %s; %s %.3f ms",
					futexes->dropped_waits,
					(double)futexes->dropped_total / NSEC_PER_MSEC,
					"are left out, because there were too many",
					"any lock may lack up to",
					(double)futexes->shortfall / NSEC_PER_MSEC);

	if (!display.is_json)
		put_lack(futexes->nr_unseen, "waits began before tracing, and count from then");
	put_lack(futexes->nr_dropped, dropped);
	put_lack(futexes->nr_dropped_unused,
		 "futexes were forgotten, because they had been woken but never waited on");
	put_losses(&futexes->losses);
	g_free(dropped);
}
