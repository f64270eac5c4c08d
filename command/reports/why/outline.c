// SPDX-License-Identifier: GPL-2.0
/* Arranges threads as a tree in which each is described once, below a thread that waits for it. */
#include "findings.h"
#include "model/kinds.h"

/* Text shows this many groups of a process's threads or tasks, and this many idle ones. */
#define GROUPS_SHOWN	10
#define IDLE_SHOWN	2

/* The order in which a process's threads are shown. */
enum rank { STUCK, WAITING, JOINING, IDLE_IN_PROGRAM, IDLE_IN_RUNTIME };

struct outline {
	struct snapshot *snapshot;
	GArray *entries;
	/* Entries that have yet to be placed, the next one last. Chains are too long to recurse. */
	GArray *pending;
	GHashTable *covered;	/* the set of threads, processes and waits that need no new entry */
	GHashTable *described;	/* the set of threads and processes that text has described */
};

/* The outline appends to @entries, which is an array of struct entry. */
struct outline *outline_create(struct snapshot *snapshot, GArray *entries)
{
	struct outline *outline = g_new(struct outline, 1);

	*outline = (struct outline){
		snapshot, entries, g_array_new(false, false, sizeof(struct entry)),
		g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
	};
	return outline;
}

void outline_destroy(struct outline *outline)
{
	g_array_unref(outline->pending);
	g_hash_table_unref(outline->covered);
	g_hash_table_unref(outline->described);
	g_free(outline);
}

static struct entry *pending_at(const struct outline *outline, size_t index)
{
	return &g_array_index(outline->pending, struct entry, index);
}

static void add_pending(struct outline *outline, struct entry model, struct why_thread *thread)
{
	model.thread = thread;
	g_array_append_val(outline->pending, model);
}

/* Returns a key that two threads share if only the numbers in their calls differ. */
static char *likeness_key(const struct outline *outline, const struct why_thread *thread)
{
	const struct why_wait *wait = thread->wait;
	const struct call *call = call_of(thread);
	bool has_lock = call && (wait->shows_siblings || wait->lock);
	const void *target = wait->others->len || wait->polled ? wait : NULL;

	if (wait->others->len == 1 && other_at(wait, 0)->thread)
		target = other_at(wait, 0)->thread;
	return g_strdup_printf("%d %p %p %s %p %llx %s %s", wait->kind, call ? call->name : NULL,
			       snapshot_callers(outline->snapshot, thread->event),
			       stack_functions(thread->runs_at), target,
			       has_lock ? lock_address_of(thread) : 0,
			       wait->remark ?: "", wait->slept_in ?: "");
}

/* Adds an entry like @model for each group of alike threads of @process that is not yet covered. */
static void add_groups(struct outline *outline, struct why_process *process, struct entry model)
{
	GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct why_thread *thread;

	for_each_pointer(thread, process->threads) {
		struct entry *group;
		void *index;
		char *key;

		if (g_hash_table_contains(outline->covered, thread))
			continue;
		key = likeness_key(outline, thread);
		if (!g_hash_table_lookup_extended(groups, key, NULL, &index)) {
			g_hash_table_insert(groups, key, GUINT_TO_POINTER(outline->pending->len));
			add_pending(outline, model, thread);
			continue;
		}
		group = pending_at(outline, GPOINTER_TO_UINT(index));
		group->alike = g_slist_prepend(group->alike, thread);
		g_hash_table_add(outline->covered, thread);
		g_free(key);
	}
	g_hash_table_unref(groups);
}

static enum rank rank_of(const struct outline *outline, const struct why_thread *thread)
{
	if (thread->wait->is_idle)
		return thread->process->language &&
		       !has_own_callers(callers_of(outline->snapshot, thread)) ? IDLE_IN_RUNTIME :
										 IDLE_IN_PROGRAM;
	if (thread->wait->kind == ON_THREAD)
		return JOINING;
	return is_stuck(thread) ? STUCK : WAITING;
}

static int by_rank(const void *left, const void *right, void *outline)
{
	const struct entry *a = left, *b = right;

	return order_of(rank_of(outline, a->thread), rank_of(outline, b->thread)) ?:
	       order_of(a->thread->tid, b->thread->tid);
}

/*
 * Sorts the pending groups from @first on, and folds those that would hide the rest. A thread that
 * sleeps or polls is kept beside a lock without an owner, since it may be holding that.
 */
static void rank_groups(struct outline *outline, const struct why_process *process, size_t first)
{
	size_t count = outline->pending->len - first, nr_idle = 0;
	bool has_ownerless = false;
	enum rank best;

	if (!count)
		return;
	qsort_r(pending_at(outline, first), count, sizeof(struct entry), by_rank, outline);
	best = rank_of(outline, pending_at(outline, first)->thread);
	for (size_t i = 0; i < count; i++) {
		const struct why_thread *thread = pending_at(outline, first + i)->thread;

		nr_idle += rank_of(outline, thread) == IDLE_IN_PROGRAM;
		has_ownerless |= thread->wait->shows_siblings && thread->wait->kind != ON_THREAD;
	}
	for (size_t i = 0; i < count; i++) {
		struct entry *entry = pending_at(outline, first + i);
		enum rank rank = rank_of(outline, entry->thread);
		bool is_in_the_way = nr_idle > IDLE_SHOWN &&
				     best < JOINING &&
				     !(has_ownerless && entry->thread->wait->kind != ON_CONDITION);
		bool has_others = i || (!entry->from && process->language == SYSBEAUTY_GO);

		if (entry->is_folded)
			continue;
		entry->is_folded = i >= GROUPS_SHOWN || (rank == IDLE_IN_RUNTIME && has_others) ||
				   (rank == IDLE_IN_PROGRAM && is_in_the_way);
	}
}

/* If all of its threads are covered and it can end a wait, its main thread is added as a repeat. */
static void add_threads_of(struct outline *outline, struct why_process *process, struct entry model)
{
	size_t first = outline->pending->len;

	if (g_hash_table_add(outline->covered, process))
		add_groups(outline, process, model);
	rank_groups(outline, process, first);
	if (outline->pending->len == first && model.from)
		add_pending(outline, model, main_thread(process));
}

/* Reverses the pending entries from @first on, so that they are placed in the order of adding. */
static void reverse_from(struct outline *outline, size_t first)
{
	for (size_t i = first, end = outline->pending->len; i + 1 < end; i++, end--) {
		struct entry entry = *pending_at(outline, i);

		*pending_at(outline, i) = *pending_at(outline, end - 1);
		*pending_at(outline, end - 1) = entry;
	}
}

/* Adds the entries that belong directly below @entry. */
static void add_followers(struct outline *outline, const struct entry *entry)
{
	struct why_wait *wait = wait_of_entry(entry);
	struct entry model = {
		.depth = entry->depth + 1, .lead = wait->lead, .from = wait,
		.is_folded = entry->is_folded,
	};
	size_t first = outline->pending->len, count = wait->others->len;

	/* For a wait that has been shown before, one line is enough to point back to it. */
	if (!g_hash_table_add(outline->covered, wait))
		count = MIN(count, 1);
	for (size_t i = 0; i < count; i++) {
		const struct other *other = other_at(wait, i);

		model.is_for_its_process = !other->thread;
		/* A process that the user has named gets a tree of its own. */
		if (model.is_folded && other->process->lists_tasks)
			continue;
		if (other->thread)
			add_pending(outline, model, other->thread);
		else
			add_threads_of(outline, other->process, model);
	}
	if (wait->shows_siblings)
		add_threads_of(outline, entry->thread->process,
			       (struct entry){
			.depth = model.depth, .lead = "beside", .is_folded = model.is_folded,
		});
	reverse_from(outline, first);
}

static bool is_worth_repeating(const struct entry *entry)
{
	if (entry->alike)
		return true;
	return entry->from &&
	       (!entry->is_for_its_process || entry->thread == main_thread(entry->thread->process));
}

/*
 * Returns true if the entry is to describe its thread. One that holds up another is described again
 * if text has only counted it so far, or has yet to show the group that it is in.
 */
static bool describe(struct outline *outline, const struct entry *entry)
{
	bool is_new = g_hash_table_add(outline->covered, entry->thread);
	const GSList *each;

	if (entry->is_folded)
		return is_new;
	for (each = entry->alike; each; each = each->next)
		g_hash_table_add(outline->described, each->data);
	return g_hash_table_add(outline->described, entry->thread);
}

static void place_pending(struct outline *outline)
{
	reverse_from(outline, 0);
	while (outline->pending->len) {
		struct entry entry = *pending_at(outline, outline->pending->len - 1);

		g_array_set_size(outline->pending, outline->pending->len - 1);
		entry.is_repeat = !entry.tasks && !describe(outline, &entry);
		if (entry.is_repeat && !is_worth_repeating(&entry))
			continue;
		entry.callers = entry.tasks ? entry.tasks->callers :
					      callers_of(outline->snapshot, entry.thread);
		entry.command = command_of(outline->snapshot, entry.thread->process->pid);
		entry.shows_command = !entry.is_folded && !entry.is_repeat &&
				      g_hash_table_add(outline->described, entry.thread->process);
		g_array_append_val(outline->entries, entry);
		if (!entry.is_repeat)
			add_followers(outline, &entry);
	}
}

static void add_tasks_of(struct outline *outline, struct why_process *process)
{
	const struct why_tasks *tasks;
	size_t nr_idle = 0;

	if (!process->tasks || !g_hash_table_add(outline->covered, process->tasks))
		return;
	for_each_pointer(tasks, process->tasks) {
		const struct why_tasks *first = process->tasks->pdata[0];

		nr_idle += tasks->wait->is_idle;
		add_pending(outline, (struct entry){
			.tasks = tasks,
			.is_folded = at_tasks >= GROUPS_SHOWN ||
				     (nr_idle > IDLE_SHOWN && !first->wait->is_idle),
		}, main_thread(process));
	}
}

/* Adds a tree for each group of the process's threads and tasks. They must have been reached. */
void outline_add_process(struct outline *outline, struct why_process *process)
{
	/* Go's threads only serve its goroutines, whereas asyncio's loop is one thread of many. */
	if (process->language == SYSBEAUTY_GO)
		add_tasks_of(outline, process);
	add_threads_of(outline, process, (struct entry){});
	add_tasks_of(outline, process);
	place_pending(outline);
}

/* Adds a tree for one thread, which must have been reached. */
void outline_add_thread(struct outline *outline, struct why_thread *thread)
{
	add_pending(outline, (struct entry){}, thread);
	place_pending(outline);
}
