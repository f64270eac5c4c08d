// SPDX-License-Identifier: GPL-2.0
/* The memory of ops. Nothing is allocated in a probe. */
#include <linux/cred.h>
#include <linux/hash.h>

#include "slots.h"

/* Of the slots and of the pieces, so that no user can take all. */
#define SHARE(total)	((total) / 4 * 3)
#define EVICT_MAX	16

/* @pool is zeroed. */
void sb_slots_init(struct sb_slots *pool)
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
	u32 own = sizeof_field(struct sb_slot, facts);

	return DIV_ROUND_UP(max(facts_size, own) - own, sizeof_field(struct sb_piece, facts));
}

void sb_slot_release(struct sb_slots *pool, struct sb_slot *slot)
{
	while (slot->pieces) {
		struct sb_piece *piece = slot->pieces;

		slot->pieces = piece->next;
		piece->next = pool->free_pieces;
		pool->free_pieces = piece;
		pool->nr_free_pieces++;
		pool->held[slot->user].pieces--;
	}
	pool->held[slot->user].slots--;
	hlist_del_init(&slot->by_request);
	list_del_init(&slot->by_data);
	list_move(&slot->idle, &pool->free);
	slot->state = SB_FREE;
}

void sb_slot_linger(struct sb_slots *pool, struct sb_slot *slot)
{
	slot->state = SB_LINGERING;
	list_move_tail(&slot->idle, &pool->lingering);
}

static bool has_room(const struct sb_slots *pool, u8 user, unsigned int pieces)
{
	return (pool->nr_touched < SB_INFLIGHT_MAX || !list_empty(&pool->free)) &&
	       pieces <= pool->nr_free_pieces && pool->held[user].slots < SHARE(SB_INFLIGHT_MAX) &&
	       pool->held[user].pieces + pieces <= SHARE(SB_NR_PIECES);
}

/* For current's user, with room for that many bytes of facts. NULL if there is none. */
struct sb_slot *sb_slot_take(struct sb_slots *pool, u32 facts_size)
{
	u8 user = hash_32(__kuid_val(current_uid()), SB_USER_BITS);
	unsigned int pieces = pieces_for(facts_size);
	struct sb_slot *slot;
	int tries;

	for (tries = 0; !has_room(pool, user, pieces); tries++) {
		if (tries == EVICT_MAX || list_empty(&pool->lingering))
			return NULL;
		sb_slot_release(pool, list_first_entry(&pool->lingering, struct sb_slot, idle));
	}
	slot = list_first_entry_or_null(&pool->free, struct sb_slot, idle);
	if (slot)
		list_del(&slot->idle);
	else
		slot = &pool->slots[pool->nr_touched++];
	INIT_LIST_HEAD(&slot->idle);
	slot->user = user;
	pool->held[user].slots++;
	pool->held[user].pieces += pieces;
	pool->nr_free_pieces -= pieces;
	while (pieces--) {
		struct sb_piece *piece = pool->free_pieces;

		pool->free_pieces = piece->next;
		piece->next = slot->pieces;
		slot->pieces = piece;
	}
	return slot;
}

void sb_slot_store(struct sb_slot *slot, const void *facts)
{
	size_t size = slot->op.facts_size, done = min(size, sizeof(slot->facts));
	struct sb_piece *piece;

	memcpy(slot->facts, facts, done);
	for (piece = slot->pieces; piece; piece = piece->next, done += sizeof(piece->facts))
		memcpy(piece->facts, facts + done, min(size - done, sizeof(piece->facts)));
}

void sb_slot_load(const struct sb_slot *slot, void *facts)
{
	size_t size = slot->op.facts_size, done = min(size, sizeof(slot->facts));
	const struct sb_piece *piece;

	memcpy(facts, slot->facts, done);
	for (piece = slot->pieces; piece; piece = piece->next, done += sizeof(piece->facts))
		memcpy(facts + done, piece->facts, min(size - done, sizeof(piece->facts)));
}
