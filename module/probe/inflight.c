// SPDX-License-Identifier: GPL-2.0
/*
 * The table of io_uring operations in flight, which matches each result with its submission. Most
 * results name their request. The results of a multishot operation, and those that overflow the
 * completion queue, have only a ring and a user_data, which need not be unique.
 *
 * The table holds no references. The kernel does not report the end of an operation whose
 * successful completion is skipped. Its node therefore lingers until the kernel reuses the
 * request, or until the room is needed.
 */
#include <linux/hash.h>

#include "base/memory.h"
#include "call.h"
#include "op_pool.h"

#define BUCKET_BITS	13
#define SEARCH_MAX	256

struct table {
	struct sb_op_pool pool;
	struct hlist_head by_request[1 << BUCKET_BITS];
	struct list_head by_data[1 << BUCKET_BITS];
};

/*
 * NULL if there was no memory for it. It never changes while the probes are attached, so they read
 * the pointer without the lock. Other code needs the lock.
 */
static struct table *table;
DEFINE_RAW_SPINLOCK(sb_inflight_lock);

static struct hlist_head *request_bucket(const struct io_kiocb *request)
{
	return &table->by_request[hash_ptr(request, BUCKET_BITS)];
}

static struct list_head *data_bucket(const void *ring, u64 user_data)
{
	return &table->by_data[hash_64(user_data + hash_ptr(ring, 32), BUCKET_BITS)];
}

/* Stores a copy of @op and its @facts, and sets op->call.nr. Returns false if there is no room. */
bool sb_inflight_begin(const struct sb_submission *submission, struct sb_inflight_op *op,
		       const void *facts)
{
	struct sb_op_node *node;

	lockdep_assert_preemption_disabled();
	if (!table)
		return false;
	raw_spin_lock(&sb_inflight_lock);
	node = sb_op_node_take(&table->pool, op->facts_size);
	if (node) {
		op->call.nr = node - table->pool.nodes + 1;
		node->op = *op;
		sb_op_node_store(node, facts);
		node->request = submission->request;
		node->ring = submission->ring;
		node->user_data = submission->sqe.user_data;
		node->state = SB_IN_FLIGHT;
		hlist_add_head(&node->by_request, request_bucket(node->request));
		list_add_tail(&node->by_data, data_bucket(node->ring, node->user_data));
		if (submission->is_skipped)
			sb_op_node_linger(&table->pool, node);
	}
	raw_spin_unlock(&sb_inflight_lock);
	return node;
}

static struct sb_op_node *find_by_request(const struct io_kiocb *request)
{
	struct sb_op_node *node;

	lockdep_assert_held(&sb_inflight_lock);
	hlist_for_each_entry(node, request_bucket(request), by_request)
		if (node->request == request)
			return node;
	return NULL;
}

static bool could_have(const struct sb_op_node *node, const struct sb_completion *completion)
{
	if (completion->flags & IORING_CQE_F_NOTIF || node->state == SB_NOTIFYING)
		return completion->flags & IORING_CQE_F_NOTIF && node->state == SB_NOTIFYING;
	if (completion->flags & IORING_CQE_F_MORE)
		return sb_uring_traits(node->op.call.id) & SB_URING_REPEATS;
	return sb_request_has_result(node->request, completion);
}

/*
 * Returns the oldest node that the result could belong to, or NULL. Unless that is known to be the
 * only candidate, the completion is marked as a guess.
 */
static struct sb_op_node *find_by_data(struct sb_completion *completion)
{
	struct sb_op_node *node, *found = NULL;
	int left = SEARCH_MAX;
	u32 instances = 0;

	lockdep_assert_held(&sb_inflight_lock);
	list_for_each_entry(node, data_bucket(completion->ring, completion->user_data), by_data) {
		if (!left--)
			break;
		if (node->ring != completion->ring || node->user_data != completion->user_data)
			continue;
		instances |= node->op.masks.wanting;
		if (!could_have(node, completion))
			continue;
		if (found) {
			completion->marks |= SB_URING_GUESSED;
			break;
		}
		found = node;
	}
	if (left < 0 && found)
		completion->marks |= SB_URING_GUESSED;
	else if (left < 0)
		sb_count_untracked(instances);
	return found;
}

static void advance(struct sb_op_node *node, const struct sb_completion *completion)
{
	lockdep_assert_held(&sb_inflight_lock);
	if (completion->flags & IORING_CQE_F_MORE) {
		if (sb_uring_traits(node->op.call.id) & SB_URING_NOTIFIES) {
			node->state = SB_NOTIFYING;
			hlist_del_init(&node->by_request);
			list_del_init(&node->idle);
		}
	} else if (completion->request || node->state == SB_NOTIFYING) {
		sb_op_node_release(&table->pool, node);
	} else {
		/* The match may be wrong, so let a later result find it by its request. */
		list_del_init(&node->by_data);
		sb_op_node_linger(&table->pool, node);
	}
}

/*
 * Returns false if the table certainly has no node for @completion. It takes no lock, so that
 * rings which are not traced pay for none. The kernel orders a submission before its results, so a
 * bucket that holds the operation cannot look empty.
 */
static bool may_have(const struct sb_completion *completion)
{
	if (completion->request)
		return !hlist_empty(request_bucket(completion->request));
	return !list_empty(data_bucket(completion->ring, completion->user_data));
}

/*
 * Copies the operation that @completion belongs to into @op, and its facts into @facts. The
 * operation ends unless more results are to come. Returns false if there is no such operation.
 */
bool sb_inflight_find(struct sb_completion *completion, struct sb_inflight_op *op, void *facts)
{
	struct sb_op_node *node;

	lockdep_assert_preemption_disabled();
	if (!table || !may_have(completion))
		return false;
	raw_spin_lock(&sb_inflight_lock);
	node = completion->request ? find_by_request(completion->request) :
				     find_by_data(completion);
	if (node) {
		*op = node->op;
		sb_op_node_load(node, facts);
		advance(node, completion);
	}
	raw_spin_unlock(&sb_inflight_lock);
	return node;
}

/* Ends the operation that had @request, because the kernel is reusing that for a new one. */
void sb_inflight_forget_request(const struct io_kiocb *request)
{
	struct sb_op_node *node;

	lockdep_assert_preemption_disabled();
	if (!table || hlist_empty(request_bucket(request)))
		return;
	raw_spin_lock(&sb_inflight_lock);
	node = find_by_request(request);
	if (node && node->state == SB_IN_FLIGHT)
		sb_count_untracked(node->op.masks.wanting);
	if (node)
		sb_op_node_release(&table->pool, node);
	raw_spin_unlock(&sb_inflight_lock);
}

/* Follows an update of a poll's user_data, since its later results carry the new value. */
void sb_inflight_change_user_data(const void *ring, u64 old, u64 new)
{
	int left = SEARCH_MAX;
	struct sb_op_node *node;

	lockdep_assert_preemption_disabled();
	if (!table || list_empty(data_bucket(ring, old)))
		return;
	raw_spin_lock(&sb_inflight_lock);
	list_for_each_entry(node, data_bucket(ring, old), by_data) {
		if (node->ring == ring && node->user_data == old &&
		    node->op.call.id == SB_ID_URING + IORING_OP_POLL_ADD) {
			node->user_data = new;
			list_move_tail(&node->by_data, data_bucket(ring, new));
			break;
		}
		if (!--left)
			break;
	}
	raw_spin_unlock(&sb_inflight_lock);
}

static struct table *replace_table(struct table *new)
{
	sb_assert_settings_locked();
	raw_spin_lock(&sb_inflight_lock);
	swap(table, new);
	raw_spin_unlock(&sb_inflight_lock);
	return new;
}

/* Allocates the table, before the probes are attached. If that fails, no operation is tracked. */
void sb_inflight_init(void)
{
	struct table *new = sb_alloc(sizeof(*new));
	unsigned int i;

	if (!new)
		return;
	for (i = 0; i < ARRAY_SIZE(new->by_data); i++)
		INIT_LIST_HEAD(&new->by_data[i]);
	sb_op_pool_init(&new->pool);
	replace_table(new);
}

/* Frees the table. The probes must have been detached, and have finished running. */
void sb_inflight_exit(void)
{
	sb_free(replace_table(NULL));
}

/*
 * Returns node @i, or NULL past the last one. The table can be freed whenever the lock is dropped.
 */
static struct sb_op_node *node_at(unsigned int i)
{
	lockdep_assert_held(&sb_inflight_lock);
	return table && i < table->pool.nr_touched ? &table->pool.nodes[i] : NULL;
}

/* Removes @instances from every operation. No probe may still be able to add them to one. */
void sb_inflight_forget(u32 instances)
{
	unsigned int i = 0;
	struct sb_op_node *node;

	sb_assert_settings_locked();
	do {
		raw_spin_lock(&sb_inflight_lock);
		node = node_at(i++);
		if (node && node->state != SB_FREE) {
			node->op.masks.wanting &= ~instances;
			node->op.masks.seen &= ~instances;
			if (!node->op.masks.wanting)
				sb_op_node_release(&table->pool, node);
		}
		raw_spin_unlock(&sb_inflight_lock);
		cond_resched();
	} while (node);
}

/* Calls @visit for each running operation, in the same way as sb_visit_open_calls(). */
int sb_visit_inflight_ops(sb_visit_t visit, struct sb_record *buffer, void *arg)
{
	struct sb_instance_masks masks;
	const struct sb_op_node *node;
	unsigned int i = 0;
	bool is_running;
	int err = 0;

	do {
		raw_spin_lock(&sb_inflight_lock);
		node = node_at(i++);
		is_running = node && (node->state == SB_IN_FLIGHT || node->state == SB_NOTIFYING);
		if (is_running) {
			*buffer = (struct sb_record){
				.size = sizeof(*buffer) + node->op.facts_size,
				.call = node->op.call,
			};
			sb_op_node_load(node, buffer->facts);
			masks = node->op.masks;
		}
		raw_spin_unlock(&sb_inflight_lock);
		if (is_running)
			err = visit(buffer, &masks, arg);
		cond_resched();
	} while (node && !err);
	return err;
}
