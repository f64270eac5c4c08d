// SPDX-License-Identifier: GPL-2.0
#include <sys/file.h>

#include "retries.h"

static bool is_refused(const struct call *request)
{
	return request->result == -EAGAIN || request->result == -EACCES;
}

/* Returns true for a call that has asked for a file lock, and would not have waited for it. */
bool asks_for_a_lock(const struct event *event)
{
	const struct call *call = &event->call;
	int command;

	if (event->type != EVENT_CALL || is_running(call))
		return false;
	command = (int)call->registers[1];
	if (is_call(event, CALL_flock))
		return !(command & LOCK_UN);
	if (!is_call(event, CALL_fcntl) && !is_call(event, CALL_fcntl64))
		return false;
	/* Without its details, only a refusal shows that the call did not release a lock. */
	return (call->file_lock ? call->file_lock->type != F_UNLCK : is_refused(call)) &&
	       (command == F_SETLK || command == COMPAT_SETLK64 || command == F_OFD_SETLK);
}

/* SQLite is given several locks in each round, before the one that it is refused. */
static bool is_same_request(const struct call *a, const struct call *b)
{
	if (a->nr_files && b->nr_files ? !is(a->files->names[0], b->files->names[0]) :
					 a->registers[0] != b->registers[0])
		return false;
	if (!a->file_lock || !b->file_lock)
		return a->registers[1] == b->registers[1];
	return a->file_lock->start == b->file_lock->start &&
	       a->file_lock->type == b->file_lock->type;
}

static bool is_idle_since_refusal(const struct retry *retry, const struct span *span)
{
	return retry->refused && span->is_idle && span->start >= retry->refused->start;
}

static bool may_be_a_wait(const struct retry *retry, const struct span *span)
{
	return is_idle_since_refusal(retry, span) &&
	       (span->on == ON_TIMER || span->woken_by == SYSBEAUTY_BY_TIMER);
}

/* @spans, which may be NULL, are the thread's latest. The one that was a wait is reclassified. */
void retry_take(struct retry *retry, const struct event *request, GArray *spans)
{
	bool is_same = retry->refused && is_same_request(&request->call, &retry->refused->call);
	struct span *span;

	if (is_same && spans) {
		for_each_element(span, spans) {
			if (!may_be_a_wait(retry, span))
				continue;
			classify_as_retry(span, &request->call);
			retry->has_waited = true;
		}
	}
	if (is_refused(&request->call)) {
		event_free(retry->refused);
		*retry = (struct retry){ event_copy(request), is_same && retry->has_waited };
	} else if (is_same && !request->call.result) {
		retry_clear(retry);
	}
}

/* Returns true if the thread's next request may yet show that one of @spans was a wait. */
bool retry_holds_back(const struct retry *retry, const GArray *spans)
{
	const struct span *span;

	for_each_element(span, spans)
		if (may_be_a_wait(retry, span))
			return true;
	return false;
}

/*
 * Call this for each span that is passed on. If it is still idle, the thread has given up on the
 * lock, unless the run has ended during one more of its usual sleeps.
 */
void retry_pass(struct retry *retry, struct span *span)
{
	if (retry->has_waited && span->flags & SYSBEAUTY_SLEEP_UNFINISHED &&
	    may_be_a_wait(retry, span))
		classify_as_retry(span, &retry->refused->call);
	else if (is_idle_since_refusal(retry, span))
		retry_clear(retry);
}

void retry_clear(struct retry *retry)
{
	event_free(retry->refused);
	*retry = (struct retry){};
}
