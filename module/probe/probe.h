/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Probes
 *
 * A probe is a function that the module attaches to a tracepoint. It runs in the traced task with
 * preemption off, and copies what it needs into a record. It makes no text, which is the job of
 * output/.
 *
 * hooks.c attaches the probes, gate.c works out which instances want each call, and call.c takes a
 * call from its entry to the rings of those instances. This header is all that the layers above
 * need. They turn an instance on and off, and report that its settings have changed.
 */
#ifndef SB_PROBE_H
#define SB_PROBE_H

#include "instance/instance.h"

int sb_probes_enable(struct sb_instance *instance, unsigned int enable);
void sb_probes_update(struct sb_instance *instance);
void sb_probes_catch_up(void);
int sb_inspect_watch(const struct sb_instance *instance, struct task_struct *task,
		     struct sb_record *record, bool wants_context);

/* recorder.c */
int sb_recorder_update(void);
struct sb_instance *sb_get_recorder(void);

/* contention.c */
void sb_contention_begins(void *lock, unsigned int flags);
void sb_contention_ends(void *lock);

#endif
