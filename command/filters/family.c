// SPDX-License-Identifier: GPL-2.0
/*
 * Applies the pids filter to a recording, selecting the listed processes and their descendants.
 * Parentage comes from recorded forks, and from the ancestors that "record" adds to each process's
 * first event. A child's calls can appear before its parent's fork returns, so a first pass over
 * the whole recording collects this information.
 */
#include "filters.h"

enum { WANTED = 1, EXCLUDED = 2 };

/* One process. Pids are reused, so a single pid can have several lives. */
struct life {
	__u64 since;
	pid_t parent;		/* 0 if its fork was not recorded */
	unsigned int marks;
};

/* The ancestors of the process that had @pid at @time. */
struct pedigree {
	pid_t pid;
	__u64 time;
	GArray *ancestors;
};

/* Maps a pid to a GPtrArray of its lives. The first is its owner when the recording began. */
static GHashTable *lives_by_pid;
/* Maps each id in the pids filter that was seen to its process, since it may be a thread's id. */
static GHashTable *processes_named;
static GPtrArray *births;
static GArray *pedigrees;

static void create_tables(void)
{
	if (lives_by_pid)
		return;
	lives_by_pid = g_hash_table_new(NULL, NULL);
	processes_named = g_hash_table_new(NULL, NULL);
	births = g_ptr_array_new();
	pedigrees = g_array_new(false, false, sizeof(struct pedigree));
}

static pid_t id_in(const struct list_entry *entry)
{
	return (pid_t)strtol(entry->word, NULL, 10);
}

static unsigned int marks_of_id(pid_t id, const GArray *pids)
{
	const struct list_entry *entry;
	unsigned int marks = 0;

	for_each_element(entry, pids) {
		void *process = g_hash_table_lookup(processes_named, GINT_TO_POINTER(id_in(entry)));

		if ((GPOINTER_TO_INT(process) ?: id_in(entry)) == id)
			marks |= entry->is_negated ? EXCLUDED : WANTED;
	}
	return marks;
}

static GPtrArray *lives_of(pid_t pid)
{
	GPtrArray *lives = g_hash_table_lookup(lives_by_pid, GINT_TO_POINTER(pid));

	if (!lives) {
		lives = g_ptr_array_new();
		g_ptr_array_add(lives, g_new0(struct life, 1));
		g_hash_table_insert(lives_by_pid, GINT_TO_POINTER(pid), lives);
	}
	return lives;
}

static struct life *life_at(const GPtrArray *lives, __u64 time)
{
	size_t i = lives->len - 1;

	while (i && ((const struct life *)lives->pdata[i])->since > time)
		i--;
	return lives->pdata[i];
}

static unsigned int marks_at(pid_t pid, __u64 time, const GArray *pids)
{
	const GPtrArray *lives = g_hash_table_lookup(lives_by_pid, GINT_TO_POINTER(pid));

	return marks_of_id(pid, pids) | (lives ? life_at(lives, time)->marks : 0);
}

static void note_named_ids(const struct thread *thread, const GArray *pids)
{
	const struct list_entry *entry;

	for_each_element(entry, pids) {
		void *id = GINT_TO_POINTER(id_in(entry));

		if (id_in(entry) == thread->pid ||
		    (id_in(entry) == thread->tid && !g_hash_table_contains(processes_named, id)))
			g_hash_table_insert(processes_named, id, GINT_TO_POINTER(thread->pid));
	}
}

/* Notes the forks and ancestors in @event. Call this for each event of the first pass. */
void family_take(const struct event *event, const GArray *pids)
{
	create_tables();
	note_named_ids(&event->thread, pids);
	if (event->nr_ancestors) {
		const struct pedigree pedigree = {
			event->thread.pid, end_of(event), g_array_new(false, false, sizeof(pid_t)),
		};

		g_array_append_vals(pedigree.ancestors, event->ancestors, event->nr_ancestors);
		g_array_append_val(pedigrees, pedigree);
	}
	if (event->type == EVENT_CALL && event->call.child) {
		struct life *life = g_new(struct life, 1);

		*life = (struct life){ seen_from(event), event->thread.pid, 0 };
		g_ptr_array_add(births, life);
		g_ptr_array_add(lives_of(event->call.child), life);
	}
}

static int by_birth(const void *left, const void *right)
{
	return order_of((*(const struct life *const *)left)->since,
			(*(const struct life *const *)right)->since);
}

/*
 * Works out which processes @pids selects or excludes. Each process inherits the marks that its
 * parent had at the time of the fork. Call this after the first pass.
 */
void family_settle(const GArray *pids)
{
	const struct pedigree *pedigree;
	const pid_t *ancestor;
	struct life *life;
	GPtrArray *lives;

	create_tables();
	for_each_value(lives, lives_by_pid)
		g_ptr_array_sort(lives, by_birth);
	for_each_element(pedigree, pedigrees) {
		life = life_at(lives_of(pedigree->pid), pedigree->time);
		for_each_element(ancestor, pedigree->ancestors)
			life->marks |= marks_of_id(*ancestor, pids);
	}
	g_ptr_array_sort(births, by_birth);
	for_each_pointer(life, births)
		life->marks |= marks_at(life->parent, life->since, pids);
}

/*
 * Returns true if @pids selects the process of @event. Without a first pass, descendants are
 * unknown, and only the listed processes themselves match.
 */
bool family_keeps(const struct event *event, const GArray *pids)
{
	unsigned int marks;

	create_tables();
	marks = marks_at(event->thread.pid, end_of(event), pids);
	return !(marks & EXCLUDED) && (marks & WANTED || !list_has_plain_entry(pids));
}
