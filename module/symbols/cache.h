/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_CACHE_H
#define SB_CACHE_H

#include "decode/values.h"
#include "mapping.h"
#include "symbols/elf/image.h"

struct sb_cached {
	struct hlist_node node;
	struct sb_file_id file;
	unsigned long used;	/* in seconds */
	size_t bytes;		/* that it counts for */
	struct sb_image image;
	char name[NAME_MAX + 1];
	struct sb_named_file *named;	/* ready to be copied into a record */
};

/* Call under RCU or with preemption off, and use the result only until then. */
const struct sb_cached *sb_cache_find(const struct sb_file_id *file);

/* For as long as this count stays the same, so do the files that were found after it was read. */
u32 sb_cache_evictions(void);

size_t sb_cache_bytes(void);
size_t sb_cache_limit(void);
void sb_cache_init(void);
void sb_cache_exit(void);

struct sb_search {
	const struct sb_mapping *mapping;
	pid_t reader_tid;
	bool found;		/* from then on, only the file's own file system is asked */
};

/* loader.c: in a reader, bring a file into the cache. @mapping has its path. */
int sb_load_file(const struct sb_mapping *mapping);

/* In a loader, which may wait for ever. */
int sb_cache_load(struct sb_search *search);
struct file *sb_open_mapped_file(struct sb_search *search);

#endif
