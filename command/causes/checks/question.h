/* SPDX-License-Identifier: GPL-2.0 */
/* What the checks are asked about a failed call, and what they answer. */
#ifndef CAUSES_QUESTION_H
#define CAUSES_QUESTION_H

#include "events/event.h"

/* Calls that can fail for the same reasons; causes/shapes.def gives each call its family. */
enum family {
	OPENS = 1 << 0,
	EXECS = 1 << 1,
	LOOKS_UP = 1 << 2,
	TESTS = 1 << 3,		/* access() */
	ENTERS = 1 << 4,	/* chdir() */
	WATCHES = 1 << 5,
	CREATES = 1 << 6,
	LINKS = 1 << 7,
	REMOVES = 1 << 8,
	RENAMES = 1 << 9,
	TRUNCATES = 1 << 10,
	CHMODS = 1 << 11,
	CHOWNS = 1 << 12,
	TOUCHES = 1 << 13,	/* utimes() */
	MOUNTS = 1 << 14,
	BINDS = 1 << 15,
	CONNECTS = 1 << 16,
	/* The families above walk along a path. */
	UNMOUNTS = 1 << 17,
	READS = 1 << 18,
	WRITES = 1 << 19,
	GROWS = 1 << 20,	/* other calls that can need space for an open file */
	FORKS = 1 << 21,
	MAPS = 1 << 22,
	REMAPS = 1 << 23,
	PINS = 1 << 24,		/* mlock() */
	KILLS = 1 << 25,
	LOCKS = 1 << 26,
	OTHERS = 1 << 27,
};

#define WITH_PATHS	(UNMOUNTS - 1)
#define ALL_CALLS	(2 * OTHERS - 1)

/*
 * Strings follow this, as bytes, and each may be empty: the directory and the path for each of two
 * paths, a socket's address, and a cgroup. A file that is already open is a directory with no path.
 */
struct question_head {
	__u64 end;
	__u64 wall_start;
	/* Questions that are equal from here on have the same answer. */
	struct sysbeauty_context context;
	__u64 registers[NR_REGISTERS];
	struct sysbeauty_file_lock lock;	/* its type is -1 if the call has none */
	pid_t pid;			/* as our /proc has it, or 0 if it has ended */
	enum call_id call;
	enum family family;
	int error;
	int flags;
	bool follows_link;		/* at the end of its first path */
	bool starts_in_deleted;		/* a path is relative to a directory that was removed */
	bool is_32bit;
	bool reserved;
};

/* In a verdict's text, this stands for the id of its process. */
#define PID_MARK	'\1'

struct verdict {
	pid_t pid;
	bool is_likely;
	bool is_unexamined;		/* what the call saw is out of our reach */
	bool is_unfinished;		/* a search ran out of time */
	char text[1000];		/* empty if no cause was found */
};

/* table.c */
bool has_rules(int error, enum family family);
void find_cause(const struct question_head *head, struct strings strings, int opener,
		struct verdict *verdict);

/* inquiry.c */
char *size_text(__u64 bytes);

#endif
