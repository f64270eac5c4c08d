/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The last two steps of why. Analysing follows the waits of a survey, decides who is stuck, and
 * arranges the threads in the order in which they are shown. Rendering writes those findings as
 * text or as JSON; it decides nothing, and does not consult the snapshot.
 */
#ifndef FINDINGS_H
#define FINDINGS_H

#include "survey.h"

/* One node of the tree of waits. The tree is stored as a list, each node before those below it. */
struct entry {
	struct why_thread *thread;	/* with @tasks, the main one of their process */
	const struct why_tasks *tasks;	/* NULL unless it is of those */
	struct stack *callers;		/* with names, or NULL */
	const char *command; /* the start of its process's arguments, as bytes; or NULL */
	bool shows_command;		/* it is the first entry that text has for its process */
	GSList *alike;			/* other threads that wait in the same way, last first */
	unsigned int depth;
	const char *lead;		/* display text that joins it to the entry above it */
	const struct why_wait *from;	/* the wait that it can end, or NULL */
	bool is_for_its_process;	/* any thread of its process can end that wait */
	bool is_repeat;			/* another entry describes @thread */
	bool is_folded;			/* text only counts it, unless all is to be listed */
};

struct cycle {
	GPtrArray *threads;	/* each waits for the next; the lowest id comes first */
	bool is_likely;
};

struct findings {
	GArray *entries;	/* of struct entry */
	GArray *cycles;		/* of struct cycle */
	GPtrArray *examined;	/* the processes that were asked about */
	bool is_all_clear;	/* the whole machine was examined, and nothing is wrong */
	bool is_confined;	/* except for what is outside our pid namespace */
	size_t nr_ownerless;	/* and for these threads, whose locks record no owner */
	pid_t ended;		/* a process that was asked about and has gone, or 0 */
	struct survey *survey;	/* which owns the threads and their waits */
};

/* findings.c */
struct findings *findings_create(struct snapshot_source *source, const GArray *pids,
				 bool skips_ended);
void findings_destroy(struct findings *findings);

/* deadlock.c */
void reach_from(struct survey *survey, struct why_process *process);
bool find_stuck(struct survey *survey, const struct survey *earlier);
void find_cycles(struct survey *survey, GArray *cycles);

/* ownerless.c */
bool find_ownerless_deadlocks(struct survey *survey, const struct survey *earlier);

static inline struct why_wait *wait_of_entry(const struct entry *entry)
{
	return entry->tasks ? entry->tasks->wait : entry->thread->wait;
}

/* Returns true if the thread waits for others, and none of them will ever end its wait. */
static inline bool is_stuck(const struct why_thread *thread)
{
	return !thread->node.can_move && thread->wait->others->len;
}

/* outline.c */
struct outline *outline_create(struct snapshot *snapshot, GArray *entries);
void outline_add_process(struct outline *outline, struct why_process *process);
void outline_add_thread(struct outline *outline, struct why_thread *thread);
void outline_destroy(struct outline *outline);

/* render_text.c. If @is_brief, calls and callers are abbreviated. */
void put_findings_text(const struct findings *findings, bool is_brief, bool lists_all);

/* render_json.c */
void put_findings_json(const struct findings *findings);

/* saved.c */
void save_findings(const struct findings *findings);
void show_saved_findings(void);

#define ALL_CLEAR	"no deadlock, and no uninterruptible sleep of a second or more\n"

/* Returns the id that stands for @other. A whole process is represented by its main thread. */
static inline const struct thread *id_of(const struct other *other)
{
	return &(other->thread ?: main_thread(other->process))->id;
}

#endif
