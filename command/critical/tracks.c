// SPDX-License-Identifier: GPL-2.0
#include "connections.h"

/* Stretches and transfers count as one entry each, and take about 64 bytes. */
#define ENTRIES_MAX		524288UL
#define ENTRIES_PER_TRACK	8
#define ENTRIES_KEPT_MIN	16
/* Two sleeps are not for the same thing if the thread has run for longer than this in between. */
#define PAUSE_MAX_NS		(10 * NSEC_PER_MSEC)
#define EXITS_REMEMBERED	64
/* A thread that exit_group() has killed is gone within this time. */
#define KILLING_MAX_NS		(100 * NSEC_PER_MSEC)

struct exit {
	pid_t pid, tid;
	__u64 time;
};

struct tracks {
	GHashTable *latest;	/* by tid */
	size_t size, limit;	/* in entries */
	/* The latest threads that have exited of their own accord. */
	struct exit exits[EXITS_REMEMBERED];
	size_t nr_exits;
};

static void clear_stretch(void *pointer)
{
	struct stretch *stretch = pointer;

	text_unref(stretch->what);
	text_unref(stretch->waker_comm);
	stack_unref(stretch->stack);
}

static void free_track(struct track *track)
{
	const struct transfer *transfer;

	for_each_element(transfer, track->transfers)
		forget_transfer(transfer);
	g_array_unref(track->transfers);
	g_array_unref(track->stretches);
	g_free(track);
}

struct tracks *tracks_create(void)
{
	struct tracks *tracks = g_new0(struct tracks, 1);

	tracks->latest = g_hash_table_new(NULL, NULL);
	tracks->limit = ENTRIES_MAX;
	return tracks;
}

static GPtrArray *all_tracks(const struct tracks *tracks)
{
	GPtrArray *all = g_ptr_array_new();
	struct track *latest;

	for_each_value(latest, tracks->latest)
		for (struct track *track = latest; track; track = track->earlier)
			g_ptr_array_add(all, track);
	return all;
}

void tracks_destroy(struct tracks *tracks)
{
	GPtrArray *all = all_tracks(tracks);
	struct track *track;

	for_each_pointer(track, all)
		free_track(track);
	g_ptr_array_unref(all);
	g_hash_table_unref(tracks->latest);
	g_free(tracks);
}

static GArray *new_stretches(void)
{
	GArray *stretches = g_array_new(false, false, sizeof(struct stretch));

	g_array_set_clear_func(stretches, clear_stretch);
	return stretches;
}

/* Returns the track of a thread that is alive, which may be new. */
struct track *track_of(struct tracks *tracks, const struct thread *thread)
{
	struct track *track = g_hash_table_lookup(tracks->latest, GINT_TO_POINTER(thread->tid));
	struct track *earlier = track;

	if (track && !track->has_exited)
		return track;
	track = g_new0(struct track, 1);
	track->thread = *thread;
	track->earlier = earlier;
	track->stretches = new_stretches();
	track->transfers = g_array_new(false, false, sizeof(struct transfer));
	g_hash_table_insert(tracks->latest, GINT_TO_POINTER(thread->tid), track);
	tracks->size += ENTRIES_PER_TRACK;
	return track;
}

static struct track *track_of_life(struct tracks *tracks, struct life *life)
{
	struct track *track = life->data;

	if (!track) {
		track = track_of(tracks, &life->thread);
		/* The exit of the tid's last owner was lost. */
		if (track->has_life) {
			track->has_exited = true;
			track = track_of(tracks, &life->thread);
		}
		track->has_life = true;
		track->since = life->since;
		track->until = life->since;
		life->data = track;
	}
	track->thread = life->thread;
	return track;
}

/*
 * Returns true if @sleep only carries on the thread's last sleep, which a time-out, a signal or a
 * needless wake-up had cut short. Whoever ends a wait for a lock has held it, and so does count.
 */
static bool carries_on(const struct track *track, const struct stretch *sleep,
		       const struct name *call)
{
	const struct stretch *last;
	__u64 ran = 0;

	if (!track->last_sleep || !call || call != track->last_call)
		return false;
	last = &g_array_index(track->stretches, struct stretch, track->last_sleep - 1);
	for (guint i = track->last_sleep; i < track->stretches->len; i++) {
		const struct stretch *between = &g_array_index(track->stretches, struct stretch, i);

		if (between->on == ON_RUNNING || between->on == ON_UNKNOWN)
			ran += between->end - between->start;
	}
	if (ran > PAUSE_MAX_NS || last->stack != sleep->stack)
		return false;
	if (last->is_in_event_loop && sleep->is_in_event_loop)
		return true;
	return last->on == sleep->on && last->what == sleep->what &&
	       (!last->waker_tid ||
		(last->on != ON_MUTEX && last->on != ON_RWLOCK && last->on != ON_FILE_LOCK &&
		 last->on != ON_KERNEL && last->on != ON_KERNEL_LOCK));
}

/* If a wait goes on until its time is up, whoever has interrupted it had no part in it. */
static void join_to_last_sleep(struct track *track, struct stretch *sleep)
{
	struct stretch *last = &g_array_index(track->stretches, struct stretch,
					      track->last_sleep - 1);

	sleep->wait_began = last->wait_began;
	if (sleep->on == ON_TIMER || (sleep->has_timed_out && !sleep->is_in_event_loop))
		last->waker_tid = 0;
}

static char *object_of(const struct span *span)
{
	g_autofree char *text = NULL;
	const struct thread *other = &span->other.thread;

	if (span->on == ON_RUNNABLE && other->pid)
		text = g_strdup_printf("%s/%d had the CPU", other->comm, other->pid);
	else if (span->woken_by == SYSBEAUTY_BY_WORKER && span->job)
		text = g_strdup_printf("%s%sa kernel worker in %s", span->what ?: "",
				       span->what ? ", for " : "", span->job);
	return text ? shared_text(text) : text_ref(span->what);
}

static bool is_in_event_loop(const struct span *span)
{
	enum wait_family family = span->call ? wait_family_of(span->call->id) : WAITS_OTHERWISE;

	return family == WAITS_IN_EPOLL || family == WAITS_FOR_COMPLETIONS ||
	       (family == WAITS_IN_POLL && (span->on == ON_POLL || span->is_likely));
}

static void add_stretch(struct tracks *tracks, struct track *track, const struct span *span)
{
	struct stretch stretch = {
		.start = span->start, .end = span->end, .wait_began = span->start,
		.what = object_of(span), .stack = stack_ref(span->stack), .on = span->on,
		.is_idle = span->is_idle, .is_likely = span->is_likely,
		.is_sleep = span->woken_by || span->flags & SYSBEAUTY_SLEEP_UNFINISHED,
		.is_unfinished = span->flags & SYSBEAUTY_SLEEP_UNFINISHED,
	};

	if (span->woken_by == SYSBEAUTY_BY_THREAD) {
		stretch.waker_pid = span->other.thread.pid;
		stretch.waker_tid = span->other.thread.tid;
		stretch.waker_comm = shared_text(span->other.thread.comm);
		stretch.is_waker_exiting = span->other.flags & SYSBEAUTY_PARTY_EXITING;
		stretch.is_likely |= !!(span->other.flags & SYSBEAUTY_LIKELY);
	}
	if (stretch.is_sleep) {
		stretch.is_in_event_loop = is_in_event_loop(span);
		stretch.has_timed_out = span->woken_by == SYSBEAUTY_BY_TIMER;
		if (carries_on(track, &stretch, span->call))
			join_to_last_sleep(track, &stretch);
		track->last_sleep = track->stretches->len + 1;
		track->last_call = span->call;
	}
	g_array_append_val(track->stretches, stretch);
	track->until = span->end;
	tracks->size++;
}

/* Returns the life's track. */
struct track *add_to_track(struct tracks *tracks, struct life *life, const struct span *span)
{
	struct track *track = track_of_life(tracks, life);

	if (span->flags & SYSBEAUTY_SLEEP_BIRTH && span->woken_by == SYSBEAUTY_BY_THREAD)
		track->creator = span->other.thread;
	if (length_of(span))
		add_stretch(tracks, track, span);
	return track;
}

/* Returns the life's track, which stays until it is trimmed away. */
struct track *end_track(struct tracks *tracks, struct life *life)
{
	struct track *track = track_of_life(tracks, life);

	track->has_exited = life->has_exited;
	track->is_killed = life->is_killed;
	if (life->has_exited && !life->is_killed)
		tracks->exits[tracks->nr_exits++ % EXITS_REMEMBERED] =
			(struct exit){ life->thread.pid, life->thread.tid, life->until };
	if (!life->is_killed)
		return track;
	for (size_t age = 1; age <= MIN(tracks->nr_exits, EXITS_REMEMBERED); age++) {
		struct exit exit = tracks->exits[(tracks->nr_exits - age) % EXITS_REMEMBERED];

		if (exit.pid == life->thread.pid && exit.time + KILLING_MAX_NS > life->until &&
		    !track->ended_by)
			track->ended_by = exit.tid;
	}
	return track;
}

/* Takes over the transfer's reference. */
void add_transfer(struct tracks *tracks, struct track *track, const struct transfer *transfer)
{
	g_array_insert_vals(track->transfers, transfers_until(track, transfer->time), transfer, 1);
	tracks->size++;
}

bool tracks_are_full(const struct tracks *tracks)
{
	return tracks->size > tracks->limit;
}

static size_t size_of(const struct track *track, size_t most)
{
	return ENTRIES_PER_TRACK + MIN(track->stretches->len + track->transfers->len, most);
}

static size_t size_of_all(const GPtrArray *all, size_t most)
{
	const struct track *track;
	size_t size = 0;

	for_each_pointer(track, all)
		size += size_of(track, most);
	return size;
}

/* Puts the living first, and then the longest lives. */
static int by_worth(const void *left, const void *right)
{
	const struct track *a = *(const struct track *const *)left;
	const struct track *b = *(const struct track *const *)right;

	return order_of(a->has_exited, b->has_exited) ?:
	       order_of(b->until - b->since, a->until - a->since) ?:
	       order_of(b->since, a->since) ?: order_of(a->thread.tid, b->thread.tid);
}

static void remove_track(struct tracks *tracks, struct track *track)
{
	void *tid = GINT_TO_POINTER(track->thread.tid);
	struct track *later = g_hash_table_lookup(tracks->latest, tid);

	if (later == track && track->earlier) {
		g_hash_table_insert(tracks->latest, tid, track->earlier);
	} else if (later == track) {
		g_hash_table_remove(tracks->latest, tid);
	} else {
		while (later->earlier != track)
			later = later->earlier;
		later->earlier = track->earlier;
	}
	free_track(track);
}

/* Removes the first @count transfers, but while there is @room, not those that await a reply. */
static void drop_transfers(struct track *track, size_t count, size_t *room)
{
	GArray *kept = g_array_new(false, false, sizeof(struct transfer));
	const struct transfer *transfer;

	for_each_element(transfer, track->transfers) {
		bool is_old = at_transfer < count;

		if (is_old && !(*room && awaits_reply(transfer))) {
			forget_transfer(transfer);
			continue;
		}
		*room -= is_old;
		g_array_append_vals(kept, transfer, 1);
	}
	g_array_unref(track->transfers);
	track->transfers = kept;
}

/* The arrays are copied, because a GArray never gives memory back. */
static void shorten(struct track *track, size_t most, size_t *room)
{
	size_t size = track->stretches->len + track->transfers->len;
	size_t count = (__u64)track->stretches->len * (size - most) / size;
	GArray *kept = new_stretches();

	drop_transfers(track, (__u64)track->transfers->len * (size - most) / size, room);
	g_array_remove_range(track->stretches, 0, count);
	g_array_append_vals(kept, track->stretches->data, track->stretches->len);
	g_array_set_clear_func(track->stretches, NULL);
	g_array_unref(track->stretches);
	track->stretches = kept;
	track->last_sleep -= MIN(track->last_sleep, count);
}

/* Frees about half of the entries. No pointer to a track that has exited stays valid. */
void tracks_trim(struct tracks *tracks)
{
	GPtrArray *all = all_tracks(tracks);
	size_t most = ENTRIES_MAX / 2, room = ENTRIES_MAX / 16, of_dead = 0, count;
	struct track *track;

	g_ptr_array_sort(all, by_worth);
	for (count = 0; count < all->len && of_dead < ENTRIES_MAX / 4; count++) {
		track = all->pdata[count];
		of_dead += track->has_exited ? size_of(track, ENTRIES_MAX / 16) : 0;
	}
	while (all->len > count)
		remove_track(tracks, g_ptr_array_steal_index(all, all->len - 1));
	while (most > ENTRIES_KEPT_MIN && size_of_all(all, most) > ENTRIES_MAX / 2)
		most -= most / 8;
	for_each_pointer(track, all)
		if (size_of(track, G_MAXSIZE) > size_of(track, most))
			shorten(track, most, &room);
	tracks->size = size_of_all(all, G_MAXSIZE);
	tracks->limit = MAX(ENTRIES_MAX, tracks->size + tracks->size / 2);
	g_ptr_array_unref(all);
}

/* Returns the track of the thread that had @tid at @time, or NULL. */
const struct track *track_at(const struct tracks *tracks, pid_t tid, __u64 time)
{
	const struct track *track = g_hash_table_lookup(tracks->latest, GINT_TO_POINTER(tid));

	while (track && track->earlier && (track->since > time || !track->has_life))
		track = track->earlier;
	return track;
}

/* Returns the stretch that holds the moment just before @time, or NULL. */
const struct stretch *stretch_before(const struct track *track, __u64 time)
{
	const struct stretch *stretches = (const void *)track->stretches->data;
	size_t count = count_before(track->stretches, offsetof(struct stretch, start), time);

	return count && time <= stretches[count - 1].end ? &stretches[count - 1] : NULL;
}

/* Returns the number of transfers that are no later than @time. */
size_t transfers_until(const struct track *track, __u64 time)
{
	return count_before(track->transfers, offsetof(struct transfer, time), time + 1);
}

/* Returns how many elements of a sorted array have a __u64 below @time at @offset. */
size_t count_before(GArray *array, size_t offset, __u64 time)
{
	size_t size = g_array_get_element_size(array), low = 0, high = array->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (G_STRUCT_MEMBER(__u64, array->data, middle * size + offset) < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
