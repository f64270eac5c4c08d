/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The last part of an event's way, which all sources share:
 *
 *   the command's filters - names - order - the model of processes - the report
 *
 * A stage does no work unless the report needs it.
 */
#ifndef PIPELINE_H
#define PIPELINE_H

#include "reports/report.h"

struct pipeline {
	const struct report_type *type;
	void *report;
	struct order *order;		/* NULL unless the report needs it */
	struct processes *processes;
	struct looks *looks;		/* NULL unless the run is live and has names */
	bool looks_up_names;
	bool finds_ancestors;
	bool is_live;
	bool has_sleeps;
};

void add_filter(GString *filters, const char *name, const char *value);
struct pipeline *pipeline_open(const struct report_type *type, const struct origin *origin);
struct pipeline *pipeline_open_live(const struct report_type *type,
				    const char *(*value_of)(const char *parameter));
void pipeline_take(void *self, struct event *event);
void pipeline_take_unfiltered(void *self, struct event *event);
void pipeline_leave_out(struct pipeline *pipeline, struct event *event);
void pipeline_flush(struct pipeline *pipeline);
void pipeline_close(struct pipeline *pipeline, const struct losses *losses);
void pipeline_close_with_table(struct pipeline *pipeline, const char *table, const char *stats);
unsigned int details_for(const struct report_type *type);
struct losses losses_in(const char *stats);

#endif
