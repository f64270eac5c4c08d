/* SPDX-License-Identifier: GPL-2.0 */
/*
 * catch: a flight recorder that saves itself. The module keeps the history, and tells this process
 * of the few events that may fire a trigger, so the process sleeps for nearly all of its life.
 *
 *   alerts.c     sets the module up, and turns its events into alerts
 *   suspects.c   chooses the processes that are worth a search for a deadlock
 *   inquest.c    runs why, in a process of its own
 *   incidents.c  takes an alert through its wait, its inquest and its recording
 *   saver.c      writes one recording, a piece at a time
 *   archive.c    names the files, and keeps the directory within its size
 *   catch.c      waits for all of those
 */
#ifndef CATCH_H
#define CATCH_H

#include <poll.h>

#include "config/triggers.h"
#include "kernel/reader.h"
#include "reports/report.h"

/* The longest wait for a slow thing to end. */
#define PATIENCE_NS	(10 * NSEC_PER_SEC)
#define NEVER		G_MAXUINT64

extern const struct report_type catch_report;

/* Something that fires a trigger. */
struct alert {
	enum trigger trigger;
	struct thread thread;
	__u64 time, wall_offset;
	__u64 since;		/* when the slow thing began, or 0 */
	bool goes_on;
	const char *text;	/* display text that says what has happened */
	const struct event *failure;	/* the call that has failed, or NULL */
};

/* What the main loop is to wait for. */
struct agenda {
	GArray *fds;		/* of struct pollfd */
	__u64 deadline;
};

static inline void await_fd(struct agenda *agenda, int fd)
{
	g_array_append_vals(agenda->fds, &(struct pollfd){ .fd = fd, .events = POLLIN }, 1);
}

static inline void await_time(struct agenda *agenda, __u64 time)
{
	agenda->deadline = MIN(agenda->deadline, time);
}

/* alerts.c */
void alerts_start(void);
void alerts_step(struct agenda *agenda);
void alerts_stop(void);

/* suspects.c */
void suspects_take(const struct event *overdue, bool is_idle);
void suspects_step(struct agenda *agenda);
bool learn_of_deadlock(const struct event *remark);
void forget_deadlock(const struct event *remark);
void suspects_stop(void);

/* inquest.c */
struct inquest *inquest_start(const GArray *host_pids);
bool inquest_is_over(struct inquest *inquest, struct agenda *agenda);
GPtrArray *inquest_finish(struct inquest *inquest, __u64 *cpu_time);

/* incidents.c */
bool incidents_take(const struct alert *alert);
void incidents_note_end(enum trigger trigger, __u64 since);
__u64 incidents_quiet_until(enum trigger trigger);
bool incidents_have_inquest(void);
void incidents_step(struct agenda *agenda, bool is_ending);
bool incidents_are_pending(void);
bool incidents_are_enough(void);
int incidents_status(void);

/* saver.c */
struct saver *saver_create(int fd, struct reader *history, const GPtrArray *remarks, __u64 from,
			   const struct event *failure);
bool saver_step(struct saver *saver);
int saver_finish(struct saver *saver);

/* archive.c */
void archive_open(const char *path);
int archive_begin(enum trigger trigger, __u64 wall_time);
char *archive_publish(void);
void archive_discard(void);

#endif
