// SPDX-License-Identifier: GPL-2.0
/*
 * The table of waits for each futex, which is a set-associative cache. All CPUs use the same
 * table. Only a wait that slept is counted, and a spinlock costs little compared with a sleep.
 */
#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "base/memory.h"
#include "counters.h"
#include "symbols/symbols.h"
#include "syscalls/futexes.h"

#define NR_WAYS			16
#define WAYS_PER_PROCESS	12
#define NR_SETS			(SB_NR_LOCKS / NR_WAYS)

#define WAIT_COST		1200
#define EVICTION_COST		3000

struct set {
	raw_spinlock_t lock;	/* never taken in an interrupt */
	unsigned int count;
	struct sb_lock locks[NR_WAYS];
};

struct sb_lock_table {
	atomic64_t unlisted;
	atomic64_t unseen;
	struct set sets[NR_SETS];
};

/* Returns an empty table to be freed with sb_free(), or NULL. */
struct sb_lock_table *sb_locks_create(void)
{
	struct sb_lock_table *table = sb_alloc(sizeof(*table));
	unsigned int i;

	for (i = 0; table && i < NR_SETS; i++)
		raw_spin_lock_init(&table->sets[i].lock);
	return table;
}

void sb_locks_clear(struct sb_lock_table *table)
{
	struct set *set;

	for (set = table->sets; set < table->sets + NR_SETS; set++) {
		raw_spin_lock(&set->lock);
		set->count = 0;
		raw_spin_unlock(&set->lock);
	}
	atomic64_set(&table->unlisted, 0);
	atomic64_set(&table->unseen, 0);
}

u64 sb_locks_unlisted(const struct sb_lock_table *table)
{
	return atomic64_read(&table->unlisted);
}

static struct sb_lock *find(struct set *set, u32 pid, u64 run, u64 address)
{
	struct sb_lock *lock;

	lockdep_assert_held(&set->lock);
	for (lock = set->locks; lock < set->locks + set->count; lock++)
		if (lock->address == address && lock->pid == pid && lock->run == run)
			return lock;
	return NULL;
}

static bool has_ended(const struct sb_lock *lock)
{
	const struct task_struct *task;
	bool ended;

	rcu_read_lock();
	task = pid_task(find_pid_ns(lock->pid, &init_pid_ns), PIDTYPE_TGID);
	ended = !task || sb_run_of(task) != lock->run;
	rcu_read_unlock();
	return ended;
}

/*
 * Returns a row of @set for a new futex, or NULL. It evicts only a row whose process has ended,
 * because any other could be waited on again, and would then start over from zero.
 */
static struct sb_lock *make_room(struct sb_lock_table *table, struct set *set, u32 pid, u64 run)
{
	struct sb_lock *lock, *least = NULL;
	unsigned int own = 0;

	lockdep_assert_held(&set->lock);
	for (lock = set->locks; lock < set->locks + set->count; lock++)
		own += lock->pid == pid && lock->run == run;
	if (own >= WAYS_PER_PROCESS)
		return NULL;
	if (set->count < NR_WAYS)
		return &set->locks[set->count++];
	for (lock = set->locks; lock < set->locks + NR_WAYS; lock++)
		if ((!least || lock->total < least->total) && has_ended(lock))
			least = lock;
	if (least)
		atomic64_add(least->waits, &table->unlisted);
	return least;
}

static void count_wait(struct sb_lock *lock, struct sb_view *view, u64 since, u64 end)
{
	const struct sb_fact *waker = sb_first_fact(view, SB_FACT_WAKER);

	lock->waits++;
	lock->timeouts += view->call->state == SB_DONE && view->call->ret == -ETIMEDOUT;
	lock->total += end - since;
	lock->max = max(lock->max, end - since);
	sb_blame_wait(&lock->blame, since, waker ? waker->key : end,
		      waker ? &((const struct sb_waker *)waker->data)->thread : NULL);
}

/* Saves the mapping that holds the lock, from which a reader can name the lock later. */
static void locate(struct sb_lock *lock, struct sb_view *view)
{
	const struct sb_fact *request = sb_first_fact(view, SB_FACT_REQUEST);
	struct sb_mapping *kept = (struct sb_mapping *)lock->mapping;
	const struct sb_mapping *found;

	lock->located = request && !((const struct sb_request *)request->data)->incomplete;
	found = sb_recorded_mapping(view, untagged_addr(lock->address), false);
	if (found) {
		lock->located = true;
		*kept = *found;
		if (strscpy(kept->path, found->path, SB_LOCK_PATH_MAX) < 0)
			kept->path[0] = '\0';
	}
}

static struct set *set_of(struct sb_lock_table *table, u32 pid, u64 address)
{
	return &table->sets[hash_64(address + ((u64)pid << 40), ilog2(NR_SETS))];
}

/* Counts one wait. Returns true if the lock has a row that still lacks its mapping. */
static bool count_futex(struct sb_lock_table *table, struct sb_view *view,
			const struct sb_fact *waited, u64 address, u64 end)
{
	u32 pid = view->call->pid;
	struct set *set = set_of(table, pid, address);
	struct sb_lock *lock;
	bool needs_mapping;

	raw_spin_lock(&set->lock);
	lock = find(set, pid, waited->key, address);
	if (!lock) {
		view->work += set->count == NR_WAYS ? EVICTION_COST : 0;
		lock = make_room(table, set, pid, waited->key);
		/* Clang would build a compound literal on the stack, and a row is large. */
		if (lock) {
			memset(lock, 0, sizeof(*lock));
			lock->address = address;
			lock->run = waited->key;
			lock->pid = pid;
		}
	}
	if (lock)
		count_wait(lock, view, *(const u64 *)waited->data, end);
	else
		atomic64_inc(&table->unlisted);
	needs_mapping = lock && !lock->located;
	raw_spin_unlock(&set->lock);
	return needs_mapping;
}

static void locate_futex(struct sb_lock_table *table, struct sb_view *view, u64 run, u64 address)
{
	struct set *set = set_of(table, view->call->pid, address);
	struct sb_lock *lock;

	raw_spin_lock(&set->lock);
	lock = find(set, view->call->pid, run, address);
	if (lock && !lock->located)
		locate(lock, view);
	raw_spin_unlock(&set->lock);
}

/* Notes that the call has waited since @since, which makes sb_locks_count() count it. */
void sb_capture_waited(struct sb_capture *cap, u64 since)
{
	sb_capture_note(cap, SB_FACT_WAITED, sb_run_of(sb_subject(cap)), &since, sizeof(since));
}

/*
 * Counts the call's waits, if it has any. This may add facts to @cap, so the record should be
 * stored first.
 */
void sb_locks_count(struct sb_lock_table *table, struct sb_capture *cap, u64 end)
{
	const struct sb_fact *waited = sb_first_fact(&cap->view, SB_FACT_WAITED);
	const struct sb_call *call = cap->view.call;
	unsigned int first = 0, last = 0, i;
	struct sb_view *view = &cap->view;
	bool any_needs_mapping = false;
	u64 address;

	if (!waited)
		return;
	/* Any call that began before tracing has that fact, even if it is no futex wait. */
	if (call->flags & SB_CALL_UNSEEN) {
		if (sb_futex_role_of(view) < SB_FUTEX_WAITS)
			return;
		atomic64_inc(&table->unseen);
	}
	/* futex_waitv() returns the futex that woke it. If none did, it has waited on them all. */
	if (sb_syscalls[call->id].flags & SB_WAITS) {
		first = sb_succeeded(call) ? call->ret : 0;
		last = sb_succeeded(call) ? first : sb_futex_count(view) - 1;
	}
	for (i = first; i <= last && sb_futex_address_at(view, i, &address); i++) {
		if (i > first && !sb_afford(&view->work, WAIT_COST, SB_UNTIL_LOCKS)) {
			atomic64_add(last - i + 1, &table->unlisted);
			break;
		}
		any_needs_mapping |= count_futex(table, view, waited, address, end);
	}
	if (!any_needs_mapping)
		return;

	/*
	 * A probe that named the addresses itself has saved no mappings. They can be captured now,
	 * but only in the waiting thread.
	 */
	if (call->tid == current->pid && !sb_first_fact(view, SB_FACT_REQUEST))
		sb_capture_futex_mappings(cap);
	for (i = first; i <= last && sb_futex_address_at(view, i, &address) &&
	     sb_afford(&view->work, WAIT_COST, SB_UNTIL_LOCKS); i++)
		locate_futex(table, view, waited->key, address);
}

/*
 * Returns a copy of @table to be freed with sb_free(), or NULL. A reader adds the waits that are
 * still running to its copy.
 */
struct sb_lock_table *sb_locks_copy(struct sb_lock_table *table)
{
	struct sb_lock_table *copy = sb_locks_create();
	unsigned int i;

	if (!copy)
		return NULL;
	for (i = 0; i < NR_SETS; i++) {
		struct set *set = &table->sets[i];

		raw_spin_lock(&set->lock);
		copy->sets[i].count = set->count;
		memcpy(copy->sets[i].locks, set->locks, set->count * sizeof(*set->locks));
		raw_spin_unlock(&set->lock);
	}
	atomic64_set(&copy->unlisted, atomic64_read(&table->unlisted));
	atomic64_set(&copy->unseen, atomic64_read(&table->unseen));
	return copy;
}

/* Fills @locks, which has room for SB_NR_LOCKS pointers, and @gaps. Returns the number of locks. */
unsigned int sb_locks_list(const struct sb_lock_table *table, const struct sb_lock **locks,
			   struct sb_lock_gaps *gaps)
{
	unsigned int count = 0, i;
	const struct set *set;

	for (set = table->sets; set < table->sets + NR_SETS; set++)
		for (i = 0; i < set->count; i++)
			locks[count++] = &set->locks[i];
	gaps->unlisted = atomic64_read(&table->unlisted);
	gaps->unseen = atomic64_read(&table->unseen);
	return count;
}
