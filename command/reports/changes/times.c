// SPDX-License-Identifier: GPL-2.0
/* Where each run's time went, and where it went so differently that chance is unlikely. */
#include "changes.h"
#include "model/states.h"

/*
 * A change counts from this size, from this part of the longer run, and from this factor. Time that
 * a busy machine or a cold cache can stretch has to change by more than a wait for a peer does.
 */
#define WAIT_CHANGE_MIN_NS	(50 * NSEC_PER_MSEC)
#define WORK_CHANGE_MIN_NS	(250 * NSEC_PER_MSEC)
#define CHANGE_MIN_PART		5
#define CHANGE_MIN_FACTOR	2

guint hash_spending(const void *spending)
{
	return g_direct_hash(((const struct spending *)spending)->name);
}

gboolean are_same_spending(const void *left, const void *right)
{
	const struct spending *a = left, *b = right;

	return a->place == b->place && a->name == b->name;
}

static void spend(struct run *run, struct spending spent)
{
	struct spending *known = g_hash_table_lookup(run->spendings, &spent);

	if (known)
		known->ns += spent.ns;
	else
		add_to_set(run->spendings, g_memdup2(&spent, sizeof(spent)));
}

/* Returns the first peer among the call's sockets and addresses, or NULL. */
static const char *peer_in(struct run *run, const struct call *call)
{
	for (size_t i = 0; i < call->nr_files; i++) {
		const struct file_use *file = &call->files[i];
		const char *peer = peer_of(run, file);

		/* A socket that listens has no other end, and waiting on it is idle. */
		if (peer && (file->kind == SYSBEAUTY_FILE_UNIX || *file->names[1]))
			return peer;
		if (call->name->id == CALL_connect && file->fd < 0 && *file->names[0])
			return is_socket(file) ? intern(run, file->names[0]) : path_of(run, file);
	}
	return NULL;
}

/* A path says more than the directory that it starts from, which comes before it. */
static const char *file_in(struct run *run, const struct call *call)
{
	const struct file_use *found = NULL;

	for (size_t i = 0; i < call->nr_files; i++) {
		const struct file_use *file = &call->files[i];

		if (file->kind == SYSBEAUTY_FILE_PATH && *file->names[0])
			return path_of(run, file);
		if (!found && file->kind == SYSBEAUTY_FILE_OPEN && *file->names[0] == '/')
			found = file;
	}
	return found ? path_of(run, found) : NULL;
}

static struct spending place_of(struct run *run, const struct call *call, const char *thread)
{
	enum wait_family family = wait_family_of(effective_call(call));
	const char *name = peer_in(run, call);

	if (name)
		return (struct spending){ AT_PEER, name, 0 };
	if (family == WAITS_FOR_TIME || (family == WAITS_IN_POLL && !call->nr_files))
		return (struct spending){ AT_TIMER, thread, 0 };
	name = family == WAITS_IN_POLL ? NULL : file_in(run, call);
	if (name)
		return (struct spending){ AT_FILE, name, 0 };
	return (struct spending){
		family == WAITS_OTHERWISE || family == WAITS_FOR_STORAGE ? AT_CALL : AT_OTHERS,
		intern(run, call->name->text), 0,
	};
}

/* A call that has slept tells its own wait for a CPU, and one that was only preempted may not. */
void take_wait_for_cpu(struct run *run, const struct event *sleep)
{
	struct thread_state *thread = state_of_thread(run, &sleep->thread);
	const struct call *call = &sleep->call;

	if (!call->name)
		thread->queued_outside += call->runnable;
	else if (!call->asleep)
		thread->queued_in_call += call->runnable;
}

/* Waiting for a CPU says how busy the machine was, and nothing about the place of that wait. */
static __u64 without_queueing(struct run *run, __u64 ns, __u64 queued)
{
	run->queued += MIN(queued, ns);
	return ns - MIN(queued, ns);
}

void take_time(struct run *run, const struct event *event)
{
	struct thread_state *thread = state_of_thread(run, &event->thread);
	const struct call *call = &event->call;
	struct spending spent = place_of(run, call, thread->name);

	if (run->has_all_calls && thread->last_end && event->start > thread->last_end)
		spend(run, (struct spending){
			BETWEEN_CALLS, thread->name,
			without_queueing(run, event->start - thread->last_end,
					 thread->queued_outside),
		});
	spent.ns = without_queueing(run, time_seen(event),
				    MAX(call->runnable, thread->queued_in_call));
	thread->last_end = call->flags & SYSBEAUTY_CALL_NORETURN ? 0 : end_of(event);
	thread->queued_outside = 0;
	thread->queued_in_call = 0;
	if (wait_family_of(call->name->id) == WAITS_IN_EPOLL && call->result > 0) {
		/* An epoll's events name no fds, but the thread will use the one that is ready. */
		thread->polled += spent.ns;
		return;
	}
	if (call->nr_files) {
		spent.ns += thread->polled;
		thread->polled = 0;
	}
	/* How long a server has waited for its next client is none of its doing. */
	if (call->name->id != CALL_accept && call->name->id != CALL_accept4)
		spend(run, spent);
}

static __u64 size_of(const struct time_change *change)
{
	return MAX(change->ns[GOOD], change->ns[BAD]) - MIN(change->ns[GOOD], change->ns[BAD]);
}

static bool is_beyond_chance(const struct run *runs, const __u64 ns[NR_SIDES], __u64 change_min)
{
	__u64 longer_run = MAX(runs[GOOD].end - runs[GOOD].start, runs[BAD].end - runs[BAD].start);
	__u64 more = MAX(ns[GOOD], ns[BAD]), less = MIN(ns[GOOD], ns[BAD]);

	return more - less >= MAX(change_min, longer_run / CHANGE_MIN_PART) &&
	       more / CHANGE_MIN_FACTOR >= less;
}

static __u64 change_min_at(enum place place)
{
	return place == AT_PEER || place == AT_TIMER ? WAIT_CHANGE_MIN_NS : WORK_CHANGE_MIN_NS;
}

/* Returns true if that run has waited so much longer for a CPU that this explains a delay. */
bool was_short_of_cpu(const struct run *runs, enum side side)
{
	const __u64 queued[] = { runs[GOOD].queued, runs[BAD].queued };

	return queued[side] > queued[!side] && is_beyond_chance(runs, queued, WAIT_CHANGE_MIN_NS);
}

static int by_size(const void *left, const void *right)
{
	const struct time_change *a = left, *b = right;

	return order_of(size_of(b), size_of(a)) ?: order_of(a->place, b->place) ?:
	       strcmp(a->name, b->name);
}

/* Adds a run's spendings to @sums, which has a struct time_change for each place and pattern. */
static void add_up(GHashTable *sums, const struct run *run, enum side side,
		   struct patterns *patterns)
{
	const struct spending *spent;

	for_each_value(spent, run->spendings) {
		const struct spending key = {
			.place = spent->place,
			.name = pattern_of(patterns, side, spent->name, spent->place == AT_PEER),
		};
		struct time_change *sum = g_hash_table_lookup(sums, &key);

		if (!sum) {
			sum = g_new0(struct time_change, 1);
			*sum = (struct time_change){ .place = key.place, .name = key.name };
			g_hash_table_insert(sums, g_memdup2(&key, sizeof(key)), sum);
		}
		sum->ns[side] += spent->ns;
	}
}

/*
 * Returns the changes of time that count, the largest first. A wait for another thread or process
 * only passes a delay on, so it is listed only if nothing else explains that delay.
 */
GArray *compare_times(const struct run *runs, struct patterns *patterns)
{
	GHashTable *sums = g_hash_table_new_full(hash_spending, are_same_spending, g_free, g_free);
	GArray *changes = g_array_new(false, false, sizeof(struct time_change));
	bool is_explained[NR_SIDES] = { was_short_of_cpu(runs, GOOD), was_short_of_cpu(runs, BAD) };
	struct time_change *sum;

	add_up(sums, &runs[GOOD], GOOD, patterns);
	add_up(sums, &runs[BAD], BAD, patterns);
	for (int passes_on = 0; passes_on <= 1; passes_on++) {
		for_each_value(sum, sums) {
			enum side slower = sum->ns[BAD] > sum->ns[GOOD] ? BAD : GOOD;
			bool is_on_others = sum->place == AT_OTHERS;

			if (is_on_others != passes_on || (passes_on && is_explained[slower]) ||
			    !is_beyond_chance(runs, sum->ns, change_min_at(sum->place)))
				continue;
			is_explained[slower] |= !passes_on;
			g_array_append_vals(changes, sum, 1);
		}
	}
	g_hash_table_unref(sums);
	g_array_sort(changes, by_size);
	return changes;
}
