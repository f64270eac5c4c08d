/* SPDX-License-Identifier: GPL-2.0 */
/* The command-line options. Those that control tracing are stored in the settings instead. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "base/base.h"

struct options {
	const struct report_type *report;
	char **command;		/* NULL if there is none */
	const char *input;
	const char *second_input;	/* only changes takes one */
	const char *output;
	const char *user;
	const char *colour;	/* auto, always or never */
	const char *sort_column;	/* of summary, or NULL */
	GArray *attached;	/* of pid_t: by -p, or after a report that takes ids */
	bool wants_names;
	bool counts_afresh;	/* -c, which never shows what the module has counted */
	bool adds_summary;	/* -C */
	bool follows_to_the_end;	/* -f */
	bool shows_relative_times;
	bool is_quiet;
	bool lists_all;
	bool shows_wall_time;	/* --wall */
	bool shows_path;	/* --path */
	bool is_for_catch;	/* why is to answer with a recording */
};

extern struct options options;

/* strace.c: handlers for the options that are compatible with strace. */
void take_expression(const char *text);
void take_trace_set(const char *text);
void take_signal_set(const char *text);
void take_status_set(const char *text);
void take_quiet_set(const char *text);
void take_decoded_fds(const char *text);
void take_sort_order(const char *text);
void take_path(const char *path);
void take_string_limit(const char *text);
void take_pids(const char *text);
void finish_strace_options(void);
void refuse_if_only_for_strace(const char *option);
bool filters_signals(void);
bool wants_signal(int number);

#endif
