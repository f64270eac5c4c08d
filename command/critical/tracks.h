/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recent history of every thread, in the form in which a walk goes back through it. Its size is
 * bounded: when it is full, the busiest threads lose their oldest parts, and the shortest of the
 * threads that have exited are forgotten.
 */
#ifndef TRACKS_H
#define TRACKS_H

#include "model/history.h"

/* A span, without what a walk has no use for. It owns its references. */
struct stretch {
	__u64 start, end;
	/* The start of the first sleep in a row of sleeps that were all for the same thing. */
	__u64 wait_began;
	char *what;		/* a shared text, or NULL */
	struct stack *stack;
	char *waker_comm;	/* a shared text, or NULL */
	pid_t waker_pid, waker_tid;	/* 0 unless a program's thread has ended the sleep */
	enum state on : 8;
	bool is_sleep : 1;
	bool is_idle : 1;
	bool is_likely : 1;
	bool is_in_event_loop : 1;	/* in epoll or io_uring, or in a poll of several fds */
	bool has_timed_out : 1;
	bool is_unfinished : 1;		/* so its waker is only whom it was waiting for */
	bool is_waker_exiting : 1;
};

enum transfer_kind { TRANSFER_READ, TRANSFER_WRITE, TRANSFER_ACCEPT, TRANSFER_CLOSE };

/* A thread's use of a connection. It holds a reference to @end. */
struct transfer {
	__u64 time;		/* when a read or an accept returned, or when another began */
	/* When and by which thread the end was used before this, or 0. */
	__u64 previous;
	pid_t previous_tid;
	enum transfer_kind kind : 8;
	bool has_data : 1;
	bool is_unanswered : 1;	/* a client has closed its end without a reply */
	bool follows_loss : 1;	/* events have been lost since @previous */
	__u64 request;		/* the served request that it was for, or 0 if that is not known */
	struct end *end;
};

struct track {
	struct thread thread;	/* with its latest name */
	__u64 since, until;	/* what its stretches have covered */
	GArray *stretches;	/* in order and with no holes, but the oldest may be gone */
	GArray *transfers;	/* in order of time */
	struct thread creator;	/* its pid is 0 if the thread's birth was not seen */
	pid_t ended_by;		/* the thread whose exit_group() has killed it, or 0 */
	bool has_exited;
	bool is_killed;
	bool is_subject;

	/* connections.c keeps these, to tell for which request the thread is working. */
	__u64 request;
	bool is_request_fresh;	/* the thread has done nothing yet since it read that */

	/* These are private to tracks.c. */
	struct track *earlier;	/* with the same tid */
	bool has_life;
	guint last_sleep;	/* one more than the index of that stretch, or 0 */
	const struct name *last_call;
};

struct tracks *tracks_create(void);
void tracks_destroy(struct tracks *tracks);
struct track *track_of(struct tracks *tracks, const struct thread *thread);
struct track *add_to_track(struct tracks *tracks, struct life *life, const struct span *span);
struct track *end_track(struct tracks *tracks, struct life *life);
void add_transfer(struct tracks *tracks, struct track *track, const struct transfer *transfer);
bool tracks_are_full(const struct tracks *tracks);
void tracks_trim(struct tracks *tracks);

const struct track *track_at(const struct tracks *tracks, pid_t tid, __u64 time);
const struct stretch *stretch_before(const struct track *track, __u64 time);
size_t transfers_until(const struct track *track, __u64 time);
size_t count_before(GArray *array, size_t offset, __u64 time);

static inline struct thread waker_of(const struct stretch *sleep)
{
	return thread_named(sleep->waker_pid, sleep->waker_tid, sleep->waker_comm ?: "");
}

#endif
