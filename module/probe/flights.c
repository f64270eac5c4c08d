// SPDX-License-Identifier: GPL-2.0
/*
 * The io_uring operations in flight. A result mostly names its request. Those of a multishot,
 * and those that overflow, have only a ring and user_data, which need not be unique.
 *
 * The table holds no reference to anything. Nothing tells us that an operation whose success
 * is skipped has ended, so its slot lingers until the kernel uses the request again, or until
 * the room is needed.
 */
#include <linux/cred.h>
#include <linux/hash.h>

#include "base/memory.h"
#include "call.h"
#include "uring.h"

#define BLOCK		512
#define NR_PIECES	4096
#define BUCKET_BITS	13
#define USER_BITS	8
/* Of the slots and of the pieces, so that no user can take all. */
#define SHARE(total)	((total) / 4 * 3)

#define SEARCH_MAX	256
#define EVICT_MAX	16

enum state {
	FREE,
	FLYING,
	NOTIFYING,	/* its request is done, and a notification is to come */
	LINGERING,	/* it has its line, and is likely over */
};

/* For facts beyond a slot's own. */
struct piece {
	struct piece *next;
	u8 facts[BLOCK - sizeof(struct piece *)];
};

struct slot {
	struct hlist_node by_request;
	struct list_head by_data;	/* oldest first */
	struct list_head idle;		/* in the table's @free or @lingering */
	const struct io_kiocb *request;
	const void *ring;
	u64 user_data;
	struct piece *pieces;
	u8 state;
	u8 user;
	struct sb_flight flight;
	u8 facts[272];
};

static_assert(sizeof(struct slot) <= BLOCK);

struct table {
	struct slot slots[SB_NR_FLIGHTS];
	struct piece pieces[NR_PIECES];
	struct hlist_head by_request[1 << BUCKET_BITS];
	struct list_head by_data[1 << BUCKET_BITS];
	struct list_head free;
	struct list_head lingering;	/* oldest first */
	struct piece *free_pieces;
	unsigned int nr_free_pieces;
	unsigned int nr_touched;	/* the slots from here on have never been used */
	struct {
		u16 slots;
		u16 pieces;
	} held[1 << USER_BITS];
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

static unsigned int pieces_for(u32 facts_size)
{
	u32 own = sizeof_field(struct slot, facts);

	return DIV_ROUND_UP(max(facts_size, own) - own, sizeof_field(struct piece, facts));
}

static void release(struct slot *slot)
{
	while (slot->pieces) {
		struct piece *piece = slot->pieces;

		slot->pieces = piece->next;
		piece->next = table->free_pieces;
		table->free_pieces = piece;
		table->nr_free_pieces++;
		table->held[slot->user].pieces--;
	}
	table->held[slot->user].slots--;
	hlist_del_init(&slot->by_request);
	list_del_init(&slot->by_data);
	list_move(&slot->idle, &table->free);
	slot->state = FREE;
}

static void linger(struct slot *slot)
{
	slot->state = LINGERING;
	list_move_tail(&slot->idle, &table->lingering);
}

static bool has_room(u8 user, unsigned int pieces)
{
	return (table->nr_touched < SB_NR_FLIGHTS || !list_empty(&table->free)) &&
	       pieces <= table->nr_free_pieces && table->held[user].slots < SHARE(SB_NR_FLIGHTS) &&
	       table->held[user].pieces + pieces <= SHARE(NR_PIECES);
}

static struct slot *take_slot(u8 user, unsigned int pieces)
{
	struct slot *slot;
	int tries;

	for (tries = 0; !has_room(user, pieces); tries++) {
		if (tries == EVICT_MAX || list_empty(&table->lingering))
			return NULL;
		release(list_first_entry(&table->lingering, struct slot, idle));
	}
	slot = list_first_entry_or_null(&table->free, struct slot, idle);
	if (slot)
		list_del(&slot->idle);
	else
		slot = &table->slots[table->nr_touched++];
	INIT_LIST_HEAD(&slot->idle);
	slot->user = user;
	table->held[user].slots++;
	table->held[user].pieces += pieces;
	table->nr_free_pieces -= pieces;
	while (pieces--) {
		struct piece *piece = table->free_pieces;

		table->free_pieces = piece->next;
		piece->next = slot->pieces;
		slot->pieces = piece;
	}
	return slot;
}

static void store_facts(struct slot *slot, const void *facts)
{
	size_t size = slot->flight.facts_size, done = min(size, sizeof(slot->facts));
	struct piece *piece;

	memcpy(slot->facts, facts, done);
	for (piece = slot->pieces; piece; piece = piece->next, done += sizeof(piece->facts))
		memcpy(piece->facts, facts + done, min(size - done, sizeof(piece->facts)));
}

static void load_facts(const struct slot *slot, void *facts)
{
	size_t size = slot->flight.facts_size, done = min(size, sizeof(slot->facts));
	const struct piece *piece;

	memcpy(facts, slot->facts, done);
	for (piece = slot->pieces; piece; piece = piece->next, done += sizeof(piece->facts))
		memcpy(facts + done, piece->facts, min(size - done, sizeof(piece->facts)));
}

/* False if there is no room. */
bool sb_flight_begin(const struct sb_submission *submission, struct sb_flight *flight,
		     const void *facts)
{
	u8 user = hash_32(__kuid_val(current_uid()), USER_BITS);
	struct slot *slot;

	if (!table)
		return false;
	raw_spin_lock(&lock);
	slot = take_slot(user, pieces_for(flight->facts_size));
	if (slot) {
		flight->call.nr = slot - table->slots + 1;
		slot->flight = *flight;
		store_facts(slot, facts);
		slot->request = submission->request;
		slot->ring = submission->ring;
		slot->user_data = submission->sqe.user_data;
		slot->state = FLYING;
		hlist_add_head(&slot->by_request, request_bucket(slot->request));
		list_add_tail(&slot->by_data, data_bucket(slot->ring, slot->user_data));
		if (submission->is_skipped)
			linger(slot);
	}
	raw_spin_unlock(&lock);
	return slot;
}

static struct slot *find_by_request(const struct io_kiocb *request)
{
	struct slot *slot;

	hlist_for_each_entry(slot, request_bucket(request), by_request)
		if (slot->request == request)
			return slot;
	return NULL;
}

static bool could_have(const struct slot *slot, const struct sb_completion *completion)
{
	if (completion->flags & IORING_CQE_F_NOTIF || slot->state == NOTIFYING)
		return completion->flags & IORING_CQE_F_NOTIF && slot->state == NOTIFYING;
	if (completion->flags & IORING_CQE_F_MORE)
		return sb_uring_traits(slot->flight.call.id) & SB_URING_REPEATS;
	return sb_request_has_result(slot->request, completion);
}

/* The oldest that the result could belong to. It is marked as a guess unless that is all. */
static struct slot *find_by_data(struct sb_completion *completion)
{
	struct slot *slot, *found = NULL;
	int left = SEARCH_MAX;
	u32 instances = 0;

	list_for_each_entry(slot, data_bucket(completion->ring, completion->user_data), by_data) {
		if (!left--)
			break;
		if (slot->ring != completion->ring || slot->user_data != completion->user_data)
			continue;
		instances |= slot->flight.audience.wanting;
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

static void advance(struct slot *slot, const struct sb_completion *completion)
{
	if (completion->flags & IORING_CQE_F_MORE) {
		if (sb_uring_traits(slot->flight.call.id) & SB_URING_NOTIFIES) {
			slot->state = NOTIFYING;
			hlist_del_init(&slot->by_request);
			list_del_init(&slot->idle);
		}
	} else if (completion->request || slot->state == NOTIFYING) {
		release(slot);
	} else {
		/* Should the result have been another's, its own still finds it. */
		list_del_init(&slot->by_data);
		linger(slot);
	}
}

/*
 * Rings that are not traced take no lock. The kernel orders a submission before its results,
 * so a bucket that has the flight does not look empty.
 */
static bool may_have(const struct sb_completion *completion)
{
	if (completion->request)
		return !hlist_empty(request_bucket(completion->request));
	return !list_empty(data_bucket(completion->ring, completion->user_data));
}

/* Copies the flight that has this result and its facts, and ends it if no more are to come. */
bool sb_flight_find(struct sb_completion *completion, struct sb_flight *flight, void *facts)
{
	struct slot *slot;

	if (!table || !may_have(completion))
		return false;
	raw_spin_lock(&lock);
	slot = completion->request ? find_by_request(completion->request) :
				     find_by_data(completion);
	if (slot) {
		*flight = slot->flight;
		load_facts(slot, facts);
		advance(slot, completion);
	}
	raw_spin_unlock(&lock);
	return slot;
}

/* The kernel uses @request for a new operation, so the one that had it is over. */
void sb_flight_forget_request(const struct io_kiocb *request)
{
	struct slot *slot;

	if (!table || hlist_empty(request_bucket(request)))
		return;
	raw_spin_lock(&lock);
	slot = find_by_request(request);
	if (slot && slot->state == FLYING)
		sb_count_untracked(slot->flight.audience.wanting);
	if (slot)
		release(slot);
	raw_spin_unlock(&lock);
}

/* A poll can be given new user_data, by which its further results then go. */
void sb_flight_change_user_data(const void *ring, u64 old, u64 new)
{
	int left = SEARCH_MAX;
	struct slot *slot;

	if (!table || list_empty(data_bucket(ring, old)))
		return;
	raw_spin_lock(&lock);
	list_for_each_entry(slot, data_bucket(ring, old), by_data) {
		if (slot->ring == ring && slot->user_data == old &&
		    slot->flight.call.id == SB_ID_URING + IORING_OP_POLL_ADD) {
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
void sb_flights_init(void)
{
	struct table *new = sb_alloc(sizeof(*new));
	unsigned int i;

	if (!new)
		return;
	for (i = 0; i < ARRAY_SIZE(new->by_data); i++)
		INIT_LIST_HEAD(&new->by_data[i]);
	for (i = 0; i < NR_PIECES; i++) {
		new->pieces[i].next = new->free_pieces;
		new->free_pieces = &new->pieces[i];
	}
	new->nr_free_pieces = NR_PIECES;
	INIT_LIST_HEAD(&new->free);
	INIT_LIST_HEAD(&new->lingering);
	replace_table(new);
}

/* When no probe can run any more. */
void sb_flights_exit(void)
{
	sb_free(replace_table(NULL));
}

/* NULL if there are no more. The table can go whenever the lock is dropped. */
static struct slot *slot_at(unsigned int i)
{
	return table && i < table->nr_touched ? &table->slots[i] : NULL;
}

/* Take @instances out of every flight. Call when no probe can put them into one any more. */
void sb_flights_forget(u32 instances)
{
	unsigned int i = 0;
	struct slot *slot;

	do {
		raw_spin_lock(&lock);
		slot = slot_at(i++);
		if (slot && slot->state != FREE) {
			slot->flight.audience.wanting &= ~instances;
			slot->flight.audience.seen &= ~instances;
			if (!slot->flight.audience.wanting)
				release(slot);
		}
		raw_spin_unlock(&lock);
		cond_resched();
	} while (slot);
}

int sb_visit_flights(sb_visit_t visit, struct sb_record *buffer, void *arg)
{
	struct sb_audience audience;
	const struct slot *slot;
	unsigned int i = 0;
	bool is_running;
	int err = 0;

	do {
		raw_spin_lock(&lock);
		slot = slot_at(i++);
		is_running = slot && (slot->state == FLYING || slot->state == NOTIFYING);
		if (is_running) {
			*buffer = (struct sb_record){
				.size = sizeof(*buffer) + slot->flight.facts_size,
				.call = slot->flight.call,
			};
			load_facts(slot, buffer->facts);
			audience = slot->flight.audience;
		}
		raw_spin_unlock(&lock);
		if (is_running)
			err = visit(buffer, &audience, arg);
		cond_resched();
	} while (slot && !err);
	return err;
}
