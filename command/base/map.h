/* SPDX-License-Identifier: GPL-2.0 */
/* Pointers by keys of any bytes, which are copied. A map starts as all zeros. */
#ifndef MAP_H
#define MAP_H

#include "base.h"

struct map {
	struct htab *table;
	/* In the order of their coming, so that no output depends on a hash. */
	void **values;
	size_t count;
};

struct key {
	const void *bytes;
	size_t len;
};

/* A struct must have no padding. */
#define KEY(object)	((struct key){ &(object), sizeof(object) })
#define TEXT_KEY(text)	((struct key){ (text), strlen(text) })

#define map_for_each(value, map) \
	for (size_t at_##value = 0; \
	     at_##value < (map)->count && ((value) = (map)->values[at_##value]); at_##value++)

void *map_find(const struct map *map, struct key key);
void *map_add(struct map *map, struct key key, void *value);
void *map_find_or_make(struct map *map, struct key key, size_t size);
void map_clear(struct map *map, void (*release)(void *value));

#endif
