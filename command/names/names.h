/* SPDX-License-Identifier: GPL-2.0 */
/* Names for addresses. The files that have them are read only by the helper. */
#ifndef NAMES_H
#define NAMES_H

#include "protocol.h"
#include "source/event.h"

/* What is known of an address. Names are escaped; symbols are bytes. It is never freed. */
struct place {
	struct {
		char *function;
		char *file;
		unsigned int line;
	} *levels;		/* inlined functions first, and last the one that holds them */
	size_t nr_levels;
	__u64 offset;
	char *aliases;
	/* What the call before it names, if it is a return address. */
	char *callee;
	char *callee_symbol;
	__u64 callee_address;
	bool is_callee_local;
	__u64 asked_at;
};

/* places.c */
const struct place *place_of(const struct frame *frame, pid_t pid, bool is_return);
bool is_jit_name_fresh(__u64 asked_at);
void names_expire(void);
char *demangled(const char *symbol);
void remember_file(const char *path, pid_t pid);
enum presence search_files(const char *pattern, const char *file_name);

/* ask.c */
void names_wait_with(bool (*wait)(int fd, int timeout_ms));
void names_find_processes_with(pid_t (*local_id)(pid_t host));
void names_open_files_with(int (*get)(void));
void names_set_patience(unsigned int seconds);
bool names_know_processes(void);
pid_t names_local_id(pid_t host);
const struct answer *ask(struct question *question);
void names_stop(void);

/* match.c */
bool symbol_matches(const char *pattern, const char *symbol);
bool name_matches(const char *pattern, const char *name);

/* filter.c: symbols=, where it takes names that the module lacks. */
void symbols_plan(void);
void symbols_plan_for_recording(void);
bool symbols_are_judged_here(void);
bool symbols_keep(const struct event *event);
void symbols_suspend(bool is_suspended);
__u64 symbols_unjudged(void);
void symbols_explain(bool (*has_counted_a_call)(void));

#endif
