/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fixed pool of nodes that hold io_uring operations and their facts. It only manages memory.
 * inflight.c, its one user, does the lookups, and holds sb_inflight_lock.
 */
#ifndef SB_OP_POOL_H
#define SB_OP_POOL_H

#include "uring.h"

#define SB_OP_NODE_SIZE	512
#define SB_NR_PIECES	4096
#define SB_USER_BITS	8

enum sb_op_node_state {
	SB_FREE,
	SB_IN_FLIGHT,
	SB_NOTIFYING,	/* its request is done, and a notification is to come */
	SB_LINGERING,	/* it has been recorded, and has probably ended */
};

/* Extra room for an operation whose facts do not fit in its node. */
struct sb_piece {
	struct sb_piece *next;
	u8 facts[SB_OP_NODE_SIZE - sizeof(struct sb_piece *)];
};

struct sb_op_node {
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

static_assert(sizeof(struct sb_op_node) <= SB_OP_NODE_SIZE);

struct sb_op_pool {
	struct sb_op_node nodes[SB_INFLIGHT_MAX];
	struct sb_piece pieces[SB_NR_PIECES];
	struct list_head free;
	struct list_head lingering;	/* oldest first */
	struct sb_piece *free_pieces;
	unsigned int nr_free_pieces;
	unsigned int nr_touched;	/* the nodes from here on have never been used */
	struct {
		u16 nodes;
		u16 pieces;
	} held[1 << SB_USER_BITS];	/* how much each user holds, by a hash of the uid */
};

extern raw_spinlock_t sb_inflight_lock;

void sb_op_pool_init(struct sb_op_pool *pool);
struct sb_op_node *sb_op_node_take(struct sb_op_pool *pool, u32 facts_size);
void sb_op_node_linger(struct sb_op_pool *pool, struct sb_op_node *node);
void sb_op_node_release(struct sb_op_pool *pool, struct sb_op_node *node);
void sb_op_node_store(struct sb_op_node *node, const void *facts);
void sb_op_node_load(const struct sb_op_node *node, void *facts);

#endif
