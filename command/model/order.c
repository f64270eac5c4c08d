// SPDX-License-Identifier: GPL-2.0
#include "order.h"

/*
 * The queue has to be long, because a waker can be preempted for a whole time slice, during which a
 * busy machine makes thousands of calls.
 */
#define QUEUE_MAX	16384

struct queued {
	__u64 moment;
	bool has_slept;
	__u64 arrival;
};

struct order {
	void (*deliver)(void *context, struct event *event);
	void *context;
	GTree *queue;		/* copies of events, by struct queued */
	__u64 nr_arrived;
	__u64 latest;
};

/*
 * Orders events by their moments. In a tie, an event that slept comes last, because it can only be
 * the one that was woken.
 */
static int by_moment(const void *left, const void *right, void *unused)
{
	const struct queued *a = left, *b = right;

	return order_of(a->moment, b->moment) ?: order_of(a->has_slept, b->has_slept) ?:
	       order_of(a->arrival, b->arrival);
}

struct order *order_create(void (*deliver)(void *context, struct event *event), void *context)
{
	struct order *order = g_new0(struct order, 1);

	order->deliver = deliver;
	order->context = context;
	order->queue = g_tree_new_full(by_moment, NULL, g_free, (GDestroyNotify)event_free);
	return order;
}

/*
 * Returns the time by which @event is sorted. An event that belongs to no thread has no time of its
 * own, and is sorted after all events that arrived before it.
 */
static __u64 moment_of(const struct order *order, const struct event *event)
{
	const struct call *call = &event->call;

	if (has_schedule(event))
		return event->start + call->asleep;
	if (event->type != EVENT_CALL)
		return is_of_a_thread(event) ? event->start : order->latest;
	if (call->waker)
		return call->waker->time;
	return call->has_waited || is_running(call) ? end_of(event) : event->start + call->asleep;
}

static void deliver_first(struct order *order)
{
	GTreeNode *first = g_tree_node_first(order->queue);

	order->deliver(order->context, g_tree_node_value(first));
	g_tree_remove(order->queue, g_tree_node_key(first));
}

void order_take(struct order *order, const struct event *event)
{
	struct queued *queued = g_new(struct queued, 1);

	*queued = (struct queued){
		.moment = moment_of(order, event),
		.has_slept = !is_of_a_thread(event) ||
			     (event->type == EVENT_CALL &&
			      (event->call.waker || event->call.has_waited)),
		.arrival = order->nr_arrived++,
	};
	order->latest = MAX(order->latest, queued->moment);
	g_tree_insert(order->queue, queued, event_copy(event));
	if (g_tree_nnodes(order->queue) > QUEUE_MAX)
		deliver_first(order);
}

/* Delivers all events that are still queued, and frees @order. */
void order_finish(struct order *order)
{
	while (g_tree_nnodes(order->queue))
		deliver_first(order);
	g_tree_destroy(order->queue);
	g_free(order);
}
