/* SPDX-License-Identifier: GPL-2.0 */
/* The command line. What an option says about tracing goes into the settings. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "base/base.h"

struct options {
	const struct report *report;
	char **command;		/* NULL if there is none */
	const char *input;
	const char *output;
	const char *user;
	const char *colour;	/* auto, always or never */
	const char *sort_column;	/* of summary, or NULL */
	pid_t *attached;	/* by -p, or after a report that takes ids */
	size_t nr_attached;
	bool wants_names;
	bool counts_afresh;	/* -c, which never shows what the module has counted */
	bool adds_summary;	/* -C */
	bool follows_to_the_end;	/* -f */
	bool shows_relative_times;
	bool is_quiet;
	bool lists_all;
};

extern struct options options;

void options_parse(int argc, char **argv);

/* strace.c: what strace's options mean here. */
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
bool wants_signal(const char *name);

#endif
