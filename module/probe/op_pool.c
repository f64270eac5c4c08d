// SPDX-License-Identifier: GPL-2.0
/*
 * The pool of nodes for io_uring operations. It is allocated ahead, because a probe cannot do so.
 */
#include <linux/cred.h>
#include <linux/hash.h>

#include "op_pool.h"

/*
 * The most that one user may hold of the nodes or of the pieces, so that some are left for others.
 */
#define QUOTA(total)	((total) / 4 * 3)
#define EVICT_MAX	16

/* Prepares @pool, which must be zeroed. */
void sb_op_pool_init(struct sb_op_pool *pool)
{
	unsigned int i;

	for (i = 0; i < SB_NR_PIECES; i++) {
		pool->pieces[i].next = pool->free_pieces;
		pool->free_pieces = &pool->pieces[i];
	}
	pool->nr_free_pieces = SB_NR_PIECES;
	INIT_LIST_HEAD(&pool->free);
	INIT_LIST_HEAD(&pool->lingering);
}

static unsigned int pieces_for(u32 facts_size)
{
	u32 own = sizeof_field(struct sb_op_node, facts);

	return DIV_ROUND_UP(max(facts_size, own) - own, sizeof_field(struct sb_piece, facts));
}

void sb_op_node_release(struct sb_op_pool *pool, struct sb_op_node *node)
{
	lockdep_assert_held(&sb_inflight_lock);
	while (node->pieces) {
		struct sb_piece *piece = node->pieces;

		node->pieces = piece->next;
		piece->next = pool->free_pieces;
		pool->free_pieces = piece;
		pool->nr_free_pieces++;
		pool->held[node->user].pieces--;
	}
	pool->held[node->user].nodes--;
	hlist_del_init(&node->by_request);
	list_del_init(&node->by_data);
	list_move(&node->idle, &pool->free);
	node->state = SB_FREE;
}

void sb_op_node_linger(struct sb_op_pool *pool, struct sb_op_node *node)
{
	lockdep_assert_held(&sb_inflight_lock);
	node->state = SB_LINGERING;
	list_move_tail(&node->idle, &pool->lingering);
}

static bool has_room(const struct sb_op_pool *pool, u8 user, unsigned int pieces)
{
	return (pool->nr_touched < SB_INFLIGHT_MAX || !list_empty(&pool->free)) &&
	       pieces <= pool->nr_free_pieces && pool->held[user].nodes < QUOTA(SB_INFLIGHT_MAX) &&
	       pool->held[user].pieces + pieces <= QUOTA(SB_NR_PIECES);
}

/*
 * Returns a node with room for @facts_size bytes of facts, charged to the current user. It evicts
 * lingering nodes if necessary, and returns NULL if there is still no room.
 */
struct sb_op_node *sb_op_node_take(struct sb_op_pool *pool, u32 facts_size)
{
	u8 user = hash_32(__kuid_val(current_uid()), SB_USER_BITS);
	unsigned int pieces = pieces_for(facts_size);
	struct sb_op_node *node;
	int tries;

	lockdep_assert_held(&sb_inflight_lock);
	for (tries = 0; !has_room(pool, user, pieces); tries++) {
		if (tries == EVICT_MAX || list_empty(&pool->lingering))
			return NULL;
		sb_op_node_release(pool,
				   list_first_entry(&pool->lingering, struct sb_op_node, idle));
	}
	node = list_first_entry_or_null(&pool->free, struct sb_op_node, idle);
	if (node)
		list_del(&node->idle);
	else
		node = &pool->nodes[pool->nr_touched++];
	INIT_LIST_HEAD(&node->idle);
	node->user = user;
	pool->held[user].nodes++;
	pool->held[user].pieces += pieces;
	pool->nr_free_pieces -= pieces;
	while (pieces--) {
		struct sb_piece *piece = pool->free_pieces;

		pool->free_pieces = piece->next;
		piece->next = node->pieces;
		node->pieces = piece;
	}
	return node;
}

void sb_op_node_store(struct sb_op_node *node, const void *facts)
{
	size_t size = node->op.facts_size, done = min(size, sizeof(node->facts));
	struct sb_piece *piece;

	lockdep_assert_held(&sb_inflight_lock);
	memcpy(node->facts, facts, done);
	for (piece = node->pieces; piece; piece = piece->next, done += sizeof(piece->facts))
		memcpy(piece->facts, facts + done, min(size - done, sizeof(piece->facts)));
}

void sb_op_node_load(const struct sb_op_node *node, void *facts)
{
	size_t size = node->op.facts_size, done = min(size, sizeof(node->facts));
	const struct sb_piece *piece;

	lockdep_assert_held(&sb_inflight_lock);
	memcpy(facts, node->facts, done);
	for (piece = node->pieces; piece; piece = piece->next, done += sizeof(piece->facts))
		memcpy(facts + done, piece->facts, min(size - done, sizeof(piece->facts)));
}
