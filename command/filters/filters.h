/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The filters that the command applies itself. For a recording, these reimplement the module's
 * filters. In a live run, the command applies only the symbols filter, and only for names that the
 * module cannot resolve. Each filter is set up once per run, from the settings.
 */
#ifndef FILTERS_H
#define FILTERS_H

#include "config/list.h"
#include "events/event.h"

/* recorded.c */
bool is_recorded_filter(const char *name);
bool selects_call(const char *name);
unsigned int recorded_filters_prepare(void);
const GArray *pids_to_follow(void);
bool thread_passes(const struct thread *thread);
void watch_only_chosen_names(struct event *event);
bool recorded_filters_keep(const struct event *event);

/* subjects.c: the filters on threads, for a report that sees other threads too. */
void subjects_prepare(bool is_live);
bool is_subject(const struct event *event);

/* family.c: the pids filter, for a recording. */
void family_take(const struct event *event, const GArray *pids);
void family_settle(const GArray *pids);
bool family_keeps(const struct event *event, const GArray *pids);

/* paths.c: the paths filter, for a recording. */
void paths_prepare(GArray *paths);
bool paths_keep(const struct call *call, const GArray *paths);

/* symbols.c */
void symbols_plan(void);
void symbols_plan_for_recording(void);
bool symbols_are_judged_here(void);
bool symbols_keep(const struct event *event);
__u64 symbols_unjudged(void);
void symbols_explain(bool (*has_counted_a_call)(void));

#endif
