/* SPDX-License-Identifier: GPL-2.0 */
/* A run from its start to its exit status: live, from a recording, or from the module's ring. */
#ifndef RUN_H
#define RUN_H

#include "pipeline.h"

/* live.c */
int trace_live(const struct report_type *type);

/* replay.c */
unsigned int replay_configure(const struct report_type *type);
int open_input(const char *path);
int replay(const struct report_type *type);

/* compare.c */
extern const struct report_type changes_report;

/* sleeps.c */
void plan_sleeps(const struct report_type *type);
void plan_callers_of_sleeps(const struct report_type *type);

/* snapshot.c */
extern const struct report_type snapshot_report;

/* feed.c: the events of the run's instance, on their way to a pipeline. */
struct feed *feed_open(struct pipeline *pipeline, bool copies_lines, bool is_wanted);
int feed_fd(const struct feed *feed);
bool feed_needs_ticks(const struct feed *feed);
bool feed_step(struct feed *feed);
void feed_stop(struct feed *feed, bool wants_old_waits);
__u64 feed_finish(struct feed *feed);

/* watch.c */
void watch_prepare(pid_t child);
bool watch_until_the_end(struct pipeline *pipeline, struct feed *feed);
char *name_survivors(void);

/* languages.c */
void recognise_attached(struct pipeline *pipeline);
void recognise_command(pid_t child);

/* launch.c */
pid_t launch_prepare(char *const *command, const char *user);
void launch_start(void);
int launch_finish(void);

/* relay.c */
void relay_start(pid_t child);
void relay_stop(void);

#endif
