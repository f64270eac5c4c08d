// SPDX-License-Identifier: GPL-2.0
/*
 * A thread's sleep is recorded only when it ends, so the history around a request is not complete
 * when the request is. Candidates are therefore walked as late as can be: at the end of the run, or
 * just before the history is trimmed.
 */
#include "config/settings.h"
#include "filters/filters.h"
#include "slowest.h"
#include "usual.h"
#include "walk.h"

#define PATHS_SHOWN	5
/* Many turn out to be parts of others. */
#define CANDIDATES_MAX	32

struct candidate {
	enum path_kind kind;
	__u64 start, end;
	struct thread thread;	/* with which it ends */
	struct end *connection;	/* of a request */
	__u64 request;
	bool is_mixed;
	bool is_unfinished;
	char *what;		/* of a wait */
	struct path *path;	/* NULL until it has been walked */
};

struct slowest {
	struct history *history;
	struct tracks *tracks;
	struct connections *connections;
	struct usual *usual;
	GArray *candidates;	/* the longest first */
	__u64 min_duration;
	pid_t command;		/* if its whole run is to be explained; otherwise 0 */
	struct candidate run;
	/* These come from the remarks of catch. */
	struct thread caught;	/* its process is the subject, unless filters say otherwise */
	GHashTable *awaited;	/* by the tid of a waiter, a struct party */
	__u64 horizon;		/* until then, every thread's state is known */
	struct explained result;
};

static void clear_candidate(void *pointer)
{
	struct candidate *candidate = pointer;

	g_clear_pointer(&candidate->connection, end_unref);
	g_clear_pointer(&candidate->path, path_destroy);
	g_free(candidate->what);
}

static __u64 duration_of(const struct candidate *candidate)
{
	return candidate->end - candidate->start;
}

static bool is_slow(const struct slowest *slowest, __u64 duration)
{
	const GArray *all = slowest->candidates;

	return !slowest->command && duration >= slowest->min_duration &&
	       (all->len < CANDIDATES_MAX ||
		duration > duration_of(&g_array_index(all, struct candidate, all->len - 1)));
}

/* Takes over what @candidate holds. It replaces an earlier state of the same request. */
static void add_candidate(struct slowest *slowest, const struct candidate *candidate)
{
	GArray *all = slowest->candidates;
	const struct candidate *other;
	guint at = 0;

	for_each_element(other, all)
		if (other->request && other->request == candidate->request)
			g_array_remove_index(all, at_other);
	for_each_element(other, all)
		at += duration_of(other) >= duration_of(candidate);
	g_array_insert_vals(all, at, candidate, 1);
	g_array_set_size(all, MIN(all->len, CANDIDATES_MAX));
}

static void take_reply(void *slowest, struct end *end)
{
	const struct request *request = &end->request;
	const struct track *track;

	if (!is_slow(slowest, request->end - request->start))
		return;
	track = track_at(((struct slowest *)slowest)->tracks, request->last_tid, request->end);
	add_candidate(slowest, &(struct candidate){
		.kind = end->serves ? PATH_SERVED : PATH_SENT,
		.start = request->start, .end = request->end, .thread = track->thread,
		.connection = end_ref(end), .request = request->id, .is_mixed = request->is_mixed,
	});
}

static void count_request(void *slowest, const struct end *end)
{
	usual_add(((struct slowest *)slowest)->usual, end, end->request.end - end->request.start);
}

/* Returns whom why saw the thread waiting for in @span, if that never ended; or NULL. */
static const struct party *awaited_in(const struct slowest *slowest, const struct life *life,
				      const struct span *span)
{
	const struct party *party = NULL;

	if (span->flags & SYSBEAUTY_SLEEP_UNFINISHED && !span->woken_by)
		party = g_hash_table_lookup(slowest->awaited, GINT_TO_POINTER(life->thread.tid));
	return party && party->time >= span->start ? party : NULL;
}

static void take_span(void *self, struct life *life, const struct span *seen)
{
	struct slowest *slowest = self;
	const struct party *awaited = awaited_in(slowest, life, seen);
	bool is_unfinished = seen->flags & SYSBEAUTY_SLEEP_UNFINISHED;
	bool is_caught = life->thread.tid == slowest->caught.tid;
	const struct stretch *wait;
	const struct track *track;
	struct span span = *seen;

	if (awaited) {
		span.woken_by = SYSBEAUTY_BY_THREAD;
		span.other = *awaited;
		span.is_idle &= !is_caught;
	}
	if (is_unfinished)
		slowest->horizon = MIN(slowest->horizon, span.end);
	track = add_to_track(slowest->tracks, life, &span);
	wait = stretch_before(track, span.end);
	slowest->result.has_subjects |= track->is_subject;
	if (!track->is_subject || span.is_idle || span.is_sample || !length_of(&span) ||
	    span.on == ON_RUNNING || (span.on == ON_UNKNOWN && !wait->is_sleep) ||
	    (is_unfinished && !awaited && !is_caught) || !is_slow(slowest, length_of(&span)))
		return;
	add_candidate(slowest, &(struct candidate){
		.kind = PATH_WAIT, .start = span.start, .end = span.end, .thread = life->thread,
		.is_unfinished = is_unfinished,
		.what = g_strconcat(state_name_of(span.on), wait->what ? ", " : NULL, wait->what,
				    NULL),
	});
}

/* A run ends with the thread that has ended its process, which need not be the main one. */
static void end_life(void *self, struct life *life)
{
	struct slowest *slowest = self;
	const struct track *track = end_track(slowest->tracks, life);
	struct candidate *run = &slowest->run;

	if (life->thread.pid != slowest->command)
		return;
	run->start = run->end ? MIN(run->start, life->since) : life->since;
	if (!run->end || (life->until >= run->end && !track->is_killed) ||
	    (life->thread.tid == life->thread.pid && track->is_killed && !track->ended_by))
		run->thread = life->thread;
	run->end = MAX(run->end, life->until);
}

static pid_t command_in(struct strings filters)
{
	const char *name;

	while (*(name = next_string(&filters))) {
		const char *value = next_string(&filters);

		if (is(name, "from_exec") && !has_setting_among(THREAD_FILTERS))
			return (pid_t)strtol(value, NULL, 10);
	}
	return 0;
}

struct slowest *slowest_create(struct strings filters, bool is_live)
{
	static const struct history_listener for_spans = { take_span, end_life };
	static const struct request_listener for_requests = { take_reply, count_request };
	struct slowest *slowest = g_new0(struct slowest, 1);

	subjects_prepare(is_live);
	slowest->history = history_create(&for_spans, slowest);
	slowest->tracks = tracks_create();
	slowest->connections = connections_create(slowest->tracks, &for_requests, slowest);
	slowest->usual = usual_create();
	slowest->candidates = g_array_new(false, false, sizeof(struct candidate));
	g_array_set_clear_func(slowest->candidates, clear_candidate);
	slowest->min_duration = number_setting("min_duration_us", 0, UINT_MAX) * NSEC_PER_USEC;
	slowest->command = command_in(filters);
	slowest->awaited = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	slowest->horizon = G_MAXUINT64;
	slowest->result.paths = g_ptr_array_new();
	return slowest;
}

static char *thread_text(const struct thread *thread)
{
	return g_strdup_printf("%s/%d", *thread->comm ? thread->comm : "?", thread->tid);
}

static char *title_of(const struct candidate *candidate)
{
	g_autofree char *subject = thread_text(&candidate->thread);
	g_autofree char *peer = NULL;
	const struct end *end = candidate->connection;

	if (end && end->peer)
		peer = thread_text(&end->peer->user);
	if (end && end->serves)
		return g_strdup_printf("a request to %s on %s from %s", subject, end->name,
				       peer ?: end->remote ?: "an unknown client");
	if (end)
		return g_strconcat("a request from ", subject, " to ", end->name,
				   peer ? " of " : NULL, peer, NULL);
	if (candidate->kind == PATH_WAIT)
		return g_strdup_printf("a wait of %s%s: %s", subject,
				       candidate->is_unfinished ? " that had not ended" : "",
				       candidate->what);
	return g_strconcat("the run of ", subject, NULL);
}

static void walk_candidates(struct slowest *slowest)
{
	struct candidate *each;

	for_each_element(each, slowest->candidates) {
		const struct purpose purpose = {
			each->connection, each->kind == PATH_SERVED ? each->request : 0,
		};

		if (each->path)
			continue;
		if (each->is_unfinished && slowest->horizon > each->start)
			each->end = slowest->horizon;
		each->path = path_create(each->kind, &each->thread, each->start, each->end);
		each->path->what = title_of(each);
		each->path->is_mixed = each->is_mixed;
		walk(each->path, slowest->tracks,
		     track_at(slowest->tracks, each->thread.tid, each->end), purpose);
	}
}

static void take_remark(struct slowest *slowest, const struct event *event)
{
	const struct remark_event *remark = &event->remark;
	const struct party party = {
		remark->other, remark->is_likely ? SYSBEAUTY_LIKELY : 0, event->start,
	};

	if (remark->kind == SYSBEAUTY_REMARK_CAUGHT && !has_setting_among(THREAD_FILTERS))
		slowest->caught = event->thread;
	else if (remark->kind == SYSBEAUTY_REMARK_AWAITS)
		g_hash_table_insert(slowest->awaited, GINT_TO_POINTER(event->thread.tid),
				    g_memdup2(&party, sizeof(party)));
}

void slowest_take(struct slowest *slowest, const struct event *event)
{
	struct track *track;

	if (event->type == EVENT_LOSS)
		connections_lose(slowest->connections);
	if (event->type == EVENT_REMARK)
		take_remark(slowest, event);
	if (event->type != EVENT_CALL && !has_schedule(event))
		return;
	track = track_of(slowest->tracks, &event->thread);
	track->is_subject = is_subject(event) &&
			    (!slowest->caught.pid || event->thread.pid == slowest->caught.pid);
	connections_take(slowest->connections, track, event);
	history_take(slowest->history, event);
	if (tracks_are_full(slowest->tracks)) {
		history_flush(slowest->history);
		walk_candidates(slowest);
		tracks_trim(slowest->tracks);
	}
}

/* Returns true if @part lies within @whole, and is on its path. */
static bool is_part_of(const struct path *part, const struct path *whole)
{
	__u64 middle = part->start + (part->end - part->start) / 2;
	const struct step *step;

	if (middle < whole->start || middle >= whole->end)
		return false;
	step = step_at(whole, middle);
	for (const struct hop *hop = step->hop; hop->parent; hop = hop->parent)
		if (hop->thread->tid == part->root->thread->tid)
			return true;
	/* One thread can serve many requests at once, and those are not parts of each other. */
	return part->kind != whole->kind &&
	       (whole->root->thread->tid == part->root->thread->tid ||
		step->thread->tid == part->root->thread->tid);
}

static bool is_shown_already(const struct slowest *slowest, const struct path *path)
{
	const struct path *shown;

	for_each_pointer(shown, slowest->result.paths)
		if (is_part_of(path, shown))
			return true;
	return false;
}

const struct explained *slowest_finish(struct slowest *slowest)
{
	const struct candidate *each;

	history_finish(slowest->history);
	slowest->result.untimed = connections_finish(slowest->connections);
	if (duration_of(&slowest->run)) {
		slowest->result.untimed = (struct untimed){};
		add_candidate(slowest, &slowest->run);
	}
	walk_candidates(slowest);
	for_each_element(each, slowest->candidates) {
		if (slowest->result.paths->len == PATHS_SHOWN ||
		    is_shown_already(slowest, each->path))
			continue;
		if (each->connection)
			each->path->median = usual_median(slowest->usual, each->connection,
							  &each->path->nr_requests);
		g_ptr_array_add(slowest->result.paths, each->path);
	}
	return &slowest->result;
}

void slowest_destroy(struct slowest *slowest)
{
	g_ptr_array_unref(slowest->result.paths);
	g_array_unref(slowest->candidates);
	history_destroy(slowest->history);
	tracks_destroy(slowest->tracks);
	connections_destroy(slowest->connections);
	usual_destroy(slowest->usual);
	g_hash_table_unref(slowest->awaited);
	g_free(slowest);
}
