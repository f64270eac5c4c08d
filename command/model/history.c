// SPDX-License-Identifier: GPL-2.0
#include "history.h"

/* A call that sleeps more often than this has its earlier sleeps classified without its file. */
#define HELD_FOR_CONTEXT_MAX	65536
/* A poll or a timer was idle if the thread's next use of an fd is not within this many spans. */
#define HELD_FOR_USE_MAX	16

struct history {
	const struct history_listener *listener;
	void *context;
	GHashTable *lives;	/* by tid */
	bool has_any;
};

static void free_life(void *pointer)
{
	struct life *life = pointer;

	g_array_unref(life->held);
	retry_clear(&life->retry);
	process_unref(life->process);
	g_free(life);
}

struct history *history_create(const struct history_listener *listener, void *context)
{
	struct history *history = g_new(struct history, 1);

	*history = (struct history){
		.listener = listener, .context = context,
		.lives = g_hash_table_new_full(NULL, NULL, NULL, free_life),
	};
	return history;
}

void history_destroy(struct history *history)
{
	g_hash_table_unref(history->lives);
	g_free(history);
}

/* A sleep whose call never told its files and callers is classified by the call's name alone. */
static void classify_held(struct life *life, const struct event *context)
{
	struct span *span;

	for_each_element(span, life->held) {
		const struct event bare = {
			.type = EVENT_SLEEP, .schedule = &(struct schedule){},
			.call.name = span->call,
		};
		bool is_its_own = context && context->call.name == span->call;

		if (!(span->flags & SYSBEAUTY_SLEEP_GOES_ON))
			continue;
		span->flags &= ~SYSBEAUTY_SLEEP_GOES_ON;
		classify_by_call(span, is_its_own ? context : &bare);
	}
	life->awaits_context = false;
}

static void release(struct history *history, struct life *life)
{
	struct span *span;

	if (life->awaits_context)
		classify_held(life, NULL);
	for_each_element(span, life->held) {
		retry_pass(&life->retry, span);
		history->listener->take(history->context, life, span);
	}
	g_array_set_size(life->held, 0);
}

static void end_life(struct history *history, struct life *life)
{
	release(history, life);
	if (history->listener->end)
		history->listener->end(history->context, life);
	g_hash_table_remove(history->lives, GINT_TO_POINTER(life->thread.tid));
}

static struct life *life_of(struct history *history, const struct event *event)
{
	struct life *life = g_hash_table_lookup(history->lives, GINT_TO_POINTER(event->thread.tid));
	__u64 since = event->schedule->watched_since;

	if (life && life->since == since) {
		life->thread = event->thread;
		return life;
	}
	if (life)
		end_life(history, life);
	life = g_new(struct life, 1);
	*life = (struct life){
		event->thread, process_ref(event->process), since, since,
		.held = g_array_new(false, false, sizeof(struct span)),
	};
	g_array_set_clear_func(life->held, (GDestroyNotify)span_clear);
	g_hash_table_insert(history->lives, GINT_TO_POINTER(life->thread.tid), life);
	return life;
}

/*
 * Appends a span from the end of the last one to @end, for the caller to fill in. Returns NULL if
 * it would be empty, unless it @may_be_empty. A thread's state at the end of a run can overlap with
 * the records that it wrote meanwhile, and this is where that is resolved.
 */
static struct span *extend(struct life *life, __u64 end, enum state on, bool may_be_empty)
{
	struct span *span;

	if (end < life->until + !may_be_empty)
		return NULL;
	g_array_set_size(life->held, life->held->len + 1);
	span = &g_array_index(life->held, struct span, life->held->len - 1);
	*span = (struct span){ .start = life->until, .end = end, .on = on };
	life->until = end;
	return span;
}

static void add_running(struct life *life, const struct event *event)
{
	const struct schedule *schedule = event->schedule;
	bool is_sample = event->type == EVENT_SAMPLE &&
			 !(schedule->flags & (SYSBEAUTY_SLEEP_LAST | SYSBEAUTY_SLEEP_UNFINISHED));
	struct span *span = extend(life, MIN(schedule->ran_since, event->start), ON_UNKNOWN, false);

	if (span)
		span->what = shared_text("events were lost");
	span = extend(life, event->start, ON_RUNNING, is_sample);
	if (!span || !is_sample)
		return;
	span->is_sample = true;
	span->call = event->call.name;
	span->stack = stack_ref(event->stack);
	if (schedule->flags & SYSBEAUTY_SLEEP_RECLAIM) {
		span->on = ON_MEMORY;
		span->what = limit_text(&schedule->memory) ?: shared_text("reclaim");
	}
}

/* A Java thread is idle until it is notified, and only then waits for the monitor. */
static void add_idle_start(struct life *life, const struct event *event, __u64 until)
{
	struct span *span = until > event->start ? extend(life, until, ON_CONDITION, false) : NULL;

	if (!span)
		return;
	span->is_idle = true;
	span->call = event->call.name;
	span->stack = stack_ref(event->stack);
}

static void add_sleep(struct life *life, const struct event *event)
{
	const struct schedule *schedule = event->schedule;
	bool is_birth = schedule->flags & SYSBEAUTY_SLEEP_BIRTH;
	__u64 end = event->start + event->call.asleep;
	struct span *span;

	if (event->call.lock && event->call.lock->since < end)
		add_idle_start(life, event, event->call.lock->since);
	span = extend(life, end, ON_UNKNOWN, is_birth);
	if (!span)
		return;
	span->flags = schedule->flags & ~SYSBEAUTY_SLEEP_GOES_ON;
	span->call = event->call.name;
	span->woken_by = schedule->woken_by;
	span->job = shared_text(schedule->job);
	if (event->call.waker)
		span->other = *event->call.waker;
	if (is_birth)
		return;
	classify_sleep(span, event);
	if (!span->call) {
		span->stack = stack_ref(event->stack);
	} else if (schedule->flags & SYSBEAUTY_SLEEP_GOES_ON) {
		span->flags |= SYSBEAUTY_SLEEP_GOES_ON;
		life->awaits_context = true;
	} else {
		classify_by_call(span, event);
	}
}

/* The module does not say which part of a wait for a CPU was throttled. That mostly comes first. */
static void add_wait_for_cpu(struct life *life, const struct event *event)
{
	const struct schedule *schedule = event->schedule;
	__u64 throttled = MIN(schedule->throttled, event->call.runnable);
	struct span *span = NULL;

	if (throttled)
		span = extend(life, end_of(event) - event->call.runnable + throttled, ON_THROTTLED,
			      false);
	if (span)
		span->what = limit_text(&schedule->cpu);
	span = extend(life, end_of(event), ON_RUNNABLE, false);
	if (span)
		span->other.thread = schedule->rival;
}

static struct span *held_poll(const struct life *life)
{
	struct span *span;

	for_each_element(span, life->held)
		if (span->on == ON_POLL && span->woken_by != SYSBEAUTY_BY_TIMER)
			return span;
	return NULL;
}

/* Returns true if the event is the last that a call which slept gives, and so has its context. */
static bool has_context(const struct event *event)
{
	__u32 flags = event->schedule->flags;

	return event->type == EVENT_SLEEP && event->call.name &&
	       !(flags & (SYSBEAUTY_SLEEP_GOES_ON | SYSBEAUTY_SLEEP_AFTER_POLL)) &&
	       (event->call.asleep || event->schedule->woken_by || !event->duration);
}

static void take_next_use(struct life *life, const struct event *use)
{
	struct span *span;

	for_each_element(span, life->held)
		if (span->on == ON_POLL)
			classify_by_next_use(span, use);
}

static bool must_hold_back(const struct life *life)
{
	if (life->awaits_context)
		return life->held->len < HELD_FOR_CONTEXT_MAX;
	return life->held->len < HELD_FOR_USE_MAX &&
	       (held_poll(life) || retry_holds_back(&life->retry, life->held));
}

static void take_request_for_lock(struct history *history, const struct event *request)
{
	struct life *life = g_hash_table_lookup(history->lives,
						GINT_TO_POINTER(request->thread.tid));

	if (!life)
		return;
	retry_take(&life->retry, request, life->held);
	if (!must_hold_back(life))
		release(history, life);
}

/* It ignores any event but a sleep, a sample and a request for a file lock. */
void history_take(struct history *history, const struct event *event)
{
	struct life *life;
	__u32 flags;

	if (asks_for_a_lock(event))
		take_request_for_lock(history, event);
	if (!has_schedule(event))
		return;
	flags = event->schedule->flags;
	history->has_any = true;
	life = life_of(history, event);
	if (flags & SYSBEAUTY_SLEEP_AFTER_POLL)
		take_next_use(life, event);
	if (flags & SYSBEAUTY_SLEEP_AFTER_POLL || (event->call.asleep && !life->awaits_context))
		release(history, life);
	if (life->awaits_context && has_context(event))
		classify_held(life, event);
	add_running(life, event);
	add_sleep(life, event);
	add_wait_for_cpu(life, event);
	if (flags & SYSBEAUTY_SLEEP_LAST) {
		life->has_exited = true;
		life->is_killed = flags & SYSBEAUTY_SLEEP_KILLED;
		end_life(history, life);
	} else if (!must_hold_back(life)) {
		release(history, life);
	}
}

/* Passes on the spans that are being held back, classified as well as they can be so far. */
void history_flush(struct history *history)
{
	struct life *life;

	for_each_value(life, history->lives)
		release(history, life);
}

static int by_tid(const void *left, const void *right)
{
	return order_of(((const struct life *)left)->thread.tid,
			((const struct life *)right)->thread.tid);
}

/* Ends all lives, in the order of their tids. Returns false if there has never been one. */
bool history_finish(struct history *history)
{
	GList *lives = g_list_sort(g_hash_table_get_values(history->lives), by_tid);

	for (const GList *each = lives; each; each = each->next)
		end_life(history, each->data);
	g_list_free(lives);
	return history->has_any;
}
