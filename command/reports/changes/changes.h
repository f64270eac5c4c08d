/* SPDX-License-Identifier: GPL-2.0 */
/*
 * changes: what differs between a good run and a bad one. docs/changes.md describes the report.
 *
 * Threads and parallel jobs never interleave in the same way twice, so the calls of two runs are
 * not aligned. Each run is reduced to a set of observations, such as "opening /etc/hosts has
 * succeeded", and the two sets are compared. That takes one hash lookup for each observation.
 *
 * Every string here is interned in one pool, so equal strings have equal pointers. Names and
 * outcomes are bytes, and are escaped only when they are shown.
 */
#ifndef CHANGES_H
#define CHANGES_H

#include "events/event.h"

enum side { GOOD, BAD, NR_SIDES };
enum topic { PROGRAMS, VARIABLES, FILES, PEERS, RESULTS, NR_TOPICS };

/* When the outcomes of an action on a name count as a difference. */
enum rule {
	IF_ANY,		/* whenever one run has an outcome that the other lacks */
	IF_FAILURE,	/* only if that is a failure, and the bad run has tried the action */
	IF_BOTH,	/* only if both runs have some outcome, since one may not have looked */
	IF_BOTH_READ,	/* the same, for a file that neither run has written */
	IF_BOTH_LOAD,	/* the same, for a library that no build id shows to be the same */
	IF_BOTH_LIST,	/* for a variable: only if both have the environment of that program */
};

struct observation {
	enum topic topic;
	enum rule rule;
	const char *action;	/* for a variable, the program; "" stands for the run's first */
	const char *name;
	const char *outcome;	/* for a variable, NULL if its value was not recorded */
	bool is_failure;
	bool is_text;		/* the outcome is the program's own, and can hold temporary names */

	/* Of the first time that it was made. */
	__u64 time;
	const char *comm;
	struct cause cause;
	__u64 count;
};

/* Where time went. */
enum place { AT_PEER, AT_FILE, AT_TIMER, AT_CALL, BETWEEN_CALLS, AT_OTHERS, NR_PLACES };

struct spending {
	enum place place;
	const char *name;	/* of the peer, the file, the call or the thread */
	__u64 ns;
};

enum listing { NOT_LISTED, LISTED_IN_PART, LISTED };

struct run {
	GStringChunk *pool;
	const char *file;
	const char *kernel;	/* NULL if it is not known, like the directory */
	const char *directory;	/* the working directory in which it began */
	const char *filters;	/* those on calls with which it was recorded */
	struct losses losses;
	__u64 start, end, nr_calls;
	__u64 queued;		/* how long its threads have waited for a CPU, in all */
	__u64 nr_partial;	/* calls that may have used more files than they list */
	bool is_incomplete;	/* it is a history that lacks some of its past */
	bool has_all_calls;	/* so the time between two of them was spent outside calls */
	bool has_moved;		/* a process has changed its directory */
	bool has_exec, has_names, has_values, has_cut_list;

	GPtrArray *observations;	/* in the order in which they were first made */
	GHashTable *observed;		/* the same as a set */
	GHashTable *spendings;		/* a set of struct spending */
	GHashTable *listings;		/* an enum listing for each program's environment */
	GHashTable *written, *loaded;	/* sets of paths */
	GHashTable *build_ids;		/* by path */
	GHashTable *created;		/* the last components of what it meant to create anew */
	GHashTable *ids;		/* a set of its pids and tids */

	/* Only while its events are taken. */
	GHashTable *threads;		/* struct thread_state, by tid */
	GHashTable *connecting;		/* struct connection, by process and fd */
	GHashTable *stacks;		/* a set of those whose files have been noted */
};

struct thread_state {
	char comm[COMM_SIZE];
	const char *name;	/* the same, interned */
	__u64 last_end;		/* of its last call, or 0 */
	__u64 polled;		/* a wait for events, which belongs to the next fd that it uses */
	__u64 queued_outside, queued_in_call;	/* its waits for a CPU since @last_end */
};

/* How far into a run an observation was made, in terms that mean the same in both runs. */
struct position {
	guint shared;	/* how many observations that the runs share came before it */
	guint others;	/* how many differences came since the last of those */
};

/* One action on one name that went differently. */
struct difference {
	GPtrArray *sides[NR_SIDES];	/* of struct observation, those that differ first */
	const struct observation *first;	/* the one that best stands for it */
	enum side side;			/* the run that @first is of */
	struct position position;
};

struct time_change {
	enum place place;
	const char *name;
	__u64 ns[NR_SIDES];
};

struct changes {
	GStringChunk *pool;
	struct run runs[NR_SIDES];
	bool compares_values;
	GPtrArray *differences;	/* the one at which the runs first part comes first */
	GArray *times;		/* of struct time_change, the largest first */
	GPtrArray *notes;	/* sentences on what could not be compared, fit for a line */
};

static inline const char *intern(const struct run *run, const char *text)
{
	return g_string_chunk_insert_const(run->pool, text);
}

static inline void add_to_set(GHashTable *set, const void *member)
{
	g_hash_table_add(set, (void *)member);
}

/* An empty environment has no values, and yet lacks none. */
static inline bool lacks_values(const struct run *run)
{
	return run->has_names && !run->has_values;
}

/* run.c */
void run_init(struct run *run, GStringChunk *pool);
void run_begin(struct run *run, const char *file, const struct header *header, bool is_filtered);
void run_take(struct run *run, const struct event *event);
void run_end(struct run *run, struct losses losses);
void run_release(struct run *run);
struct thread_state *state_of_thread(struct run *run, const struct thread *thread);
void note_observation(struct run *run, const struct event *event, struct observation seen);
void note_result(struct run *run, const struct event *event, struct observation seen);

/* programs.c */
void take_exec(struct run *run, const struct event *event);
void take_exit(struct run *run, const struct event *event);
void take_signal(struct run *run, const struct event *event);
void take_callers(struct run *run, const struct event *event);

/* files.c and peers.c. Those that take a call return false if it is none of their business. */
const char *path_of(struct run *run, const struct file_use *file);
bool take_paths(struct run *run, const struct event *event);
bool take_open_file(struct run *run, const struct event *event);
const char *peer_of(struct run *run, const struct file_use *socket);
bool take_socket(struct run *run, const struct event *event);
void end_connections(struct run *run);

/* patterns.c */
struct patterns *patterns_create(const struct run *runs);
const char *pattern_of(struct patterns *patterns, enum side side, const char *text, bool is_peer);
void patterns_destroy(struct patterns *patterns);

/* times.c */
void take_time(struct run *run, const struct event *event);
void take_wait_for_cpu(struct run *run, const struct event *sleep);
bool was_short_of_cpu(const struct run *runs, enum side side);
guint hash_spending(const void *spending);
gboolean are_same_spending(const void *left, const void *right);
GArray *compare_times(const struct run *runs, struct patterns *patterns);

/* compare.c */
struct changes *changes_create(void);
void changes_compare(struct changes *changes);
void changes_destroy(struct changes *changes);

/* notes.c */
GPtrArray *notes_on(const struct changes *changes);

/* render_text.c and render_json.c */
extern const char *const topic_names[NR_TOPICS];

const char *outcome_of(const struct changes *changes, const struct observation *seen);
void put_changes_text(const struct changes *changes, bool lists_all);
void put_changes_json(const struct changes *changes);

#endif
