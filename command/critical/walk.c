// SPDX-License-Identifier: GPL-2.0
#include "walk.h"

#define TRIMMED		"this time no longer fitted in memory"
#define DEPTH_MAX	64
/* A running thread is sampled, so its history lags behind it by no more than this. */
#define LAG_MAX_NS	(2 * SYSBEAUTY_SAMPLE_NS)

/* Gives the time since @start to the visit's thread. @step has its state, object and callers. */
void add_own_step(struct visit *visit, __u64 start, struct step step)
{
	step.start = start;
	step.end = visit->walk->now;
	step.hop = visit->hop;
	step.thread = visit->track ? &visit->track->thread : visit->hop->thread;
	step.is_likely |= visit->is_likely;
	path_prepend(visit->walk->path, &step);
	visit->walk->now = start;
}

/* As add_own_step(), for a step whose object is the plain text @what. */
void add_described(struct visit *visit, __u64 start, struct step step, const char *what)
{
	step.what = shared_text(what);
	add_own_step(visit, start, step);
	text_unref(step.what);
}

void add_unknown(struct visit *visit, __u64 start, const char *what)
{
	add_described(visit, start, (struct step){ .on = ON_UNKNOWN }, what);
}

/* Returns true if any piece of work could have ended this sleep, and not one in particular. */
bool is_wait_for_work(const struct stretch *stretch)
{
	return stretch->is_in_event_loop || stretch->on == ON_POLL || stretch->on == ON_CONDITION ||
	       (stretch->is_idle && stretch->on != ON_TIMER && stretch->on != ON_THREAD);
}

static void visit_thread(struct visit *visit)
{
	struct walk *walk = visit->walk;

	visit->nr_transfers = G_MAXSIZE;
	visit->nr_unsearched = G_MAXSIZE;
	while (walk->now > visit->from && !walk->returning_to) {
		const struct transfer *transfer = next_transfer(visit);

		if (transfer && transfer->time == walk->now)
			pass_transfer(visit, transfer);
		else
			pass_stretch(visit, transfer ? transfer->time : visit->from);
		if (walk->returning_to == visit)
			walk->returning_to = NULL;
	}
}

/*
 * Walks through the thread of @hop, back to @start at most. @next has its purpose, and says whether
 * the hop is a guess. If that thread is one of the waiters, the walk returns to it.
 */
void follow(struct visit *waiter, __u64 start, struct hop hop, struct visit next)
{
	struct walk *walk = waiter->walk;

	for (struct visit *each = waiter->waiter; each; each = each->waiter) {
		/* A server can be called back while it waits, and that is another request. */
		if (each->track->thread.tid == hop.thread->tid &&
		    (!next.purpose.request || next.purpose.request == each->purpose.request)) {
			walk->returning_to = each;
			return;
		}
	}
	if (waiter->hop->depth == DEPTH_MAX) {
		add_unknown(waiter, start, "the chain of waits is too long");
		return;
	}
	next.track = track_at(walk->tracks, hop.thread->tid, walk->now);
	if (next.track && next.track->thread.pid != hop.thread->pid)
		next.track = NULL;
	hop.parent = waiter->hop;
	hop.thread = next.track ? &next.track->thread : hop.thread;
	next.walk = walk;
	next.waiter = waiter;
	next.hop = path_hop(walk->path, &hop);
	next.from = start;
	next.is_likely |= waiter->is_likely;
	if (next.track)
		visit_thread(&next);
	else
		add_unknown(&next, start, "this thread was not recorded");
}

/* Returns true if the thread, or one that it descends from, was started by process @pid. */
static bool descends_from(const struct tracks *tracks, const struct track *track, pid_t pid)
{
	for (int depth = 0; track && track->creator.pid && depth < DEPTH_MAX; depth++) {
		if (track->creator.pid == pid)
			return true;
		track = track_at(tracks, track->creator.tid, track->since);
	}
	return false;
}

/*
 * A wait for a child or a thread to end began at its birth, whatever the waiter has done since. If
 * the waker was killed by another thread's exit_group(), it is that thread which was waited for.
 */
static const struct track *awaited_child(const struct visit *visit, const struct stretch *sleep)
{
	const struct tracks *tracks = visit->walk->tracks;
	const struct track *child = track_at(tracks, sleep->waker_tid, sleep->end);

	if (!sleep->is_waker_exiting || !child || child->thread.pid != sleep->waker_pid)
		return NULL;
	if (child->ended_by && child->thread.pid != visit->track->thread.pid)
		child = track_at(tracks, child->ended_by, sleep->end);
	if (!child || child->is_killed)
		return NULL;
	return descends_from(tracks, child, visit->track->thread.pid) ? child : NULL;
}

static void add_sleep(struct visit *visit, __u64 start, const struct stretch *sleep, bool is_likely)
{
	struct step step = { .on = sleep->on, .what = sleep->what, .stack = sleep->stack };

	step.is_likely = is_likely || sleep->is_likely;
	if (sleep->on == ON_POLL && sleep->has_timed_out)
		step.on = ON_TIMER;
	add_own_step(visit, start, step);
}

static void follow_waker(struct visit *visit, __u64 start, const struct stretch *sleep,
			 bool is_likely)
{
	const struct thread waker = waker_of(sleep);
	const struct track *child = awaited_child(visit, sleep);
	struct hop hop = {
		.thread = &waker, .on = sleep->on, .what = sleep->what, .stack = sleep->stack,
	};
	struct visit next = { .is_likely = is_likely || sleep->is_likely };
	bool is_own_process = waker.pid == visit->track->thread.pid;

	if (child) {
		hop.thread = &child->thread;
		hop.on = is_own_process ? ON_THREAD : ON_CHILD;
		hop.what = NULL;
		start = visit->purpose.end ? time_of_last_own(visit) : visit->from;
		next.is_likely = false;
	} else if (is_own_process && is_wait_for_work(sleep)) {
		next.purpose = visit->purpose;
	} else if (sleep->on == ON_SOCKET) {
		next.purpose = purpose_of_waker(visit, sleep);
	}
	follow(visit, start, hop, next);
}

/* A thread that is waiting for work holds no mutex, so it cannot have kept the waiter back then. */
static bool is_asleep_for_another_reason(const struct visit *visit, const struct stretch *sleep)
{
	return (visit->hop->on == ON_MUTEX || visit->hop->on == ON_RWLOCK) && sleep->is_idle &&
	       (sleep->on == ON_CONDITION || sleep->on == ON_SOCKET);
}

/* The walk ends at the last thread of a deadlock, whose wait leads back to an earlier one. */
static bool closes_a_cycle(const struct visit *visit, const struct stretch *sleep)
{
	while (visit && visit->track->thread.tid != sleep->waker_tid)
		visit = sleep->is_unfinished ? visit->waiter : NULL;
	return visit;
}

static void pass_sleep(struct visit *visit, __u64 earliest, const struct stretch *sleep)
{
	const struct transfer *previous = next_transfer(visit);
	struct walk *walk = visit->walk;
	__u64 start = MAX(earliest, sleep->wait_began), now = walk->now;
	/* What the thread did for others since it last served our request is not part of that. */
	bool is_shared = previous && is_foreign(visit, previous) && is_wait_for_work(sleep);

	if (is_asleep_for_another_reason(visit, sleep)) {
		add_unknown(visit, visit->from, "another thread had the lock");
		return;
	}
	if (sleep->waker_tid && !closes_a_cycle(visit, sleep))
		follow_waker(visit, is_shared ? time_of_last_own(visit) : start, sleep, is_shared);
	else if (is_shared && sleep->is_in_event_loop && sleep->has_timed_out)
		add_sleep(visit, time_of_last_own(visit), sleep, true);
	/* The waker may have sent the walk straight back, if its history disagrees with ours. */
	if (walk->now == now && (!walk->returning_to || walk->returning_to == visit))
		add_sleep(visit, MAX(earliest, sleep->start), sleep, false);
	visit->has_left_request |= sleep->is_in_event_loop;
}

/* The thread has done something that others have seen, but its own records end before that. */
static void pass_time_after_history(struct visit *visit, __u64 start)
{
	const struct track *track = visit->track;
	bool is_long = visit->walk->now - track->until > LAG_MAX_NS;

	start = MAX(start, track->until);
	if (track->has_exited)
		add_described(visit, start,
			      (struct step){ .on = is_long ? ON_UNKNOWN : ON_RUNNING }, "exiting");
	else if (!is_long)
		add_own_step(visit, start, (struct step){ .on = ON_RUNNING, .is_likely = true });
	else
		add_unknown(visit, start, "this time was not recorded");
}

static void pass_time_before_history(struct visit *visit, __u64 start)
{
	const struct track *track = visit->track;
	struct walk *walk = visit->walk;
	__u64 now = walk->now;

	if (now > track->since) {
		add_unknown(visit, MAX(start, track->since), TRIMMED);
		return;
	}
	if (track->creator.pid)
		follow(visit, visit->from,
		       (struct hop){ .thread = &track->creator, .is_to_creator = true },
		       (struct visit){ .purpose = visit->purpose });
	if (walk->now == now && (!walk->returning_to || walk->returning_to == visit))
		add_unknown(visit, start, "this time was not recorded");
}

/* Passes the stretch that the walk is in. Only a wait for another thread goes beyond @start. */
void pass_stretch(struct visit *visit, __u64 start)
{
	const struct stretch *stretch = stretch_before(visit->track, visit->walk->now);

	if (!stretch && visit->walk->now > visit->track->until)
		pass_time_after_history(visit, start);
	else if (!stretch)
		pass_time_before_history(visit, start);
	else if (stretch->is_sleep)
		pass_sleep(visit, start, stretch);
	else
		add_own_step(visit, MAX(start, stretch->start), (struct step){
			.on = stretch->on, .what = stretch->what, .stack = stretch->stack,
		});
}

/* Gives @path its steps. @subject is the thread with which it ends. */
void walk(struct path *path, const struct tracks *tracks, const struct track *subject,
	  struct purpose purpose)
{
	struct walk walk = { .path = path, .tracks = tracks, .now = path->end };
	struct visit visit = {
		.walk = &walk, .hop = path->root, .track = subject, .purpose = purpose,
		.from = path->start,
	};

	if (subject)
		visit_thread(&visit);
	else
		add_unknown(&visit, path->start, TRIMMED);
	path_complete(path);
}
