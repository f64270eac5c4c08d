/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The process that is being read: its memory, its mappings, and the symbols that it exports. All of
 * this comes from its memory, so no file is opened, and containers make no difference.
 */
#ifndef TARGET_H
#define TARGET_H

#include "memory.h"

/* A mapping of a file. */
struct mapping {
	__u64 start, end, offset;
	bool is_writable;
	char *path;
};

struct target {
	struct memory *memory;
	GArray *mappings;
	GStringChunk *strings;	/* see keep_string() */
};

/* An ELF file that is loaded. */
struct library {
	struct memory *memory;
	unsigned int machine;	/* EM_X86_64 or EM_AARCH64 */
	__u64 bias, hashes, symbols, names;
};

/* target.c */
void target_init(struct target *target, struct memory *memory, const char *maps);
void target_release(struct target *target);
const struct mapping *mapping_named(const struct target *target, const char *glob);
const char *keep_string(struct target *target, char *text);

/* library.c */
bool open_library(struct target *target, const struct mapping *mapping, struct library *library);
__u64 exported(const struct library *library, const char *name);

#endif
