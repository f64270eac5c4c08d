/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Resolves the addresses in stacks to function names and source lines. The files that hold this
 * information belong to traced programs and are not trusted, so only the helper reads them. The
 * code in this directory queries the helper and caches its answers.
 */
#ifndef NAMES_H
#define NAMES_H

#include "events/stack.h"
#include "names/helper/protocol.h"

/*
 * What is known about an address in a program. Function and file names are escaped for output,
 * while @aliases and @callee_symbol are raw bytes.
 */
struct address_info {
	struct source_level {
		char *function;
		char *file;
		unsigned int line;
	} *levels;		/* inlined functions first, and last the one that holds them */
	size_t nr_levels;
	__u64 offset;
	char *aliases;
	/* For a return address, these describe the target of the preceding call instruction. */
	char *callee;
	char *callee_symbol;
	__u64 callee_address;	/* 0 if the callee is in another file */
	__u64 asked_at;
	enum sysbeauty_language language;	/* of all levels */
	bool is_engine;		/* it is in a stub of a virtual machine's */
};

/* callers.c */
void stack_name(struct stack *stack, pid_t pid);
void stack_name_at_last(struct stack *stack);

/* addresses.c */
void names_make_room(void);
const struct address_info *address_info(const struct frame *frame, pid_t pid, bool is_return);
bool is_jit_name_fresh(__u64 asked_at);
void names_expire(void);
const char *demangled(const char *symbol);
void remember_file(const char *path, pid_t pid);
enum presence search_files(const char *pattern, const char *file_name);

/* ask.c */
struct helper_process {
	pid_t pid;		/* 0 if it is not running */
	int channel;
};

bool wait_for_helper(int fd, int timeout_ms);
void stop_helper(struct helper_process *process);
void names_wait_with(bool (*wait)(int fd, int timeout_ms));
void names_set_patience(unsigned int seconds);
const struct answer *ask(struct question *question);
void names_stop(void);

#endif
