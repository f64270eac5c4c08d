// SPDX-License-Identifier: GPL-2.0
/*
 * pids for a recording: the processes that it names, and their descendants. Those are known from
 * the lines of forks, and from the ancestors that record notes on a process's first line.
 */
#include "base/map.h"
#include "source.h"
#include "words.h"

enum { WANTED = 1, EXCLUDED = 2 };

/* One of the processes that have had an id. */
struct life {
	__u64 since;
	pid_t parent;		/* 0 if its fork was not recorded */
	unsigned int marks;
};

/* In the order of their births. The first is whoever had the id when the recording began. */
struct lives {
	struct life **all;
	size_t count;
};

/* The ancestors of the process that had @pid at @time. */
struct pedigree {
	pid_t pid;
	__u64 time;
	yajl_val ancestors;
};

static struct map lives_by_pid;
/* For each id in pids that was seen, its process. The id of a thread stands for that. */
static struct map processes_named;
static struct life **births;
static struct pedigree *pedigrees;
static size_t nr_births, nr_pedigrees;

static pid_t process_named_by(const struct list_entry *entry)
{
	pid_t id = (pid_t)strtol(entry->word, NULL, 10);
	const pid_t *process = map_find(&processes_named, KEY(id));

	return process ? *process : id;
}

static unsigned int marks_of_id(pid_t id, const struct list *pids)
{
	const struct list_entry *entry;
	unsigned int marks = 0;

	list_for_each(entry, pids)
		if (process_named_by(entry) == id)
			marks |= entry->is_negated ? EXCLUDED : WANTED;
	return marks;
}

static struct lives *lives_of(pid_t pid)
{
	struct lives *lives = map_find_or_make(&lives_by_pid, KEY(pid), sizeof(*lives));

	if (!lives->count)
		append(lives->all, lives->count) = xcalloc(1, sizeof(struct life));
	return lives;
}

static struct life *life_at(const struct lives *lives, __u64 time)
{
	size_t i = lives->count - 1;

	while (i && lives->all[i]->since > time)
		i--;
	return lives->all[i];
}

static unsigned int marks_at(pid_t pid, __u64 time, const struct list *pids)
{
	const struct lives *lives = map_find(&lives_by_pid, KEY(pid));

	return marks_of_id(pid, pids) | (lives ? life_at(lives, time)->marks : 0);
}

static bool makes_a_thread(const struct event *event)
{
	yajl_val args = json_at(event->json, "args");

	for (size_t i = 0; YAJL_IS_OBJECT(args) && i < args->u.object.len; i++)
		if (strstr(YAJL_GET_STRING(args->u.object.values[i]) ?: "", "CLONE_THREAD"))
			return true;
	return false;
}

/* Returns the host's id of the process that the call has started, or 0. */
static pid_t child_of(const struct event *event)
{
	const char *host = strstr(json_text(event->json, "result") ?: "", ", host ");
	long long result = json_number(event->json, "ret");

	if (!is_among(event->name, "fork vfork clone clone3") || result <= 0 ||
	    makes_a_thread(event))
		return 0;
	return (pid_t)(host ? strtol(host + strlen(", host "), NULL, 10) : result);
}

static void note_named_ids(struct thread thread, const struct list *pids)
{
	const struct list_entry *entry;

	list_for_each(entry, pids) {
		pid_t id = (pid_t)strtol(entry->word, NULL, 10), *process;

		if (id != thread.pid && id != thread.tid)
			continue;
		process = map_find_or_make(&processes_named, KEY(id), sizeof(*process));
		if (!*process || id == thread.pid)
			*process = thread.pid;
	}
}

/* For each event of the first reading. */
void family_take(const struct event *event, const struct list *pids)
{
	yajl_val ancestors = json_at(event->json, "ancestors");
	pid_t child = child_of(event);

	note_named_ids(event->thread, pids);
	if (ancestors)
		append(pedigrees, nr_pedigrees) = (struct pedigree){
			event->thread.pid, event->start + event->duration, json_copy(ancestors),
		};
	if (child) {
		struct life life = { event_seen_from(event), event->thread.pid, 0 };
		struct lives *lives = lives_of(child);

		append(births, nr_births) = xmemdup(&life, sizeof(life), sizeof(life));
		append(lives->all, lives->count) = births[nr_births - 1];
	}
}

static int by_birth(const void *left, const void *right)
{
	return order_of((*(const struct life *const *)left)->since,
			(*(const struct life *const *)right)->since);
}

static void mark_by_ancestors(const struct pedigree *pedigree, const struct list *pids)
{
	struct life *life = life_at(lives_of(pedigree->pid), pedigree->time);

	for (size_t i = 0; i < json_length(pedigree->ancestors); i++) {
		long long ancestor = json_integer(json_element(pedigree->ancestors, i));

		life->marks |= marks_of_id((pid_t)ancestor, pids);
	}
}

/* After the first reading: each process inherits the marks that its parent had at the fork. */
void family_settle(const struct list *pids)
{
	struct lives *lives;

	map_for_each(lives, &lives_by_pid)
		sort(lives->all, lives->count, by_birth);
	for (size_t i = 0; i < nr_pedigrees; i++)
		mark_by_ancestors(&pedigrees[i], pids);
	sort(births, nr_births, by_birth);
	for (size_t i = 0; i < nr_births; i++)
		births[i]->marks |= marks_at(births[i]->parent, births[i]->since, pids);
}

/* Without a first reading, only the processes that @pids names itself are known. */
bool family_keeps(const struct event *event, const struct list *pids)
{
	unsigned int marks = marks_at(event->thread.pid, event->start + event->duration, pids);

	return !(marks & EXCLUDED) && (marks & WANTED || !pids->nr_plain);
}
