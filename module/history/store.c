// SPDX-License-Identifier: GPL-2.0
/*
 * The store of full chunks. A new chunk replaces one that is older than anybody needs. If there is
 * none, it replaces the oldest chunk of the account that has the most, so a noisy process shortens
 * only its own history.
 *
 * As in stochastic fair queueing, a process's account is found by a hash, so accounts need neither
 * memory nor a lifetime. The accounts of all processes that have ended compete with the others as
 * one, or a storm of short processes would count as many modest users.
 */
#include <linux/ktime.h>
#include <linux/log2.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "base/compat.h"
#include "base/memory.h"
#include "history.h"

#define ACCOUNT_BITS		12
#define NR_ACCOUNTS		BIT(ACCOUNT_BITS)
#define NR_RANKS		32

struct account {
	struct list_head chunks;	/* the oldest first */
	struct list_head link;		/* in its rank, if it has any chunk */
	u32 count;
	u32 nr_threads;			/* that are alive */
	struct sb_shortfall shortfall;
};

/* Accounts by their rank, which is the logarithm of their count. */
struct league {
	struct list_head ranks[NR_RANKS];
	unsigned long filled_ranks;
	u32 total;
};

struct stored {
	struct list_head link;		/* in the list of all */
	struct list_head by_age;	/* or in the list of those that are unused */
	struct list_head in_account;
	struct account *account;	/* NULL if it is unused */
	struct sb_thread process;
	u64 stamp;			/* how many were stored before it */
	u64 stored_at;
	struct sb_chunk chunk;
};

/* Serialises readers, and protects the members that are marked. It is taken before the lock. */
static DEFINE_MUTEX(store_mutex);
/* It is taken under the scheduler's locks and in interrupts, and nothing is taken under it. */
static DEFINE_RAW_SPINLOCK(store_lock);

static struct store {
	struct list_head all;		/* under the mutex */
	size_t nr_all;			/* under the mutex */
	struct list_head unused;
	struct list_head by_age;
	struct list_head living;	/* of struct sb_history */
	size_t nr_living;
	u64 nr_threads;
	u64 nr_stored;
	u64 keep;
	struct league of_living;
	struct league of_ended;
	struct account accounts[NR_ACCOUNTS];
} *store;

static size_t bytes_in_use;

static int create(void)
{
	unsigned int i;

	store = sb_alloc(sizeof(*store));
	if (!store)
		return -ENOMEM;
	INIT_LIST_HEAD(&store->all);
	INIT_LIST_HEAD(&store->unused);
	INIT_LIST_HEAD(&store->by_age);
	INIT_LIST_HEAD(&store->living);
	for (i = 0; i < NR_RANKS; i++) {
		INIT_LIST_HEAD(&store->of_living.ranks[i]);
		INIT_LIST_HEAD(&store->of_ended.ranks[i]);
	}
	for (i = 0; i < NR_ACCOUNTS; i++)
		INIT_LIST_HEAD(&store->accounts[i].chunks);
	return 0;
}

static int grow_to(size_t bytes)
{
	static_assert(sizeof(struct stored) <= SB_HISTORY_SIZE);

	if (bytes > bytes_in_use && !sb_memory_available(bytes - bytes_in_use))
		return -ENOMEM;
	while (store->nr_all < bytes / SB_HISTORY_SIZE) {
		struct stored *stored = kmalloc(sizeof(*stored),
						GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);

		if (!stored)
			return -ENOMEM;
		stored->account = NULL;
		list_add(&stored->link, &store->all);
		store->nr_all++;
		WRITE_ONCE(bytes_in_use, store->nr_all * SB_HISTORY_SIZE);
		raw_spin_lock_irq(&store_lock);
		list_add(&stored->by_age, &store->unused);
		raw_spin_unlock_irq(&store_lock);
		cond_resched();
	}
	return 0;
}

/**
 * sb_store_configure() - create the store, or adapt it
 * @bytes: its size. It never shrinks, so that nobody's history is cut by another's leaving.
 * @keep: the age in nanoseconds from which a chunk is not needed
 *
 * Return: 0 or -ENOMEM. Call sb_store_destroy() in the end in either case.
 */
int sb_store_configure(size_t bytes, u64 keep)
{
	int err;

	sb_assert_settings_locked();
	mutex_lock(&store_mutex);
	err = store ? 0 : create();
	if (!err) {
		WRITE_ONCE(store->keep, keep);
		err = grow_to(bytes);
	}
	mutex_unlock(&store_mutex);
	return err;
}

/* Every thread must have left the store. */
void sb_store_destroy(void)
{
	struct stored *stored, *next;

	sb_assert_settings_locked();
	if (!store)
		return;
	mutex_lock(&store_mutex);
	WARN_ON_ONCE(store->nr_living);
	list_for_each_entry_safe(stored, next, &store->all, link) {
		kfree(stored);
		cond_resched();
	}
	sb_free(store);
	store = NULL;
	WRITE_ONCE(bytes_in_use, 0);
	mutex_unlock(&store_mutex);
}

size_t sb_store_bytes(void)
{
	return READ_ONCE(bytes_in_use);
}

static void set_count(struct account *account, u32 count)
{
	struct league *league = account->nr_threads ? &store->of_living : &store->of_ended;

	lockdep_assert_held(&store_lock);
	if (account->count) {
		list_del(&account->link);
		if (list_empty(&league->ranks[ilog2(account->count)]))
			__clear_bit(ilog2(account->count), &league->filled_ranks);
	}
	league->total += count - account->count;
	account->count = count;
	if (count) {
		list_add_tail(&account->link, &league->ranks[ilog2(count)]);
		__set_bit(ilog2(count), &league->filled_ranks);
	}
}

/* The account may have to change its league. */
static void add_threads(struct account *account, int change)
{
	u32 count = account->count;

	set_count(account, 0);
	account->nr_threads += change;
	set_count(account, count);
}

/* Returns an account that has more than half as many chunks as any in @league, or NULL. */
static struct account *leader_of(const struct league *league)
{
	if (!league->filled_ranks)
		return NULL;
	return list_first_entry(&league->ranks[__fls(league->filled_ranks)], struct account, link);
}

/* The store has to hold a chunk. Among equals, the account that needs the room gives way. */
static struct account *largest_account(struct account *own)
{
	struct account *living = leader_of(&store->of_living);

	if (!living || store->of_ended.total > living->count)
		return leader_of(&store->of_ended);
	return own->count >> ilog2(living->count) ? own : living;
}

static struct account *account_of(const struct sb_history *history)
{
	return &store->accounts[hash_32(history->thread.pid, ACCOUNT_BITS)];
}

static void note_shortfall(const struct stored *dropped, u64 now)
{
	struct sb_shortfall *shortfall = &dropped->account->shortfall;
	bool is_recent = shortfall->since && shortfall->since + READ_ONCE(store->keep) > now;

	shortfall->is_shared = is_recent && (shortfall->is_shared ||
					     shortfall->process.pid != dropped->process.pid);
	shortfall->process = dropped->process;
	shortfall->since = dropped->stored_at;
}

/* Returns a chunk that is in no list but that of all, or NULL if the store has none at all. */
static struct stored *free_one(struct account *own, u64 now)
{
	struct stored *stored = list_first_entry_or_null(&store->unused, struct stored, by_age) ?:
				list_first_entry_or_null(&store->by_age, struct stored, by_age);

	lockdep_assert_held(&store_lock);
	if (!stored)
		return NULL;
	if (stored->account && stored->stored_at + READ_ONCE(store->keep) > now) {
		stored = list_first_entry(&largest_account(own)->chunks, struct stored, in_account);
		note_shortfall(stored, now);
	}
	if (stored->account) {
		list_del(&stored->in_account);
		set_count(stored->account, stored->account->count - 1);
	}
	list_del(&stored->by_age);
	return stored;
}

static void copy_chunk(struct sb_chunk *to, const struct sb_chunk *from)
{
	/* Its thread may be appending to it; pairs with sb_history_publish(). */
	u16 used = smp_load_acquire(&from->used);

	lockdep_assert_held(&store_lock);
	to->serial = from->serial;
	to->number = from->number;
	to->used = used;
	to->is_continuation = from->is_continuation;
	memcpy(to->bytes, from->bytes, used);
}

static void put_in(const struct sb_history *history)
{
	u64 now = ktime_get_mono_fast_ns();
	struct account *account = account_of(history);
	struct stored *stored = free_one(account, now);

	if (!stored)
		return;
	stored->account = account;
	stored->process = history->thread;
	stored->stamp = store->nr_stored++;
	stored->stored_at = now;
	copy_chunk(&stored->chunk, &history->chunk);
	list_add_tail(&stored->by_age, &store->by_age);
	list_add_tail(&stored->in_account, &account->chunks);
	set_count(account, account->count + 1);
}

/* Stores the thread's chunk, and gives it an empty one. */
void sb_store_take(struct sb_history *history, bool is_continued)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&store_lock, flags);
	put_in(history);
	history->chunk.number++;
	history->chunk.used = 0;
	history->chunk.is_continuation = is_continued;
	raw_spin_unlock_irqrestore(&store_lock, flags);
}

void sb_store_join(struct sb_history *history)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&store_lock, flags);
	history->chunk.serial = store->nr_threads++;
	list_add(&history->link, &store->living);
	store->nr_living++;
	add_threads(account_of(history), 1);
	raw_spin_unlock_irqrestore(&store_lock, flags);
}

/* Stores the thread's last chunk. Nothing may be added to @history after this. */
void sb_store_leave(struct sb_history *history)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&store_lock, flags);
	put_in(history);
	list_del(&history->link);
	store->nr_living--;
	add_threads(account_of(history), -1);
	raw_spin_unlock_irqrestore(&store_lock, flags);
}

/*
 * Copies the chunk of each thread in @unvisited, and moves the thread back among the living.
 * Returns how many chunks had been stored by the end of that.
 */
static u64 copy_living(struct sb_history_copy *copy, struct list_head *unvisited, size_t room)
{
	u64 nr_stored;

	raw_spin_lock_irq(&store_lock);
	while (!list_empty(unvisited) && copy->nr_chunks < room) {
		struct sb_history *history = list_first_entry(unvisited, struct sb_history, link);

		copy_chunk(&copy->chunks[copy->nr_chunks++], &history->chunk);
		list_move(&history->link, &store->living);
		raw_spin_unlock_irq(&store_lock);
		cond_resched();
		raw_spin_lock_irq(&store_lock);
	}
	list_splice(unvisited, &store->living);
	nr_stored = store->nr_stored;
	raw_spin_unlock_irq(&store_lock);
	return nr_stored;
}

static void copy_stored(struct sb_history_copy *copy, u64 since, u64 nr_stored)
{
	const struct stored *stored;

	list_for_each_entry(stored, &store->all, link) {
		raw_spin_lock_irq(&store_lock);
		if (stored->account && stored->stored_at >= since && stored->stamp < nr_stored)
			copy_chunk(&copy->chunks[copy->nr_chunks++], &stored->chunk);
		raw_spin_unlock_irq(&store_lock);
		cond_resched();
	}
}

static void copy_shortfalls(struct sb_history_copy *copy, u64 since)
{
	const struct account *account;

	for (account = store->accounts; account < store->accounts + NR_ACCOUNTS; account++) {
		raw_spin_lock_irq(&store_lock);
		if (account->shortfall.since > since)
			copy->shortfalls[copy->nr_shortfalls++] = account->shortfall;
		raw_spin_unlock_irq(&store_lock);
	}
}

/*
 * The threads' own chunks come first. One that is stored meanwhile is then copied twice, and not
 * missed. One that is dropped meanwhile is among the shortfalls, which come last.
 */
static int copy_all(struct sb_history_copy *copy, u64 since)
{
	LIST_HEAD(unvisited);
	size_t nr_living;
	u64 nr_stored;

	raw_spin_lock_irq(&store_lock);
	list_splice_init(&store->living, &unvisited);
	nr_living = store->nr_living;
	raw_spin_unlock_irq(&store_lock);

	copy->chunks = sb_alloc(array_size(nr_living + store->nr_all, sizeof(*copy->chunks)));
	copy->shortfalls = sb_alloc(NR_ACCOUNTS * sizeof(*copy->shortfalls));
	nr_stored = copy_living(copy, &unvisited, copy->chunks ? nr_living : 0);
	if (!copy->chunks || !copy->shortfalls)
		return -ENOMEM;
	copy_stored(copy, since, nr_stored);
	copy_shortfalls(copy, since);
	return 0;
}

/**
 * sb_store_copy() - copy the history, while it goes on being written
 * @copy: is zeroed, and gets the result. Its arrays have to be freed even after an error.
 * @since: chunks that ended before this time are left out
 *
 * Return: 0, -ENODATA if no history is being kept, or another error.
 */
int sb_store_copy(struct sb_history_copy *copy, u64 since)
{
	int err = mutex_lock_killable(&store_mutex);

	if (err)
		return err;
	err = store ? copy_all(copy, since) : -ENODATA;
	mutex_unlock(&store_mutex);
	return err;
}
