// SPDX-License-Identifier: GPL-2.0
#include "events/futex.h"
#include "kernel/instance.h"
#include "kinds.h"
#include "looks.h"
#include "names/languages.h"
#include "names/names.h"
#include "system/system.h"

#define INTERVAL_NS	(20 * NSEC_PER_MSEC)
/* Looking takes at most one part in this many of the time. */
#define TIME_SHARE	10
/* Events arrive late, so this many looks are remembered, and this many states of each thread. */
#define LOOKS_KEPT	4096
#define STATES_KEPT	256
/* A process can forge any number of threads, so what is kept of them is bounded in bytes too. */
#define SIZE_MAX_KEPT	(128 << 20)
#define STATE_SIZE	1024

/* Each thread was read at some moment in this time. */
struct look {
	__u64 start, end;
};

/* A thread was seen like this in each look from @first to @last. */
struct seen {
	__u64 first, last;
	struct account *account;
	size_t size;			/* roughly, and as if it shared nothing */
	struct stack *native, *joined;	/* the last result of stack_with_own(), and its source */
};

struct java_thread {
	pid_t host_id;			/* or 0 */
	GQueue states;			/* of struct seen, the newest at the head */
	struct seen in_short_wait[2];	/* in a park, and at a monitor */
};

struct jvm {
	pid_t pid;
	struct look looks[LOOKS_KEPT];
	__u64 nr_looks;
	GHashTable *by_own_id;		/* it owns the threads */
	GHashTable *by_host_id;
	size_t size;			/* at least that of all states */
	bool has_ended, is_too_large;
};

struct looks {
	GHashTable *jvms;		/* by the host's id */
	__u64 next_at;
	struct runtime_lock lock;	/* what the last event borrows, like the next */
	struct party owner;
};

static void clear_seen(struct seen *seen)
{
	account_unref(seen->account);
	stack_unref(seen->native);
	stack_unref(seen->joined);
	*seen = (struct seen){};
}

static void destroy_seen(void *seen)
{
	clear_seen(seen);
	g_free(seen);
}

static void destroy_thread(void *pointer)
{
	struct java_thread *thread = pointer;

	g_queue_clear_full(&thread->states, destroy_seen);
	clear_seen(&thread->in_short_wait[false]);
	clear_seen(&thread->in_short_wait[true]);
	g_free(thread);
}

static void destroy_jvm(void *pointer)
{
	struct jvm *jvm = pointer;

	g_hash_table_unref(jvm->by_host_id);
	g_hash_table_unref(jvm->by_own_id);
	g_free(jvm);
}

struct looks *looks_create(void)
{
	struct looks *looks = g_new0(struct looks, 1);

	looks->jvms = g_hash_table_new_full(NULL, NULL, NULL, destroy_jvm);
	return looks;
}

void looks_destroy(struct looks *looks)
{
	g_hash_table_unref(looks->jvms);
	g_free(looks);
}

/* The process must have a known runtime. */
void looks_add_process(struct looks *looks, pid_t host)
{
	struct jvm *jvm = g_new0(struct jvm, 1);

	jvm->pid = local_id(host);
	jvm->by_own_id = g_hash_table_new_full(NULL, NULL, NULL, destroy_thread);
	jvm->by_host_id = g_hash_table_new(NULL, NULL);
	g_hash_table_replace(looks->jvms, GINT_TO_POINTER(host), jvm);
}

/* Returns true if the thread is new. The reader gives only the id of one that has not changed. */
static bool take_thread(struct jvm *jvm, struct json_object *json)
{
	void *own_id = GINT_TO_POINTER((pid_t)json_number(json, "tid"));
	struct java_thread *thread = g_hash_table_lookup(jvm->by_own_id, own_id);
	bool is_new = !thread;
	struct seen *seen;

	if (!json_has(json, "frames")) {
		if (thread)
			((struct seen *)g_queue_peek_head(&thread->states))->last = jvm->nr_looks;
		return false;
	}
	if (is_new) {
		thread = g_new0(struct java_thread, 1);
		g_hash_table_insert(jvm->by_own_id, own_id, thread);
	}
	seen = g_new(struct seen, 1);
	*seen = (struct seen){
		.first = jvm->nr_looks, .last = jvm->nr_looks,
		.account = account_in(json, SYSBEAUTY_JAVA),
	};
	seen->size = STATE_SIZE + (seen->account->stack ? 3 * seen->account->stack->key->len : 0) +
		     json_object_get_string_len(json_at(json, "name"));
	jvm->size += seen->size;
	g_queue_push_head(&thread->states, seen);
	if (thread->states.length > STATES_KEPT)
		destroy_seen(g_queue_pop_tail(&thread->states));
	return is_new;
}

/* This has to be done while the threads live, and in a container takes a file for each. */
static void match_ids(struct jvm *jvm)
{
	GArray *tids = threads_of(jvm->pid);
	struct task_status status;
	bool has_own_ids = read_task_status(jvm->pid, &status) && status.own_id != jvm->pid;
	const pid_t *tid;

	for_each_element(tid, tids) {
		void *host = GINT_TO_POINTER(host_id(*tid));
		struct java_thread *thread;

		if (has_own_ids && (g_hash_table_contains(jvm->by_host_id, host) ||
				    !read_task_status(*tid, &status)))
			continue;
		thread = g_hash_table_lookup(jvm->by_own_id,
					     GINT_TO_POINTER(has_own_ids ? status.own_id : *tid));
		if (!thread)
			continue;
		thread->host_id = GPOINTER_TO_INT(host);
		g_hash_table_insert(jvm->by_host_id, host, thread);
	}
	g_array_unref(tids);
}

static gboolean is_long_gone(void *id, void *pointer, void *jvm)
{
	struct java_thread *thread = pointer;
	const struct seen *newest = g_queue_peek_head(&thread->states);

	return ((struct jvm *)jvm)->nr_looks - newest->last > STATES_KEPT;
}

/* Keeps only each thread's newest few states. Returns false if even those take too much. */
static bool shrink(struct jvm *jvm)
{
	struct java_thread *thread;
	const GList *link;

	jvm->size = 0;
	for_each_value(thread, jvm->by_own_id) {
		while (thread->states.length > STATES_KEPT / 32)
			destroy_seen(g_queue_pop_tail(&thread->states));
		for (link = thread->states.head; link; link = link->next)
			jvm->size += ((const struct seen *)link->data)->size;
	}
	return jvm->size < SIZE_MAX_KEPT;
}

static void look_at(struct jvm *jvm)
{
	struct look *look = &jvm->looks[jvm->nr_looks % LOOKS_KEPT];
	__u64 start = now_ns();
	struct json_object *answer = ask_about_runtime(jvm->pid,
						       "{\"ask\":\"threads\",\"changes\":true}");
	struct json_object *threads = json_at(answer, "threads");
	bool has_new = false;

	*look = (struct look){ start, now_ns() };
	jvm->has_ended = !answer || known_runtime(jvm->pid)->language != SYSBEAUTY_JAVA;
	for (size_t i = 0; !jvm->has_ended && i < json_length(threads); i++)
		has_new |= take_thread(jvm, json_element(threads, i));
	json_object_put(answer);
	if (jvm->size > 2 * SIZE_MAX_KEPT && !shrink(jvm)) {
		warn("process %d gets only native frames: it has too many threads", jvm->pid);
		g_hash_table_remove_all(jvm->by_host_id);
		g_hash_table_remove_all(jvm->by_own_id);
		jvm->is_too_large = true;
	} else if (has_new) {
		match_ids(jvm);
	}
	if (!(++jvm->nr_looks % STATES_KEPT)) {
		g_hash_table_foreach_remove(jvm->by_host_id, is_long_gone, jvm);
		g_hash_table_foreach_remove(jvm->by_own_id, is_long_gone, jvm);
	}
}

/* Its last events have been delivered by then. */
static gboolean has_ended_long_ago(void *host, void *pointer, void *unused)
{
	const struct jvm *jvm = pointer;

	return jvm->has_ended &&
	       now_ns() - jvm->looks[(jvm->nr_looks - 1) % LOOKS_KEPT].end > 60 * NSEC_PER_SEC;
}

/*
 * Looks at each JVM, and returns the time taken, which sets the pause before the next look. The
 * first look at a JVM is left out of that time. It is slow because it also learns the JVM's layout,
 * and a pause in proportion to it could outlast a short run.
 */
static __u64 look_at_all(struct looks *looks)
{
	struct jvm *jvm;
	__u64 spent = 0;

	for_each_value(jvm, looks->jvms) {
		__u64 start = now_ns();

		if (!jvm->has_ended && !jvm->is_too_large)
			look_at(jvm);
		if (jvm->nr_looks > 1)
			spent += now_ns() - start;
	}
	g_hash_table_foreach_remove(looks->jvms, has_ended_long_ago, NULL);
	return spent;
}

/* Looks at each JVM if that is due. Returns the milliseconds until the next time, or -1. */
int looks_tick(struct looks *looks)
{
	__u64 start, now;

	if (!g_hash_table_size(looks->jvms))
		return -1;
	start = now_ns();
	if (start >= looks->next_at) {
		__u64 pause = look_at_all(looks) * TIME_SHARE;

		looks->next_at = start + MAX(pause, INTERVAL_NS);
	}
	now = now_ns();
	return now < looks->next_at ? (int)((looks->next_at - now) / NSEC_PER_MSEC) + 1 : 0;
}

static const struct look *look_number(const struct jvm *jvm, __u64 number)
{
	return &jvm->looks[number % LOOKS_KEPT];
}

/* Returns how many looks had ended by @time, or 0 if those are no longer remembered. */
static __u64 looks_before(const struct jvm *jvm, __u64 time)
{
	__u64 oldest = jvm->nr_looks - MIN(jvm->nr_looks, LOOKS_KEPT), count = jvm->nr_looks;

	for (__u64 low = oldest; low < count;) {
		__u64 middle = low + (count - low) / 2;

		if (look_number(jvm, middle)->end <= time)
			low = middle + 1;
		else
			count = middle;
	}
	return count > oldest ? count : 0;
}

static struct seen *seen_in(const struct java_thread *thread, __u64 look)
{
	const GList *link;

	for (link = thread->states.head; link; link = link->next) {
		struct seen *seen = link->data;

		if (seen->first <= look)
			return look <= seen->last ? seen : NULL;
	}
	return NULL;
}

static void give(struct looks *looks, struct event *event, struct seen *seen, bool is_likely)
{
	const struct account *account = seen->account;

	if (account->has_lock && futex_role(&event->call) == FUTEX_ROLE_WAITS) {
		looks->lock = account->lock;
		looks->lock.is_likely = is_likely;
		event->call.lock = &looks->lock;
	}
	if (!account->stack)
		return;
	if (!seen->joined || seen->native != event->stack) {
		stack_unref(seen->native);
		stack_unref(seen->joined);
		seen->native = stack_ref(event->stack);
		seen->joined = stack_with_own(event->stack, account->stack, is_likely);
	}
	event->stack = seen->joined;
}

/* A thread that is notified begins to wait for its monitor, without waking up. */
static __u64 notified_at(const struct jvm *jvm, const struct java_thread *thread,
			 const struct seen *seen, __u64 start)
{
	const struct seen *before = seen->first ? seen_in(thread, seen->first - 1) : NULL;

	if (!before || before->account->lock.kind != SYSBEAUTY_LOCK_CONDITION ||
	    jvm->nr_looks - seen->first >= LOOKS_KEPT ||
	    look_number(jvm, seen->first - 1)->start < start)
		return 0;
	return look_number(jvm, seen->first)->start;
}

static bool is_parked(const struct runtime_lock *lock)
{
	return !lock->retries && lock->kind != SYSBEAUTY_LOCK_CONDITION &&
	       lock->kind != SYSBEAUTY_LOCK_JOIN && lock->kind != SYSBEAUTY_LOCK_SLEEP;
}

static const struct seen *last_at_monitor(const struct java_thread *thread)
{
	const GList *link = thread->states.head;

	while (link && !((const struct seen *)link->data)->account->lock.retries)
		link = link->next;
	return link ? link->data : NULL;
}

/* Returns the sample of short waits that the call is like, or NULL. It updates that from @seen. */
static struct seen *like_short_wait(struct java_thread *thread, const struct event *event,
				    const struct seen *seen)
{
	const struct lock_kind *kind = kind_of(event, NULL);
	bool is_monitor = kind->sampled_as == SAMPLED_AS_MONITOR;
	struct seen *sample = &thread->in_short_wait[is_monitor];

	if (!kind->sampled_as || futex_role(&event->call) != FUTEX_ROLE_WAITS)
		return NULL;
	/* All waits for monitors are contention, so for want of a short one, any will do. */
	if (is_monitor && !seen && !sample->account)
		seen = last_at_monitor(thread);
	if (seen && seen->account != sample->account && seen->account->has_lock &&
	    (is_monitor ? seen->account->lock.retries : is_parked(&seen->account->lock))) {
		clear_seen(sample);
		sample->account = g_rc_box_acquire(seen->account);
	}
	return sample->account ? sample : NULL;
}

static void give_owner(struct looks *looks, const struct jvm *jvm, struct event *event,
		       pid_t own_id)
{
	struct java_thread *owner = g_hash_table_lookup(jvm->by_own_id, GINT_TO_POINTER(own_id));
	const struct seen *newest = owner ? g_queue_peek_head(&owner->states) : NULL;

	if (!owner || !owner->host_id || event->call.lock->kind == SYSBEAUTY_LOCK_JOIN)
		return;
	looks->owner = (struct party){
		.thread = thread_named(event->thread.pid, owner->host_id,
				       newest->account->name ?: ""),
	};
	event->call.owner = &looks->owner;
}

static void apply_to_wait(struct looks *looks, const struct jvm *jvm, struct java_thread *thread,
			  struct event *event)
{
	__u64 start = seen_from(event), end = end_of(event), count = looks_before(jvm, end);
	bool has_look = count && look_number(jvm, count - 1)->start >= start;
	struct seen *seen = has_look ? seen_in(thread, count - 1) : NULL, *sample;
	const struct seen *near = seen;

	/* A wait that would have been seen whenever it had begun is not one of the short ones. */
	if (has_look && count > 1 && look_number(jvm, count - 2)->start >= start)
		near = NULL;
	else if (!seen && count && look_number(jvm, count - 1)->end > start)
		near = seen_in(thread, count - 1);
	else if (!seen && count < jvm->nr_looks && look_number(jvm, count)->start < end)
		near = seen_in(thread, count);
	sample = like_short_wait(thread, event, near);
	if (seen || sample)
		give(looks, event, seen ?: sample, !seen);
	if (!seen || !event->call.lock)
		return;
	looks->lock.since = notified_at(jvm, thread, seen, start);
	give_owner(looks, jvm, event, seen->account->owner);
}

/* After a JVM has ended, its id may be another process's. */
static const struct jvm *jvm_of(const struct looks *looks, const struct event *event)
{
	const struct jvm *jvm = g_hash_table_lookup(looks->jvms,
						    GINT_TO_POINTER(event->thread.pid));

	return jvm && jvm->has_ended && event->start > look_number(jvm, jvm->nr_looks - 1)->end ?
	       NULL : jvm;
}

/* Has the runtime of the event's process recognised, if its callers show one that is new. */
void looks_notice(struct looks *looks, const struct event *event)
{
	enum sysbeauty_language language = language_of(event->stack);
	const struct runtime_process *process;

	if (language == SYSBEAUTY_JAVA ? !!jvm_of(looks, event) :
					 language != SYSBEAUTY_PYTHON || event->stack->copied)
		return;
	process = notice_runtime(event);
	if (process && process->language == SYSBEAUTY_JAVA && !jvm_of(looks, event))
		looks_add_process(looks, event->thread.pid);
}

/*
 * Gives an event of a Java thread its name, and any frames and lock that are known. They last until
 * the next call. The event's callers must have been named.
 */
void looks_apply(struct looks *looks, struct event *event)
{
	const struct jvm *jvm = g_hash_table_size(looks->jvms) ? jvm_of(looks, event) : NULL;
	struct java_thread *thread;
	const struct seen *newest;

	thread = jvm ? g_hash_table_lookup(jvm->by_host_id, GINT_TO_POINTER(event->thread.tid)) :
		       NULL;
	if (!thread)
		return;
	newest = g_queue_peek_head(&thread->states);
	if (newest->account->name)
		rename_thread(&event->thread, newest->account->name);
	if (event->stack && (event->type == EVENT_CALL || event->type == EVENT_SLEEP) &&
	    event->call.name)
		apply_to_wait(looks, jvm, thread, event);
}
