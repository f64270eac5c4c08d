// SPDX-License-Identifier: GPL-2.0
/* Waits by futex. Only a wait that slept comes here, and beside that a shared lock is cheap. */
#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "futexes.h"
#include "locks.h"
#include "memory.h"
#include "symbols/place.h"

#define NR_WAYS			16
#define WAYS_PER_PROCESS	12
#define NR_SETS			(SB_NR_LOCKS / NR_WAYS)

struct set {
	raw_spinlock_t lock;	/* never taken in an interrupt */
	unsigned int count;
	struct sb_lock locks[NR_WAYS];
};

static struct set *sets;
static atomic64_t unlisted;

int sb_locks_init(void)
{
	unsigned int i;

	sets = sb_alloc(NR_SETS * sizeof(*sets));
	if (!sets)
		return -ENOMEM;
	for (i = 0; i < NR_SETS; i++)
		raw_spin_lock_init(&sets[i].lock);
	return 0;
}

void sb_locks_exit(void)
{
	sb_free(sets);
}

void sb_locks_clear(void)
{
	struct set *set;

	for (set = sets; set < sets + NR_SETS; set++) {
		raw_spin_lock(&set->lock);
		set->count = 0;
		raw_spin_unlock(&set->lock);
	}
	atomic64_set(&unlisted, 0);
}

u64 sb_locks_unlisted(void)
{
	return atomic64_read(&unlisted);
}

static struct sb_lock *find(struct set *set, u32 pid, u64 run, u64 address)
{
	struct sb_lock *lock;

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

/* Only a row that can never grow again is given up, so that none starts over. */
static struct sb_lock *make_room(struct set *set, u32 pid, u64 run)
{
	struct sb_lock *lock, *least = NULL;
	unsigned int own = 0;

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
		atomic64_add(least->waits, &unlisted);
	return least;
}

/* A newcomer takes over the rarest one's count, so a frequent waker is never pushed out. */
static void count_waker(struct sb_lock *lock, const struct sb_thread *thread)
{
	struct sb_waker *waker, *chosen = lock->wakers;

	for (waker = lock->wakers; waker < lock->wakers + SB_LOCK_WAKERS; waker++) {
		if (waker->thread.tid == thread->tid) {
			chosen = waker;
			break;
		}
		if (waker->wakes < chosen->wakes)
			chosen = waker;
	}
	chosen->thread = *thread;
	chosen->wakes += chosen->wakes < U32_MAX;
}

const struct sb_thread *sb_lock_waker(const struct sb_lock *lock)
{
	const struct sb_waker *waker, *most = lock->wakers;

	for (waker = lock->wakers; waker < lock->wakers + SB_LOCK_WAKERS; waker++)
		if (waker->wakes > most->wakes)
			most = waker;
	return most->wakes ? &most->thread : NULL;
}

static void count_wait(struct sb_lock *lock, const struct sb_view *view, u64 ns)
{
	const struct sb_fact *waker = sb_first_fact(view, SB_FACT_WAKER);

	lock->waits++;
	lock->timeouts += view->call->ret == -ETIMEDOUT;
	lock->total += ns;
	lock->max = max(lock->max, ns);
	if (waker)
		count_waker(lock, (const struct sb_thread *)waker->data);
}

/* The reader names the lock later, from where it lay. */
static void locate(struct sb_lock *lock, const struct sb_view *view)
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

static void count_futex(struct sb_capture *cap, u64 run, u64 address, u64 ns)
{
	u32 pid = cap->view.call->pid;
	struct set *set = &sets[hash_64(address + ((u64)pid << 40), ilog2(NR_SETS))];
	struct sb_lock *lock;
	bool done;

	raw_spin_lock(&set->lock);
	lock = find(set, pid, run, address);
	if (!lock) {
		lock = make_room(set, pid, run);
		if (lock)
			*lock = (struct sb_lock){ .address = address, .run = run, .pid = pid };
	}
	if (lock)
		count_wait(lock, &cap->view, ns);
	else
		atomic64_inc(&unlisted);
	done = !lock || lock->located;
	raw_spin_unlock(&set->lock);
	if (done)
		return;

	/* A record that a reader counts has them, so this is always the waiter itself. */
	if (!sb_first_fact(&cap->view, SB_FACT_REQUEST))
		sb_capture_futex_mappings(cap);
	raw_spin_lock(&set->lock);
	lock = find(set, pid, run, address);
	if (lock)
		locate(lock, &cap->view);
	raw_spin_unlock(&set->lock);
}

void sb_locks_count(struct sb_capture *cap, u64 end)
{
	const struct sb_fact *waited = sb_first_fact(&cap->view, SB_FACT_WAITED);
	const struct sb_call *call = cap->view.call;
	unsigned int first = 0, last = 0;
	u64 address;

	if (!waited)
		return;
	/* futex_waitv() tells which futex woke it. If none did, it has waited on all. */
	if (sb_syscalls[call->id].flags & SB_WAITS) {
		first = max(call->ret, 0LL);
		last = call->ret < 0 ? FUTEX_WAITV_MAX : first;
	}
	for (; first <= last && sb_futex_address_at(&cap->view, first, &address); first++)
		count_futex(cap, waited->key, address, end - call->start);
}

unsigned int sb_locks_collect(struct sb_lock *locks)
{
	unsigned int count = 0;
	struct set *set;

	for (set = sets; set < sets + NR_SETS; set++) {
		raw_spin_lock(&set->lock);
		memcpy(locks + count, set->locks, set->count * sizeof(*locks));
		count += set->count;
		raw_spin_unlock(&set->lock);
	}
	return count;
}
