/* SPDX-License-Identifier: GPL-2.0 */
/* The messages between the command and the helper. Strings are raw bytes, without escapes. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include "base/base.h"

#define NAME_SIZE	2048
#define LEVELS_MAX	24

/* Identifies a file as the module saw it. */
struct file_id {
	pid_t pid;		/* a process that mapped it, as our /proc numbers it; or 0 */
	char path[PATH_MAX];
	char build_id[2 * 64 + 1];
	char stamp[48];		/* SIZE-CTIME. With neither this nor a build id, any file will do */
};

enum question_kind {
	ASK_ADDRESS,		/* @address in @file, where the module found the symbol @name */
	ASK_JIT,		/* @address in the process @file.pid */
	ASK_DEMANGLED,		/* @name */
	ASK_PRESENCE,		/* of the pattern @name in @file */
};

struct question {
	enum question_kind kind;
	struct file_id file;
	__u64 address;
	bool is_return;
	char name[NAME_SIZE];
};

/* The result of searching for a name. When results are combined, the highest value wins. */
enum presence {
	PRESENT_NOWHERE,
	PRESENT_UNKNOWN,	/* the file could not be read */
	PRESENT_IN_SYMBOLS,	/* in a symbol table that the module reads too */
	PRESENT_IN_DEBUG_INFO,
};

struct level {
	char function[NAME_SIZE];
	char file[NAME_SIZE / 2];
	unsigned int line;
};

/* Only the first @nr_levels entries of @levels are sent; see answer_size(). */
struct answer {
	unsigned int presence;
	unsigned int has_lost_server;	/* a download timed out, so no more will be tried */
	__u64 offset;
	char aliases[NAME_SIZE];
	char callee[NAME_SIZE];
	char callee_symbol[NAME_SIZE];
	__u64 callee_address;	/* 0 if it is in another file */
	unsigned int nr_levels;
	struct level levels[LEVELS_MAX];
};

#define answer_size(nr_levels) \
	(offsetof(struct answer, levels) + (nr_levels) * sizeof(struct level))
#define copy_text(array, text)	snprintf(array, sizeof(array), "%s", text)

/*
 * helper/start.c: runs the helper, which answers questions on @socket until that is closed. Call it
 * in a newly forked process. @opener is the module's fd for opening files, or -1 if nothing is
 * being traced. @patience_ns is how long the command waits for an answer.
 */
_Noreturn void run_helper(int socket, int opener, __u64 patience_ns);
/* The same for the reader of runtimes, whose questions are in runtimes/reader/reader.h. */
_Noreturn void run_runtime_reader(int socket, pid_t parent);

#endif
