/* SPDX-License-Identifier: GPL-2.0 */
/* A slot holds one op and its facts. Only inflight.c uses them, under its lock. */
#ifndef SB_SLOTS_H
#define SB_SLOTS_H

#include "uring.h"

#define SB_SLOT_SIZE	512
#define SB_NR_PIECES	4096
#define SB_USER_BITS	8

enum sb_slot_state {
	SB_FREE,
	SB_IN_FLIGHT,
	SB_NOTIFYING,	/* its request is done, and a notification is to come */
	SB_LINGERING,	/* it has its line, and is likely over */
};

/* For facts beyond a slot's own. */
struct sb_piece {
	struct sb_piece *next;
	u8 facts[SB_SLOT_SIZE - sizeof(struct sb_piece *)];
};

struct sb_slot {
	struct hlist_node by_request;
	struct list_head by_data;	/* oldest first */
	struct list_head idle;		/* in the pool's @free or @lingering */
	const struct io_kiocb *request;
	const void *ring;
	u64 user_data;
	struct sb_piece *pieces;
	u8 state;
	u8 user;
	struct sb_inflight_op op;
	u8 facts[SB_INFLIGHT_FACTS];
};

static_assert(sizeof(struct sb_slot) <= SB_SLOT_SIZE);

struct sb_slots {
	struct sb_slot slots[SB_INFLIGHT_MAX];
	struct sb_piece pieces[SB_NR_PIECES];
	struct list_head free;
	struct list_head lingering;	/* oldest first */
	struct sb_piece *free_pieces;
	unsigned int nr_free_pieces;
	unsigned int nr_touched;	/* the slots from here on have never been used */
	struct {
		u16 slots;
		u16 pieces;
	} held[1 << SB_USER_BITS];	/* by a hash of the user */
};

void sb_slots_init(struct sb_slots *pool);
struct sb_slot *sb_slot_take(struct sb_slots *pool, u32 facts_size);
void sb_slot_linger(struct sb_slots *pool, struct sb_slot *slot);
void sb_slot_release(struct sb_slots *pool, struct sb_slot *slot);
void sb_slot_store(struct sb_slot *slot, const void *facts);
void sb_slot_load(const struct sb_slot *slot, void *facts);

#endif
