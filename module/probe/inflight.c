// SPDX-License-Identifier: GPL-2.0
/*
 * The io_uring operations in flight. A result mostly names its request. Those of a multishot,
 * and those that overflow, have only a ring and user_data, which need not be unique.
 *
 * The table holds no reference to anything. Nothing tells us that an operation whose success
 * is skipped has ended, so its slot lingers until the kernel uses the request again, or until
 * the room is needed.
 */
#include <linux/hash.h>

#include "base/memory.h"
#include "call.h"
#include "slots.h"

#define BUCKET_BITS	13
#define SEARCH_MAX	256

struct table {
	struct sb_slots pool;
	struct hlist_head by_request[1 << BUCKET_BITS];
	struct list_head by_data[1 << BUCKET_BITS];
};

/* NULL if there was no memory. It holds still for probes, and for others under the lock. */
static struct table *table;
static DEFINE_RAW_SPINLOCK(lock);

static struct hlist_head *request_bucket(const struct io_kiocb *request)
{
	return &table->by_request[hash_ptr(request, BUCKET_BITS)];
}

static struct list_head *data_bucket(const void *ring, u64 user_data)
{
	return &table->by_data[hash_64(user_data + hash_ptr(ring, 32), BUCKET_BITS)];
}

/* False if there is no room. */
bool sb_inflight_begin(const struct sb_submission *submission, struct sb_inflight_op *op,
		       const void *facts)
{
	struct sb_slot *slot;

	if (!table)
		return false;
	raw_spin_lock(&lock);
	slot = sb_slot_take(&table->pool, op->facts_size);
	if (slot) {
		op->call.nr = slot - table->pool.slots + 1;
		slot->op = *op;
		sb_slot_store(slot, facts);
		slot->request = submission->request;
		slot->ring = submission->ring;
		slot->user_data = submission->sqe.user_data;
		slot->state = SB_IN_FLIGHT;
		hlist_add_head(&slot->by_request, request_bucket(slot->request));
		list_add_tail(&slot->by_data, data_bucket(slot->ring, slot->user_data));
		if (submission->is_skipped)
			sb_slot_linger(&table->pool, slot);
	}
	raw_spin_unlock(&lock);
	return slot;
}

static struct sb_slot *find_by_request(const struct io_kiocb *request)
{
	struct sb_slot *slot;

	hlist_for_each_entry(slot, request_bucket(request), by_request)
		if (slot->request == request)
			return slot;
	return NULL;
}

static bool could_have(const struct sb_slot *slot, const struct sb_completion *completion)
{
	if (completion->flags & IORING_CQE_F_NOTIF || slot->state == SB_NOTIFYING)
		return completion->flags & IORING_CQE_F_NOTIF && slot->state == SB_NOTIFYING;
	if (completion->flags & IORING_CQE_F_MORE)
		return sb_uring_traits(slot->op.call.id) & SB_URING_REPEATS;
	return sb_request_has_result(slot->request, completion);
}

/* The oldest that the result could belong to. It is marked as a guess unless that is all. */
static struct sb_slot *find_by_data(struct sb_completion *completion)
{
	struct sb_slot *slot, *found = NULL;
	int left = SEARCH_MAX;
	u32 instances = 0;

	list_for_each_entry(slot, data_bucket(completion->ring, completion->user_data), by_data) {
		if (!left--)
			break;
		if (slot->ring != completion->ring || slot->user_data != completion->user_data)
			continue;
		instances |= slot->op.masks.wanting;
		if (!could_have(slot, completion))
			continue;
		if (found) {
			completion->marks |= SB_URING_GUESSED;
			break;
		}
		found = slot;
	}
	if (left < 0 && found)
		completion->marks |= SB_URING_GUESSED;
	else if (left < 0)
		sb_count_untracked(instances);
	return found;
}

static void advance(struct sb_slot *slot, const struct sb_completion *completion)
{
	if (completion->flags & IORING_CQE_F_MORE) {
		if (sb_uring_traits(slot->op.call.id) & SB_URING_NOTIFIES) {
			slot->state = SB_NOTIFYING;
			hlist_del_init(&slot->by_request);
			list_del_init(&slot->idle);
		}
	} else if (completion->request || slot->state == SB_NOTIFYING) {
		sb_slot_release(&table->pool, slot);
	} else {
		/* Should the result have been another's, its own still finds it. */
		list_del_init(&slot->by_data);
		sb_slot_linger(&table->pool, slot);
	}
}

/*
 * Rings that are not traced take no lock. The kernel orders a submission before its results,
 * so a bucket that has the op does not look empty.
 */
static bool may_have(const struct sb_completion *completion)
{
	if (completion->request)
		return !hlist_empty(request_bucket(completion->request));
	return !list_empty(data_bucket(completion->ring, completion->user_data));
}

/* Copies the op that has this result and its facts, and ends it if no more are to come. */
bool sb_inflight_find(struct sb_completion *completion, struct sb_inflight_op *op, void *facts)
{
	struct sb_slot *slot;

	if (!table || !may_have(completion))
		return false;
	raw_spin_lock(&lock);
	slot = completion->request ? find_by_request(completion->request) :
				     find_by_data(completion);
	if (slot) {
		*op = slot->op;
		sb_slot_load(slot, facts);
		advance(slot, completion);
	}
	raw_spin_unlock(&lock);
	return slot;
}

/* The kernel uses @request for a new operation, so the one that had it is over. */
void sb_inflight_forget_request(const struct io_kiocb *request)
{
	struct sb_slot *slot;

	if (!table || hlist_empty(request_bucket(request)))
		return;
	raw_spin_lock(&lock);
	slot = find_by_request(request);
	if (slot && slot->state == SB_IN_FLIGHT)
		sb_count_untracked(slot->op.masks.wanting);
	if (slot)
		sb_slot_release(&table->pool, slot);
	raw_spin_unlock(&lock);
}

/* A poll can be given new user_data, by which its further results then go. */
void sb_inflight_change_user_data(const void *ring, u64 old, u64 new)
{
	int left = SEARCH_MAX;
	struct sb_slot *slot;

	if (!table || list_empty(data_bucket(ring, old)))
		return;
	raw_spin_lock(&lock);
	list_for_each_entry(slot, data_bucket(ring, old), by_data) {
		if (slot->ring == ring && slot->user_data == old &&
		    slot->op.call.id == SB_ID_URING + IORING_OP_POLL_ADD) {
			slot->user_data = new;
			list_move_tail(&slot->by_data, data_bucket(ring, new));
			break;
		}
		if (!--left)
			break;
	}
	raw_spin_unlock(&lock);
}

static struct table *replace_table(struct table *new)
{
	raw_spin_lock(&lock);
	swap(table, new);
	raw_spin_unlock(&lock);
	return new;
}

/* Before any probe can run. With no memory, no operation fits. */
void sb_inflight_init(void)
{
	struct table *new = sb_alloc(sizeof(*new));
	unsigned int i;

	if (!new)
		return;
	for (i = 0; i < ARRAY_SIZE(new->by_data); i++)
		INIT_LIST_HEAD(&new->by_data[i]);
	sb_slots_init(&new->pool);
	replace_table(new);
}

/* When no probe can run any more. */
void sb_inflight_exit(void)
{
	sb_free(replace_table(NULL));
}

/* NULL if there are no more. The table can go whenever the lock is dropped. */
static struct sb_slot *slot_at(unsigned int i)
{
	return table && i < table->pool.nr_touched ? &table->pool.slots[i] : NULL;
}

/* Take @instances out of every op. Call when no probe can put them into one any more. */
void sb_inflight_forget(u32 instances)
{
	unsigned int i = 0;
	struct sb_slot *slot;

	do {
		raw_spin_lock(&lock);
		slot = slot_at(i++);
		if (slot && slot->state != SB_FREE) {
			slot->op.masks.wanting &= ~instances;
			slot->op.masks.seen &= ~instances;
			if (!slot->op.masks.wanting)
				sb_slot_release(&table->pool, slot);
		}
		raw_spin_unlock(&lock);
		cond_resched();
	} while (slot);
}

int sb_visit_inflight_ops(sb_visit_t visit, struct sb_record *buffer, void *arg)
{
	struct sb_instance_masks masks;
	const struct sb_slot *slot;
	unsigned int i = 0;
	bool is_running;
	int err = 0;

	do {
		raw_spin_lock(&lock);
		slot = slot_at(i++);
		is_running = slot && (slot->state == SB_IN_FLIGHT || slot->state == SB_NOTIFYING);
		if (is_running) {
			*buffer = (struct sb_record){
				.size = sizeof(*buffer) + slot->op.facts_size,
				.call = slot->op.call,
			};
			sb_slot_load(slot, buffer->facts);
			masks = slot->op.masks;
		}
		raw_spin_unlock(&lock);
		if (is_running)
			err = visit(buffer, &masks, arg);
		cond_resched();
	} while (slot && !err);
	return err;
}
