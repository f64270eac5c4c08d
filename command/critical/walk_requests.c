// SPDX-License-Identifier: GPL-2.0
/*
 * The part of the walk that follows data. An event loop sleeps many times during one request, or
 * never, so its wakers do not tell what the request waited for. Its wait for a reply began when it
 * last used that connection, and ended when the other end wrote.
 */
#include "walk.h"

/*
 * A loop that never sleeps counts as having waited for a reply if it read that promptly: the time
 * from the reply's arrival to its read is less than 1/20 of the time since the request.
 */
#define PROMPT_SHARE	20

static const struct transfer *transfer_at(const struct visit *visit, size_t index)
{
	return &g_array_index(visit->track->transfers, struct transfer, index);
}

/* Returns the latest transfer that the visit has yet to pass, or NULL. */
const struct transfer *next_transfer(struct visit *visit)
{
	visit->nr_transfers = MIN(visit->nr_transfers,
				  transfers_until(visit->track, visit->walk->now));
	if (!visit->nr_transfers ||
	    transfer_at(visit, visit->nr_transfers - 1)->time <= visit->from)
		return NULL;
	return transfer_at(visit, visit->nr_transfers - 1);
}

static bool is_own(const struct visit *visit, const struct transfer *transfer)
{
	return transfer->end == visit->purpose.end ||
	       (transfer->request && transfer->request == visit->purpose.request);
}

/*
 * Returns true if the transfer was for another request. A client's transfer for no known request
 * counts as ours only if nothing has come between it and what we know to be ours.
 */
bool is_foreign(const struct visit *visit, const struct transfer *transfer)
{
	if (!visit->purpose.end || is_own(visit, transfer))
		return false;
	return transfer->end->serves || transfer->request || visit->has_left_request ||
	       !visit->purpose.request;
}

/* Returns when the thread last worked for our request, or else the start of the visit. */
__u64 time_of_last_own(struct visit *visit)
{
	size_t count = MIN(visit->nr_transfers, visit->nr_unsearched);

	while (count && transfer_at(visit, count - 1)->time > visit->from &&
	       !is_own(visit, transfer_at(visit, count - 1)))
		count--;
	visit->nr_unsearched = count;
	return count ? MAX(transfer_at(visit, count - 1)->time, visit->from) : visit->from;
}

/* Returns the request that the thread which ended @sleep was answering at that time, if any. */
struct purpose purpose_of_waker(const struct visit *visit, const struct stretch *sleep)
{
	const struct track *track = track_at(visit->walk->tracks, sleep->waker_tid, sleep->end);
	size_t count = track ? transfers_until(track, sleep->end) : 0;
	const struct transfer *last = count ?
		&g_array_index(track->transfers, struct transfer, count - 1) : NULL;

	if (!last || !last->end->serves || last->kind != TRANSFER_WRITE)
		return (struct purpose){};
	return (struct purpose){ last->end, last->request };
}

/* These states hold up all of a thread's requests alike, so they are a cause in themselves. */
static bool holds_up_all(const struct stretch *stretch)
{
	return stretch->on == ON_THROTTLED || stretch->on == ON_MEMORY ||
	       stretch->on == ON_STOPPED || (stretch->on == ON_UNKNOWN && !stretch->is_sleep);
}

/* Returns true for a wait that makes up most of a queue's time, and is worth following. */
static bool blocks_queue(const struct stretch *stretch, __u64 start, __u64 length)
{
	return stretch->waker_tid && stretch->end - MAX(stretch->wait_began, start) > length / 2;
}

/* Sums up what a thread did for others, back to @start at most, as one step in its main state. */
static void add_queue_step(struct visit *visit, __u64 start, __u64 length)
{
	struct { __u64 ns; const struct stretch *longest; } states[NR_STATES] = {};
	const struct stretch *stretch;
	__u64 time = visit->walk->now;
	enum state most = ON_RUNNING;
	struct step step;
	char *what;

	while (time > start && (stretch = stretch_before(visit->track, time)) &&
	       !holds_up_all(stretch) && !is_wait_for_work(stretch) &&
	       !blocks_queue(stretch, start, length)) {
		const struct stretch *longest = states[stretch->on].longest;

		if (!longest || (stretch->stack && !longest->stack) ||
		    (stretch->stack &&
		     stretch->end - stretch->start > longest->end - longest->start))
			states[stretch->on].longest = stretch;
		states[stretch->on].ns += time - MAX(stretch->start, start);
		if (states[stretch->on].ns > states[most].ns)
			most = stretch->on;
		time = MAX(stretch->start, start);
	}
	stretch = states[most].longest;
	if (!stretch)
		return;
	what = g_strconcat(stretch->what ?: "", stretch->what ? ", " : "",
			   "in a queue behind other requests", NULL);
	step = (struct step){ .on = most, .stack = stretch->stack, .is_likely = true };
	add_described(visit, time, step, what);
	g_free(what);
}

/*
 * Passes time in which the thread worked for other requests. As far back as it was busy, ours was
 * queued behind those. If it ran out of work, ours was waiting for something that we cannot see.
 */
static void pass_queue(struct visit *visit)
{
	struct walk *walk = visit->walk;
	__u64 start = time_of_last_own(visit), length = walk->now - start;

	while (walk->now > start && !walk->returning_to) {
		const struct stretch *stretch = stretch_before(visit->track, walk->now);
		struct visit blocked = *visit;

		if (stretch && is_wait_for_work(stretch)) {
			add_unknown(visit, start, "it was serving other requests, or was idle");
		} else if (stretch && !holds_up_all(stretch) &&
			   !blocks_queue(stretch, start, length)) {
			add_queue_step(visit, start, length);
		} else {
			blocked.purpose = (struct purpose){};
			blocked.from = start;
			blocked.is_likely |= stretch && stretch->waker_tid;
			pass_stretch(&blocked, start);
			if (walk->returning_to == &blocked)
				walk->returning_to = NULL;
		}
	}
}

static bool is_wait_for_data(const struct stretch *stretch)
{
	return !stretch || stretch->is_in_event_loop || stretch->on == ON_POLL ||
	       stretch->on == ON_SOCKET;
}

/* Returns true if the thread has made other transfers between the previous one and @transfer. */
static bool is_interleaved(const struct visit *visit, const struct transfer *transfer)
{
	return visit->nr_transfers &&
	       transfer_at(visit, visit->nr_transfers - 1)->time > transfer->previous;
}

/*
 * Returns true if the thread could not have got on before the data came, at @arrival. It did not
 * wait if it was busy with something else for the same purpose, and came to the data later.
 */
static bool has_waited(const struct visit *visit, const struct transfer *read, __u64 arrival)
{
	if (is_wait_for_data(stretch_before(visit->track, arrival)))
		return true;
	if (visit->purpose.end && is_interleaved(visit, read))
		return true;
	return (visit->purpose.end || !read->end->serves) &&
	       read->time - arrival < (read->time - read->previous) / PROMPT_SHARE;
}

/* Returns the thread's last sleep before a read if that waited for data, and otherwise NULL. */
static const struct stretch *sleep_before(const struct visit *visit, __u64 start)
{
	const struct stretch *stretch = stretch_before(visit->track, visit->walk->now);

	while (stretch && !stretch->is_sleep && stretch->start > start)
		stretch = stretch_before(visit->track, stretch->start);
	return stretch && stretch->is_sleep && stretch->end > start && is_wait_for_data(stretch) ?
	       stretch : NULL;
}

/* Passes the time from the arrival of data to its read. The thread may have served others first. */
static void pass_time_to_read(struct visit *visit, __u64 arrival)
{
	struct walk *walk = visit->walk;
	__u64 from = visit->from;

	visit->from = arrival;
	while (walk->now > arrival && !walk->returning_to) {
		const struct stretch *stretch = stretch_before(visit->track, walk->now);
		const struct transfer *other = next_transfer(visit);

		if (other && other->time == walk->now && is_foreign(visit, other))
			pass_queue(visit);
		if (other && other->time >= walk->now)
			visit->nr_transfers--;
		else if (stretch && stretch->is_sleep && is_wait_for_data(stretch))
			/* The data was on its way. */
			add_own_step(visit, MAX(arrival, stretch->start),
				     (struct step){ .on = ON_SOCKET, .what = stretch->what });
		else
			pass_stretch(visit, other ? other->time : arrival);
		if (walk->returning_to == visit)
			walk->returning_to = NULL;
	}
	visit->from = from;
}

/* If one thread sent the request and another read the reply, as in Go, goes on in the sender. */
static void go_to_sender(struct visit *visit, const struct transfer *read)
{
	const struct track *sender = track_at(visit->walk->tracks, read->previous_tid,
					      read->previous);

	if (visit->walk->now != read->previous || !sender || sender == visit->track ||
	    sender->thread.pid != visit->track->thread.pid)
		return;
	visit->track = sender;
	visit->nr_transfers = G_MAXSIZE;
	visit->nr_unsearched = G_MAXSIZE;
}

static void follow_sending(struct visit *visit, const struct transfer *read,
			   const struct sending *sending, __u64 start, bool is_likely)
{
	const struct stretch *wait = stretch_before(visit->track, sending->time);
	const struct end *peer = read->end->peer;
	const struct thread sender = thread_named(peer->user.pid, sending->tid, peer->user.comm);
	struct visit next = { .is_likely = is_likely };

	if (peer->serves)
		next.purpose = (struct purpose){ peer, sending->request };
	pass_time_to_read(visit, sending->time);
	if (!visit->walk->returning_to)
		follow(visit, start, (struct hop){
			.thread = &sender, .on = ON_SOCKET, .what = read->end->name,
			.stack = wait && wait->is_sleep ? wait->stack : NULL,
		}, next);
}

/* The other end is on another machine, or behind NAT, or was not recorded. */
static void pass_wait_for_stranger(struct visit *visit, const struct transfer *read, __u64 start,
				   bool is_likely)
{
	bool is_shared = visit->purpose.end && is_interleaved(visit, read);
	const struct stretch *sleep = sleep_before(visit, start);
	struct step step = { .on = ON_SOCKET, .what = read->end->name, .is_likely = is_likely };
	struct visit next = {};
	struct thread waker;

	if (!sleep && !is_shared)
		return;
	if (sleep) {
		pass_time_to_read(visit, MIN(sleep->end, visit->walk->now));
		step.stack = sleep->stack;
	}
	if (visit->walk->returning_to)
		return;
	/* An event loop may have been woken for another connection. */
	if (!sleep || !sleep->waker_tid || is_shared || read->is_unanswered) {
		add_own_step(visit, start, step);
		return;
	}
	waker = waker_of(sleep);
	next.is_likely = is_likely || sleep->is_in_event_loop;
	next.purpose = purpose_of_waker(visit, sleep);
	follow(visit, start, (struct hop){
		.thread = &waker, .on = ON_SOCKET, .what = step.what, .stack = step.stack,
	}, next);
}

static void pass_read(struct visit *visit, const struct transfer *read)
{
	const struct end *end = read->end;
	const struct sending *sending = end->peer ? sending_for(read) : NULL;
	bool is_likely = read->follows_loss ||
			 (!is_own(visit, read) && visit->purpose.end &&
			  is_interleaved(visit, read));
	__u64 start = MAX(read->previous, visit->from);

	if (!read->previous || start >= read->time)
		return;
	/* Outside a request, a server need not have been waiting for this client. */
	if (end->serves && !visit->purpose.end)
		return;
	if (!end->peer || read->is_unanswered)
		pass_wait_for_stranger(visit, read, start, is_likely);
	else if (sending && sending->time > start && has_waited(visit, read, sending->time))
		follow_sending(visit, read, sending, start, is_likely);
	if (visit->walk->returning_to == visit)
		visit->walk->returning_to = NULL;
	if (!visit->walk->returning_to)
		go_to_sender(visit, read);
}

/* The walk has come to the time of @transfer. */
void pass_transfer(struct visit *visit, const struct transfer *transfer)
{
	bool is_for_others = is_foreign(visit, transfer);

	visit->nr_transfers--;
	visit->has_left_request = is_for_others;
	if (is_for_others) {
		pass_queue(visit);
	} else if (transfer->kind == TRANSFER_READ ||
		   (transfer->is_unanswered && visit->purpose.end && is_own(visit, transfer))) {
		pass_read(visit, transfer);
		visit->has_left_request = false;
	}
}
