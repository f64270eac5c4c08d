/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The cache of parsed ELF files. Probes and readers search it, but neither parses a file. A reader
 * asks for one with sb_load_file(), and a loader thread does the work.
 */
#ifndef SB_CACHE_H
#define SB_CACHE_H

#include "decode/values.h"
#include "mapping.h"
#include "symbols/elf/image.h"

struct sb_cached {
	struct hlist_node node;
	struct sb_file_id file;
	unsigned long used;	/* when it was last found, in seconds */
	size_t bytes;		/* how much it counts against the cache's limit */
	struct sb_image image;
	char name[NAME_MAX + 1];
	struct sb_named_file *named;	/* ready to be copied into a record */
};

const struct sb_cached *sb_cache_find(const struct sb_file_id *file);

u32 sb_cache_evictions(void);

size_t sb_cache_bytes(void);
size_t sb_cache_limit(void);
void sb_cache_init(void);
void sb_cache_exit(void);

/* A loader's search for the file behind a mapping. */
struct sb_search {
	const struct sb_mapping *mapping;
	pid_t reader_tid;
	bool found;		/* once this is set, only the file's own file system is used */
};

/* loader.c */
int sb_load_file(const struct sb_mapping *mapping);

/* These two can block for ever, so only a loader thread calls them. */
int sb_cache_load(struct sb_search *search);
struct file *sb_open_mapped_file(struct sb_search *search);

#endif
